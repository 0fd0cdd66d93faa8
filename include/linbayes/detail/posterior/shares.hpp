#pragma once

#include <algorithm>

#include "linbayes/detail/factored/tall_form.hpp"
#include "linbayes/detail/posterior/forms.hpp"
#include "linbayes/detail/wide/wide_scale.hpp"

// How much of each coefficient the data determine, and how much the prior.
namespace linbayes::detail {

/// The prior's standard deviation of each coefficient that users see. A flat one's is immense.
inline Vector prior_spreads(const PosteriorState& state, const SharedChange& change) {
  constexpr double nearly_flat = 1e-200;
  const CoefficientPrior& prior = state.terms();
  Vector spreads(prior.coefficient_count());
  if (prior.is_diagonal()) {
    for (Index j = prior.first(); j < prior.size(); ++j) {
      spreads[prior.coefficient_index(j)] = 1 / std::max(prior.pivots[j], nearly_flat);
    }
    if (change) {
      change->apply_to_variances(spreads.data());
    }
    take_roots(spreads.data(), spreads.size());
    return spreads;
  }
  FactoredPosterior empty = factor_prior(state.prior, state.outputs());
  for (Index j = prior.first(); j < prior.size(); ++j) {
    empty.rows.factor.pivots()[j] = std::max(prior.pivots[j], nearly_flat);
  }
  const SharedScale scale = scale_of(TallForm(empty), change);
  for (Index j = 0; j < spreads.size(); ++j) {
    spreads[j] = scale->marginal(j);
  }
  return spreads;
}

LINBAYES_ENTRY Vector data_shares(const PosteriorState& state, const SharedChange& change) {
  const SharedScale scale =
      with_form(state, [&](const auto& form) { return scale_of(form, change); });
  Vector shares = prior_spreads(state, change);
  for (Index j = 0; j < shares.size(); ++j) {
    shares[j] = shares[j] > 0 ? std::max(1 - square(scale->marginal(j) / shares[j]), 0.0) : 0;
  }
  return shares;
}

/// The number of slopes, less trace(C P), for the posterior's covariance C and the prior's
/// precision P. In the wide form, directions outside the span add nothing.
LINBAYES_ENTRY double effective_parameters(const PosteriorState& state) {
  const FactoredPosterior& factored = state.factored;
  const CoefficientPrior& prior = factored.terms();
  const Index count = prior.size();
  const Matrix root = transposed(inverse_root(factored.factor(), count));
  double sum = 0;
  for (Index i = 1; i < count; ++i) {
    Vector row = Vector::copy_of(root.column(i), count);
    for (Index j = i + 1; j < count && !prior.is_diagonal(); ++j) {
      add_multiple(&row[j], prior.unit(i, j), &root(j, j), count - j);
    }
    const double pivot =
        is_among(i, factored.unsettled.asleep) ? prior.pivots[i] : prior.lasting_pivot(i);
    sum += 1 - pivot * squared_norm(row.data(), count);
  }
  return std::max(sum, 0.0);
}

}  // namespace linbayes::detail
