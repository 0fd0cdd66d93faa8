#pragma once

#include <algorithm>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// Adds the upper triangle of Z'Z, for the block Z, to `gram`. Below the diagonal is left
/// undefined.
struct AddGram {
  template <class L>
  LINBAYES_INLINE static void run(BlockView block, TriangleView<double> gram, Lookahead ahead) {
    ahead.spread_over(block.columns * (block.columns + panel_width) /
                      (2 * panel_width * tile_depth));
    // A band of columns stays in the first-level cache while the others stream past it.
    constexpr Index band_width = 2 * panel_width;
    for (Index band = 0; band < block.columns; band += band_width) {
      const Index band_end = std::min(band + band_width, block.columns);
      for (Index i = band; i < band_end; i += panel_width) {
        ahead.step();
        add_tile<L, panel_width, true>(block, gram, i, i);
      }
      for (Index gap = panel_width; band + gap < block.columns; gap += tile_depth) {
        for (Index i = band; i < band_end && i + gap < block.columns; i += panel_width) {
          ahead.step();
          add_tile<L, tile_depth, false>(block, gram, i, i + gap);
        }
      }
    }
  }

 private:
  template <class L, Index Width, bool IsDiagonal>
  LINBAYES_INLINE static void add_tile(BlockView block, TriangleView<double> gram, Index i,
                                       Index j) {
    const auto products = dot_products<L, panel_width, Width, IsDiagonal>(
        block.column(i), block.stride, block.column(j), block.stride, block.rows);
    LINBAYES_UNROLL
    for (Index a = 0; a < panel_width; ++a) {
      LINBAYES_UNROLL
      for (Index b = IsDiagonal ? a : 0; b < Width; ++b) {
        gram.row(i + a)[j + b] += products(a, b);
      }
    }
  }
};

/// products += left' right. It writes whole tiles, so `products` is padded as the blocks are.
struct AddProducts {
  template <class L>
  LINBAYES_INLINE static void run(Multipliers<double> products, BlockView left, BlockView right) {
    for (Index i = 0; i < left.columns; i += panel_width) {
      for (Index j = 0; j < right.columns; j += tile_depth) {
        const auto tile = dot_products<L, panel_width, tile_depth>(
            left.column(i), left.stride, right.column(j), right.stride, left.rows);
        for (Index b = 0; b < tile_depth; ++b) {
          for (Index a = 0; a < panel_width; ++a) {
            products(i + a, j + b) += tile(a, b);
          }
        }
      }
    }
  }
};

/// Turns the Gram matrix that AddGram left into U' D U, in place. A pivot that is not positive, or
/// is under its entry of `least_pivots` if those are given, becomes 0. `room` holds a panel of
/// rows.
struct Cholesky {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<double> factor, double* room,
                                  const double* least_pivots) {
    const Multipliers<double> multipliers{room, factor.stride};
    for (Index panel = 0; panel < factor.size; panel += panel_width) {
      for (Index i = 0; i < panel; ++i) {
        for (Index j = 0; j < panel_width; ++j) {
          multipliers(i, j) = factor.pivots[i] * factor.row(i)[panel + j];
        }
      }
      const Index start = round_down(panel, line);
      const Index length = factor.size - start;
      subtract_product<L, panel_width, line / L::width>(factor.row(panel) + start, factor.stride,
                                                        factor.unit + start, factor.stride, length,
                                                        multipliers, panel);
      const Index end = std::min(panel + panel_width, factor.size);
      for (Index j = panel; j < end; ++j) {
        double* row = factor.row(j);
        const bool usable =
            row[j] >= smallest_pivot + (least_pivots != nullptr ? least_pivots[j] : 0);
        const double pivot = usable ? row[j] : 0;
        const double scale = usable ? 1 / pivot : 0;
        for (Index k = start; k < factor.size; k += L::width) {
          (L::load(row + k) * scale).store(row + k);
        }
        for (Index below = j + 1; below < end; ++below) {
          add_scaled<L>(factor.row(below) + start, -pivot * row[below], row + start, length);
        }
        std::fill(row + start, row + j, 0.0);
        row[j] = 1;
        factor.pivots[j] = pivot;
      }
    }
  }
};

}  // namespace linbayes::detail
