#pragma once

#include <algorithm>

#include "linbayes/detail/base/callback.hpp"
#include "linbayes/detail/kernels/block.hpp"
#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/kernels/subtract.hpp"

namespace linbayes::detail {

/// target -= source * matrix
inline void subtract_product(BlockView target, BlockView source, Multipliers<const double> matrix) {
  dispatch<SubtractPanels>(target, source, matrix);
  for (Index j = round_down(target.columns, panel_width); j < target.columns; ++j) {
    Scratch column(source.columns);
    for (Index i = 0; i < source.columns; ++i) {
      column[i] = matrix(i, j);
    }
    dispatch<SubtractFit>(target.column(j), source, static_cast<const double*>(column.data()));
  }
}

/// Calls `use` with the place of each block of rows of -M M', and with those rows as far as the
/// diagonal. M is stored by column.
LINBAYES_OUTLINE inline void for_each_negated_product(const double* matrix, Index size,
                                                      Index columns,
                                                      Callback<Index, BlockView> use) {
  Block sources(std::min(size, 5 * BlockView::row_step), columns);
  Scratch sums(sources.capacity() * size);
  sources.for_each_view(0, size, [&](Index first, BlockView source) {
    // A triangular root is 0 in a block's first or last columns.
    const auto is_empty = [&](Index j) {
      return std::all_of(matrix + j * size + first, matrix + j * size + first + source.rows,
                         is_zero);
    };
    Index start = 0;
    while (start + 1 < source.columns && is_empty(start)) {
      ++start;
    }
    source.columns -= start;
    while (source.columns > 0 && is_empty(start + source.columns - 1)) {
      --source.columns;
    }
    for (Index j = 0; j < source.columns; ++j) {
      std::copy_n(matrix + (start + j) * size + first, source.rows, source.column(j));
    }
    const BlockView negated{sums.data(), source.stride, source.rows, first + source.rows};
    fill_steps(negated.data, negated.columns * negated.stride, 0);
    subtract_product(negated, source, {matrix + start * size, 1, size});
    use(first, negated);
  });
}

/// Writes M M', exactly symmetric.
inline void times_transpose(const double* matrix, Index size, Index columns, double* result) {
  for_each_negated_product(matrix, size, columns, [&](Index first, BlockView negated) {
    for (Index j = 0; j < negated.columns; ++j) {
      for (Index i = std::max<Index>(j - first, 0); i < negated.rows; ++i) {
        result[j * size + first + i] = result[(first + i) * size + j] = 0 - negated.column(j)[i];
      }
    }
  });
}

inline Matrix times_transpose(const Matrix& matrix) {
  Matrix result(matrix.rows(), matrix.rows());
  times_transpose(matrix.data(), matrix.rows(), matrix.columns(), result.data());
  return result;
}

inline Matrix transposed(const Matrix& matrix) {
  Matrix result(matrix.columns(), matrix.rows());
  for (Index first = 0; first < matrix.rows(); first += line) {
    for (Index j = 0; j < matrix.columns(); ++j) {
      for (Index i = first; i < std::min(first + line, matrix.rows()); ++i) {
        result(j, i) = matrix(i, j);
      }
    }
  }
  return result;
}

}  // namespace linbayes::detail
