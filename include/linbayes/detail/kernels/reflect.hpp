#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// The Householder reflection that moves a column z of new rows into a pivot d of U' D U. It
/// changes each later column c, and that column's entry u in the pivot's row of U:
///
///     d+ = d + z.z,    u+ = (d u + z.c) / d+,    c -= z (a u + b u+) / (a + b),
///
/// where a = sqrt(d) and b = sqrt(d+).
class Reflection {
 public:
  Reflection() = default;

  LINBAYES_INLINE Reflection(double pivot, double grown) : keep_(pivot / grown), gain_(1 / grown) {
    const double a = std::sqrt(pivot);
    const double b = std::sqrt(grown);
    new_share_ = b / (a + b);
    old_share_ = a / (a + b);
  }

  /// Updates u from z.c, and returns the multiple of z that c loses.
  [[nodiscard]] LINBAYES_INLINE double apply(double& entry, double product) const {
    const double old = entry;
    entry = keep_ * old + gain_ * product;
    return old_share_ * old + new_share_ * entry;
  }

  /// The same in each lane where `mask` is 1. Where it is 0, the entry stays.
  template <class L>
  [[nodiscard]] LINBAYES_INLINE L apply(double* entries, const L& products, const L& mask) const {
    const L old = L::load(entries);
    L keep = mask * keep_;
    keep.subtract_product(1, mask - 1);
    L changed = old * keep;
    changed.add_product(gain_, products * mask);
    changed.store(entries);
    L multiples = old * old_share_;
    multiples.add_product(new_share_, changed);
    return multiples;
  }

 private:
  double keep_ = 1;
  double gain_ = 0;
  double old_share_ = 0;
  double new_share_ = 0;
};

/// Adds Z'Z to U' D U by reflections, and uses up the block Z, which is 0 before column `first`. It
/// forms no Gram matrix, so it is as accurate as a QR decomposition at any conditioning. It stops
/// before row `end` of U, and leaves in Z what those rows do not explain. A panel's reflections
/// reach later columns together.
struct Reflect {
  template <class L>
  LINBAYES_INLINE static void run(TriangleView<double> factor, BlockView block, Index first,
                                  Index end) {
    for (Index start = round_down(first, panel_width); start < end; start += panel_width) {
      const Panel panel = reflect_panel<L>(factor, block, start, end);
      for (Index column = start + panel_width; column < factor.size; column += tile_depth) {
        apply_panel<L>(factor, block, panel, start, column);
      }
    }
  }

 private:
  struct Panel {
    Grid<Reflection, 1, panel_width> reflections;
    Grid<double, panel_width, panel_width> overlaps;  // z_i . z_j, for i < j
  };

  template <class L>
  LINBAYES_INLINE static Panel reflect_panel(TriangleView<double> factor, BlockView block,
                                             Index start, Index end) {
    Panel panel{};
    const Index width = std::min(panel_width, factor.size - start);
    for (Index j = 0; j < std::min(width, end - start); ++j) {
      const double* z = block.column(start + j);
      const auto products = dot_products<L, panel_width, 1>(block.column(start), block.stride, z,
                                                            block.stride, block.rows);
      double& pivot = factor.pivots[start + j];
      const double grown = pivot + products(j, 0);
      if (is_zero(products(j, 0)) || is_below(grown, smallest_pivot)) {
        continue;
      }
      const Reflection reflection(pivot, grown);
      panel.reflections(0, j) = reflection;
      pivot = grown;
      for (Index i = 0; i < j; ++i) {
        panel.overlaps(i, j) = products(i, 0);
      }
      for (Index k = j + 1; k < width; ++k) {
        const double multiple = reflection.apply(factor.row(start + j)[start + k], products(k, 0));
        add_scaled<L>(block.column(start + k), -multiple, z, block.rows);
      }
    }
    return panel;
  }

  template <class L>
  LINBAYES_INLINE static void apply_panel(TriangleView<double> factor, BlockView block,
                                          const Panel& panel, Index start, Index column) {
    const auto products = dot_products<L, panel_width, tile_depth>(
        block.column(start), block.stride, block.column(column), block.stride, block.rows);
    Grid<double, tile_depth, panel_width> room;
    const Multipliers<double> multiples{&room(0, 0), panel_width};
    LINBAYES_UNROLL
    for (Index j = 0; j < panel_width; ++j) {
      LINBAYES_UNROLL
      for (Index k = 0; k < tile_depth; ++k) {
        double product = products(j, k);
        LINBAYES_UNROLL
        for (Index i = 0; i < j; ++i) {
          product -= panel.overlaps(i, j) * multiples(i, k);
        }
        multiples(j, k) = panel.reflections(0, j).apply(factor.row(start + j)[column + k], product);
      }
    }
    subtract_product<L, tile_depth>(block.column(column), block.stride, block.column(start),
                                    block.stride, block.rows, multiples, panel_width);
  }
};

}  // namespace linbayes::detail
