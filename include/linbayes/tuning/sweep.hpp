#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/detail/kernels/reflect.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/products.hpp"
#include "linbayes/tuning/scaled_root.hpp"
#include "linbayes/tuning/tuning_data.hpp"

namespace linbayes::detail {

/// The evidence under a precision for each input, kept up to date as they change one at a time.
/// Inputs are scaled to unit length. Those of finite precision are "kept": k of d.
///
/// Let G be the Gram matrix of [X Y] plus the precisions, swept on the kept inputs (Goodnight
/// 1979). Among those it is minus the coefficients' covariance; between them and the rest,
/// coefficients; and among the rest, the products of residuals. Only its diagonal and its columns
/// for Y and for kept inputs are stored, so a change costs O(k d). Y is rescaled to keep its misfit
/// Q at I.
///
/// Changes lose digits as a Gram matrix does, so G is rebuilt by reflections before that matters.
class Sweep {
 public:
  /// What the data say of one input, given the others.
  struct Standing {
    double resolution;   ///< The precision that the data alone give its slope.
    double prior_share;  ///< precision / (precision + resolution), or 1 if it is not kept.
    double pull;         ///< How fast the misfit grows with prior_share, relative to the noise.
  };

  Sweep(const TuningData& data, std::optional<double> known_variance, Index most_kept)
      : root_(data.root(data.unit_length_scales())),
        least_misfit_(root_.outputs(), Intercept::yes),
        known_variance_(known_variance),
        rows_(data.free_rows()),
        stride_(round_up(inputs() + outputs(), BlockView::row_step)),
        storage_(stride_ * (1 + outputs() + round_up(most_kept, panel_width))),
        diagonal_(inputs()),
        multiples_(std::max(root_.rank(), outputs() + most_kept)) {
    for (Index i = 0; i < outputs(); ++i) {
      VectorMap(least_misfit_.pending_row(), outputs()) = root_.residuals().row(i);
      least_misfit_.rotate_pending_row();
      // So that no input is kept for fitting rounding errors.
      least_misfit_.pending_row()[i] = known_variance ? 0 : data.output_rounding(i);
      least_misfit_.rotate_pending_row();
    }
    reset(Eigen::VectorXd::Constant(inputs(), infinity));
  }

  [[nodiscard]] Index inputs() const { return root_.inputs(); }
  [[nodiscard]] Index outputs() const { return root_.outputs(); }
  [[nodiscard]] Index rank() const { return root_.rank(); }
  [[nodiscard]] const std::vector<Index>& kept() const { return kept_; }
  [[nodiscard]] const Eigen::VectorXd& precisions() const { return precisions_; }
  [[nodiscard]] bool is_kept(Index input) const { return is_finite(precisions_[input]); }

  /// Up to a constant.
  [[nodiscard]] double log_evidence() const { return log_evidence_; }

  /// Whether nothing has changed since the last reset.
  [[nodiscard]] bool is_fresh() const { return is_fresh_; }

  /// An input that the kept ones explain to rounding has no pull.
  [[nodiscard]] Standing standing(Index input) const {
    double squares = 0;
    for (Index output = 0; output < outputs(); ++output) {
      squares += square(storage_.data()[(1 + output) * stride_ + input]);
    }
    if (!is_kept(input)) {
      const double length = diagonal_[input];
      const bool is_resolved = length > (is_fresh_ ? square(100 * epsilon<>) : least_pivot);
      return {length, 1, is_resolved ? squares / length : 0};
    }
    const double variance = -diagonal_[input];
    const double prior_share = precisions_[input] * variance;
    const double data_share = 1 - prior_share;
    return {data_share / variance, prior_share,
            data_share > least_pivot ? squares / variance / data_share : 0};
  }

  /// Changes one precision, which raises the log evidence by `gain`.
  void change(Index input, double precision, double gain) {
    const double old = precisions_[input];
    const double corner = diagonal_[input];
    if (!is_kept(input)) {
      find_column(input);
      const double scale = 1 / (corner + precision);
      kept_.push_back(input);
      apply(input, scale, scale, -scale);
    } else if (is_finite(precision)) {
      std::copy_n(column_of(input), stride_, work().data());
      const double scale = 1 / (1 - (precision - old) * corner);
      apply(input, (old - precision) * scale, scale, corner * scale);
    } else {
      double* const column = column_of(input);
      std::copy_n(column, stride_, work().data());
      VectorMap(column, stride_) = VectorMap(column_of(kept_.back()), stride_);
      *std::ranges::find(kept_, input) = kept_.back();
      kept_.pop_back();
      apply(input, 1 / corner, -1 / corner, -1 / corner - old);
    }
    precisions_[input] = precision;
    log_evidence_ += gain;
    is_fresh_ = false;
    const double largest_variance = std::max(-diagonal_.minCoeff(), -corner);
    if (misfit_shrinkage_ < 1e-6 || largest_variance > 1 / least_pivot) {
      reset(precisions_);
    }
  }

