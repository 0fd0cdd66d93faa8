#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "linbayes/detail/factor.hpp"
#include "linbayes/detail/kernels/bidiagonalize.hpp"

namespace linbayes::detail {

/// A root of the centred [X Y], without its empty rows and with each input scaled:
///
///     [ A  B ]
///     [ 0  R ]    R'R is the scatter of the least-squares residuals.
class ScaledRoot {
 public:
  using MatrixMap = Eigen::Map<const Eigen::MatrixXd>;

  ScaledRoot(const Factor<>& factor, const Eigen::VectorXd& scales)
      : inputs_(scales.size()),
        outputs_(factor.size() - 1 - inputs_),
        rank_(factor.rank(1) - factor.rank(1 + inputs_)),
        stride_(round_up(inputs_ + 3, BlockView::row_step)),
        storage_(targets_start() + (rank_ + outputs_) * outputs_) {
    storage_.set_zero();
    double* const targets = storage_.data() + targets_start();
    for (Index i = 1, row = 0; i <= inputs_; ++i) {
      if (factor.pivot(i) > 0) {
        const double root = std::sqrt(factor.pivot(i));
        for (Index j = i; j <= inputs_; ++j) {
          storage_.data()[row * stride_ + j - 1] = root * factor.unit(i, j) * scales[j - 1];
        }
        for (Index output = 0; output < outputs_; ++output) {
          targets[output * rank_ + row] = root * factor.unit(i, 1 + inputs_ + output);
        }
        ++row;
      }
    }
    double* residuals = targets + rank_ * outputs_;
    for (Index j = 1 + inputs_; j < factor.size(); ++j) {
      for (Index i = 1 + inputs_; i < factor.size(); ++i) {
        *residuals++ = factor.root(i, j);
      }
    }
  }

  /// From wide rows, which leave no residuals: the transpose of A, and B.
  ScaledRoot(const Eigen::MatrixXd& inputs, const Eigen::MatrixXd& targets)
      : inputs_(inputs.rows()),
        outputs_(targets.cols()),
        rank_(targets.rows()),
        stride_(round_up(inputs_ + 3, BlockView::row_step)),
        storage_(targets_start() + (rank_ + outputs_) * outputs_),
        is_triangular_(false) {
    storage_.set_zero();
    for (Index i = 0; i < rank_; ++i) {
      VectorMap(transposed().column(i), inputs_) = inputs.col(i);
    }
    VectorMap(storage_.data() + targets_start(), targets.size()) =
        ConstVectorMap(targets.data(), targets.size());
  }

  /// How many of A's rows may be non-zero in this column.
  [[nodiscard]] Index depth(Index column) const {
    return is_triangular_ ? std::min(rank_, column + 1) : rank_;
  }

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] Index rank() const { return rank_; }

  /// The transpose of A.
  [[nodiscard]] BlockView transposed() { return {storage_.data(), stride_, inputs_, rank_}; }

  /// B
  [[nodiscard]] MatrixMap targets() const {
    return {storage_.data() + targets_start(), rank_, outputs_};
  }

  /// R
  [[nodiscard]] MatrixMap residuals() const {
    return {storage_.data() + targets_start() + rank_ * outputs_, outputs_, outputs_};
  }

 private:
  [[nodiscard]] Index targets_start() const {
    return (rank_ + Bidiagonalize::spare_rows) * stride_;
  }

  Index inputs_;
  Index outputs_;
  Index rank_;
  Index stride_;
  Scratch storage_;
  bool is_triangular_ = true;
};

}  // namespace linbayes::detail
