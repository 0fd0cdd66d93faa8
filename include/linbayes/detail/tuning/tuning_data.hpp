#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>

#include "linbayes/detail/ingest/entry_points.hpp"
#include "linbayes/detail/ingest/tall_matrix.hpp"
#include "linbayes/detail/linalg/rank.hpp"
#include "linbayes/detail/linalg/roots.hpp"
#include "linbayes/detail/math/evidence.hpp"
#include "linbayes/detail/prior/entry_points.hpp"
#include "linbayes/detail/tuning/column_sizes.hpp"
#include "linbayes/detail/tuning/scaled_root.hpp"

namespace linbayes::detail {

/// A summary as every tuner needs it: checked, with or without its intercept, with each input's own
/// scale, and with no direction at rounding level. It refers to the summary.
class TuningData {
 public:
  LINBAYES_OUTLINE TuningData(const SummaryState& summary, Intercept intercept)
      : inputs_(summary.inputs),
        outputs_(summary.outputs),
        tally_(summary.tally()),
        total_weight_(summary.total_weight()),
        intercept_(intercept),
        originals_(summary.census.originals(tally_.count)),
        variances_(inputs_) {
    check_rows();
    if (originals_ < std::max(2.0, constant() + static_cast<double>(outputs_))) {
      originals_ = count();
    }
    if (summary.held) {
      sizes_ = ColumnSizes::of(*summary.held, held_.emplace(*summary.held, intercept));
    } else {
      factor_ = &summary.factored.factor;
      if (intercept == Intercept::no) {
        merge(own_factor_.emplace(factor_->size(), intercept), *factor_);
        factor_ = &*own_factor_;
      }
      sizes_ = ColumnSizes::of(*factor_, tally_.roundings);
      drop_lost_directions();
    }
    for (Index j = 1; j <= inputs_; ++j) {
      if (sizes_.squares[j] > std::max(sizes_.errors[j], smallest_pivot)) {
        variances_[j - 1] = sizes_.squares[j] / count();
        ++varying_inputs_;
      }
    }
    find_determinant();
    for (const Index j : sizes_.underflowed) {
      if (j > inputs_) {
        fail_underflow("y", j - 1 - inputs_);
      }
    }
    if (outputs_ > 1) {
      check_not_collinear(summary);
    }
  }

  TuningData(const TuningData&) = delete;
  TuningData(TuningData&&) = delete;
  TuningData& operator=(const TuningData&) = delete;
  TuningData& operator=(TuningData&&) = delete;
  ~TuningData() = default;

  /// The inputs that `root` has. The others are constant.
  [[nodiscard]] Selection root_inputs() const {
    return held_ ? held_->selection() : Selection{inputs_};
  }

  /// With input j multiplied by scales[j].
  [[nodiscard]] ScaledRoot root(const Vector& scales) const {
    return held_ ? wide_root(*held_, held_->scaled_inputs(scales)) : ScaledRoot(*factor_, scales);
  }

  /// The same up to a rotation of the inputs, which leaves wide data no wider than they are tall.
  [[nodiscard]] ScaledRoot narrow_root(const Vector& scales) const {
    return held_ ? turned_root(*held_, scales) : ScaledRoot(*factor_, scales);
  }

  /// The largest prior variance that slopes so scaled may share. If some combination of the inputs
  /// vanishes, the prior must still hold it against the errors of arithmetic.
  [[nodiscard]] double largest_prior_variance(const Vector& scales) const {
    if (!held_ && rank() >= varying_inputs_) {
      return largest_signal_to_noise;
    }
    double squares = 0;
    for (Index j = 0; j < inputs_; ++j) {
      squares = std::max(squares, sizes_.squares[1 + j] * square(scales[j]));
    }
    return 1 / (3 * squared_drift(tally_.roundings, inputs_) * squares);
  }

  /// Slopes of these precisions. Those listed are dormant, and their precisions stand in.
  [[nodiscard]] CoefficientPrior slopes(const Vector& precisions, const Indices& dormant) const {
    CoefficientPrior prior = independent_slopes(precisions.data(), inputs_, intercept_);
    for (Index j = 1; j < prior.size() && !dormant.empty(); ++j) {
      if (is_among(prior.selection()[j - 1], dormant)) {
        prior.dormant.push_back(j);
      }
    }
    return prior;
  }

  /// The same, for a tuner that pins slopes. The data say nothing against that of a constant input,
  /// so if it `may_wake` it is dormant instead, unless there are more such inputs than rows.
  template <std::predicate<Index> MayWake>
  [[nodiscard]] CoefficientPrior slopes_or_dormant(Vector precisions, MayWake may_wake) const {
    Indices dormant;
    for (Index input = 0; input < inputs_; ++input) {
      if (variances_[input] == 0 && !is_finite(precisions[input]) && may_wake(input)) {
        dormant.push_back(input);
      }
    }
    if (static_cast<double>(dormant.size()) > count()) {
      dormant.clear();
    }
    for (const Index input : dormant) {
      precisions[input] = unit_variance(input);
    }
    return slopes(precisions, dormant);
  }

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] double count() const { return tally_.count; }
  [[nodiscard]] double log_weights() const { return tally_.log_weights; }

