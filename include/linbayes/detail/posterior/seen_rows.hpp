#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/posterior/forms.hpp"

// What a posterior still knows of its rows.
namespace linbayes::detail {

LINBAYES_ENTRY Vector input_means(const PosteriorState& state) {
  const CoefficientPrior& prior = state.terms();
  const Factor& factor = state.factored.factor();
  Vector kept(prior.size() - 1);
  if (factor.total_weight() > 0 && state.wide) {
    const HeldRows& rows = state.wide->rows;
    Vector room(kept.size());
    for (Index row = 0; row < rows.size(); ++row) {
      add_multiple(kept.data(), rows.weight(row) / factor.total_weight(), rows.x(row, room.data()),
                   kept.size());
    }
  }
  Vector means(prior.inputs);
  for (Index j = 0; j < kept.size(); ++j) {
    means[prior.selection()[j]] = state.wide ? kept[j] : factor.mean(1 + j);
  }
  return means;
}

/// A factor's centred squares are the rows' and the prior's.
LINBAYES_ENTRY double spread_over_rows(const PosteriorState& state, const Vector& coefficients) {
  const FactoredPosterior& factored = state.factored;
  const CoefficientPrior& prior = factored.terms();
  Vector v(std::max(coefficients.size(), prior.size()));
  std::copy(coefficients.begin(), coefficients.end(), v.begin());
  if (state.wide) {
    WideForm(state.prior, state.wide, factored).reduce(no_mean, v.data());
  }
  double squares = 0;
  for (Index i = 1; i < prior.size(); ++i) {
    double own = v[i];
    for (Index j = i + 1; j < prior.size() && !prior.is_diagonal(); ++j) {
      own += prior.unit(i, j) * v[j];
    }
    squares += factored.factor().pivot(i) *
                   square(unit_times(factored.factor(), i, v.data(), prior.size())) -
               prior.lasting_pivot(i) * square(own);
  }
  // With no intercept the total weight is not kept. This is it, if the weights are equal.
  const Tally& tally = state.tally();
  const double weight = prior.intercept == Intercept::yes
                            ? factored.factor().total_weight()
                            : std::min(tally.count, factored.dof) *
                                  std::exp(tally.log_weights / std::max(tally.count, 1.0));
  return squares > 0 && weight > 0 ? std::sqrt(squares / weight) : 0;
}

}  // namespace linbayes::detail
