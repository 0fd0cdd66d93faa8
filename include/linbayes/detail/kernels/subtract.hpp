#pragma once

#include <algorithm>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// target -= block * coefficients
struct SubtractFit {
  template <class L>
  LINBAYES_INLINE static void run(double* target, BlockView block, const double* coefficients) {
    subtract_product<L, 1>(target, 0, block.data, block.stride, block.rows,
                           Multipliers<const double>{coefficients, 0}, block.columns);
  }
};

/// target -= source * matrix, for as many columns as fill whole panels.
struct SubtractPanels {
  template <class L>
  LINBAYES_INLINE static void run(BlockView target, BlockView source,
                                  Multipliers<const double> matrix) {
    constexpr Index depth = 96;  // These columns of the source stay in the cache.
    for (Index i = 0; i < source.columns; i += depth) {
      for (Index j = 0; j + panel_width <= target.columns; j += panel_width) {
        const Multipliers<const double> part{&matrix(i, j), matrix.stride, matrix.step};
        subtract_product<L, panel_width>(target.column(j), target.stride, source.column(i),
                                         source.stride, source.rows, part,
                                         std::min(depth, source.columns - i));
      }
    }
  }
};

/// block -= weight * left * right'
struct SubtractOuter {
  template <class L>
  LINBAYES_INLINE static void run(BlockView block, const double* left, const double* right,
                                  double weight) {
    for (Index j = 0; j < block.columns; ++j) {
      add_scaled<L>(block.column(j), -weight * right[j], left, block.rows);
    }
  }
};

}  // namespace linbayes::detail
