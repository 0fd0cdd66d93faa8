#pragma once

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/kernels/lanes.hpp"

namespace linbayes::detail {

// Kernels work in tiles of a panel's columns by three vectors or three columns. The twelve sums
// and their operands fill the sixteen registers of AVX2.
inline constexpr Index panel_width = 4;
inline constexpr Index tile_depth = 3;

/// Rows of data, packed by column. Zeros pad it to whole tiles, so that no kernel has an edge case.
struct BlockView {
  static constexpr Index row_step = tile_depth * line;

  static constexpr Index padded_columns(Index columns) {
    return round_up(columns, panel_width) + tile_depth - 1;
  }

  double* data;
  Index stride;
  Index rows;
  Index columns;

  [[nodiscard]] double* column(Index j) const { return data + j * stride; }
  [[nodiscard]] BlockView part(Index first, Index count) const {
    return {column(first), stride, rows, count};
  }
  [[nodiscard]] BlockView left(Index count) const { return {data, stride, rows, count}; }
};

/// Where packed rows go, and how they change on the way.
struct PackTarget {
  BlockView block;
  const double* origin;      ///< One for each column.
  const double* row_scales;  ///< One for each row.
};

/// Fills whole steps of rows, until `count` are covered. It beats a call to memset on so few.
inline void fill_steps(double* target, Index count, double value) {
  const PortableLanes values = PortableLanes::all(value);
  for (Index step = 0; step < count; step += BlockView::row_step) {
    LINBAYES_UNROLL
    for (Index i = 0; i < BlockView::row_step; i += PortableLanes::width) {
      values.store(target + step + i);
    }
  }
}

/// The factors of U' D U. U is unit upper triangular and stored whole, by row, padded with zeros to
/// whole panels of rows and whole cache lines of columns. `pivots` is the diagonal of D.
template <class Value>
struct TriangleView {
  Value* unit;
  Value* pivots;
  Index stride;
  Index size;

  [[nodiscard]] Value* row(Index i) const { return unit + i * stride; }

  /// Without the rows and columns before this one.
  [[nodiscard]] TriangleView from(Index first) const {
    return {row(first) + first, pivots + first, stride, size - first};
  }
};

/// 0 for a pivot of 0, whose direction is then left out.
LINBAYES_INLINE double reciprocal_pivot(TriangleView<const double> factor, Index j) {
  return factor.pivots[j] > 0 ? 1 / factor.pivots[j] : 0;
}

}  // namespace linbayes::detail
