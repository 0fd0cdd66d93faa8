#pragma once

#include <algorithm>
#include <concepts>

#include "linbayes/detail/base/buffer.hpp"
#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// The memory for one block of rows, and for the kernels' work on it. Its size depends on the
/// number of columns alone, however many rows pass through. Give a type that holds one a
/// constructor: g++ would clear all of an aggregate first.
class Block {
 public:
  LINBAYES_OUTLINE Block(Index rows, Index columns)
      : capacity_(capacity_for(rows, columns)),
        columns_(columns),
        padded_columns_(BlockView::padded_columns(columns)),
        storage_(capacity_ * (padded_columns_ + 2) + (columns + 3 * line) * panel_width) {
    fill_steps(column(columns), (padded_columns_ - columns) * capacity_, 0);
    fill_steps(row_scales(), capacity_, 1);
  }

  /// Columns an odd number of cache lines apart do not evict each other. The shorter block fits the
  /// first-level cache when it is narrow, and the second when it is wide.
  static Index capacity_for(Index rows, Index columns) {
    const Index most_steps = columns > 16 && columns <= 200 ? 11 : 7;
    const Index steps = rows / BlockView::row_step + (rows % BlockView::row_step > 0 ? 1 : 0);
    return std::min(steps | 1, most_steps) * BlockView::row_step;
  }

  [[nodiscard]] Index capacity() const { return capacity_; }

  /// A view of the first `rows` rows, to be filled. The padding below them is cleared.
  [[nodiscard]] LINBAYES_OUTLINE BlockView view(Index rows) {
    const Index whole = round_down(rows, BlockView::row_step);
    for (Index j = 0; whole < rows && j < columns_; ++j) {
      fill_steps(column(j) + whole, 1, 0);
    }
    return {storage_.data(), capacity_, rows, columns_};
  }

  /// Calls `use` with the first row and a view, for each blockful of `count` rows from `first` on.
  template <std::invocable<Index, BlockView> Use>
  void for_each_view(Index first, Index count, Use use) {
    for (const Index end = first + count; first < end; first += capacity_) {
      use(first, view(std::min(capacity_, end - first)));
    }
  }

  /// One for each row; 1 until weights are read.
  [[nodiscard]] double* row_scales() { return column(padded_columns_); }
  [[nodiscard]] double* leverages() { return column(padded_columns_ + 1); }

  /// As long as a panel of a factor's rows.
  [[nodiscard]] double* multipliers() { return column(padded_columns_ + 2); }

 private:
  [[nodiscard]] double* column(Index j) { return storage_.data() + j * capacity_; }

  Index capacity_;
  Index columns_;
  Index padded_columns_;
  Scratch storage_;
};

}  // namespace linbayes::detail
