#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include "linbayes/detail/input/rows.hpp"
#include "linbayes/detail/input/sparse_source.hpp"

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

  /// Sets the origin of columns that are not shifted to 0. A source has runs only if all its inputs
  /// are selected.
  ShiftedRows(const SparseSource& x, Selection inputs, double constant, double* origin)
      : source_(x), constant_(constant) {
    const Vector is_full = x.full_columns();
    places_.resize(static_cast<std::size_t>(is_full.size()));
    for (Index j = 1; j <= inputs.count; ++j) {
      item(places_, inputs[j - 1]) = j;
      origin[j] = is_full[inputs[j - 1]] > 0 ? constant * origin[j] : 0;
      if (origin[j] != 0) {
        shifts_.push_back({j, -origin[j]});
      }
    }
  }

  /// Calls `use` with the number of each of these rows, and with that row.
  template <std::invocable<Index, SparseRow> Use>
  void for_each(Index first, Index count, const Use& use) const {
    constexpr Index most = 128;
    std::vector<SparseEntry> room;
    SparseStretch stretch;
    for (const Index end = first + count; first < end; first += most) {
      const Index length = std::min(most, end - first);
      stretch.rows.starts.assign(1, 0);
      stretch.rows.entries.clear();
      stretch.runs.clear();
      source_.read(first, length, stretch);
      room.resize(std::max(room.size(), 1 + shifts_.size() + stretch.rows.entries.size()));
      const Index runs = std::ssize(stretch.runs) / length;
      for (Index i = 0; i < length; ++i) {
        const SparseRun* const own = stretch.runs.data() + i * runs;
        use(first + i, {{room.data(), shift(stretch.rows[i], room.data())}, {own, own + runs}});
      }
    }
  }

 private:
  /// Writes a row's entries, and returns where they end.
  SparseEntry* shift(std::span<const SparseEntry> entries, SparseEntry* next) const {
    *next++ = {0, constant_};
    auto shift = shifts_.begin();
    for (const auto [column, value] : entries) {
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

  const SparseSource& source_;
  Indices places_;  ///< Each input's column of [1 X], or 0 if it is not selected.
  double constant_;
  std::vector<SparseEntry> shifts_;
};

}  // namespace linbayes::detail
