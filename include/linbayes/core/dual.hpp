#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "linbayes/core/held_rows.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/lazy.hpp"
#include "linbayes/detail/roots.hpp"

namespace linbayes::detail {

/// The posterior of wide data under independent slopes, in O(n d) memory.
///
/// Let Z be the centred rows, scaled so that the slopes' prior precision is I, and K = I + Z Z'.
/// The slopes are Z' K^-1 y. A row z has leverage |z - Z'c|^2 + |c|^2 at c = K^-1 Z z. That is the
/// sum's minimum over c, so errors in c enter only squared, and nothing cancels.
class Dual {
 public:
  /// Null, if this form does not suit the prior or would lose digits.
  static std::shared_ptr<const Dual> make(const HeldRows* rows, const CoefficientPrior& prior) {
    if (rows == nullptr || rows->size() < 2 || rows->inputs() != prior.inputs ||
        prior.size() != 1 + prior.inputs || prior.pivots[0] > 0 || !prior.has_proper_slopes() ||
        prior.unit.size() > 0 || !prior.mean.isZero(0)) {
      return nullptr;
    }
    CentredRows centred = rows->centred(prior.intercept);
    for (const Index j : prior.dormant) {
      const double squares = centred.transposed.row(j - 1).squaredNorm();
      if (squares > rows->squared_error(centred, j, squares)) {
        return nullptr;
      }
    }
    Eigen::VectorXd scales = prior.pivots.tail(prior.inputs).cwiseSqrt().cwiseInverse();
    Eigen::MatrixXd z = scales.asDiagonal() * centred.transposed.topRows(prior.inputs);
    // Errors in a leverage are about (epsilon |Z|^2)^2.
    if (!is_below(z.squaredNorm(), 1e11)) {
      return nullptr;
    }
    return std::make_shared<const Dual>(*rows, std::move(centred), std::move(scales), std::move(z));
  }

  Dual(HeldRows rows, CentredRows centred, Eigen::VectorXd scales, Eigen::MatrixXd z)
      : rows_(std::move(rows)),
        centre_(std::move(centred)),
        scales_(std::move(scales)),
        z_(std::move(z)),
        outputs_(1 + rows_.outputs(), centre_.total_weight > 0 ? Intercept::yes : Intercept::no),
        slopes_(Eigen::MatrixXd::Zero(inputs(), rows_.outputs())) {
    const Factor<> kernel = factor_tall(z_, 1);
    log_determinant_ = log_positive_product(kernel.view().pivots, kernel.size());
    root_ = inverse_root(kernel, kernel.size()).bottomRightCorner(rank(), rank());

    const Eigen::MatrixXd whitened =
        centre_.transposed.bottomRows(rows_.outputs()).lazyProduct(root_);
    centre_.transposed.resize(0, 0);
    for (Index i = 0; i < rank(); ++i) {
      VectorMap(outputs_.pending_row() + 1, rows_.outputs()) = whitened.col(i);
      outputs_.rotate_pending_row();
    }
    outputs_.move_origin(centre_.origin.data() + inputs());
    outputs_.view().pivots[0] = centre_.total_weight;
    for (Index output = 0; output < rows_.outputs(); ++output) {
      outputs_.view().row(0)[1 + output] = centre_.offset[inputs() + output];
      for (Index i = 0; i < rank(); ++i) {
        slopes_.col(output) += root_.row(i).dot(whitened.row(output)) * z_.col(i);
      }
    }
  }

  [[nodiscard]] const HeldRows& rows() const { return rows_; }

  /// The factor of [1 Y], with the misfit y' K^-1 y in place of Y's centred squares.
  [[nodiscard]] const Factor<>& outputs() const { return outputs_; }

  /// The log determinant of the slopes' precision, less the prior's.
  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  /// The ordinary form, for the calls that need all of the coefficients' covariance.
  [[nodiscard]] const Lazy<Accumulator<Eigen::Dynamic>>& factored() const { return factored_; }

  /// As users see them.
  [[nodiscard]] Eigen::MatrixXd coefficient_means() const {
    Eigen::MatrixXd means(1 + inputs(), slopes_.cols());
    means.bottomRows(inputs()) = scales_.asDiagonal() * slopes_;
    for (Index output = 0; output < means.cols(); ++output) {
      means(0, output) =
          outputs_.mean(1 + output) - input_means().dot(means.col(output).tail(inputs()));
    }
    return means.bottomRows(inputs() + static_cast<Index>(outputs_.constant()));
  }

