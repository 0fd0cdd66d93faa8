#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "linbayes/core/summary.hpp"
#include "linbayes/detail/conditioning.hpp"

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
        log_weights_(summary.state().tally.log_weights),
        rounding_(epsilon<Scalar>) {
    const auto& source = summary.state().factor;
    if constexpr (column_count(Inputs, Outputs) == Eigen::Dynamic) {
      factor_ = &source;
    }
    if (factor_ == nullptr || intercept == Intercept::no) {
      factor_ = &own_factor_.emplace(source.size(), intercept);
      merge(*own_factor_, source);
    }
    check_rows();
    measure_inputs();
    check_outputs();
  }

  TuningData(const TuningData&) = delete;
  TuningData(TuningData&&) = delete;
  TuningData& operator=(const TuningData&) = delete;
  TuningData& operator=(TuningData&&) = delete;
  ~TuningData() = default;

  [[nodiscard]] const Factor<>& factor() const { return *factor_; }
  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] double count() const { return count_; }
  [[nodiscard]] double log_weights() const { return log_weights_; }

  /// The rows that are left once a flat intercept is settled.
  [[nodiscard]] double free_rows() const { return count_ - factor().constant(); }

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
    return rounding_epsilons * (rounding_ * std::sqrt(squares_[j] + factor().mean_squares(j)) +
                                epsilon<> * std::sqrt(count_ * squares_[j]));
  }

  /// The variance, or for a constant input a stand-in in the same unit: its square, or 1 for 0.
  [[nodiscard]] double unit_variance(Index input) const {
    check_not_underflowed(input);
    if (variances_[input] > 0) {
      return variances_[input];
    }
    const double squares = factor().mean_squares(1 + input);
    return (squares > square(smallest_value) ? squares : factor().total_weight()) / count_;
  }

  /// Fails if an input that is to be scaled by its own variance is too small to have one.
  void check_no_input_underflowed() const {
    for (Index input = 0; input < inputs_; ++input) {
      check_not_underflowed(input);
    }
  }

 private:
  void check_not_underflowed(Index input) const {
    if (has_underflowed(factor(), 1 + input)) {
      fail_underflow("X", input);
    }
  }

  void check_rows() const {
    if (count_ <= 1 || free_rows() <= static_cast<double>(outputs_ - 1)) {
      fail("too few rows to tune a prior: it takes at least ",
           std::max(2.0, factor().constant() + static_cast<double>(outputs_)), ", but there are ",
           count_);
    }
  }

  void measure_inputs() {
    squares_ = factor().centred_squares();
    variances_ = squares_.segment(1, inputs_);
    for (Index input = 0; input < inputs_; ++input) {
      const double noise = square(rounding_epsilons * rounding_) * factor().mean_squares(1 + input);
      const bool varies = variances_[input] > std::max(noise, smallest_pivot);
      variances_[input] = varies ? variances_[input] / count_ : 0;
    }
  }

  void check_outputs() const {
    for (Index output = 0; output < outputs_; ++output) {
      if (has_underflowed(factor(), 1 + inputs_ + output)) {
        fail_underflow("y", output);
      }
    }
    if (outputs_ == 1) {
      return;
    }
    std::vector<Index> columns(static_cast<std::size_t>(1 + outputs_));
    std::iota(columns.begin() + 1, columns.end(), 1 + inputs_);
    Factor<> alone(1 + outputs_, factor().intercept());
    merge(alone, factor(), {1 + outputs_, columns.data()});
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
  std::optional<Factor<>> own_factor_;
  const Factor<>* factor_ = nullptr;
  Eigen::VectorXd squares_;
  Eigen::VectorXd variances_;
};

}  // namespace linbayes::detail
