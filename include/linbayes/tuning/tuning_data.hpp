#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "linbayes/core/summary.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/rank.hpp"
#include "linbayes/detail/roots.hpp"
#include "linbayes/detail/underflow.hpp"
#include "linbayes/tuning/maximize.hpp"
#include "linbayes/tuning/scaled_root.hpp"

namespace linbayes::detail {

/// A run of inputs that have one unit.
struct UnitGroup {
  Index first;
  Index count;
};

/// A Summary as every tuner needs it: checked, with or without its intercept, with each input's
/// own scale, and with no direction at rounding level. It refers to the Summary.
class TuningData {
 public:
  template <Real Scalar, int Inputs, int Outputs>
  TuningData(const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept)
      : inputs_(summary.inputs()),
        outputs_(summary.outputs()),
        count_(summary.count()),
        log_weights_(summary.tally().log_weights),
        roundings_(summary.tally().roundings),
        total_weight_(summary.total_weight()),
        intercept_(intercept) {
    check_rows();
    if (const HeldRows* rows = summary.held_rows()) {
      measure(*rows, held_.emplace(rows->centred(intercept)));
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
      drop_lost_directions();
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
    // Here each row is a column, with an even share of the errors.
    const Index rows = held_->transposed.cols();
    Factor<> kernel = factor_tall(scaled_rows(*held_, scales), 0);
    RankScan scan(kernel.size());
    scan.take_drift(kernel, kernel.size(), static_cast<double>(inputs_));
    VectorMap(scan.errors() + 1, rows).array() +=
        errors_.segment(1, inputs_).dot(scales.cwiseAbs2()) / static_cast<double>(rows);
    scan.drop_all_lost(kernel, kernel.size());
    const Eigen::MatrixXd turned = lower_root(kernel).bottomRightCorner(rows, rows);
    if (kernel.rank() == rows) {
      return {turned.transpose(), outputs_of(*held_)};
    }
    // Rows that repeat others leave residuals.
    Eigen::MatrixXd table(rows, kernel.rank() + outputs_);
    for (Index j = 0, filled = 0; j < rows; ++j) {
      if (kernel.pivot(1 + j) > 0) {
        table.col(filled++) = turned.col(j);
      }
    }
    table.rightCols(outputs_) = outputs_of(*held_);
    return {factor_tall(table, 0), Eigen::VectorXd::Ones(kernel.rank())};
  }

  /// The largest prior variance that slopes so scaled may share. If some combination of the inputs
  /// vanishes, the prior must still hold it against the errors of arithmetic.
  [[nodiscard]] double largest_prior_variance(const Eigen::VectorXd& scales) const {
    if (!held_ && factor_->rank(1) - factor_->rank(1 + inputs_) >= varying_inputs()) {
      return largest_signal_to_noise;
    }
    const double squares = squares_.segment(1, inputs_).cwiseProduct(scales.cwiseAbs2()).maxCoeff();
    return 1 / (3 * squared_drift(roundings_, inputs_) * squares);
  }

  /// Slopes of these precisions. Those listed are dormant, and their precisions stand in.
  [[nodiscard]] CoefficientPrior slopes(const Eigen::VectorXd& precisions,
                                        const std::vector<Index>& dormant) const {
    CoefficientPrior prior = independent_slopes(precisions, intercept_);
    for (Index j = 1; j < prior.size() && !dormant.empty(); ++j) {
      if (std::ranges::binary_search(dormant, prior.selection()[j - 1])) {
        prior.dormant.push_back(j);
      }
    }
    return prior;
  }

  /// The same, for a tuner that pins slopes. The data say nothing against that of a constant input,
  /// so if it `may_wake` it is dormant instead, unless there are more such inputs than rows.
  template <std::predicate<Index> MayWake>
  [[nodiscard]] CoefficientPrior slopes_or_dormant(Eigen::VectorXd precisions,
                                                   MayWake may_wake) const {
    std::vector<Index> dormant;
    for (Index input = 0; input < inputs_; ++input) {
      if (variances_[input] == 0 && !is_finite(precisions[input]) && may_wake(input)) {
        dormant.push_back(input);
      }
    }
    if (static_cast<double>(dormant.size()) > count_) {
      dormant.clear();
    }
    for (const Index input : dormant) {
      precisions[input] = unit_variance(input);
    }
    return slopes(precisions, dormant);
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

  /// The scales that give each input that varies length 1.
  [[nodiscard]] Eigen::VectorXd unit_length_scales() const {
    return (variances_.array() > 0).select((count_ * variances_.array()).rsqrt(), 0);
  }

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

  /// A length above any residual that rounding alone could leave in an output.
  [[nodiscard]] double output_rounding(Index output) const {
    return 4 * std::sqrt(errors_[1 + inputs_ + output]);
  }

  /// The variance. A constant input has no unit to go by, and takes that of a step of 1, or of its
  /// rounding errors if it shows some and they are larger.
  [[nodiscard]] double unit_variance(Index input) const {
    check_not_underflowed("X", 0, input);
    if (variances_[input] > 0) {
      return variances_[input];
    }
    return std::max(total_weight_, squares_[1 + input] > 0 ? errors_[1 + input] : 0) / count_;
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
    errors_ = Eigen::VectorXd::NullaryExpr(factor.size(), [&](Index j) {
      return j == 0 ? 0
                    : squared_error(factor.given_errors()[j], squares_[j], mean_squares_[j],
                                    squared_drift(roundings_, factor.size()));
    });
  }

  void drop_lost_directions() {
    double error = 0;
    for (Index j = 1; j <= inputs_; ++j) {
      error = squares_[j] > 0 ? std::max(error, errors_[j] / squares_[j]) : error;
    }
    if (is_clear_of_rounding(*factor_, 1 + inputs_, squares_.data(), error)) {
      return;
    }
    RankScan scan(factor_->size());
    VectorMap(scan.errors(), errors_.size()) = errors_;
    if (scan.first_lost(*factor_, 1 + inputs_, [&](Index j) { return factor_->pivot(j) > 0; })) {
      Factor<>& own = own_factor_ ? *own_factor_ : own_factor_.emplace(*factor_);
      scan.drop_all_lost(own, 1 + inputs_);
      factor_ = &own;
    }
  }

  void measure(const HeldRows& source, const CentredRows& rows) {
    squares_.setZero(rows.origin.size());
    mean_squares_.setConstant(rows.origin.size(), rows.total_weight);
    const Index size = rows.offset.size();
    for (Index i = 0; i < rows.transposed.cols(); ++i) {
      squares_.tail(size) += rows.transposed.col(i).cwiseAbs2();
    }
    mean_squares_.tail(size).array() *= (rows.origin.tail(size) + rows.offset).array().square();
    errors_ = Eigen::VectorXd::NullaryExpr(rows.origin.size(), [&](Index j) {
      return j == 0 ? 0 : source.squared_error(rows, j, squares_[j]);
    });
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
      const bool varies = variances_[input] > std::max(errors_[1 + input], smallest_pivot);
      variances_[input] = varies ? variances_[input] / count_ : 0;
    }
  }

  void check_not_collinear(const Factor<>& alone) const {
    if (const auto column = first_dependent_column(alone, 1 + outputs_, roundings_)) {
      fail("outputs must not be collinear, but column ", *column - 1,
           " of y is constant or collinear with the columns before it");
    }
  }

  Index inputs_;
  Index outputs_;
  double count_;
  double log_weights_;
  double roundings_;
  double total_weight_;
  Intercept intercept_;
  std::optional<CentredRows> held_;  ///< For wide data, in place of a factor.
  std::optional<Factor<>> own_factor_;
  const Factor<>* factor_ = nullptr;
  Eigen::VectorXd squares_;       ///< Of [1 X Y], about their means.
  Eigen::VectorXd mean_squares_;  ///< What the means add to those.
  Eigen::VectorXd errors_;        ///< Their e^2, as in rank.hpp.
  Eigen::VectorXd variances_;
};

}  // namespace linbayes::detail
