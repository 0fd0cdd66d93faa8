#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// Reduces a matrix A with no more rows than columns to lower bidiagonal form Q' A P, by
/// Householder reflections from both sides (Golub and Kahan 1965), and replaces the targets B with
/// Q' B. A step reads A once: each row takes the last left reflection and the next right one
/// together.
struct Bidiagonalize {
  struct Problem {
    double* matrix;  ///< By row, padded with zeros to the stride. It is used up.
    Index stride;
    Index rows;
    Index columns;
    double* targets;  ///< By column: rows x outputs.
    Index outputs;
    double* diagonal;     ///< One for each row.
    double* subdiagonal;  ///< One for each row; the last is 0.
    double* workspace;    ///< Four strides of zeros.
  };

  template <class L>
  LINBAYES_INLINE static void run(Problem problem) {
    const auto [matrix, stride, rows, columns, targets, outputs, diagonal, subdiagonal, workspace] =
        problem;
    double* right = workspace;
    double* left = right + stride;
    double* pending = left + stride;  // Row r of A still has to lose left[r] * pending.
    double* next = pending + stride;
    for (Index i = 0; i < rows; ++i) {
      const Index start = round_down(i, L::width);
      const Index length = columns - start;
      double* top = matrix + i * stride;
      add_scaled<L>(top + start, -left[i], pending + start, length);
      std::fill(right + start, right + i, 0.0);
      std::copy(top + i, top + columns, right + i);
      const double right_scale = make_reflector(right + i, columns - i, diagonal[i]);

      std::fill(next + start, next + stride, 0.0);
      for (Index r = i + 1; r < rows; ++r) {
        double* row = matrix + r * stride + start;
        add_scaled<L>(row, -left[r], pending + start, length);
        const double product = dot<L>(row, right + start, length) * right_scale;
        left[r] = row[i - start] - product * right[i];
        add_scaled<L>(row, -product, right + start, length);
        add_scaled<L>(next + start, left[r], row, length);
      }
      if (i + 1 == rows) {
        subdiagonal[i] = 0;
        break;
      }

      const Index below = rows - i - 1;
      const double left_scale = make_reflector(left + i + 1, below, subdiagonal[i]);
      add_scaled<L>(next + start, -subdiagonal[i], top + stride + start, length);
      for (Index k = start; k < columns; k += L::width) {
        (L::load(next + k) * L::all(left_scale)).store(pending + k);
      }
      for (Index output = 0; output < outputs; ++output) {
        reflect(targets + output * rows + i + 1, left + i + 1, below, left_scale);
      }
    }
  }

 private:
  template <class L>
  LINBAYES_INLINE static double dot(const double* a, const double* b, Index length) {
    // Two running sums hide the latency of each.
    L even = L::all(0);
    L odd = L::all(0);
    Index k = 0;
    for (; k + L::width < length; k += 2 * L::width) {
      even.add_product(L::load(a + k), L::load(b + k));
      odd.subtract_product(L::load(a + k + L::width), L::load(b + k + L::width));
    }
    if (k < length) {
      even.add_product(L::load(a + k), L::load(b + k));
    }
    return (even - odd).sum();
  }

  /// Turns x into v and returns s, such that (I - s v v') x = (image, 0, ..., 0).
  LINBAYES_INLINE static double make_reflector(double* x, Index length, double& image) {
    double squares = 0;
    for (Index k = 0; k < length; ++k) {
      squares += x[k] * x[k];
    }
    if (squares < smallest_pivot) {
      image = 0;
      return 0;
    }
    image = -std::copysign(std::sqrt(squares), x[0]);
    x[0] -= image;
    return -1 / (image * x[0]);
  }

  LINBAYES_INLINE static void reflect(double* x, const double* v, Index length, double scale) {
    double product = 0;
    for (Index k = 0; k < length; ++k) {
      product += v[k] * x[k];
    }
    for (Index k = 0; k < length; ++k) {
      x[k] -= scale * product * v[k];
    }
  }
};

}  // namespace linbayes::detail
