#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/format/prior_format.hpp"
#include "linbayes/detail/format/rows_format.hpp"
#include "linbayes/detail/posterior/updates.hpp"

namespace linbayes::detail {

inline void write_factored(WordWriter& out, const FactoredPosterior& posterior) {
  write_factored(out, posterior.rows);
  const Forgetting& past = posterior.past;
  out.flag(posterior.unsettled.has_flat);
  out.flag(past.has_forgotten);
  out.real(posterior.dof);
  out.flag(past.has_new_rows);
  out.real(past.lost_evidence.sum);
  out.real(past.lost_evidence.product);
  out.reals(past.largest_pivots.data(), past.largest_pivots.size());
  out.real(posterior.unsettled.next_scan);
  out.indices(posterior.unsettled.asleep);
  write_spent(out, posterior.spent);
  out.flag(posterior.widening != nullptr);
  if (posterior.widening) {
    write_prior(out, *posterior.widening->sparse);
    out.matrix(posterior.widening->rows);
    for (const double value : {posterior.widening->count, posterior.widening->target,
                               posterior.widening->added, posterior.widening_weight}) {
      out.real(value);
    }
  }
}

inline void read_widening(WordReader& in, const CoefficientPrior& whole,
                          FactoredPosterior& posterior) {
  Widening widening{SharedPrior(read_prior(in, whole.inputs)), {}, 0};
  widening.rows = in.matrix();
  widening.count = in.non_negative();
  widening.target = in.real();
  widening.added = in.non_negative();
  posterior.widening_weight = in.non_negative();
  const PriorState& sparse = *widening.sparse;
  WordReader::expect(whole.size() == 1 + whole.inputs && widening.rows.rows() == whole.size() &&
                         widening.rows.columns() == posterior.outputs() &&
                         sparse.coefficients.mean.size() == 0 && sparse.noise.root.size() == 0,
                     "its selection does not suit it");
  posterior.widening = std::make_shared<const Widening>(std::move(widening));
}

/// `whole` is the model's own prior, where `prior` may be a reduced one.
inline FactoredPosterior read_factored(WordReader& in, const SharedPrior& prior,
                                       const CoefficientPrior& whole, Index outputs) {
  const CoefficientPrior& terms = prior->coefficients;
  const Index size = terms.size() + outputs;
  FactoredRows rows = read_factored(in, size, terms.intercept);
  FactoredPosterior posterior = factor_prior(prior, outputs);
  posterior.rows = std::move(rows);
  Forgetting& past = posterior.past;
  Unsettled& unsettled = posterior.unsettled;
  unsettled.has_flat = in.flag();
  past.has_forgotten = in.flag();
  posterior.dof = in.any_real();
  if (in.version() > 1) {
    past.has_new_rows = in.flag();
  } else {
    posterior.count_rows(posterior.rows.tally.count - in.non_negative());
  }
  past.lost_evidence.sum = in.real();
  past.lost_evidence.product = in.non_negative();
  in.reals(past.largest_pivots.data(), size);
  WordReader::expect(!is_nan(posterior.dof) && is_finite(posterior.dof) != prior->noise.is_known(),
                     "the degrees of freedom are not valid");
  if (in.version() > 1) {
    unsettled.next_scan = in.non_negative();
    unsettled.asleep = in.indices(size);
    WordReader::expect(is_rising(unsettled.asleep) &&
                           std::includes(terms.dormant.begin(), terms.dormant.end(),
                                         unsettled.asleep.begin(), unsettled.asleep.end()),
                       "its sleeping columns are not valid");
    posterior.spent = read_spent(in);
    if (in.flag()) {
      read_widening(in, whole, posterior);
    }
  }
  return posterior;
}

inline void write_coordinates(WordWriter& out, const WideRows& wide) {
  const Subspace& subspace = wide.subspace;
  out.reals(subspace.origin.data() + 1, subspace.origin.size() - 1);
  out.reals(wide.reach.data(), wide.reach.size());
  out.indices(subspace.own);
  out.indices(subspace.spanned);
  out.integer(std::ssize(subspace.directions.panels()));
  subspace.directions.for_each_panel([&](Index /*first*/, BlockView panel) {
    out.integer(panel.rows);
    out.integer(panel.columns);
    for (Index j = 0; j < panel.columns; ++j) {
      out.reals(panel.column(j), panel.rows);
    }
  });
}

inline void read_coordinates(WordReader& in, const CoefficientPrior& prior, WideRows& wide) {
  const Index inputs = wide.rows.inputs();
  Subspace& subspace = wide.subspace = blank_subspace(prior, wide.rows);
  in.reals(subspace.origin.data() + 1, subspace.origin.size() - 1);
  wide.reach = Vector(inputs);
  in.reals(wide.reach.data(), inputs);
  subspace.own = in.indices(inputs - 1);
  subspace.spanned = in.indices(inputs - 1);
  Vector uses(inputs);
  for (const Index j : subspace.own) {
    subspace.scales[j] = 0;
  }
  for (const Index j : subspace.spanned) {
    WordReader::expect(subspace.scales[j] > 0 && ++uses[j] == 1, "an input is used twice");
  }
  WordReader::expect(is_rising(subspace.own), "an input is used twice");
  for (Index count = in.integer(in.left()); count > 0; --count) {
    const Matrix entries = in.matrix();
    WordReader::expect(entries.size() > 0 && entries.rows() <= std::ssize(subspace.spanned) &&
                           subspace.directions.size() + entries.columns() <=
                               wide.rows.size() + wide.rows.outputs(),
                       "its directions do not suit its rows");
    LongVectors panel(entries.rows(), entries.columns());
    for (Index j = 0; j < entries.columns(); ++j) {
      std::copy_n(entries.column(j), entries.rows(), panel[j]);
    }
    subspace.directions.append(std::move(panel));
  }
}

/// Rows alone will do, if they give the same bits again in memory that is in proportion to them.
inline bool needs_coordinates(const WideRows& wide) {
  bool needs = !wide.is_one_batch;
  for (Index row = 0; row < wide.rows.size(); ++row) {
    needs = needs || wide.rows.is_sparse(row);
  }
  return needs;
}

LINBAYES_ENTRY void write_posterior(WordWriter& out, const PosteriorState& posterior) {
  out.flag(posterior.is_over_stand_ins);
  out.flag(posterior.wide != nullptr);
  if (posterior.wide) {
    write_held(out, posterior.wide->rows);
    out.flag(needs_coordinates(*posterior.wide));
    if (!needs_coordinates(*posterior.wide)) {
      return;
    }
    write_coordinates(out, *posterior.wide);
  }
  write_factored(out, posterior.factored);
}

inline PosteriorState read_wide(WordReader& in, const SharedPrior& prior, Index outputs) {
  const CoefficientPrior& terms = prior->coefficients;
  WordReader::expect(terms.is_diagonal(), "its prior does not suit wide rows");
  HeldRows rows = read_held(in, terms.size() - 1, outputs);
  if (in.version() > 1 && in.flag()) {
    const auto wide =
        std::make_shared<WideRows>(WideRows{.rows = std::move(rows), .is_one_batch = false});
    read_coordinates(in, terms, *wide);
    return {prior, read_factored(in, reduce_prior(*prior, *wide), terms, outputs), wide};
  }
  PosteriorState state = make_posterior(prior, outputs, false, std::max<Index>(rows.size(), 1));
  learn_rows(
      state, rows.size(), [&](HeldRows& held) { held = rows; },
      [&](FactoredRows& next) { add_held(next, rows, rows.layout()); });
  return state;
}

LINBAYES_ENTRY PosteriorState read_posterior(WordReader& in, const SharedPrior& prior,
                                             Index outputs) {
  const bool is_over_stand_ins = in.version() > 1 && in.flag();
  PosteriorState state =
      in.flag()
          ? read_wide(in, prior, outputs)
          : PosteriorState{prior, read_factored(in, prior, prior->coefficients, outputs), nullptr};
  state.is_over_stand_ins = is_over_stand_ins;
  return state;
}

}  // namespace linbayes::detail
