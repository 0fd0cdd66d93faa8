#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// Adds x'x to U' D U by Givens rotations, and uses up the padded row x, which is 0 before `first`.
///
/// The rotations are free of square roots (Gentleman 1973): what is left of the row stands for
/// x / sqrt(t), where t is 1 plus its leverage so far. That short form is stable while t is small.
/// A panel that would take t past a bound takes full rotations, which set t back to 1.
///
/// Returns whether the row was surprising: whether it multiplied some pivot by over 10,000.
struct Rotate : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static bool run(TriangleView<double> factor, double* x, Index first) {
    double t = 1;
    bool surprising = false;
    for (Index panel = round_down(first, panel_width); panel < factor.size; panel += panel_width) {
      const TriangleView<double> rest = factor.from(panel);
      if (rest.size <= 2 ? short_steps<L, 2>(rest, x + panel, t)
                         : short_steps<L, panel_width>(rest, x + panel, t)) {
        continue;
      }
      for (Index j = panel; j < std::min(panel + panel_width, factor.size); ++j) {
        const double pivot = factor.pivots[j];
        if (!is_zero(x[j]) && !full_step<L>(factor, x, j, t)) {
          return true;
        }
        surprising = surprising || factor.pivots[j] > 1e4 * pivot;
      }
    }
    return surprising;
  }

  /// For each of a panel's rows: x -= value * row, and then row += gain * x. Returns false, with
  /// nothing changed, if that would not be stable. Only the last panel may have fewer rows.
  template <class L, Index Rows>
  LINBAYES_INLINE static bool short_steps(TriangleView<double> factor, double* x, double& t) {
    constexpr double largest_t = 4;
    Grid<double, Rows, Rows> left;  // Entry (i, j) is x[j] before step i.
    Grid<double, 1, Rows> ratios;
    Grid<double, 1, Rows + 1> ts;
    ts(0, 0) = t;
    LINBAYES_UNROLL
    for (Index j = 0; j < Rows; ++j) {
      left(0, j) = x[j];
      LINBAYES_UNROLL
      for (Index i = 0; i < j; ++i) {
        left(i + 1, j) = left(i, j) - left(i, i) * factor.row(i)[j];
      }
      ratios(0, j) = is_zero(left(j, j)) ? 0 : left(j, j) / factor.pivots[j];
      ts(0, j + 1) = ts(0, j) + left(j, j) * ratios(0, j);
    }
    if (!is_below(ts(0, Rows), largest_t)) {
      return false;
    }

    Grid<double, 1, Rows> gains;
    double reciprocal_t = 1 / t;
    LINBAYES_UNROLL
    for (Index i = 0; i < Rows; ++i) {
      factor.pivots[i] += left(i, i) * left(i, i) * reciprocal_t;
      reciprocal_t = 1 / ts(0, i + 1);
      gains(0, i) = ratios(0, i) * reciprocal_t;
      LINBAYES_UNROLL
      for (Index j = i + 1; j < Rows; ++j) {
        factor.row(i)[j] += gains(0, i) * left(i + 1, j);
      }
    }
    for (Index k = Rows; Rows == panel_width && k < factor.size; k += L::width) {
      L xs = L::load(x + k);
      LINBAYES_UNROLL
      for (Index i = 0; i < Rows; ++i) {
        L rows = L::load_once(factor.row(i) + k);
        xs.subtract_product(left(i, i), rows);
        rows.add_product(gains(0, i), xs);
        rows.store(factor.row(i) + k);
      }
      xs.store(x + k);
    }
    t = ts(0, Rows);
    return true;
  }

 private:
  /// (row, x) = (keep * row + gain * x, cosine * x - sine * row). Returns false if the row has
  /// taken an empty place, so that nothing of it is left.
  template <class L>
  LINBAYES_INLINE static bool full_step(TriangleView<double> factor, double* x, Index j,
                                        double& t) {
    const double value = x[j];
    const double pivot = factor.pivots[j];
    const double grown = pivot + value * value / t;
    if (is_below(grown, smallest_pivot)) {
      x[j] = 0;
      return true;
    }
    const double cosine = std::sqrt(pivot) / std::sqrt(grown * t);
    const double keep = pivot / grown;
    const double gain = value / (grown * t);
    double* const row = factor.row(j);
    for (Index k = round_down(j, L::width); k < factor.size; k += L::width) {
      const L rows = L::load(row + k);
      const L xs = L::load(x + k);
      L new_rows = rows * keep;
      L new_xs = xs * cosine;
      new_rows.add_product(gain, xs);
      new_xs.subtract_product(cosine * value, rows);
      new_rows.store(row + k);
      new_xs.store(x + k);
    }
    factor.pivots[j] = grown;
    row[j] = 1;
    x[j] = 0;
    t = 1;
    return !is_zero(pivot);
  }
};

}  // namespace linbayes::detail
