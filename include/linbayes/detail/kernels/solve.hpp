#pragma once

#include <algorithm>
#include <utility>

#include "linbayes/detail/kernels/tiles.hpp"

// Forward substitution through the first `count` rows of U. For a row [x 0] this leaves
// [u, -prediction], where u U = x over those columns, and the leverage of x is the sum of u^2 / D.
// A column whose pivot is 0 adds nothing to it.
namespace linbayes::detail {

/// Solves one padded row in place and returns its leverage.
struct SolveRow : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static double run(TriangleView<const double> factor, Index count, double* row) {
    double leverage = 0;
    for (Index panel = 0; panel < count; panel += panel_width) {
      solve_panel<L, panel_width>(factor.from(panel), count - panel, row + panel, leverage);
    }
    return leverage;
  }

  /// Through the first `count` of a panel's rows. Only the last panel may have fewer.
  template <class L, Index Rows>
  LINBAYES_INLINE static void solve_panel(TriangleView<const double> factor, Index count,
                                          double* row, double& leverage) {
    Grid<double, 1, Rows> values;
    LINBAYES_UNROLL
    for (Index j = 0; j < Rows; ++j) {
      double value = row[j];
      LINBAYES_UNROLL
      for (Index i = 0; i < j; ++i) {
        value -= values(0, i) * factor.row(i)[j];
      }
      row[j] = value;
      values(0, j) = j < count ? value : 0;
      leverage += j < count ? value * reciprocal_pivot(factor, j) * value : 0;
    }
    for (Index k = Rows; Rows % panel_width == 0 && k < factor.size; k += L::width) {
      L sums = L::load(row + k);
      LINBAYES_UNROLL
      for (Index i = 0; i < Rows; ++i) {
        sums.subtract_product(values(0, i), L::load(factor.row(i) + k));
      }
      sums.store(row + k);
    }
  }
};

/// Multiplies `count` values by the inverse of that much of U. They need no padding.
struct BackSubstitute : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<const double> factor, Index count, double* values) {
    for (Index i = count - 1; i >= 0; --i) {
      const double* const row = factor.row(i);
      // From the far end, so that only the last few terms wait for the values just found.
      double value = values[i];
      Index end = count;
      if (end - i > 3 * L::width) {
        L even = L::all(0);
        L odd = L::all(0);
        for (; end - i > 3 * L::width; end -= 2 * L::width) {
          even.add_product(L::load(row + end - L::width), L::load(values + end - L::width));
          odd.add_product(L::load(row + end - 2 * L::width), L::load(values + end - 2 * L::width));
        }
        value -= (even + odd).sum();
      }
      while (--end > i) {
        value -= row[end] * values[end];
      }
      values[i] = value;
    }
  }
};

/// Solves every row of a block in place. `room` holds a panel of rows.
struct SolveBlock {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<const double> factor, Index count, BlockView block,
                                  double* leverages, double* room, Lookahead ahead) {
    ahead.spread_over((factor.size + panel_width - 1) / panel_width * block.rows /
                      Tile<L, panel_width>::height);
    const Multipliers<double> multipliers{room, factor.stride};

    // The first panel has the least work for each column, so it is the one that may be narrow.
    Index width = (factor.size - 1) % panel_width + 1;
    for (Index panel = 0; panel < factor.size; panel += std::exchange(width, panel_width)) {
      const Index depth = std::min(panel, count);
      for (Index i = 0; i < depth; ++i) {
        LINBAYES_UNROLL
        for (Index j = 0; j < panel_width; ++j) {
          multipliers(i, j) = factor.row(i)[panel + j];
        }
      }
      // U among the panel's own columns, with the pivots' reciprocals on its diagonal.
      const Multipliers<double> corner{&multipliers(depth, 0), multipliers.stride};
      LINBAYES_UNROLL
      for (Index j = 0; j < panel_width; ++j) {
        corner(j, j) = j < width && panel + j < count ? reciprocal_pivot(factor, panel + j) : 0;
        LINBAYES_UNROLL
        for (Index i = 0; i < j; ++i) {
          corner(i, j) = j < width && panel + i < count ? factor.row(panel + i)[panel + j] : 0;
        }
      }
      for (Index row = 0; row < block.rows; row += Tile<L, panel_width>::height) {
        ahead.step();
        Tile<L, panel_width> tile(block.column(panel) + row, block.stride);
        tile.subtract_product(block.data + row, block.stride, multipliers, depth);
        tile.substitute(corner);
        tile.store(block.column(panel) + row, block.stride);
        LINBAYES_UNROLL
        for (Index v = 0; v < tile_depth; ++v) {
          double* const sums = leverages + row + v * L::width;
          L sum = panel > 0 ? L::load(sums) : L::all(0);
          LINBAYES_UNROLL
          for (Index j = 0; j < panel_width; ++j) {
            sum.add_product(tile.lanes(j, v) * corner(j, j), tile.lanes(j, v));
          }
          sum.store(sums);
        }
      }
    }
  }
};

}  // namespace linbayes::detail
