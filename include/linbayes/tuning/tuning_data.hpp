#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>

#include "linbayes/core/summary.hpp"
#include "linbayes/detail/conditioning.hpp"
#include "linbayes/detail/roots.hpp"
#include "linbayes/tuning/scaled_root.hpp"

namespace linbayes::detail {

/// A Summary as every tuner needs it: checked, with or without its intercept, and with each input's
/// own scale. It refers to the Summary.
class TuningData {
 public:
  template <Real Scalar, int Inputs, int Outputs>
  TuningData(const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept)
      : inputs_(summary.inputs()),
        outputs_(summary.outputs()),
        count_(summary.count()),
        log_weights_(summary.tally().log_weights),
        rounding_(epsilon<Scalar>),
        intercept_(intercept) {
    check_rows();
    if (const HeldRows* rows = summary.held_rows()) {
      measure(held_.emplace(rows->centred(intercept)));
    } else {
      const auto& source = summary.state().factor;
      if constexpr (column_count(Inputs, Outputs) == Eigen::Dynamic) {
        factor_ = &source;
      }
      if (factor_ == nullptr || intercept == Intercept::no) {
        factor_ = &own_factor_.emplace(source.size(), intercept);
        merge(*own_factor_, source);
      }
      measure(*factor_);
    }
    find_variances();
    for (Index output = 0; output < outputs_; ++output) {
      check_not_underflowed("y", inputs_, output);
    }
    if (Outputs != 1 && outputs_ > 1) {
      Accumulator<Eigen::Dynamic> alone{{1 + outputs_, intercept}, {}};
      summary.add_to(alone, {inputs_, outputs_, {0}});
      check_not_collinear(alone.factor);
    }
  }

  TuningData(const TuningData&) = delete;
  TuningData(TuningData&&) = delete;
  TuningData& operator=(const TuningData&) = delete;
  TuningData& operator=(TuningData&&) = delete;
  ~TuningData() = default;

  /// With input j multiplied by scales[j].
  [[nodiscard]] ScaledRoot root(const Eigen::VectorXd& scales) const {
    return held_ ? ScaledRoot(scaled_rows(*held_, scales), outputs_of(*held_))
                 : ScaledRoot(*factor_, scales);
  }

  /// The same up to a rotation of the inputs, which leaves wide data no wider than they are tall.
  [[nodiscard]] ScaledRoot narrow_root(const Eigen::VectorXd& scales) const {
    if (!held_) {
      return root(scales);
    }
    const Index rank = held_->transposed.cols();
    return {lower_root(factor_tall(scaled_rows(*held_, scales), 0))
                .bottomRightCorner(rank, rank)
                .transpose(),
            outputs_of(*held_)};
  }

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double log_weights() const { return log_weights_; }

  /// The rows that are left once a flat intercept is settled.
  [[nodiscard]] double free_rows() const { return count_ - constant(); }

  /// Each input's weighted sum of squares over n, centred if there is an intercept. It is 0 for an
  /// input that is constant to rounding.
  [[nodiscard]] const Eigen::VectorXd& variances() const { return variances_; }
  [[nodiscard]] Index varying_inputs() const { return (variances_.array() > 0).count(); }

  /// Whether the inputs are enough to fit some combination of the outputs exactly.
  [[nodiscard]] bool is_wide() const {
    return free_rows() < static_cast<double>(varying_inputs() + outputs_);
  }

  /// The inputs' total variance, for tuners that give them one unit. It is 1 if none varies.
  [[nodiscard]] double shared_variance() const {
    const double total = variances_.sum();
    if (total > square(smallest_value)) {
      return total;
    }
    check_no_input_underflowed();
    return total > 0 ? total : 1;
  }

  /// Only a lone output can be: one of many is refused.
  [[nodiscard]] bool has_constant_output() const { return squares_[1 + inputs_] < smallest_pivot; }

