#pragma once

#include <algorithm>

#include "linbayes/detail/kernels/reflect.hpp"

namespace linbayes::detail {

/// Reflect, for a few rows that are stored by row and staggered: row i is 0 before column
/// `first + i`. It stops before row `end` of U.
struct AbsorbRows : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<double> factor, double* rows, Index count,
                                  Index first, Index end) {
    for (Index j = first; j < end; ++j) {
      const Index active = std::min(count, j - first + 1);
      double squares = 0;
      for (Index i = 0; i < active; ++i) {
        squares += square(rows[i * factor.stride + j]);
      }
      const double pivot = factor.pivots[j];
      if (is_zero(squares) || is_below(pivot + squares, smallest_pivot)) {
        continue;
      }
      const Reflection reflection(pivot, pivot + squares);
      factor.pivots[j] = pivot + squares;
      // From the right, so that column j is the last to change.
      for (Index k = round_down(factor.size - 1, L::width); k > j - L::width; k -= L::width) {
        L products = L::all(0);
        for (Index i = 0; i < active; ++i) {
          const double* const row = rows + i * factor.stride;
          products.add_product(row[j], L::load(row + k));
        }
        const L past_j = L::from_lane(j + 1 - k);
        const L multiples = reflection.apply(factor.row(j) + k, products, past_j);
        for (Index i = 0; i < active; ++i) {
          double* const row = rows + i * factor.stride;
          L values = L::load(row + k);
          values.subtract_product(row[j], multiples);
          values.store(row + k);
        }
      }
    }
  }
};

}  // namespace linbayes::detail