  /// The rows that only repeat others, as RowCensus has it.
  [[nodiscard]] double copies() const { return count() - originals_; }

  /// The other rows that are left once a flat intercept is settled.
  [[nodiscard]] double free_rows() const { return originals_ - constant(); }

  /// Null for wide data.
  [[nodiscard]] const Factor* factor() const { return factor_; }

  // The calls from here to is_collinear are for data that have a factor, or else give false.
  [[nodiscard]] Index rank() const { return factor_->rank(1) - factor_->rank(1 + inputs_); }

  /// Whether the inputs that vary do, with rows to spare.
  [[nodiscard]] bool has_full_rank() const { return is_finite(log_determinant_); }
  [[nodiscard]] double log_correlation_determinant() const { return log_determinant_; }

  /// Whether that determinant is under what chance would give independent inputs. Each pivot of
  /// theirs is about a chi-squared with one degree of freedom fewer than the last.
  [[nodiscard]] bool is_collinear() const {
    LogSum expected;
    double variance = 0;
    for (Index j = 1; j < varying_inputs_ && has_full_rank(); ++j) {
      const double left = free_rows() - static_cast<double>(j);
      expected.add_log_of(left / free_rows());
      variance += 2 / left - 2 / free_rows();
    }
    return has_full_rank() && log_determinant_ < expected.value() - 1.5 - 2 * std::sqrt(variance);
  }

  /// Fisher's F for all slopes, as a mean over the outputs.
  [[nodiscard]] double mean_square_ratio() const {
    double sum = 0;
    for (Index j = 1 + inputs_; j < factor_->size(); ++j) {
      double residual = square(output_rounding(j - 1 - inputs_)) + smallest_pivot;
      for (Index i = 1 + inputs_; i <= j; ++i) {
        residual += square(factor_->root(i, j));
      }
      sum += std::max(sizes_.squares[j] / residual - 1, 0.0);
    }
    const auto slopes = static_cast<double>(varying_inputs_);
    return sum / static_cast<double>(outputs_) * (free_rows() - slopes) / slopes;
  }

  /// The weight of an objective's term that keeps the noise from vanishing: `strength` times min(1,
  /// d / n). Each residual's own pull is 1 / 2, so if there are any it is held under theirs, and
  /// clean data show.
  [[nodiscard]] double noise_guard(double strength, Index inputs_rank) const {
    const double weight = strength * std::min(1.0, static_cast<double>(varying_inputs_) / count());
    const double residuals = free_rows() - static_cast<double>(inputs_rank);
    return residuals >= 1 ? std::min(weight, 0.3 * static_cast<double>(outputs_) * residuals)
                          : weight;
  }

  /// With the intercept and any unknown noise integrated out.
  [[nodiscard]] EvidenceRule evidence_rule(bool knows_noise) const {
    return {static_cast<double>(outputs_), free_rows(), knows_noise};
  }

  /// Each input's weighted sum of squares over n, centred if there is an intercept. It is 0 for an
  /// input that is constant to rounding.
  [[nodiscard]] const Vector& variances() const { return variances_; }
  [[nodiscard]] Index varying_inputs() const { return varying_inputs_; }

  /// 1 / sqrt(unit(j)) for each input j that varies, and 0 for the others.
  template <std::invocable<Index> Unit>
  [[nodiscard]] Vector scales(const Unit& unit) const {
    Vector found(inputs_);
    for (Index j = 0; j < inputs_; ++j) {
      found[j] = variances_[j] > 0 ? 1 / std::sqrt(unit(j)) : 0;
    }
    return found;
  }

  /// The scales that give each input that varies length 1.
  [[nodiscard]] Vector unit_length_scales() const {
    return scales([this](Index j) { return count() * variances_[j]; });
  }

  /// Whether the inputs are enough to fit some combination of the outputs exactly.
  [[nodiscard]] bool is_wide() const {
    return free_rows() < static_cast<double>(varying_inputs_ + outputs_);
  }

  /// The inputs' total variance, for tuners that give them one unit. It is 1 if none varies.
  [[nodiscard]] double shared_variance() const {
    const double total = sum_of(variances_.data(), inputs_);
    if (total > square(smallest_value)) {
      return total;
    }
    check_no_input_underflowed();
    return total > 0 ? total : 1;
  }

  /// Only a lone output can be: one of many is refused.
  [[nodiscard]] bool has_constant_output() const {
    return sizes_.squares[1 + inputs_] < smallest_pivot;
  }

  /// A length above any residual that rounding alone could leave in an output.
  [[nodiscard]] double output_rounding(Index output) const {
    return 4 * std::sqrt(sizes_.errors[1 + inputs_ + output]);
  }

