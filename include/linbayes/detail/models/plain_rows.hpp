#pragma once

#include <Eigen/Core>

#include "linbayes/detail/diagnostics/entry_points.hpp"
#include "linbayes/detail/models/expanded.hpp"

namespace linbayes::detail {

inline Eigen::Map<const Eigen::VectorXd> map_of(const Vector& values) {
  return {values.data(), values.size()};
}

/// A call's weights, one for each of its rows. They are not checked.
template <RowWeights W>
Vector weights_of(const W& weights, Index rows) {
  const auto table = make_weight_table(weights.values, rows);
  check_rows("weights", table, rows);
  Vector values(rows);
  table.copy_column(0, 0, rows, values.data());
  return values;
}

/// A curve's fitted values and leverages, at the rows that have weight.
template <class Model, RealMatrix X>
void fit_rows(const Model& curve, const X& x, const Vector& weights, Vector& fitted,
              Vector& leverages) {
  const PosteriorState& state = Access::state(curve.posterior());
  check_proper(state);
  with_expanded(x, curve.basis(), [&](const auto& expanded) {
    with_observations(state.layout(), expanded, map_of(weights), precision_weights(map_of(weights)),
                      [&](const Rows& rows) { fit_rows(state, rows, fitted, leverages); });
  });
}

}  // namespace linbayes::detail
