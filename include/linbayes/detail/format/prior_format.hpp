#pragma once

#include <algorithm>
#include <iterator>

#include "linbayes/detail/format/words.hpp"
#include "linbayes/detail/prior/prior_state.hpp"

namespace linbayes::detail {

inline void write_spent(WordWriter& out, const SpentRows& spent) {
  out.real(spent.dof);
  out.real(spent.copies);
}

inline SpentRows read_spent(WordReader& in) {
  SpentRows spent;
  if (in.version() > 1) {
    spent.dof = in.non_negative();
    spent.copies = in.non_negative();
  }
  return spent;
}

LINBAYES_ENTRY void write_prior(WordWriter& out, const PriorState& prior) {
  const CoefficientPrior& terms = prior.coefficients;
  out.flag(terms.intercept == Intercept::yes);
  out.vector(terms.pivots);
  out.matrix(terms.unit);
  out.matrix(terms.mean);
  out.indices(terms.kept);
  out.real(terms.log_stretch);
  out.indices(terms.dormant);
  out.real(prior.noise.dof);
  out.real(prior.noise.known_stddev);
  out.matrix(prior.noise.root);
  write_spent(out, prior.spent);
}

inline CoefficientPrior read_coefficient_prior(WordReader& in, Index inputs) {
  CoefficientPrior prior{inputs, static_cast<Intercept>(in.flag())};
  prior.pivots = in.vector();
  prior.unit = in.matrix();
  prior.mean = in.matrix();
  prior.kept = in.indices(inputs - 1);
  prior.log_stretch = in.real();
  const Index size = prior.size();
  const bool keeps_all = size == 1 + inputs;
  const bool has_unit = prior.unit.rows() == size && prior.unit.columns() == size && keeps_all;
  WordReader::expect(size > 0 && std::ssize(prior.kept) == (keeps_all ? 0 : size - 1) &&
                         (prior.unit.size() == 0 || has_unit) &&
                         (prior.mean.columns() == 0 || prior.mean.rows() == size),
                     "a prior's sizes disagree");
  WordReader::expect(std::all_of(prior.pivots.begin(), prior.pivots.end(), is_non_negative) &&
                         (prior.intercept == Intercept::yes || prior.pivots[0] == 0) &&
                         is_rising(prior.kept),
                     "a prior's precisions are not valid");
  if (in.version() > 1) {
    prior.dormant = in.indices(size - 1);
    const auto can_sleep = [&](Index j) { return j > 0 && prior.pivots[j] > 0; };
    WordReader::expect(is_rising(prior.dormant) &&
                           std::all_of(prior.dormant.begin(), prior.dormant.end(), can_sleep),
                       "a prior's dormant columns are not valid");
  }
  return prior;
}

LINBAYES_ENTRY PriorState read_prior(WordReader& in, Index inputs) {
  PriorState prior{read_coefficient_prior(in, inputs), {}};
  auto& [dof, known_stddev, root] = prior.noise;
  dof = in.any_real();
  known_stddev = in.non_negative();
  root = in.matrix();
  prior.spent = read_spent(in);
  WordReader::expect(!is_nan(dof) && dof >= 0 && root.rows() == root.columns() &&
                         (root.size() > 0 ? dof > 0 : dof == 0 || known_stddev > 0),
                     "a noise prior is not valid");
  return prior;
}

}  // namespace linbayes::detail