  /// The variance. A constant input has no unit to go by, and takes that of a step of 1, or of its
  /// rounding errors if it shows some and they are larger.
  [[nodiscard]] double unit_variance(Index input) const {
    if (is_among(1 + input, sizes_.underflowed)) {
      fail_underflow("X", input);
    }
    if (variances_[input] > 0) {
      return variances_[input];
    }
    return std::max(total_weight_, sizes_.squares[1 + input] > 0 ? sizes_.errors[1 + input] : 0) /
           count();
  }

  /// Fails if an input that is to be scaled by its own variance is too small to have one.
  void check_no_input_underflowed() const {
    if (!sizes_.underflowed.empty()) {
      fail_underflow("X", sizes_.underflowed.front() - 1);
    }
  }

 private:
  [[nodiscard]] double constant() const { return intercept_ == Intercept::yes ? 1 : 0; }

  [[nodiscard]] ScaledRoot wide_root(const CentredRows& held,
                                     const Table& transposed_inputs) const {
    ScaledRoot root(transposed_inputs, outputs_);
    held.write_outputs(root.targets());
    return root;
  }

  /// The evidence depends on the scaled rows Z only through Z Z', so any root of that will do for
  /// Z.
  [[nodiscard]] LINBAYES_COLD ScaledRoot turned_root(const CentredRows& held,
                                                     const Vector& scales) const {
    // Here each row is a column, with an even share of the errors.
    Factor kernel = factor_tall(held.scaled_inputs(scales));
    const Index rows = kernel.size() - 1;
    double error = 0;
    for (Index j = 0; j < inputs_; ++j) {
      error += sizes_.errors[1 + j] * square(scales[j]) / static_cast<double>(rows);
    }
    RankScan scan(kernel.size());
    static_cast<void>(scan.take_drift(kernel, kernel.size(), static_cast<double>(inputs_)));
    for (Index j = 1; j <= rows; ++j) {
      scan.errors()[j] += error;
    }
    scan.drop_all_lost(kernel, kernel.size());
    const Matrix turned = lower_root(kernel, 1);
    const Index rank = kernel.rank();
    if (rank == rows) {
      return wide_root(held, table_of(turned.data(), rows, rows));
    }

    // Rows that repeat others leave residuals.
    Matrix table(rows, rank + outputs_);
    for (Index j = 0, filled = 0; j < rows; ++j) {
      if (kernel.pivot(1 + j) > 0) {
        std::copy_n(turned.column(j), rows, table.column(filled++));
      }
    }
    held.write_outputs(table.column(rank));
    return {factor_tall(table_of(table)), Vector(rank, 1)};
  }

  void find_determinant() {
    LogSum determinant;
    for (Index j = 1; j <= inputs_; ++j) {
      if (held_ || (variances_[j - 1] > 0) != (factor_->pivot(j) > 0)) {
        return;
      }
      determinant.add_log_of(variances_[j - 1] > 0 ? factor_->pivot(j) / sizes_.squares[j] : 1);
    }
    log_determinant_ =
        free_rows() >= static_cast<double>(varying_inputs_ + 1) ? determinant.value() : -infinity;
  }

  void drop_lost_directions() {
    double error = 0;
    for (Index j = 1; j <= inputs_; ++j) {
      error = sizes_.squares[j] > 0 ? std::max(error, sizes_.errors[j] / sizes_.squares[j]) : error;
    }
    if (is_clear_of_rounding(*factor_, 1 + inputs_, sizes_.squares.data(), error)) {
      return;
    }
    RankScan scan(factor_->size());
    std::copy(sizes_.errors.begin(), sizes_.errors.end(), scan.errors());
    if (scan.first_lost(*factor_, 1 + inputs_, [&](Index j) { return factor_->pivot(j) > 0; }) !=
        RankScan::none) {
      Factor& own = own_factor_ ? *own_factor_ : own_factor_.emplace(*factor_);
      scan.drop_all_lost(own, 1 + inputs_);
      factor_ = &own;
    }
  }

  void check_rows() const {
    if (count() <= 1 || free_rows() <= static_cast<double>(outputs_ - 1)) {
      fail("too few rows to tune a prior: it takes at least ",
           std::max(2.0, constant() + static_cast<double>(outputs_)), ", but there are ", count());
    }
  }

  LINBAYES_COLD void check_not_collinear(const SummaryState& summary) const {
    FactoredRows alone{{1 + outputs_, intercept_}, {}};
    add_summary(alone, summary, {inputs_, outputs_, {0}});
    if (const Index column = first_dependent_column(alone.factor, 1 + outputs_, tally_.roundings);
        column != RankScan::none) {
      fail("outputs must not be collinear, but column ", column - 1,
           " of y is constant or collinear with the columns before it");
    }
  }

  Index inputs_;
  Index outputs_;
  Tally tally_;
  double total_weight_;
  Intercept intercept_;
  double originals_;
  std::optional<CentredRows> held_;  ///< For wide data, in place of a factor.
  std::optional<Factor> own_factor_;
  const Factor* factor_ = nullptr;
  ColumnSizes sizes_;
  Vector variances_;
  Index varying_inputs_ = 0;
  double log_determinant_ = -infinity;
};

}  // namespace linbayes::detail
