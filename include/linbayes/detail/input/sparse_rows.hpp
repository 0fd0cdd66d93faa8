#pragma once

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/detail/input/table.hpp"

namespace linbayes::detail {

struct SparseEntry {
  Index column;
  double value;
};

/// The stored entries of a sparse matrix, by row and in rising order of column.
struct SparseRows {
  Indices starts;  ///< Of each row's entries, and then their end.
  std::vector<SparseEntry> entries;

  void end_row() { starts.push_back(std::ssize(entries)); }

  [[nodiscard]] std::span<const SparseEntry> operator[](Index row) const {
    return {entries.data() + item(starts, row), entries.data() + item(starts, row + 1)};
  }
};

/// Only a block of it is ever made dense.
class SparseTable final : public Table {
 public:
  SparseTable(SparseRows entries, Index columns, double rounding)
      : Table(std::ssize(entries.starts) - 1, columns, rounding), entries_(std::move(entries)) {}

  [[nodiscard]] const SparseRows& entries() const { return entries_; }
  [[nodiscard]] bool is_thread_safe() const override { return true; }

  [[nodiscard]] LINBAYES_OUTLINE double at(Index row, Index column) const override {
    const std::span<const SparseEntry> own = entries_[row];
    const SparseEntry* const end = own.data() + own.size();
    const SparseEntry* const found = std::partition_point(
        own.data(), end, [column](const SparseEntry& entry) { return entry.column < column; });
    return found != end && found->column == column ? found->value : 0;
  }

  LINBAYES_OUTLINE void pack(Index first, Selection selection,
                             const PackTarget& target) const override {
    const Index count = target.block.rows;
    Scratch dense(count * columns());
    dense.set_zero();
    for (Index i = 0; i < count; ++i) {
      for (const auto [column, value] : entries_[first + i]) {
        dense[column * count + i] = value;
      }
    }
    pack_from(Strided<double>{dense.data(), 1, count}, selection, target);
  }

 private:
  SparseRows entries_;
};

}  // namespace linbayes::detail
