#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <vector>

#include "linbayes/detail/input/rows.hpp"
#include "linbayes/detail/input/sparse_rows.hpp"

namespace linbayes::detail {

/// Sparse rows as rows of [1 X] over a model's selected inputs. A column that is mostly full is
/// shifted by its origin, at little cost. Any other has a mean no larger than its spread, and is
/// not.
class ShiftedRows {
 public:
  /// Dense blocks cost no more than O(d^3) for few rows, and little more than sparse ones for rows
  /// that are a sixth full.
  static bool pay(Index rows, double entries, Index inputs) {
    return rows > inputs && 6 * entries < Need::of(rows, inputs - 12).values;
  }

  /// Sets the origin of columns that are not shifted to 0.
  ShiftedRows(const SparseTable& x, Selection inputs, double constant, double* origin)
      : rows_(x.entries()), places_(static_cast<std::size_t>(x.columns())), constant_(constant) {
    Indices filled = places_;
    for (const SparseEntry& entry : rows_.entries) {
      ++item(filled, entry.column);
    }
    for (Index j = 1; j <= inputs.count; ++j) {
      item(places_, inputs[j - 1]) = j;
      origin[j] = 2 * item(filled, inputs[j - 1]) > x.rows() ? constant * origin[j] : 0;
      if (origin[j] != 0) {
        shifts_.push_back({j, -origin[j]});
      }
    }
  }

  /// Room for the entries of any row, and for this many more.
  [[nodiscard]] std::vector<SparseEntry> make_room(Index spare = 0) const {
    return std::vector<SparseEntry>(places_.size() + static_cast<std::size_t>(1 + spare));
  }

  /// Writes a row's entries, and returns where they end.
  SparseEntry* read(Index row, SparseEntry* next) const {
    *next++ = {0, constant_};
    auto shift = shifts_.begin();
    for (const auto [column, value] : rows_[row]) {
      const Index place = item(places_, column);
      for (; shift != shifts_.end() && shift->column < place; ++shift) {
        *next++ = *shift;
      }
      if (shift != shifts_.end() && shift->column == place) {
        *next++ = {place, value + (shift++)->value};
      } else if (place > 0) {
        *next++ = {place, value};
      }
    }
    return std::copy(shift, shifts_.end(), next);
  }

 private:
  const SparseRows& rows_;
  Indices places_;  ///< Each input's column of [1 X], or 0 if it is not selected.
  double constant_;
  std::vector<SparseEntry> shifts_;
};

}  // namespace linbayes::detail
