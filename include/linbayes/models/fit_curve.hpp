#pragma once

#include <Eigen/Core>

#include "linbayes/fit.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

namespace detail {

template <RealMatrix X, RealMatrix Y>
using CurveOf = Curve<ScalarOf<X, Y>, outputs_of<Y>>;

template <RealMatrix X, RealMatrix Y, RowWeights W>
Summary<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>> summarize(const Basis& basis, const X& x,
                                                                 const Y& y, const W& weights) {
  Summary<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>> summary(basis.size(), count_outputs(y));
  with_expanded(x, basis, [&](const auto& rows) { summary.add(rows, y, weights); });
  return summary;
}

/// The runs of a basis's functions that share a unit.
inline UnitGroups unit_groups(const Basis& basis) {
  UnitGroups groups;
  Index first = 0;
  for (const BasisPart& part : Access::state(basis).parts) {
    if (part.shares_unit) {
      groups.push_back({first, part.size()});
    }
    first += part.size();
  }
  return groups;
}

}  // namespace detail

/// The posterior under a prior over [1, the basis's functions].
template <RealMatrix X, RealMatrix Y, Real Scalar, int Inputs, int Outputs,
          RowWeights W = Unweighted>
[[nodiscard]] Curve<Scalar, Outputs> fit(const Basis& basis, const X& x, const Y& y,
                                         const Prior<Scalar, Inputs, Outputs>& prior,
                                         const W& weights = {}) {
  const Index outputs = prior.outputs() > 0 ? prior.outputs() : detail::count_outputs(y);
  const auto check = [](const detail::BasisPart& /*part*/, const detail::InputRange& range) {
    if (range.is_empty()) {
      detail::fail(
          "this basis takes its range from the data, but there are no usable rows; give it bounds");
    }
  };
  Curve<Scalar, Outputs> curve(
      detail::Access::state(basis).awaits_range() ? detail::adapt_basis(basis, x, weights, check)
                                                  : basis,
      detail::Access::make<Posterior<Scalar, Inputs, Outputs>>(prior, outputs, x.rows()));
  curve.update(x, y, weights);
  return curve;
}

/// The self-tuned fit. Functions that share a unit share a precision, and a polynomial's
/// predictions and evidence do not depend on the origin or the unit of x.
template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::CurveOf<X, Y> fit(const Basis& basis, const X& x, const Y& y,
                                        const FitOptions& options = {}, const W& weights = {}) {
  const Basis adapted = detail::adapt_basis(
      basis, x, weights, [&](detail::BasisPart& part, const detail::InputRange& range) {
        detail::stand_in(part, range, options.intercept);
      });
  const auto summary = detail::summarize(adapted, x, y, weights);
  const auto tuned = detail::with_memory(detail::Access::state(summary).peak(), [&] {
    return options.shared_unit
               ? tune(summary, options)
               : detail::tune(summary, options.intercept, detail::unit_groups(adapted));
  });
  return {adapted, fit(summary, tuned.prior)};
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
  const Basis adapted = detail::adapt_basis(
      basis, x, weights, [&](detail::BasisPart& part, const detail::InputRange& range) {
        if (part.has_higher_powers() && options.intercept == Intercept::yes &&
            detail::Access::state(basis).may_centre()) {
          part.centre_on(range.middle().data());
        }
      });
  const auto summary = detail::summarize(adapted, x, y, weights);
  const auto groups = detail::with_memory({}, [&] { return detail::unit_groups(adapted); });
  return {adapted, detail::fit_relevant(summary, options, groups)};
}

}  // namespace linbayes
