#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/input/table.hpp"
#include "linbayes/detail/kernels/bidiagonalize.hpp"
#include "linbayes/detail/linalg/factor.hpp"

namespace linbayes::detail {

/// A root of the centred [X Y], without its empty rows and with each input scaled:
///
///     [ A  B ]
///     [ 0  R ]    R'R is the scatter of the least-squares residuals.
class ScaledRoot {
 public:
  LINBAYES_OUTLINE ScaledRoot(const Factor& factor, const Vector& scales)
      : ScaledRoot(scales.size(), factor.size() - 1 - scales.size(),
                   factor.rank(1) - factor.rank(1 + scales.size()), true) {
    for (Index i = 1, row = 0; i <= inputs_; ++i) {
      if (factor.pivot(i) > 0) {
        const double root = std::sqrt(factor.pivot(i));
        for (Index j = i; j <= inputs_; ++j) {
          transposed().column(row)[j - 1] = root * factor.unit(i, j) * scales[j - 1];
        }
        for (Index output = 0; output < outputs_; ++output) {
          targets()[output * rank_ + row] = root * factor.unit(i, 1 + inputs_ + output);
        }
        ++row;
      }
    }
    double* const entries = residuals();
    Index next = 0;
    for (Index j = 1 + inputs_; j < factor.size(); ++j) {
      for (Index i = 1 + inputs_; i < factor.size(); ++i) {
        entries[next++] = factor.root(i, j);
      }
    }
  }

  /// From the transpose of A, for wide rows, which leave no residuals. B is left to the caller.
  LINBAYES_OUTLINE ScaledRoot(const Table& inputs, Index outputs)
      : ScaledRoot(inputs.rows(), outputs, inputs.columns(), false) {
    for (Index i = 0; i < rank_; ++i) {
      inputs.copy_column(i, 0, inputs_, transposed().column(i));
    }
  }

  /// How many of A's rows may be non-zero in this column.
  [[nodiscard]] Index depth(Index column) const {
    return is_triangular_ ? std::min(rank_, column + 1) : rank_;
  }

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] Index rank() const { return rank_; }

  /// The transpose of A. Columns of zeros follow it.
  [[nodiscard]] BlockView transposed() { return {storage_.data(), stride_, inputs_, rank_}; }

  /// B and R, by column. R follows B.
  [[nodiscard]] double* targets() { return storage_.data() + targets_start(); }
  [[nodiscard]] double* residuals() { return targets() + rank_ * outputs_; }

 private:
  ScaledRoot(Index inputs, Index outputs, Index rank, bool is_triangular)
      : inputs_(inputs),
        outputs_(outputs),
        rank_(rank),
        stride_(Bidiagonalize::stride_for(inputs)),
        storage_(targets_start() + (rank + outputs) * outputs),
        is_triangular_(is_triangular) {
    storage_.set_zero();
  }

  [[nodiscard]] Index targets_start() const {
    return (rank_ + Bidiagonalize::spare_rows) * stride_;
  }

  Index inputs_;
  Index outputs_;
  Index rank_;
  Index stride_;
  Scratch storage_;
  bool is_triangular_;
};

}  // namespace linbayes::detail
