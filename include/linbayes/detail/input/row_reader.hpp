#pragma once

#include <algorithm>

#include "linbayes/detail/input/rows.hpp"

namespace linbayes::detail {

/// Reads a batch's raw [X Y] row by row, a cache line's worth of rows at a time.
class RowReader {
 public:
  explicit RowReader(const Rows& rows)
      : rows_(rows),
        width_(rows.inputs.count + rows.outputs()),
        height_(std::min(line, rows.size())),
        storage_((2 * height_ + 1) * (1 + width_)),
        ones_(height_, 1) {}

  /// It lasts until the next call.
  LINBAYES_OUTLINE const double* operator[](Index row) {
    double* const by_row = storage_.data() + (height_ + 1) * (1 + width_);
    if (const Index first = round_down(row, height_); first != first_) {
      const BlockView view{storage_.data() + 1 + width_, height_,
                           std::min(height_, rows_.size() - first), 1 + width_};
      rows_.pack(first_ = first, {storage_.data(), 0}, view, ones_.data());
      for (Index j = 0; j < width_; ++j) {
        for (Index i = 0; i < view.rows; ++i) {
          by_row[i * width_ + j] = view.column(1 + j)[i];
        }
      }
    }
    return by_row + (row - first_) * width_;
  }

 private:
  const Rows& rows_;
  Index width_;
  Index height_;
  Vector storage_;  ///< An origin of zeros, and the rows by column and by row.
  Vector ones_;
  Index first_ = -1;
};

}  // namespace linbayes::detail
