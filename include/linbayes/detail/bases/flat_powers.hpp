#pragma once

#include <cmath>
#include <variant>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"

// Powers under a flat prior, which keep their digits by staying centred on the rows.
namespace linbayes::detail {

/// Calls `use` with each part that is flat powers, and its first column.
template <class Basis, class Use>
void for_each_flat_powers(Basis& basis, const CoefficientPrior& prior, const Use& use) {
  if (!prior.has_flat_intercept() || !prior.is_diagonal() || prior.size() != 1 + prior.inputs ||
      !basis.may_centre()) {
    return;
  }
  Index first = 1;
  for (auto& part : basis.parts) {
    if (part.sets.size() == 1 && part.sets.front().has_higher_powers() &&
        count_nonzero(&prior.pivots[first], part.size()) == 0) {
      use(part.sets.front(), first);
    }
    first += part.size();
  }
}

LINBAYES_ENTRY bool has_flat_powers(const BasisState& basis, const CoefficientPrior& prior) {
  bool found = false;
  for_each_flat_powers(basis, prior,
                       [&](const FunctionSet& /*set*/, Index /*first*/) { found = true; });
  return found;
}

LINBAYES_ENTRY void centre_flat_powers(BasisState& basis, const CoefficientPrior& prior,
                                       const double* row) {
  for_each_flat_powers(basis, prior,
                       [&](FunctionSet& set, Index /*first*/) { set.centre_on(row); });
}

LINBAYES_ENTRY bool have_left_centre(const BasisState& basis, const PosteriorState& posterior) {
  const Factor* const factor = posterior.tall_factor();
  bool found = false;
  for_each_flat_powers(basis, posterior.terms(), [&](const FunctionSet& set, Index first) {
    for (Index j = first; factor != nullptr && j < first + set.inputs(); ++j) {
      double squares = 0;
      for (Index i = 1; i <= j; ++i) {
        squares += square(factor->root(i, j));
      }
      const double step = factor->mean(j) * set.radius[j - first];
      found = found || (factor->mean_squares(j) > 256 * squares &&
                        std::abs(step) > epsilon<> * std::abs(set.centre[j - first]));
    }
  });
  return found;
}

LINBAYES_ENTRY BasisState follow_rows(BasisState basis, PosteriorState& posterior) {
  Factor& factor = posterior.factored.rows.factor;
  for_each_flat_powers(basis, posterior.terms(), [&](FunctionSet& set, Index first) {
    Vector steps(set.inputs());
    for (Index j = 0; j < set.inputs(); ++j) {
      const double last = set.centre[j];
      set.centre[j] += factor.mean(first + j) * set.radius[j];
      steps[j] = (set.centre[j] - last) / set.radius[j];
    }
    set.is_stand_in = true;

    // Each new function, on [1, the old ones]. It needs only those up to itself.
    const SparseRows functions =
        std::get<Polynomials>(set.functions).to_powers(steps, Vector(set.inputs(), 1));
    factor.centre_origin();
    for (Index j = set.size() - 1; j >= 0; --j) {
      Vector weights(first + j + 1);
      for (const auto [monomial, value] : functions[j]) {
        weights[monomial > 0 ? first + monomial - 1 : 0] = value;
      }
      factor.recombine(first + j, weights.data());
    }
  });
  return basis;
}

}  // namespace linbayes::detail
