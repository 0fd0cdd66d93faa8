#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// Reduces a matrix A with no more rows than columns to lower bidiagonal form Q' A P, by
/// Householder reflections from both sides (Golub and Kahan 1965), and replaces the targets B with
/// Q' B. A step reads and writes A once: a panel of rows takes both reflections of the step before,
/// and gives the products for both of this step's.
struct Bidiagonalize {
  /// Rows of zeros below A: three to finish the last panel, and the rest to work in.
  static constexpr Index spare_rows = 3 + 6;

  /// Whole steps of a block's rows, so that A's transpose is a BlockView too.
  static constexpr Index stride_for(Index columns) {
    return round_up(columns + 3, BlockView::row_step);
  }

  struct Problem {
    double* matrix;  ///< By row, padded with zeros to the stride and the spare rows. It is used up.
    Index stride;    ///< At least rows + 3.
    Index rows;
    Index columns;
    double* targets;  ///< By column: rows x outputs.
    Index outputs;
    double* diagonal;     ///< One for each row.
    double* subdiagonal;  ///< One for each row; the last is 0.
  };

  template <class L>
  LINBAYES_INLINE static void run(Problem problem) {
    const auto [matrix, stride, rows, columns, targets, outputs, diagonal, subdiagonal] = problem;
    double* const room = matrix + (rows + 3) * stride;
    Vectors v{room,
              room + stride,
              room + 2 * stride,
              room + 3 * stride,
              room + 4 * stride,
              room + 5 * stride};
    for (Index i = 0; i < rows; ++i, std::swap(v.right, v.last_right)) {
      const Index start = round_down(i, L::width);
      const double* const top = matrix + i * stride;
      for (Index k = start; k < columns; k += L::width) {
        L values = L::load(top + k);
        values.subtract_product(v.products[i], L::load(v.last_right + k));
        values.subtract_product(v.left[i], L::load(v.pending + k));
        (values * L::from_lane(i - k)).store(v.right + k);
        L::all(0).store(v.next + k);
      }
      const double right_scale = make_reflector(v.right + i, columns - i, diagonal[i]);
      if (i + 1 == rows) {
        subdiagonal[i] = 0;
        break;
      }
      double overlap = 0;
      for (Index r = i + 1; r < rows; r += panel_width) {
        overlap += visit_panel<L>(problem, v, i, r, right_scale);
      }

      const Index below = rows - i - 1;
      const double left_scale = make_reflector(v.left + i + 1, below, subdiagonal[i]);
      overlap -= subdiagonal[i] * v.products[i + 1];
      for (Index k = start; k < columns; k += L::width) {
        L sum = L::load(v.next + k);
        sum.subtract_product(subdiagonal[i], L::load(top + stride + k));
        sum.subtract_product(overlap, L::load(v.right + k));
        (sum * left_scale).store(v.pending + k);
      }
      for (Index output = 0; output < outputs; ++output) {
        reflect(targets + output * rows + i + 1, v.left + i + 1, below, left_scale);
      }
    }
  }

 private:
  /// Row r of A still has to lose products[r] * last_right + left[r] * pending.
  struct Vectors {
    double* products;
    double* left;
    double* pending;
    double* next;  ///< The sum of left[r] times row r.
    double* last_right;
    double* right;
  };

  /// In step i, brings the panel from row r on up to date, and replaces its entries of `products`
  /// and `left`. Returns their dot product.
  template <class L>
  LINBAYES_INLINE static double visit_panel(const Problem& problem, const Vectors& v, Index i,
                                            Index r, double right_scale) {
    const Index stride = problem.stride;
    const Index start = round_down(i, L::width);
    double* const panel = problem.matrix + r * stride;
    Grid<L, 1, panel_width> sums;
    Grid<double, 2, panel_width> owed;
    LINBAYES_UNROLL
    for (Index j = 0; j < panel_width; ++j) {
      sums(0, j) = L::all(0);
      owed(0, j) = v.products[r + j];
      owed(1, j) = v.left[r + j];
    }
    for (Index k = start; k < problem.columns; k += L::width) {
      const L last_right = L::load_once(v.last_right + k);
      const L pending = L::load_once(v.pending + k);
      const L right = L::load_once(v.right + k);
      LINBAYES_UNROLL
      for (Index j = 0; j < panel_width; ++j) {
        L values = L::load(panel + j * stride + k);
        values.subtract_product(owed(0, j), last_right);
        values.subtract_product(owed(1, j), pending);
        values.store(panel + j * stride + k);
        sums(0, j).add_product(values, right);
      }
    }

    Grid<double, 1, line> totals;
    store_sums<L, panel_width>(sums.cells.data(), totals.cells.data());
    double overlap = 0;
    LINBAYES_UNROLL
    for (Index j = 0; j < panel_width; ++j) {
      v.products[r + j] = owed(0, j) = totals(0, j) * right_scale;
      v.left[r + j] = owed(1, j) = panel[j * stride + i] - owed(0, j) * v.right[i];
      overlap += owed(0, j) * owed(1, j);
    }
    for (Index k = start; k < problem.columns; k += L::width) {
      L sum = L::load(v.next + k);
      LINBAYES_UNROLL
      for (Index j = 0; j < panel_width; ++j) {
        sum.add_product(owed(1, j), L::load(panel + j * stride + k));
      }
      sum.store(v.next + k);
    }
    return overlap;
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