  /// Builds G anew, in O(rank k d).
  void reset(const Eigen::VectorXd& precisions) {
    precisions_ = precisions;
    std::vector<Index> order;
    std::vector<Index> rest;
    for (Index input = 0; input < inputs(); ++input) {
      (is_kept(input) ? order : rest).push_back(input);
    }
    kept_.assign(order.rbegin(), order.rend());
    order.insert(order.end(), rest.begin(), rest.end());
    std::fill_n(storage_.data(), stride_ * (1 + outputs() + round_up(count(), panel_width)), 0.0);

    const Index size = inputs() + outputs();
    const Index stride = round_up(size + tile_depth - 1, line);
    Scratch memory((1 + round_up(count(), panel_width)) * stride);
    memory.set_zero();
    const TriangleView<double> top{memory.data() + stride, memory.data(), stride, size};
    const Factor<> misfit = eliminate_kept(top, {inputs(), order.data()});
    find_coefficients(top, {inputs(), order.data()});
    find_covariance(top.pivots);

    log_evidence_ = 0;
    for (Index i = 0; i < count(); ++i) {
      const double precision = precisions_[order[static_cast<std::size_t>(i)]];
      log_evidence_ -= static_cast<double>(outputs()) * std::log(top.pivots[i] / precision) / 2;
    }
    whiten(misfit);
    misfit_shrinkage_ = 1;
    is_fresh_ = true;
  }

 private:
  /// Differences of numbers near 1 that are smaller than this keep too few digits.
  static constexpr double least_pivot = 1e-10;

  [[nodiscard]] Index count() const { return std::ssize(kept_); }
  [[nodiscard]] Index kept(Index slot) const { return kept_[static_cast<std::size_t>(slot)]; }
  [[nodiscard]] VectorMap work() { return {storage_.data(), inputs()}; }
  [[nodiscard]] VectorMap cross(Index output) {
    return {storage_.data() + (1 + output) * stride_, inputs()};
  }
  [[nodiscard]] BlockView kept_columns() {
    return {storage_.data() + (1 + outputs()) * stride_, stride_, inputs(), count()};
  }
  [[nodiscard]] double* column_of(Index input) {
    return kept_columns().column(std::ranges::find(kept_, input) - kept_.begin());
  }

  /// Works out G's column for an input that is not kept.
  void find_column(Index input) {
    const BlockView rows = root_.transposed().left(root_.depth(input));
    for (Index i = 0; i < rows.columns; ++i) {
      multiples_[i] = -rows.column(i)[input];
    }
    std::fill_n(work().data(), stride_, 0.0);
    dispatch<SubtractFit>(work().data(), rows, std::as_const(multiples_).data());
    for (Index slot = 0; slot < count(); ++slot) {
      multiples_[slot] = work()[kept(slot)];
    }
    dispatch<SubtractFit>(work().data(), kept_columns(), std::as_const(multiples_).data());
    for (Index slot = 0; slot < count(); ++slot) {
      work()[kept(slot)] = kept_columns().column(slot)[input];
    }
    std::fill_n(kept_columns().column(count()), stride_, 0.0);
  }

  /// With g the input's column: G -= weight g g', and then that column is scale * g and `corner`.
  void apply(Index input, double weight, double scale, double corner) {
    const BlockView stored{cross(0).data(), stride_, inputs(), outputs() + count()};
    for (Index j = 0; j < stored.columns; ++j) {
      multiples_[j] = j < outputs() ? cross(j)[input] : work()[kept(j - outputs())];
    }
    dispatch<SubtractOuter>(stored, work().data(), multiples_.data(), weight);
    for (Index j = 0; j < stored.columns; ++j) {
      stored.column(j)[input] = scale * multiples_[j];
    }
    diagonal_ -= weight * work().cwiseAbs2();
    diagonal_[input] = corner;
    if (std::ranges::find(kept_, input) != kept_.end()) {
      VectorMap(column_of(input), inputs()) = scale * work();
      column_of(input)[input] = corner;
    }
    if (known_variance_) {
      return;
    }

    // Q is now I - weight e e'. Multiplying Y by I + stretch e e' makes it I again.
    const auto e = multiples_.head(outputs());
    const double shrinkage = std::max(1 - weight * e.squaredNorm(), epsilon<>);
    const double root = std::sqrt(shrinkage);
    misfit_shrinkage_ *= std::min(shrinkage, 1.0);
    work().setZero();
    for (Index output = 0; output < outputs(); ++output) {
      work() += e[output] * cross(output);
    }
    for (Index output = 0; output < outputs(); ++output) {
      cross(output) += weight / (root * (1 + root)) * e[output] * work();
    }
  }

