#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/factor.hpp"

namespace linbayes::detail {

// Between factors and the dense roots of their matrices.

/// The factor of the given rows, with `first` columns of zeros before them.
inline Factor<> factor_of(const Eigen::MatrixXd& rows, Index first, Intercept intercept) {
  Factor<> factor(first + rows.cols(), intercept);
  for (Index i = 0; i < rows.rows(); ++i) {
    VectorMap(factor.pending_row() + first, rows.cols()) = rows.row(i);
    factor.rotate_pending_row(first);
  }
  return factor;
}

/// The lower triangular L such that L L' is the factor's matrix, times `scale` squared.
inline Eigen::MatrixXd lower_root(const Factor<>& factor, double scale = 1) {
  Eigen::MatrixXd root(factor.size(), factor.size());
  for (Index j = 0; j < factor.size(); ++j) {
    root.col(j) =
        scale * std::sqrt(factor.pivot(j)) * ConstVectorMap(factor.view().row(j), factor.size());
  }
  return root;
}

/// U^-1 D^-1/2 over a factor's first `count` columns: the upper triangular R such that R R' is the
/// inverse of its matrix. A column whose pivot is 0 stays 0.
inline Eigen::MatrixXd inverse_root(const Factor<>& factor, Index count) {
  Eigen::MatrixXd root = Eigen::MatrixXd::Zero(count, count);
  Block block(count, count);
  for (Index first = 0; first < count; first += block.capacity()) {
    // These rows of the identity are 0 before column `first`, and so are their solutions.
    const BlockView rows =
        block.view(std::min(block.capacity(), count - first)).left(count - first);
    std::fill(rows.data, rows.column(rows.columns), 0.0);
    for (Index i = 0; i < rows.rows; ++i) {
      rows.column(i)[i] = 1;
    }
    TriangleView<const double> corner = factor.view().from(first);
    corner.size = rows.columns;
    dispatch<SolveBlock>(corner, rows.columns, rows, block.leverages(), block.multipliers(),
                         Lookahead());
    for (Index j = 0; j < rows.columns; ++j) {
      root.col(first + j).segment(first, rows.rows) =
          std::sqrt(reciprocal_pivot(corner, j)) * ConstVectorMap(rows.column(j), rows.rows);
    }
  }
  return root;
}

}  // namespace linbayes::detail
