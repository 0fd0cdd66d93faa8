#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <utility>
#include <vector>

#include "linbayes/detail/models/plain_rows.hpp"
#include "linbayes/diagnostics/finding.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

/// How well a model suits some rows. Those of weight 0 are left out of every vector.
struct Report {
  double r_squared;  ///< The share of y's weighted squares about its mean that the model explains.
  std::vector<Finding> findings;  ///< Empty if the residuals look as the model assumes.
  std::vector<Index> rows;        ///< Each entry's row of X.
  Eigen::VectorXd fitted;
  Eigen::VectorXd residuals;
  Eigen::VectorXd standardized;  ///< Each residual over its own scale.
};

namespace detail {

inline Report report_of(const PosteriorState& model, const Rows& rows, const Rows& raw,
                        const Indices& keys, const UnitGroups& groups) {
  const Residuals found = find_residuals(model, rows);
  return {found.r_squared,
          examine(model, rows, raw, keys, groups, found),
          {found.rows.begin(), found.rows.end()},
          map_of(found.fitted),
          map_of(found.values),
          map_of(found.standardized)};
}

/// The columns of x that are read, and not as codes.
inline Indices numeric_columns(const BasisState& basis) {
  Indices columns;
  for_each_set(basis.parts, [&](const FunctionSet& set) {
    if (!set.is<Levels>() && set.size() > 0) {
      columns.insert(columns.end(), set.columns.begin(), set.columns.end());
    }
  });
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

}  // namespace detail

/// Looks in the residuals for a bend, a spread that varies, rows that follow one another, and
/// outliers. Pass the rows that the model has seen, or new ones, in the order in which they were
/// measured.
template <Real Scalar, int Inputs, detail::BatchOf<Inputs> X, detail::BatchOf<1> Y,
          RowWeights W = Unweighted>
[[nodiscard]] Report check(const Posterior<Scalar, Inputs>& model, const X& x, const Y& y,
                           const W& weights = {}) {
  const detail::PosteriorState& state = detail::Access::state(model);
  detail::check_weights_given<W>(state.tally(), x);
  return detail::with_memory(
      state.peak() + detail::Need::of(detail::rows_of(x), 24) + detail::copy_of(x), [&] {
        detail::Indices keys = detail::first_indices(state.terms().size() - 1);
        for (Index& key : keys) {
          key = state.terms().selection()[key];
        }
        return detail::with_observations(state.layout(), x, y, weights,
                                         [&](const detail::Rows& rows) {
                                           return detail::report_of(state, rows, rows, keys, {});
                                         });
      });
}

template <Real Scalar, RealMatrix X, detail::BatchOf<1> Y, RowWeights W = Unweighted>
[[nodiscard]] Report check(const Curve<Scalar>& curve, const X& x, const Y& y,
                           const W& weights = {}) {
  const detail::PosteriorState& state = detail::Access::state(curve.posterior());
  const detail::BasisState& basis = detail::Access::state(curve.basis());
  const auto examine = [&](const auto& expanded) {
    detail::check_weights_given<W>(state.tally(), expanded);
    return detail::with_observations(
        state.layout(), expanded, y, weights, [&](const detail::Rows& rows) {
          return detail::with_raw_rows(curve.basis(), x, weights, [&](const detail::Rows& raw) {
            return detail::report_of(state, rows, raw, detail::numeric_columns(basis),
                                     detail::unit_groups(basis));
          });
        });
  };
  return detail::with_memory(state.peak() + detail::Need::of(detail::rows_of(x), 24), [&] {
    return detail::with_expanded(x, curve.basis(), examine, detail::Access::noise(curve).get());
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
