#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// A sum of products of rows, z'z, held as U' D U with U unit upper triangular and D diagonal.
/// D's entries are its pivots. Where a pivot is 0, that row of U is empty.
class Triangle {
 public:
  /// Of no rows.
  LINBAYES_OUTLINE explicit Triangle(Index size = 0) : storage_(0) { reset(size); }

  LINBAYES_OUTLINE Triangle(const Triangle&) = default;
  LINBAYES_OUTLINE Triangle(Triangle&&) noexcept = default;
  Triangle& operator=(const Triangle&) = default;
  Triangle& operator=(Triangle&&) noexcept = default;
  LINBAYES_OUTLINE ~Triangle() = default;

  /// Empties it, in place if it has the room.
  LINBAYES_OUTLINE void reset(Index size) {
    storage_.resize(storage_for(size));
    storage_.set_zero();
    size_ = size;
    stride_ = stride_for(size);
    for (Index j = 0; j < size; ++j) {
      row(j)[j] = 1;
    }
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] Need footprint() const { return Need::of(storage_.size()); }

  [[nodiscard]] TriangleView<double> view() { return {row(0), pivots(), stride_, size_}; }
  [[nodiscard]] TriangleView<const double> view() const {
    return {row(0), pivots(), stride_, size_};
  }

  [[nodiscard]] double* row(Index i) { return slot(first_row + i); }
  [[nodiscard]] const double* row(Index i) const { return slot(first_row + i); }
  [[nodiscard]] double* pivots() { return slot(pivots_slot); }
  [[nodiscard]] const double* pivots() const { return slot(pivots_slot); }
  [[nodiscard]] double unit(Index i, Index j) const { return row(i)[j]; }
  [[nodiscard]] double pivot(Index j) const { return pivots()[j]; }

  /// Entry (i, j) of the triangular root sqrt(D) U.
  [[nodiscard]] double root(Index i, Index j) const { return std::sqrt(pivot(i)) * unit(i, j); }

  /// How many rows are not empty, from this one on.
  [[nodiscard]] Index rank(Index first = 0) const {
    return count_nonzero(pivots() + first, size_ - first);
  }

  void clear_row(Index j) {
    std::fill(row(j) + j + 1, row(j) + size_, 0.0);
    pivots()[j] = 0;
  }

  /// Where a row waits to be rotated in. It is all zeros between calls.
  [[nodiscard]] double* pending_row() { return slot(pending_slot); }

  /// Tiles overrun a row by up to two columns. An odd number of lines spreads rows over the cache.
  static constexpr Index stride_for(Index size) {
    const Index lines = round_up(size + tile_depth - 1, line) / line;
    return (lines % 4 == 0 ? lines + 1 : lines) * line;
  }

  /// How many doubles it holds.
  static constexpr Index storage_for(Index size) {
    return (first_row + round_up(size, panel_width)) * stride_for(size);
  }

  /// As Storage::use_room.
  void use_room(double* room, Index room_size) { storage_.use_room(room, room_size); }

 protected:
  /// Slots 0 and 1 are rows that a Factor may use, so that it needs no second allocation.
  [[nodiscard]] double* slot(Index i) { return storage_.data() + i * stride_; }
  [[nodiscard]] const double* slot(Index i) const { return storage_.data() + i * stride_; }

 private:
  static constexpr Index pivots_slot = 2;
  static constexpr Index pending_slot = 3;
  static constexpr Index first_row = 4;

  Index size_ = 0;
  Index stride_ = 0;
  Buffer<(first_row + panel_width) * line> storage_;
};

/// Zeros for the first rows of a triangle, when the others would take too much room.
class LeadingRows {
 public:
  LeadingRows(Index rows, Index size)
      : size_(size),
        stride_(round_up(size + tile_depth - 1, line)),
        storage_((1 + round_up(rows, panel_width)) * stride_) {
    storage_.set_zero();
  }

  [[nodiscard]] TriangleView<double> view() {
    return {storage_.data() + stride_, storage_.data(), stride_, size_};
  }

 private:
  Index size_;
  Index stride_;
  Scratch storage_;
};

}  // namespace linbayes::detail