  /// The length of a residual that rounding alone could leave in an output. The data's own errors
  /// are spread over all rows, but those of arithmetic may all lie along one input.
  [[nodiscard]] double output_rounding(Index output) const {
    const Index j = 1 + inputs_ + output;
    return rounding_epsilons * (rounding_ * std::sqrt(squares_[j] + mean_squares_[j]) +
                                epsilon<> * std::sqrt(count_ * squares_[j]));
  }

  /// The variance, or for a constant input a stand-in in the same unit: its square, or 1 for 0.
  [[nodiscard]] double unit_variance(Index input) const {
    check_not_underflowed("X", 0, input);
    if (variances_[input] > 0) {
      return variances_[input];
    }
    const double squares = mean_squares_[1 + input];
    return (squares > square(smallest_value) ? squares : mean_squares_[0]) / count_;
  }

  /// Fails if an input that is to be scaled by its own variance is too small to have one.
  void check_no_input_underflowed() const {
    for (Index input = 0; input < inputs_; ++input) {
      check_not_underflowed("X", 0, input);
    }
  }

 private:
  [[nodiscard]] double constant() const { return intercept_ == Intercept::yes ? 1 : 0; }

  static Eigen::MatrixXd scaled_rows(const CentredRows& rows, const Eigen::VectorXd& scales) {
    return scales.asDiagonal() * rows.transposed.topRows(scales.size());
  }
  [[nodiscard]] Eigen::MatrixXd outputs_of(const CentredRows& rows) const {
    return rows.transposed.bottomRows(outputs_).transpose();
  }

  void measure(const Factor<>& factor) {
    squares_ = factor.centred_squares();
    mean_squares_ = Eigen::VectorXd::NullaryExpr(factor.size(),
                                                 [&](Index j) { return factor.mean_squares(j); });
  }

  void measure(const CentredRows& rows) {
    squares_.setZero(rows.origin.size());
    mean_squares_.setConstant(rows.origin.size(), rows.total_weight);
    const Index size = rows.offset.size();
    for (Index i = 0; i < rows.transposed.cols(); ++i) {
      squares_.tail(size) += rows.transposed.col(i).cwiseAbs2();
    }
    mean_squares_.tail(size).array() *= (rows.origin.tail(size) + rows.offset).array().square();
  }

  /// `first` is where the named argument's columns start among those of [X Y].
  void check_not_underflowed(const char* name, Index first, Index column) const {
    const Index j = 1 + first + column;
    if (squares_[j] + mean_squares_[j] < square(smallest_value) &&
        (held_ ? held_->origin[j] != 0 || !held_->transposed.row(j - 1).isZero(0)
               : has_underflowed(*factor_, j))) {
      fail_underflow(name, column);
    }
  }

  void check_rows() const {
    if (count_ <= 1 || free_rows() <= static_cast<double>(outputs_ - 1)) {
      fail("too few rows to tune a prior: it takes at least ",
           std::max(2.0, constant() + static_cast<double>(outputs_)), ", but there are ", count_);
    }
  }

  void find_variances() {
    variances_ = squares_.segment(1, inputs_);
    for (Index input = 0; input < inputs_; ++input) {
      const double noise = square(rounding_epsilons * rounding_) * mean_squares_[1 + input];
      const bool varies = variances_[input] > std::max(noise, smallest_pivot);
      variances_[input] = varies ? variances_[input] / count_ : 0;
    }
  }

  void check_not_collinear(const Factor<>& alone) const {
    if (const auto column = first_dependent_column(alone, 1 + outputs_, count_, rounding_)) {
      fail("outputs must not be collinear, but column ", *column - 1,
           " of y is constant or collinear with the columns before it");
    }
  }

  Index inputs_;
  Index outputs_;
  double count_;
  double log_weights_;
  double rounding_;  ///< The epsilon of the data's own type.
  Intercept intercept_;
  std::optional<CentredRows> held_;  ///< For wide data, in place of a factor.
  std::optional<Factor<>> own_factor_;
  const Factor<>* factor_ = nullptr;
  Eigen::VectorXd squares_;       ///< Of [1 X Y], about their means.
  Eigen::VectorXd mean_squares_;  ///< What the means add to those.
  Eigen::VectorXd variances_;
};

}  // namespace linbayes::detail
