#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/detail/models/plain_rows.hpp"
#include "linbayes/models/fit_curve.hpp"

namespace linbayes {

/// An ordinary model, fitted with these weights times any that were given.
template <class Model>
struct RobustFit {
  Model model;
  Eigen::VectorXd
      weights;  ///< 1 for a row that agrees with the others, and down to 0 for a wild one.
};

namespace detail {

/// `fit_under` takes precision weights.
template <class X, RealMatrix Y, RowWeights W, class FitUnder>
auto fit_robustly(const X& x, Index inputs, const Y& y, const W& weights, Intercept intercept,
                  const UnitGroups& groups, const FitUnder& fit_under) {
  return with_memory(Need::of(size_of(y), 10) + FactoredRows::peak(inputs) + copy_of(x), [&] {
    const Vector factors = with_observations(
        {inputs, 1, {inputs}}, x, y, weights,
        [&](const Rows& rows) { return weigh_robustly(rows, intercept, groups).factors; });
    Vector all = weights_of(weights, factors.size());
    for (Index row = 0; row < all.size(); ++row) {
      all[row] *= factors[row];
    }
    auto model = fit_under(precision_weights(map_of(all)));
    return RobustFit<decltype(model)>{std::move(model), map_of(factors)};
  });
}

}  // namespace detail

/// A fit that resists a quarter of the rows being wild, in X or in y. It draws nothing at random,
/// and does not depend on units. `how` is a Prior, FitOptions or an Intercept. Rows are judged
/// under the default prior in any case.
template <RealMatrix X, RealMatrix Y, detail::WayToFit How = FitOptions,
          PredictionWeights W = Unweighted>
  requires(detail::outputs_of<Y> == 1)
[[nodiscard]] auto fit_robust(const X& x, const Y& y, const How& how = {}, const W& weights = {}) {
  return detail::fit_robustly(x, detail::checked_width("inputs", detail::count_inputs(x, y)), y,
                              weights, detail::intercept_of(how), {},
                              [&](const auto& own) { return fit(x, y, how, own); });
}

template <RealMatrix X, RealMatrix Y, detail::WayToFit How = FitOptions,
          PredictionWeights W = Unweighted>
  requires(detail::outputs_of<Y> == 1)
[[nodiscard]] auto fit_robust(const Basis& basis, const X& x, const Y& y, const How& how = {},
                              const W& weights = {}) {
  const Intercept intercept = detail::intercept_of(how);
  const Basis ready = detail::adapt_basis(basis, x, y, weights, detail::Fitting::self_tuned,
                                          {.intercept = intercept});
  return detail::with_expanded(x, ready, [&](const auto& rows) {
    return detail::fit_robustly(rows, ready.size(), y, weights, intercept,
                                detail::unit_groups(detail::Access::state(ready)),
                                [&](const auto& own) { return fit(basis, x, y, how, own); });
  });
}

template <RealMatrix X, RealMatrix Y, PredictionWeights W>
[[nodiscard]] auto fit_robust(const X& x, const Y& y, const W& weights) {
  return fit_robust(x, y, FitOptions(), weights);
}

template <RealMatrix X, RealMatrix Y, PredictionWeights W>
[[nodiscard]] auto fit_robust(const Basis& basis, const X& x, const Y& y, const W& weights) {
  return fit_robust(basis, x, y, FitOptions(), weights);
}

template <class... Arguments>
  requires detail::EndsInBareWeights<Arguments...>
RobustFit<Posterior<>> fit_robust(const Arguments&... /*arguments*/) {
  return {detail::refuse_bare_weights<Arguments...>(), {}};
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
