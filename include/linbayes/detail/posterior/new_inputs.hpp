#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/posterior/forms.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY bool can_add_inputs(const PosteriorState& state, const Indices& sources) {
  const CoefficientPrior& prior = state.terms();
  bool can = prior.is_diagonal() && prior.size() == 1 + prior.inputs && prior.mean.size() == 0 &&
             !state.factored.widening;
  for (Index next = 0; const Index source : sources) {
    can = can && (source == next || prior.lasting_pivot(1 + source) > 0);
    next += source == next ? 1 : 0;
  }
  return can;
}

/// The old rows are 0 in the new columns, so those hold their prior and nothing else. The evidence
/// does not change.
LINBAYES_ENTRY void add_inputs(PosteriorState& state, const Indices& sources) {
  change_as_tall(state, [](FactoredPosterior& /*tall*/) {});
  PriorState prior = *state.prior;
  CoefficientPrior& terms = prior.coefficients;
  terms.inputs = std::ssize(sources);
  terms.pivots = Vector(1 + terms.inputs, state.terms().pivots[0]);
  Indices places{0};  // Of each old column of [1 X Y].
  for (Index j = 1; j <= terms.inputs + state.outputs(); ++j) {
    if (j <= terms.inputs) {
      terms.pivots[j] = state.terms().pivots[1 + item(sources, j - 1)];
    }
    if (j > terms.inputs || 1 + item(sources, j - 1) == std::ssize(places)) {
      places.push_back(j);
    }
  }
  const auto move_columns = [&](Indices& columns) {
    for (Index& column : columns) {
      column = item(places, column);
    }
  };
  const auto spread = [&](const double* from, double* to) {
    for (const Index place : places) {
      to[place] = *from++;
    }
  };
  move_columns(terms.dormant);
  state.prior = SharedPrior(std::move(prior));

  FactoredPosterior fresh = factor_prior(state.prior, state.outputs());
  FactoredPosterior& own = state.factored;
  Factor& factor = fresh.rows.factor;
  spread(own.factor().pivots(), factor.pivots());
  spread(own.factor().origin(), factor.origin());
  spread(own.factor().given_errors(), factor.given_errors());
  for (Index i = 0; i < own.factor().size(); ++i) {
    spread(own.factor().row(i), factor.row(item(places, i)));
  }
  spread(own.past.largest_pivots.data(), fresh.past.largest_pivots.data());
  move_columns(own.unsettled.asleep);
  own.prior = state.prior;
  own.rows.factor = std::move(factor);
  own.past.largest_pivots = std::move(fresh.past.largest_pivots);
  own.scan_room = std::move(fresh.scan_room);
}

}  // namespace linbayes::detail
