#pragma once

#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// A few long vectors of zeros, as the columns of a block that is padded for the kernels.
class LongVectors {
 public:
  LINBAYES_OUTLINE LongVectors(Index length, Index count)
      : length_(length),
        count_(count),
        stride_((round_up(length, BlockView::row_step) / BlockView::row_step | 1) *
                BlockView::row_step),
        storage_(stride_ * (count + panel_width - 1)) {}

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index count() const { return count_; }
  [[nodiscard]] double* operator[](Index j) { return storage_.data() + j * stride_; }
  [[nodiscard]] const double* operator[](Index j) const { return storage_.data() + j * stride_; }

  /// Sets the first `count` to zero.
  void clear(Index count) { std::fill_n(storage_.data(), stride_ * count, 0.0); }

  /// The first few, to be written.
  [[nodiscard]] BlockView first(Index count) { return {storage_.data(), stride_, length_, count}; }

  /// Kernels take their sources as views too, which they only read.
  [[nodiscard]] BlockView view() const {
    return {const_cast<double*>(storage_.data()), stride_, length_, count_};
  }

 private:
  Index length_;
  Index count_;
  Index stride_;
  Vector storage_;
};

}  // namespace linbayes::detail