  /// Of the coefficient of this column of [1 X], in units of the noise variance.
  [[nodiscard]] double coefficient_variance(Index column) const {
    Block block(1, inputs());
    const BlockView row = block.view(1);
    const Eigen::VectorXd x =
        column > 0 ? Eigen::VectorXd::Unit(inputs(), column - 1) : input_means();
    for (Index j = 0; j < inputs(); ++j) {
      *row.column(j) = x[j] * scales_[j];
    }
    double variance = column > 0 ? 0 : 1 / centre_.total_weight;
    split(row, [&](BlockView part) { add_squares(part, &variance); });
    return variance;
  }

  /// How many columns a root of the fitted values' covariance has.
  [[nodiscard]] Index root_width() const { return 1 + inputs() + rank(); }

  /// As Projector::project. If `root` is given, it also fills these rows of that root.
  void project(const Rows& rows, Index first, BlockView view, Block& block,
               Eigen::MatrixXd* root) const {
    rows.pack(first, {centre_.origin.data(), 1}, view, block.row_scales());
    const BlockView z{view.column(1), view.stride, view.rows, inputs()};
    for (Index j = 0; j < inputs(); ++j) {
      VectorMap column(z.column(j), z.rows);
      column = (column.array() - centre_.offset[j]) * scales_[j];
    }
    for (Index output = 0; output < slopes_.cols(); ++output) {
      std::fill_n(z.column(inputs() + output), z.stride, 0.0);
      dispatch<SubtractFit>(z.column(inputs() + output), z, &slopes_(0, output));
      VectorMap fitted(z.column(inputs() + output), z.rows);
      fitted = outputs_.mean(1 + output) - fitted.array();
    }
    Index filled = 0;
    const auto use = [&](BlockView part) {
      add_squares(part, block.leverages());
      for (Index j = 0; root != nullptr && j < part.columns; ++j) {
        std::copy_n(part.column(j), part.rows, &(*root)(first, filled++));
      }
    };
    std::fill_n(block.leverages(), z.rows, 0.0);
    std::fill_n(view.column(0), z.rows, std::sqrt(reciprocal_pivot(outputs_.view(), 0)));
    use(view.left(1));
    split(z, use);
  }

 private:
  [[nodiscard]] Index inputs() const { return z_.rows(); }
  [[nodiscard]] Index rank() const { return z_.cols(); }
  [[nodiscard]] Eigen::VectorXd input_means() const {
    return centre_.origin.segment(1, inputs()) + centre_.offset.head(inputs());
  }

  static void add_squares(BlockView part, double* sums) {
    for (Index j = 0; j < part.columns; ++j) {
      VectorMap(sums, part.rows) += ConstVectorMap(part.column(j), part.rows).cwiseAbs2();
    }
  }

  /// Uses up the scaled rows z, and calls `use` with z - Z'c and then with c.
  void split(BlockView z, const std::function<void(BlockView)>& use) const {
    using Matrix = Multipliers<const double>;
    Scratch work(2 * rank() * z.stride);
    work.set_zero();
    const BlockView c{work.data(), z.stride, z.rows, rank()};
    const BlockView half{c.column(rank()), z.stride, z.rows, rank()};
    VectorMap all_of_c(c.data, rank() * z.stride);
    dispatch<SubtractProduct>(c, z, Matrix{z_.data(), inputs()});
    dispatch<SubtractProduct>(half, c, Matrix{root_.data(), rank()});
    all_of_c.setZero();
    dispatch<SubtractProduct>(c, half, Matrix{root_.data(), 1, rank()});
    all_of_c = -all_of_c;
    dispatch<SubtractProduct>(z, c, Matrix{z_.data(), 1, inputs()});
    use(z);
    use(c);
  }

  HeldRows rows_;
  CentredRows centre_;  ///< Without its rows.
  Eigen::VectorXd scales_;
  Eigen::MatrixXd z_;     ///< Transposed.
  Eigen::MatrixXd root_;  ///< K^-1 = root root'.
  Factor<> outputs_;
  Eigen::MatrixXd slopes_;  ///< Of the scaled inputs.
  double log_determinant_ = 0;
  Lazy<Accumulator<Eigen::Dynamic>> factored_;
};

class DualProjector final : public Projector {
 public:
  DualProjector(const Dual& dual, const Rows& rows, Eigen::MatrixXd* root = nullptr)
      : dual_(dual), rows_(rows), root_(root) {}

  void project(Index first, BlockView view, Block& block) const override {
    dual_.project(rows_, first, view, block, root_);
  }

 private:
  const Dual& dual_;
  const Rows& rows_;
  Eigen::MatrixXd* root_;
};

}  // namespace linbayes::detail
