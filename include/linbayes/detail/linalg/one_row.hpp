#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/kernels/rotate.hpp"
#include "linbayes/detail/kernels/solve.hpp"
#include "linbayes/detail/linalg/factor.hpp"

// What a triangle does with one row or one vector, in O(size^2) and with no allocation.
namespace linbayes::detail {

/// Adds the row that `write` puts over zeros, from column `first` on. Returns whether it was
/// surprising, as Rotate says.
template <std::invocable<double*> Write>
bool add_row(Triangle& triangle, Index first, const Write& write) {
  double* const row = triangle.pending_row();
  write(row);
  const bool surprising = dispatch<Rotate>(triangle.view(), row, first);
  std::fill_n(row, triangle.size(), 0.0);
  return surprising;
}

/// Adds a row whose values, from column `first` on, lie `step` apart.
LINBAYES_OUTLINE inline void add_row(Triangle& triangle, Index first, const double* values,
                                     Index step) {
  add_row(triangle, first, [&](double* row) {
    for (Index j = first; j < triangle.size(); ++j) {
      row[j] = values[(j - first) * step];
    }
  });
}

/// Adds the raw values in the pending row, from column 1 on, as one observation.
inline bool add_pending_observation(Factor& factor, double weight) {
  const double earlier_weight = factor.total_weight();
  const bool surprising = add_row(factor, 0, [&](double* row) {
    if (factor.is_outweighed_by(weight)) {
      factor.move_origin(row);
    }
    const double scale = weight == 1 ? 1 : std::sqrt(weight);
    row[0] = factor.constant() * scale;
    for (Index j = 1; j < factor.size(); ++j) {
      row[j] = (row[j] - factor.origin()[j]) * scale;
    }
  });
  factor.follow_mean(earlier_weight);
  return surprising;
}

/// Multiplies `count` values by the inverse of that much of U.
inline void back_substitute(const Triangle& triangle, Index count, double* values) {
  dispatch<BackSubstitute>(triangle.view(), count, values);
}

/// The coefficients of column j on the first `count` columns.
inline void solve_coefficients(const Triangle& triangle, Index count, Index j,
                               double* coefficients) {
  for (Index i = 0; i < count; ++i) {
    coefficients[i] = triangle.unit(i, j);
  }
  back_substitute(triangle, count, coefficients);
}

/// Entry i of U v, for `count` values v.
inline double unit_times(const Triangle& triangle, Index i, const double* values, Index count) {
  return dot(triangle.row(i) + i, values + i, count - i);
}

}  // namespace linbayes::detail
