#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "linbayes/detail/numeric.hpp"
#include "linbayes/error.hpp"

namespace linbayes::detail {

/// Checks that a square matrix is symmetric and positive semidefinite, to the `rounding` of the
/// type that it came in, and returns R, with as many rows as its rank, such that it equals R'R.
/// Every test is on the matrix scaled to a unit diagonal, so none depends on units.
template <class Matrix>
Matrix semidefinite_root(const char* name, const Matrix& matrix, double rounding) {
  const Index size = matrix.rows();
  const Eigen::VectorXd scales = matrix.diagonal().cwiseAbs().cwiseSqrt();
  Matrix scaled(size, size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = j; i < size; ++i) {
      const double scale = scales[i] * scales[j];
      if (std::abs(matrix(i, j) - matrix(j, i)) > std::sqrt(rounding) * scale) {
        fail(name, " must be symmetric, but entry (", i, ", ", j, ") is ", matrix(i, j),
             " and entry (", j, ", ", i, ") is ", matrix(j, i));
      }
      if (std::abs(matrix(i, j)) > 2 * scale) {
        fail(name, " must be positive semidefinite, but entry (", i, ", ", j,
             ") is too large for the diagonal");
      }
      scaled(i, j) = scale > 0 ? (matrix(i, j) + matrix(j, i)) / 2 / scale : 0;
    }
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(scaled);
  const auto& values = solver.eigenvalues();
  const double zero =
      std::sqrt(static_cast<double>(size)) * 4 * rounding * std::max(values[size - 1], 1.0);
  if (values[0] < -10 * zero) {
    fail(name, " must be positive semidefinite, but it has a negative eigenvalue");
  }
  Matrix root((values.array() > zero).count(), size);
  for (Index i = 0; i < root.rows(); ++i) {
    const Index k = size - 1 - i;
    root.row(i) = std::sqrt(values[k]) * solver.eigenvectors().col(k).cwiseProduct(scales);
  }
  return root;
}

}  // namespace linbayes::detail
