#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/base/callback.hpp"
#include "linbayes/detail/linalg/merge.hpp"

// Between triangles and the dense roots of their matrices.
namespace linbayes::detail {

/// The triangle of the matrix's rows, with `first` columns of zeros before them. Rotations keep its
/// rank exact.
inline Triangle triangle_of_rows(const Matrix& matrix, Index first = 0) {
  Triangle triangle(first + matrix.columns());
  for (Index i = 0; i < matrix.rows(); ++i) {
    add_row(triangle, first, &matrix(i, 0), matrix.rows());
  }
  return triangle;
}

/// The lower triangular L such that L L' is the triangle's matrix, from column `first` on.
inline Matrix lower_root(const Triangle& triangle, Index first = 0) {
  Matrix root(triangle.size() - first, triangle.size() - first);
  for (Index j = 0; j < root.columns(); ++j) {
    copy_scaled(root.column(j), std::sqrt(triangle.pivot(first + j)),
                triangle.row(first + j) + first, root.rows());
  }
  return root;
}

/// Solves u U = z in place for each row z of the view, over the first `count` columns, and writes
/// the block's leverages.
LINBAYES_OUTLINE inline void solve_block(TriangleView<const double> triangle, Index count,
                                         BlockView view, Block& block, Lookahead ahead = {}) {
  dispatch<SolveBlock>(triangle, count, view, block.leverages(), block.multipliers(), ahead);
}

/// Calls `use` with the place of each block of rows of U^-1, and with those rows from their first
/// column on. The block's leverages are then the diagonal of the inverse of the triangle's matrix.
LINBAYES_OUTLINE inline void for_each_inverse_block(const Triangle& triangle, Index count,
                                                    Callback<Index, BlockView, const double*> use) {
  Block block(count, count);
  block.for_each_view(0, count, [&](Index first, BlockView view) {
    // These rows of the identity are 0 before column `first`, and so are their solutions.
    const BlockView rows = view.left(count - first);
    std::fill(rows.data, rows.column(rows.columns), 0.0);
    for (Index i = 0; i < rows.rows; ++i) {
      rows.column(i)[i] = 1;
    }
    TriangleView<const double> corner = triangle.view().from(first);
    corner.size = rows.columns;
    solve_block(corner, rows.columns, rows, block);
    use(first, rows, block.leverages());
  });
}

/// U^-1 D^-1/2 over the first `count` columns: the upper triangular R such that R R' is the inverse
/// of the triangle's matrix. A column whose pivot is 0 stays 0.
LINBAYES_OUTLINE inline Matrix inverse_root(const Triangle& triangle, Index count) {
  Matrix root(count, count);
  for_each_inverse_block(triangle, count,
                         [&](Index first, BlockView rows, const double* /*diagonal*/) {
                           for (Index j = 0; j < rows.columns; ++j) {
                             copy_scaled(&root(first, first + j),
                                         std::sqrt(reciprocal_pivot(triangle.view(), first + j)),
                                         rows.column(j), rows.rows);
                           }
                         });
  return root;
}

inline void write_inverse_diagonal(const Triangle& triangle, Index count, double* target) {
  for_each_inverse_block(triangle, count, [&](Index first, BlockView rows, const double* diagonal) {
    std::copy_n(diagonal, rows.rows, target + first);
  });
}

}  // namespace linbayes::detail
