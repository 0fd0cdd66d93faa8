#pragma once

#include <algorithm>
#include <concepts>

#include "linbayes/detail/input/table.hpp"

namespace linbayes::detail {

/// Every value has a double's rounding. This is what a coarser type adds.
template <Number Value>
inline constexpr double extra_rounding_of = std::same_as<Value, float> ? rounding_of<float> : 0;

/// Numbers that lie in memory, read in place.
template <Real Source>
class MemoryTable final : public Table {
 public:
  MemoryTable(Index rows, Index columns, Strided<Source> source)
      : Table(rows, columns, extra_rounding_of<Source>), source_(source) {}

  [[nodiscard]] bool is_thread_safe() const override { return true; }

  [[nodiscard]] double at(Index row, Index column) const override {
    return source_.data[row * source_.row_step + column * source_.column_step];
  }

  void copy_column(Index column, Index first, Index count, double* target) const override {
    for (Index i = 0; i < count; ++i) {
      target[i] = at(first + i, column);
    }
  }

  void pack(Index first, Selection selection, const PackTarget& target) const override {
    Strided<Source> rows = source_;
    rows.data += first * rows.row_step;
    pack_from(rows, selection, target);
  }

  [[nodiscard]] Lookahead lookahead(Index first, Index count) const override {
    constexpr Index bytes = sizeof(Source);
    constexpr double fits_in_cache = 500'000;
    count = std::min(count, rows() - first);
    if (count <= 0 || Need::of(rows(), columns() * bytes).values < fits_in_cache) {
      return {};
    }
    // A run that starts inside a cache line ends inside one more.
    const auto* start = reinterpret_cast<const char*>(source_.data + first * source_.row_step);
    if (source_.row_step == 1) {
      return {start, count * bytes + 64, source_.column_step * bytes, columns()};
    }
    if (source_.row_step == columns() && source_.column_step == 1) {
      return {start, count * columns() * bytes, 0, 1};
    }
    return {start, columns() * bytes + 64, source_.row_step * bytes,
            source_.column_step == 1 ? count : 0};
  }

 private:
  Strided<Source> source_;
};

inline MemoryTable<double> table_of(const Matrix& matrix) {
  return {matrix.rows(), matrix.columns(), {matrix.data(), 1, matrix.rows()}};
}

/// Values that are stored by row.
inline MemoryTable<double> table_of(const double* values, Index rows, Index columns = 1) {
  return {rows, columns, {values, columns, 1}};
}

}  // namespace linbayes::detail
