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
struct SolveRow : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static double run(TriangleView<const double> factor, Index count, double* row) {
    double leverage = 0;
    for (Index panel = 0; panel < count; panel += panel_width) {
      const TriangleView<const double> rest = factor.from(panel);
      Grid<double, 1, panel_width> values;
      LINBAYES_UNROLL
      for (Index j = 0; j < panel_width; ++j) {
        double value = row[panel + j];
        LINBAYES_UNROLL
        for (Index i = 0; i < j; ++i) {
          value -= values(0, i) * rest.row(i)[j];
        }
        row[panel + j] = value;
        values(0, j) = panel + j < count ? value : 0;
        leverage += values(0, j) * reciprocal_pivot(rest, j) * values(0, j);
      }
      for (Index k = panel_width; k < rest.size; k += L::width) {
        L sums = L::load(row + panel + k);
        LINBAYES_UNROLL
        for (Index i = 0; i < panel_width; ++i) {
          sums.subtract_product(L::all(values(0, i)), L::load(rest.row(i) + k));
        }
        sums.store(row + panel + k);
      }
    }
    return leverage;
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
          odd.subtract_product(L::load(row + end - 2 * L::width),
                               L::load(values + end - 2 * L::width));
        }
        value -= (even - odd).sum();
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
    ahead.spread_over((factor.size - 1) / panel_width * block.rows / BlockView::row_step);
    const Multipliers<double> multipliers{room, factor.stride};
    std::fill_n(leverages, round_up(block.rows, BlockView::row_step), 0.0);
    for (Index panel = 0; panel < factor.size; panel += panel_width) {
      for (Index i = 0; i < panel + panel_width; ++i) {
        LINBAYES_UNROLL
        for (Index j = 0; j < panel_width; ++j) {
          multipliers(i, j) = i < count ? factor.row(i)[panel + j] : 0;
        }
      }
      for (Index row = 0; row < block.rows && panel > 0; row += BlockView::row_step) {
        ahead.step();
        subtract_product<L, panel_width>(block.column(panel) + row, block.data + row, block.stride,
                                         std::min(BlockView::row_step, block.rows - row),
                                         multipliers, panel);
      }

      // Its diagonal holds the pivots' reciprocals.
      Grid<L, panel_width, panel_width> corner;
      LINBAYES_UNROLL
      for (Index j = 0; j < panel_width; ++j) {
        corner(j, j) = L::all(panel + j < count ? reciprocal_pivot(factor, panel + j) : 0);
        LINBAYES_UNROLL
        for (Index i = 0; i < j; ++i) {
          corner(i, j) = L::all(multipliers(panel + i, j));
        }
      }
      for (Index row = 0; row < block.rows; row += L::width) {
        finish(block.column(panel) + row, block.stride, corner, leverages + row);
      }
    }
  }

 private:
  /// The substitution among the panel's own columns, and their share of the leverages.
  template <class L>
  LINBAYES_INLINE static void finish(double* columns, Index stride,
                                     const Grid<L, panel_width, panel_width>& corner,
                                     double* leverages) {
    Tile<L, panel_width, 1> tile(columns, stride);
    L leverage = L::load(leverages);
    LINBAYES_UNROLL
    for (Index j = 0; j < panel_width; ++j) {
      L& u = tile.lanes(j, 0);
      LINBAYES_UNROLL
      for (Index i = 0; i < j; ++i) {
        u.subtract_product(tile.lanes(i, 0), corner(i, j));
      }
      leverage.add_product(u * corner(j, j), u);
    }
    leverage.store(leverages);
    tile.store(columns, stride);
  }
};

}  // namespace linbayes::detail