  /// Reflects the root's rows into `top`, the kept inputs' rows of U' D U over the columns in
  /// `order` and then Y. What is left of the rows gives G among the rest. Returns Q.
  Factor<> eliminate_kept(TriangleView<double> top, Selection order) {
    for (Index i = 0; i < count(); ++i) {
      top.pivots[i] = precisions_[order[i]];
    }
    diagonal_.setZero();
    Factor<> misfit = least_misfit_;
    const BlockView source = root_.transposed();
    const double* const zeros = source.column(rank());
    Block block(rank(), top.size);
    block.for_each_view(0, rank(), [&](Index first, BlockView view) {
      const auto column = [&](Index j) { return VectorMap(view.column(j), view.rows); };
      const PackTarget target{view, zeros, block.row_scales()};
      dispatch<Pack>(Strided<double>{source.column(first), source.stride, 1}, order, &target);
      for (Index output = 0; output < outputs(); ++output) {
        column(inputs() + output) = root_.targets().col(output).segment(first, view.rows);
      }
      const Index empty =
          std::ranges::count_if(kept_, [&](Index j) { return root_.depth(j) <= first; });
      dispatch<Reflect>(top, view, empty, count());

      for (Index j = count(); j < inputs(); ++j) {
        diagonal_[order[j]] += column(j).squaredNorm();
        for (Index output = 0; output < outputs(); ++output) {
          cross(output)[order[j]] += column(j).dot(column(inputs() + output));
        }
      }
      for (Index i = 0; i < view.rows; ++i) {
        for (Index output = 0; output < outputs(); ++output) {
          misfit.pending_row()[output] = view.column(inputs() + output)[i];
        }
        misfit.rotate_pending_row();
      }
    });
    return misfit;
  }

  /// Solves U C = [I, the rest of top]. Slots are in the reverse of top's order, which turns this
  /// into the forward substitution that SolveBlock does.
  void find_coefficients(TriangleView<double> top, Selection order) {
    const Index last = count() - 1;
    const BlockView columns = kept_columns();
    Factor<> reversed(count(), Intercept::yes);
    for (Index slot = 0; slot < count(); ++slot) {
      const double* const row = top.row(last - slot);
      for (Index earlier = 0; earlier < slot; ++earlier) {
        reversed.view().row(earlier)[slot] = row[last - earlier];
      }
      columns.column(slot)[kept(slot)] = 1;
      for (Index j = count(); j < top.size; ++j) {
        columns.column(slot)[j < inputs() ? order[j] : j] = row[j];
      }
    }
    Block block(top.size, count());
    for (Index first = 0; first < top.size; first += block.capacity()) {
      const BlockView part{columns.data + first, stride_,
                           std::min(block.capacity(), top.size - first), count()};
      dispatch<SolveBlock>(std::as_const(reversed).view(), count(), part, block.leverages(),
                           block.multipliers(), Lookahead());
    }
    for (Index slot = 0; slot < count(); ++slot) {
      for (Index output = 0; output < outputs(); ++output) {
        cross(output)[kept(slot)] = columns.column(slot)[inputs() + output];
      }
    }
  }

  /// Replaces U^-1, among the kept inputs, with minus the covariance U^-1 D^-1 U^-T.
  void find_covariance(const double* pivots) {
    const BlockView columns = kept_columns();
    Eigen::MatrixXd root(count(), count());
    for (Index i = 0; i < count(); ++i) {
      const double scale = 1 / std::sqrt(pivots[count() - 1 - i]);
      for (Index slot = 0; slot < count(); ++slot) {
        root(slot, i) = scale * columns.column(slot)[kept(i)];
      }
    }
    const Eigen::MatrixXd covariance = times_transpose(root);
    for (Index slot = 0; slot < count(); ++slot) {
      for (Index other = 0; other < count(); ++other) {
        columns.column(slot)[kept(other)] = -covariance(other, slot);
      }
      diagonal_[kept(slot)] = -covariance(slot, slot);
    }
  }

  /// Puts Y in units of the noise, and counts the misfit in the evidence.
  void whiten(const Factor<>& misfit) {
    for (Index output = outputs() - 1; output >= 0 && known_variance_; --output) {
      cross(output) /= std::sqrt(*known_variance_);
      for (Index i = 0; i <= output; ++i) {
        log_evidence_ -= square(misfit.root(i, output)) / *known_variance_ / 2;
      }
    }
    for (Index output = 0; output < outputs() && !known_variance_; ++output) {
      for (Index later = output + 1; later < outputs(); ++later) {
        cross(later) -= misfit.unit(output, later) * cross(output);
      }
      cross(output) /= std::sqrt(misfit.pivot(output));
      log_evidence_ -= rows_ * std::log(misfit.pivot(output)) / 2;
    }
  }

  ScaledRoot root_;
  Factor<> least_misfit_;
  std::optional<double> known_variance_;
  double rows_;
  Index stride_;
  Buffer<line> storage_;  ///< A column to work in, G's columns for Y, and those for kept inputs.
  Eigen::VectorXd diagonal_;
  Eigen::VectorXd multiples_;
  Eigen::VectorXd precisions_;
  std::vector<Index> kept_;  ///< In the order of their columns.
  double log_evidence_ = 0;
  double misfit_shrinkage_ = 1;  ///< Since the last reset.
  bool is_fresh_ = true;
};

}  // namespace linbayes::detail
