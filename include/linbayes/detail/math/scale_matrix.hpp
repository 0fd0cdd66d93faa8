#pragma once

#include <cmath>
#include <memory>

#include "linbayes/detail/base/numeric.hpp"

namespace linbayes::detail {

/// How far a deviation v is from 0 under a scale matrix R R': the length of R^-1 v, and log |R|. A
/// singular matrix has a log of -infinity, and then a finite length only where its mass lies.
struct Distance {
  double length;
  double log_determinant;
};

inline constexpr Distance without_mass{infinity, 0};

/// For a square R that is stored by column, and is upper or lower triangular. It uses up v.
inline Distance distance_by_triangle(const double* root, Index size, double* v) {
  bool is_lower = true;
  for (Index j = 1; j < size && is_lower; ++j) {
    is_lower = count_nonzero(root + j * size, j) == 0;
  }
  double log_determinant = 0;
  for (Index step = 0; step < size; ++step) {
    const Index j = is_lower ? step : size - 1 - step;
    const double* const column = root + j * size;
    if (column[j] == 0 && v[j] != 0) {
      return without_mass;
    }
    v[j] = column[j] != 0 ? v[j] / column[j] : 0;
    log_determinant += std::log(std::abs(column[j]));
    for (Index i = is_lower ? j + 1 : 0; i < (is_lower ? size : j); ++i) {
      v[i] -= v[j] * column[i];
    }
  }
  return {safe_norm(v, size), log_determinant};
}

/// A scale matrix R R', in a form that may be far smaller than the matrix. It never changes.
class ScaleMatrix {
 public:
  ScaleMatrix() = default;
  ScaleMatrix(const ScaleMatrix&) = delete;
  ScaleMatrix(ScaleMatrix&&) = delete;
  ScaleMatrix& operator=(const ScaleMatrix&) = delete;
  ScaleMatrix& operator=(ScaleMatrix&&) = delete;
  virtual ~ScaleMatrix() = default;

  /// How many columns R has.
  [[nodiscard]] virtual Index width() const = 0;

  /// About how many doubles any call but `write_matrix` needs.
  [[nodiscard]] virtual double footprint() const = 0;

  /// The root of diagonal entry j.
  [[nodiscard]] virtual double marginal(Index j) const = 0;

  /// Writes spread^2 R R'.
  virtual void write_matrix(double spread, double* matrix) const = 0;

  /// Writes R v, and uses up v.
  virtual void multiply(double* v, double* product) const = 0;

  /// It uses up the deviation, which is finite.
  [[nodiscard]] virtual Distance distance(double* deviation) const = 0;
};

using SharedScale = std::shared_ptr<const ScaleMatrix>;

}  // namespace linbayes::detail
