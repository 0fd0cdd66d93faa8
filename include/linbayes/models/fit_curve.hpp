#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>

#include "linbayes/detail/models/adaptation.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

namespace detail {

template <RealMatrix X, RealMatrix Y>
using CurveOf = Curve<ScalarOf<X, Y>, outputs_of<Y>>;

}  // namespace detail

/// The posterior under a prior over [1, the basis's functions].
template <RealMatrix X, RealMatrix Y, Real Scalar, int Inputs, int Outputs,
          RowWeights W = Unweighted>
[[nodiscard]] Curve<Scalar, Outputs> fit(const Basis& basis, const X& x, const Y& y,
                                         const Prior<Scalar, Inputs, Outputs>& prior,
                                         const W& weights = {}) {
  const Index outputs = prior.outputs() > 0 ? prior.outputs() : detail::count_outputs(y);
  const FitOptions options{.intercept = detail::Access::state(prior).coefficients.intercept};
  Curve<Scalar, Outputs> curve(
      detail::Access::state(basis).awaits_range()
          ? detail::adapt_basis(basis, x, y, weights, detail::Fitting::given_prior, options)
          : basis,
      detail::Access::make<Posterior<Scalar, Inputs, Outputs>>(prior, outputs, detail::rows_of(x)));
  curve.update(x, y, weights);
  return curve;
}

/// The self-tuned fit. Each term has its own precision: a plain input, a spline's straight line,
/// its bends, the levels of a group. A polynomial's or a spline's predictions and evidence do not
/// depend on the origin or the unit of x.
template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::CurveOf<X, Y> fit(const Basis& basis, const X& x, const Y& y,
                                        const FitOptions& options = {}, const W& weights = {}) {
  const Basis adapted =
      detail::adapt_basis(basis, x, y, weights, detail::Fitting::self_tuned, options);
  return {adapted, detail::fit_terms(adapted, x, y, options, weights)};
}

template <RealMatrix X, RealMatrix Y, RowWeights W>
[[nodiscard]] detail::CurveOf<X, Y> fit(const Basis& basis, const X& x, const Y& y,
                                        const W& weights) {
  return fit(basis, x, y, FitOptions(), weights);
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::CurveOf<X, Y> fit(const Basis& basis, const X& x, const Y& y,
                                        Intercept intercept, const W& weights = {}) {
  return fit(basis, x, y, FitOptions{.intercept = intercept}, weights);
}

/// ARD over the basis's functions. With a bump at each row, this is the relevance vector machine.
/// A polynomial's are the powers about the middle of x's range, so that the origin does not matter.
template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::CurveOf<X, Y> fit_ard(const Basis& basis, const X& x, const Y& y,
                                            const ArdOptions& options = {}, const W& weights = {}) {
  const Basis adapted = detail::adapt_basis(basis, x, y, weights, detail::Fitting::ard,
                                            {.intercept = options.intercept});
  const auto summary = detail::summarize(adapted, x, y, weights);
  const auto groups =
      detail::with_memory({}, [&] { return detail::unit_groups(detail::Access::state(adapted)); });
  return {adapted, detail::fit_relevant(summary, options, groups)};
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
