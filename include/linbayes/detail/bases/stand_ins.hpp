#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>
#include <variant>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

// Functions that stand in for those that the user asked for, with the same span.
namespace linbayes::detail {

LINBAYES_ENTRY void stand_in(BasisPart& part, const InputRange& range, Intercept intercept) {
  const bool has_intercept = intercept == Intercept::yes;
  if (part.is_stand_in && !part.has_higher_powers()) {
    return;
  }
  if (const auto* powers = std::get_if<Polynomials>(&part.functions);
      powers != nullptr && !powers->is_chebyshev()) {
    // An input with no range has no unit to share. Its plain powers are 0, and so dormant.
    part.shares_unit = has_intercept && std::all_of(part.columns.begin(), part.columns.end(),
                                                    [&](Index j) { return range.varies(j); });
    part.functions = Polynomials(powers->degree(), part.inputs(), part.shares_unit);
    part.take_range(range, has_intercept);
    part.is_stand_in = true;
  } else if (const auto* splines = std::get_if<Splines>(&part.functions);
             splines != nullptr && has_intercept) {
    part.functions = Splines(splines->knots(), splines->degree(), true);
    part.is_stand_in = true;
  }
}

/// Appends a part's columns. Running sums of splines have steps for their coefficients.
inline void append_change(CoefficientChange& change, const BasisPart& part, Intercept intercept) {
  SparseRows& columns = change.columns;
  const Index first = change.size();
  const auto* const powers = part.is_stand_in ? std::get_if<Polynomials>(&part.functions) : nullptr;
  if (powers == nullptr) {
    for (Index j = 0; j < part.size(); ++j) {
      columns.entries.push_back({first + j, 1});
      columns.end_row();
      if (part.is_stand_in && j > 0) {
        change.running.push_back(first + j);
      }
    }
    return;
  }
  const SparseRows own = powers->to_powers(part.centre, part.radius);
  for (Index j = 0; j < part.size(); ++j) {
    for (const auto [monomial, value] : own[j]) {
      if (monomial > 0 || intercept == Intercept::yes) {
        columns.entries.push_back({monomial > 0 ? first + monomial - 1 : 0, value});
      }
    }
    columns.end_row();
  }
}

LINBAYES_ENTRY SharedChange to_asked_functions(const BasisState& basis, Intercept intercept) {
  if (!basis.has_stand_ins()) {
    return nullptr;
  }
  CoefficientChange change{{{0}, {}}, {}};
  if (intercept == Intercept::yes) {
    change.columns = {{0, 1}, {{0, 1}}};
  }
  for (const BasisPart& part : basis.parts) {
    append_change(change, part, intercept);
  }
  return std::make_shared<const CoefficientChange>(std::move(change));
}

/// Calls `use` with each part of flat powers, and its first column.
template <class Basis, class Use>
void for_each_flat_powers(Basis& basis, const CoefficientPrior& prior, const Use& use) {
  if (!prior.has_flat_intercept() || !prior.is_diagonal() || prior.size() != 1 + prior.inputs ||
      !basis.may_centre()) {
    return;
  }
  Index first = 1;
  for (auto& part : basis.parts) {
    if (part.has_higher_powers() && count_nonzero(&prior.pivots[first], part.size()) == 0) {
      use(part, first);
    }
    first += part.size();
  }
}

LINBAYES_ENTRY bool has_flat_powers(const BasisState& basis, const CoefficientPrior& prior) {
  bool found = false;
  for_each_flat_powers(basis, prior,
                       [&](const BasisPart& /*part*/, Index /*first*/) { found = true; });
  return found;
}

LINBAYES_ENTRY void centre_flat_powers(BasisState& basis, const CoefficientPrior& prior,
                                       const double* row) {
  for_each_flat_powers(basis, prior,
                       [&](BasisPart& part, Index /*first*/) { part.centre_on(row); });
}

LINBAYES_ENTRY bool have_left_centre(const BasisState& basis, const PosteriorState& posterior) {
  const Factor* const factor = posterior.tall_factor();
  bool found = false;
  for_each_flat_powers(basis, posterior.terms(), [&](const BasisPart& part, Index first) {
    for (Index j = first; factor != nullptr && j < first + part.inputs(); ++j) {
      double squares = 0;
      for (Index i = 1; i <= j; ++i) {
        squares += square(factor->root(i, j));
      }
      const double step = factor->mean(j) * part.radius[j - first];
      found = found || (factor->mean_squares(j) > 256 * squares &&
                        std::abs(step) > epsilon<> * std::abs(part.centre[j - first]));
    }
  });
  return found;
}

LINBAYES_ENTRY void follow_rows(BasisState& basis, PosteriorState& posterior) {
  Factor& factor = posterior.factored.rows.factor;
  for_each_flat_powers(basis, posterior.terms(), [&](BasisPart& part, Index first) {
    Vector steps(part.inputs());
    for (Index j = 0; j < part.inputs(); ++j) {
      const double last = part.centre[j];
      part.centre[j] += factor.mean(first + j) * part.radius[j];
      steps[j] = (part.centre[j] - last) / part.radius[j];
    }
    part.is_stand_in = true;

    // Each new function, on [1, the old ones]. It needs only those up to itself.
    const SparseRows functions =
        std::get<Polynomials>(part.functions).to_powers(steps, Vector(part.inputs(), 1));
    factor.centre_origin();
    for (Index j = part.size() - 1; j >= 0; --j) {
      Vector weights(first + j + 1);
      for (const auto [monomial, value] : functions[j]) {
        weights[monomial > 0 ? first + monomial - 1 : 0] = value;
      }
      factor.recombine(first + j, weights.data());
    }
  });
}

}  // namespace linbayes::detail
