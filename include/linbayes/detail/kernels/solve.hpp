#pragma once

#include <algorithm>

#include "linbayes/detail/kernels/tiles.hpp"

// Forward substitution through the first `count` rows of U. For a row [x 0] this leaves
// [u, -prediction], where u U = x over those columns, and the leverage of x is the sum of u^2 / D.
// A column whose pivot is 0 adds nothing to it.
namespace linbayes::detail {

LINBAYES_INLINE double reciprocal_pivot(TriangleView<const double> factor, Index j) {
  return factor.pivots[j] > 0 ? 1 / factor.pivots[j] : 0;
}

/// Solves one padded row in place and returns its leverage.
struct SolveRow {
  template <class L>
  LINBAYES_INLINE static double run(TriangleView<const double> factor, Index count, double* row) {
    double leverage = 0;
    for (Index j = 0; j < count; ++j) {
      const double value = row[j];
      const Index start = round_down(j + 1, L::width);
      leverage += value * reciprocal_pivot(factor, j) * value;
      add_scaled<L>(row + start, -value, factor.row(j) + start, factor.size - start);
    }
    return leverage;
  }
};

/// Solves every row of a block in place. `multipliers` is room for a panel.
struct SolveBlock {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<const double> factor, Index count, BlockView block,
                                  double* leverages, double* multipliers) {
    std::fill_n(leverages, round_up(block.rows, BlockView::row_step), 0.0);
    for (Index panel = 0; panel < factor.size; panel += panel_width) {
      Grid<double, 1, panel_width> reciprocals;
      for (Index j = 0; j < panel_width; ++j) {
        reciprocals(0, j) = panel + j < count ? reciprocal_pivot(factor, panel + j) : 0;
      }
      for (Index i = 0; i < panel + panel_width; ++i) {
        LINBAYES_UNROLL
        for (Index j = 0; j < panel_width; ++j) {
          multipliers[i * panel_width + j] = i < count ? factor.row(i)[panel + j] : 0;
        }
      }
      for (Index row = 0; row < block.rows; row += Tile<L, panel_width>::height) {
        Tile<L, panel_width> tile(block.column(panel) + row, block.stride);
        tile.subtract_product(block.data + row, block.stride, multipliers, panel);
        finish<L>(tile, multipliers + panel * panel_width, reciprocals, leverages + row);
        tile.store(block.column(panel) + row, block.stride);
      }
    }
  }

 private:
  /// The substitution among the panel's own columns, and their share of the leverages.
  template <class L>
  LINBAYES_INLINE static void finish(Tile<L, panel_width>& tile, const double* corner,
                                     const Grid<double, 1, panel_width>& reciprocals,
                                     double* leverages) {
    LINBAYES_UNROLL
    for (Index v = 0; v < tile_depth; ++v) {
      L leverage = L::load(leverages + v * L::width);
      LINBAYES_UNROLL
      for (Index j = 0; j < panel_width; ++j) {
        LINBAYES_UNROLL
        for (Index i = 0; i < j; ++i) {
          tile.lanes(j, v).subtract_product(tile.lanes(i, v), L::all(corner[i * panel_width + j]));
        }
        leverage.add_product(tile.lanes(j, v) * L::all(reciprocals(0, j)), tile.lanes(j, v));
      }
      leverage.store(leverages + v * L::width);
    }
  }
};

}  // namespace linbayes::detail
