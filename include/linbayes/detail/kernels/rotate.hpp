#pragma once

#include <cmath>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// Adds x'x to U' D U by Givens rotations, and uses up the padded row x, which is 0 before `first`.
///
/// The rotations are free of square roots (Gentleman 1973): what is left of the row stands for
/// x / sqrt(t), where t is 1 plus its leverage so far. That short form is stable while t is small.
/// A step that would take t past a bound is a full rotation, which sets t back to 1.
struct Rotate {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<double> factor, double* x, Index first) {
    constexpr double largest_t = 4;
    double t = 1;
    double reciprocal_t = 1;
    for (Index j = first; j < factor.size; ++j) {
      const double value = x[j];
      if (is_zero(value)) {
        continue;
      }
      const double pivot = factor.pivots[j];
      const double grown = pivot + value * value * reciprocal_t;
      double* row = factor.row(j);
      const Index start = round_down(j, L::width);
      if (value * value < (largest_t - t) * pivot) {
        const double ratio = value / pivot;
        t += value * ratio;
        reciprocal_t = 1 / t;
        short_step<L>(row + start, x + start, factor.size - start, value, ratio * reciprocal_t);
        factor.pivots[j] = grown;
      } else if (is_below(grown, smallest_pivot)) {
        x[j] = 0;
      } else {
        const double cosine = std::sqrt(pivot) / std::sqrt(grown * t);
        full_step<L>(row + start, x + start, factor.size - start, pivot / grown,
                     value * reciprocal_t / grown, cosine, cosine * value);
        factor.pivots[j] = grown;
        row[j] = 1;
        x[j] = 0;
        if (is_zero(pivot)) {
          return;  // The row has taken an empty place, and nothing of it is left.
        }
        t = reciprocal_t = 1;
      }
    }
  }

 private:
  /// x -= value * row, and then row += gain * x.
  template <class L>
  LINBAYES_INLINE static void short_step(double* row, double* x, Index length, double value,
                                         double gain) {
    const L values = L::all(value);
    const L gains = L::all(gain);
    for (Index k = 0; k < length; k += L::width) {
      L rows = L::load(row + k);
      L xs = L::load(x + k);
      xs.subtract_product(values, rows);
      rows.add_product(gains, xs);
      xs.store(x + k);
      rows.store(row + k);
    }
  }

  /// (row, x) = (keep * row + gain * x, cosine * x - sine * row)
  template <class L>
  LINBAYES_INLINE static void full_step(double* row, double* x, Index length, double keep,
                                        double gain, double cosine, double sine) {
    for (Index k = 0; k < length; k += L::width) {
      const L rows = L::load(row + k);
      const L xs = L::load(x + k);
      L new_rows = rows * L::all(keep);
      L new_xs = xs * L::all(cosine);
      new_rows.add_product(L::all(gain), xs);
      new_xs.subtract_product(L::all(sine), rows);
      new_rows.store(row + k);
      new_xs.store(x + k);
    }
  }
};

}  // namespace linbayes::detail
