#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/kernels/loops.hpp"

namespace linbayes::detail {

/// The matrix with a unit diagonal, once it is checked to be symmetric.
inline Matrix scaled_symmetric(const char* name, const Matrix& matrix, const Vector& scales,
                               double rounding) {
  Matrix scaled(matrix.rows(), matrix.rows());
  for (Index j = 0; j < matrix.rows(); ++j) {
    for (Index i = j; i < matrix.rows(); ++i) {
      const double scale = scales[i] * scales[j];
      if (std::abs(matrix(i, j) - matrix(j, i)) > std::sqrt(rounding) * scale) {
        fail(name, " must be symmetric, but entry (", i, ", ", j, ") is ", matrix(i, j),
             " and entry (", j, ", ", i, ") is ", matrix(j, i));
      }
      if (std::abs(matrix(i, j)) > 2 * scale) {
        fail(name, " must be positive semidefinite, but entry (", i, ", ", j,
             ") is too large for the diagonal");
      }
      scaled(i, j) = scaled(j, i) = scale > 0 ? (matrix(i, j) + matrix(j, i)) / 2 / scale : 0;
    }
  }
  return scaled;
}

/// The largest diagonal entry that is over `zero` times its length, or -1.
inline Index choose_pivot(const Matrix& left, const Vector& lengths, double zero) {
  Index best = -1;
  for (Index j = 0; j < lengths.size(); ++j) {
    if (lengths[j] > 0 && left(j, j) > zero * lengths[j] &&
        (best < 0 || left(j, j) > left(best, best))) {
      best = j;
    }
  }
  return best;
}

/// Checks that a square matrix is symmetric and positive semidefinite, to the `rounding` of the
/// type that it came in, and returns R, with as many rows as its rank, such that it equals R'R.
/// Every test is on the matrix A scaled to a unit diagonal, so none depends on units.
///
/// This is Cholesky's method with pivoting. What is left of a diagonal entry is v'A v, for a
/// combination v of the columns that is carried along. That over v'v lies among A's eigenvalues, so
/// it tells a true direction from rounding.
inline Matrix semidefinite_root(const char* name, const Matrix& matrix, double rounding) {
  const Index size = matrix.rows();
  Vector scales(size);
  Matrix combinations(size, size);
  for (Index j = 0; j < size; ++j) {
    scales[j] = std::sqrt(std::abs(matrix(j, j)));
    combinations(j, j) = 1;
  }
  Matrix left = scaled_symmetric(name, matrix, scales, rounding);
  double norm = 1;  // About the largest eigenvalue, and no less.
  for (Index j = 0; j < size; ++j) {
    double sum = 0;
    std::for_each_n(left.column(j), size, [&](double entry) { sum += std::abs(entry); });
    norm = std::max(norm, sum);
  }
  const double zero = std::sqrt(static_cast<double>(size)) * 4 * rounding * norm;

  Matrix rows(size, size);  // Of R, each in a column.
  Vector lengths(size, 1);  // v'v, or 0 once a column has been a pivot.
  Index rank = 0;
  for (; rank < size; ++rank) {
    const Index best = choose_pivot(left, lengths, zero);
    if (best < 0) {
      break;
    }
    const double root = std::sqrt(left(best, best));
    for (Index j = 0; j < size; ++j) {
      rows(j, rank) = lengths[j] > 0 ? left(j, best) / root : 0;
    }
    lengths[best] = 0;
    for (Index j = 0; j < size; ++j) {
      if (const double entry = rows(j, rank); lengths[j] > 0 && entry != 0) {
        add_multiple(left.column(j), -entry, rows.column(rank), size);
        add_multiple(combinations.column(j), -entry / root, combinations.column(best), size);
        lengths[j] = squared_norm(combinations.column(j), size);
      }
    }
  }

  Matrix root(rank, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < rank; ++i) {
      root(i, j) = rows(j, i) * scales[j];
    }
    for (Index i = 0; i < size; ++i) {
      const double bound = 10 * zero * std::sqrt(lengths[i] * lengths[j]);
      if (bound > 0 && std::abs(left(i, j)) > bound) {
        fail(name, " must be positive semidefinite, but it has a negative eigenvalue");
      }
    }
  }
  return root;
}

}  // namespace linbayes::detail
