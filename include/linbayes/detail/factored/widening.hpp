#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/factored/factored_posterior.hpp"
#include "linbayes/detail/linalg/one_row.hpp"

// How a posterior is widened to allow for a selection of its inputs. Widening says what is kept of
// it.
namespace linbayes::detail {

/// Takes a row z out of the first `count` columns of a triangle, given u with u U = z, and 1 less
/// its leverage. Working up from the last pivot, nothing cancels (Gill, Golub, Murray and Saunders
/// 1974).
LINBAYES_COLD inline void remove_row(Triangle& triangle, Index count, const double* u,
                                     double remainder) {
  Vector rest(count);
  for (Index j = count - 1; j >= 0; --j) {
    double& pivot = triangle.pivots()[j];
    if (pivot == 0 || u[j] == 0) {
      continue;
    }
    const double gain = -u[j] / (pivot * remainder);
    const double earlier = remainder + u[j] * u[j] / pivot;
    pivot *= std::exchange(remainder, earlier) / earlier;
    double* const row = triangle.row(j);
    rest[j] = u[j];
    for (Index k = j + 1; k < count; ++k) {
      rest[k] += u[j] * std::exchange(row[k], row[k] + gain * rest[k]);
    }
  }
}

/// The least that 1 - leverage may be, for a row that is taken out.
inline constexpr double least_remainder = 1e-12;

/// The same, given the row.
LINBAYES_COLD inline void remove_row(Triangle& triangle, Index count, const Vector& row) {
  Vector u(triangle.stride());
  std::copy_n(row.data(), count, u.data());
  const double leverage = dispatch<SolveRow>(std::as_const(triangle).view(), count, u.data());
  remove_row(triangle, count, u.data(), std::max(1 - leverage, least_remainder));
}

/// Makes these the mean coefficients of an output. It changes no variance.
inline void set_mean(FactoredPosterior& posterior, Index output, const double* mean) {
  Factor& factor = posterior.rows.factor;
  const Index count = posterior.first_output();
  for (Index i = 0; i < count; ++i) {
    factor.row(i)[count + output] = factor.pivot(i) > 0 ? unit_times(factor, i, mean, count) : 0;
  }
}

/// A row that was taken out, to add v v' to the coefficients' covariance.
struct RemovedRow {
  Vector values;
  double remainder;  ///< The square root of 1 less its leverage.
  double scale;      ///< What v was multiplied by, if it was too long for that to be resolved.
};

/// With P the precision and q = v'P v, the row is P v / sqrt(1 + q), by Sherman and Morrison's
/// formula. v must not move the fitted value at the rows' mean, so the row has no constant.
inline RemovedRow widen_along(FactoredPosterior& posterior, const double* v) {
  Factor& factor = posterior.rows.factor;
  const Index count = posterior.first_output();
  Vector u(count);
  Vector roots(count);
  for (Index i = 1; i < count; ++i) {
    roots[i] = std::sqrt(factor.pivot(i)) * unit_times(factor, i, v, count);
  }
  const double length = safe_norm(roots.data(), count);
  const double scale = std::min(1.0, 1 / std::sqrt(least_remainder) / std::max(length, 1.0));
  RemovedRow removed{Vector(count), 1 / std::hypot(1.0, scale * length), scale};
  for (Index i = 1; i < count; ++i) {
    u[i] = std::sqrt(factor.pivot(i)) * roots[i] * scale * removed.remainder;
    add_multiple(&removed.values[i], u[i], factor.row(i) + i, count - i);
  }
  remove_row(factor, count, u.data(), square(removed.remainder));
  return removed;
}

}  // namespace linbayes::detail
