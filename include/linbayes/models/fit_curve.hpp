#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "linbayes/fit.hpp"
#include "linbayes/models/adapt_basis.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

namespace detail {

template <RealMatrix X, RealMatrix Y>
using CurveOf = Curve<ScalarOf<X, Y>, outputs_of<Y>>;

template <RealMatrix X, RealMatrix Y, RowWeights W>
Summary<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>> summarize(const Basis& basis, const X& x,
                                                                 const Y& y, const W& weights) {
  Summary<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>> summary(basis.size(), count_outputs(y));
  summary.add(Expanded(x, basis), y, weights);
  return summary;
}

/// The runs of a basis's functions that share a unit.
inline std::vector<UnitGroup> unit_groups(const Basis& basis) {
  std::vector<UnitGroup> groups;
  Index first = 0;
  for (const BasisPart& part : basis.parts()) {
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
                                         Prior<Scalar, Inputs, Outputs> prior,
                                         const W& weights = {}) {
  const Index outputs = prior.outputs() > 0 ? prior.outputs() : detail::count_outputs(y);
  Curve<Scalar, Outputs> curve(detail::adapt_basis(basis, x, weights), std::move(prior), outputs);
  curve.update(x, y, weights);
  return curve;
}

/// The self-tuned fit. Functions that share a unit share a precision, and a polynomial's
/// predictions and evidence do not depend on the origin or the unit of x.
template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::CurveOf<X, Y> fit(const Basis& basis, const X& x, const Y& y,
                                        const FitOptions& options = {}, const W& weights = {}) {
  Basis adapted = detail::adapt_basis(basis, x, weights, options.intercept);
  const auto summary = detail::summarize(adapted, x, y, weights);
  auto tuned = options.shared_unit
                   ? tune(summary, options)
                   : detail::tune(summary, options.intercept, detail::unit_groups(adapted));
  return {std::move(adapted), fit(summary, std::move(tuned.prior))};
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
template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::CurveOf<X, Y> fit_ard(const Basis& basis, const X& x, const Y& y,
                                            const ArdOptions& options = {}, const W& weights = {}) {
  const Basis adapted = detail::adapt_basis(basis, x, weights);
  return {adapted, fit_ard(detail::summarize(adapted, x, y, weights), options)};
}

}  // namespace linbayes
