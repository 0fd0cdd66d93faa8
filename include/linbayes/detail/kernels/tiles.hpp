#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "linbayes/detail/kernels/lookahead.hpp"
#include "linbayes/detail/kernels/views.hpp"

// The inner loops that the kernels share. `L` is a Lanes type, and lengths are read in whole
// vectors.
namespace linbayes::detail {

/// A small table with a signed index, which compilers keep in registers.
template <class Value, Index Rows, Index Columns>
struct Grid {
  std::array<Value, static_cast<std::size_t>(Rows* Columns)> cells;

  LINBAYES_INLINE Value& operator()(Index i, Index j) { return cells.data()[i * Columns + j]; }
  LINBAYES_INLINE const Value& operator()(Index i, Index j) const {
    return cells.data()[i * Columns + j];
  }
};

/// target += scale * source
template <class L>
LINBAYES_INLINE void add_scaled(double* target, double scale, const double* source, Index length) {
  for (Index i = 0; i < length; i += L::width) {
    L sum = L::load(target + i);
    sum.add_product(scale, L::load(source + i));
    sum.store(target + i);
  }
}

/// Lane i of the result is the sum of `vectors[i]`'s lanes, for as many as there are of each.
template <class L, Index Count, Index Step = L::width / 2>
LINBAYES_INLINE L sum_each(const L* vectors) {
  if constexpr (Step == 0) {
    return vectors[0];
  } else if constexpr (Count <= Step) {
    const L first = sum_each<L, Count, Step / 2>(vectors);
    return L::template fold<Step>(first, first);
  } else {
    return L::template fold<Step>(sum_each<L, Step, Step / 2>(vectors),
                                  sum_each<L, Count - Step, Step / 2>(vectors + Step));
  }
}

/// Stores the sum of each of `Count` vectors, in whole vectors.
template <class L, Index Count>
LINBAYES_INLINE void store_sums(const L* vectors, double* sums) {
  sum_each<L, std::min(Count, L::width)>(vectors).store(sums);
  if constexpr (Count > L::width) {
    store_sums<L, Count - L::width>(vectors + L::width, sums + L::width);
  }
}

/// The dot products of `Left` columns with `Right` columns. If they are the same columns, only the
/// upper triangle is found.
template <class L, Index Left, Index Right, bool AreSame = false>
LINBAYES_INLINE Grid<double, Left, Right> dot_products(const double* left, Index left_stride,
                                                       const double* right, Index right_stride,
                                                       Index length) {
  Grid<L, Left, Right> sums;
  LINBAYES_UNROLL
  for (Index i = 0; i < Left; ++i) {
    LINBAYES_UNROLL
    for (Index j = 0; j < Right; ++j) {
      sums(i, j) = L::all(0);
    }
  }
  for (Index row = 0; row < length; row += L::width) {
    Grid<L, 1, Right> rights;
    LINBAYES_UNROLL
    for (Index j = 0; j < Right; ++j) {
      rights(0, j) = L::load_once(right + j * right_stride + row);
    }
    LINBAYES_UNROLL
    for (Index i = 0; i < Left; ++i) {
      const L lefts = AreSame ? rights(0, i) : L::load_once(left + i * left_stride + row);
      LINBAYES_UNROLL
      for (Index j = AreSame ? i : 0; j < Right; ++j) {
        sums(i, j).add_product(lefts, rights(0, j));
      }
    }
  }
  std::array<double, static_cast<std::size_t>(round_up(Left * Right, L::width))> totals;
  store_sums<L, Left * Right>(sums.cells.data(), totals.data());
  Grid<double, Left, Right> result;
  std::copy_n(totals.data(), Left * Right, result.cells.data());
  return result;
}

/// A small matrix, by column. With neighbours in a row a run-time distance apart, compilers load
/// each straight into all lanes, rather than loading several and shuffling them on the arithmetic
/// ports.
template <class Value>
struct Multipliers {
  Value* data;
  Index stride;
  Index step = 1;

  LINBAYES_INLINE Value& operator()(Index i, Index j) const { return data[j * stride + i * step]; }
};

/// `Vectors` vectors from each of `Columns` columns, held in registers.
template <class L, Index Columns, Index Vectors = tile_depth>
struct Tile {
  static constexpr Index height = Vectors * L::width;

  Grid<L, Columns, Vectors> lanes;

  LINBAYES_INLINE Tile(const double* source, Index stride) {
    LINBAYES_UNROLL
    for (Index j = 0; j < Columns; ++j) {
      LINBAYES_UNROLL
      for (Index v = 0; v < Vectors; ++v) {
        lanes(j, v) = L::load_once(source + j * stride + v * L::width);
      }
    }
  }

  LINBAYES_INLINE void store(double* target, Index stride) const {
    LINBAYES_UNROLL
    for (Index j = 0; j < Columns; ++j) {
      LINBAYES_UNROLL
      for (Index v = 0; v < Vectors; ++v) {
        lanes(j, v).store(target + j * stride + v * L::width);
      }
    }
  }

  /// Subtracts `count` columns of `source` times a count x Columns matrix.
  template <class Value>
  LINBAYES_INLINE void subtract_product(const double* source, Index stride,
                                        Multipliers<Value> matrix, Index count) {
    LINBAYES_UNROLL_TWICE
    for (Index i = 0; i < count; ++i) {
      const Tile<L, 1, Vectors> column(source + i * stride, 0);
      LINBAYES_UNROLL
      for (Index j = 0; j < Columns; ++j) {
        const double multiplier = matrix(i, j);
        LINBAYES_UNROLL
        for (Index v = 0; v < Vectors; ++v) {
          lanes(j, v).subtract_product(multiplier, column.lanes(0, v));
        }
      }
    }
  }

  /// Multiplies by the inverse of a unit upper triangular matrix.
  LINBAYES_INLINE void substitute(Multipliers<double> unit) {
    LINBAYES_UNROLL
    for (Index j = 1; j < Columns; ++j) {
      LINBAYES_UNROLL
      for (Index i = 0; i < j; ++i) {
        const double multiplier = unit(i, j);
        LINBAYES_UNROLL
        for (Index v = 0; v < Vectors; ++v) {
          lanes(j, v).subtract_product(multiplier, lanes(i, v));
        }
      }
    }
  }
};

/// target -= source * matrix, for `Columns` columns of `length` rows. See Tile::subtract_product.
template <class L, Index Columns, Index Vectors = tile_depth, class Value>
LINBAYES_INLINE void subtract_product(double* target, Index stride, const double* source,
                                      Index source_stride, Index length, Multipliers<Value> matrix,
                                      Index count) {
  for (Index row = 0; row < length && count > 0; row += Tile<L, Columns, Vectors>::height) {
    Tile<L, Columns, Vectors> tile(target + row, stride);
    tile.subtract_product(source + row, source_stride, matrix, count);
    tile.store(target + row, stride);
  }
}

}  // namespace linbayes::detail
