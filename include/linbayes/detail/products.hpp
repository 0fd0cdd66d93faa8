#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/dispatch.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/output.hpp"

namespace linbayes::detail {

/// M M', exactly symmetric.
inline Eigen::MatrixXd times_transpose(const Eigen::MatrixXd& matrix) {
  const Index size = matrix.rows();
  Eigen::MatrixXd result;
  allocate_output(result, size, size);
  Block sources(size, matrix.cols());
  Scratch sums(sources.capacity() * size);
  sources.for_each_view(0, size, [&](Index first, BlockView source) {
    // A triangular root is 0 in a block's first or last columns.
    const auto is_empty = [&](Index j) {
      return std::all_of(&matrix(first, j), &matrix(first, j) + source.rows, is_zero);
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
      std::copy_n(&matrix(first, start + j), source.rows, source.column(j));
    }
    // These rows of the result, as far as the diagonal.
    const BlockView negated{sums.data(), source.stride, source.rows, first + source.rows};
    fill_steps(negated.data, negated.columns * negated.stride, 0);
    dispatch<SubtractProduct>(negated, source,
                              Multipliers<const double>{matrix.data() + start * size, 1, size});
    for (Index j = 0; j < negated.columns; ++j) {
      for (Index i = std::max<Index>(j - first, 0); i < negated.rows; ++i) {
        result(first + i, j) = result(j, first + i) = 0 - negated.column(j)[i];
      }
    }
  });
  return result;
}

}  // namespace linbayes::detail
