#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "linbayes/core/accumulator.hpp"

namespace linbayes::detail {

/// Weighted rows of [X Y] about their mean, in one row fewer; or without an intercept, about 0.
struct CentredRows {
  Eigen::VectorXd origin;  ///< Of [1 X Y].
  Eigen::VectorXd offset;  ///< The mean of [X Y], less the origin.
  double total_weight = 0;
  Eigen::MatrixXd transposed;  ///< A column for each row.

  /// What the mean of column j > 0 of [1 X Y] adds to its sum of squares about 0.
  [[nodiscard]] double mean_squares(Index j) const {
    return total_weight * square(origin[j] + offset[j - 1]);
  }
};

/// The factor of T'T + ridge I, after an empty first column, for a matrix T of many rows.
inline Factor<> factor_tall(const Eigen::MatrixXd& tall, double ridge) {
  Factor<> factor(1 + tall.cols(), Intercept::no);
  std::fill_n(factor.view().pivots + 1, tall.cols(), ridge);
  const MemoryTable<double> table(tall, false);
  add_rows(factor, {table, {tall.cols()}, nullptr, nullptr, WeightKind::none});
  return factor;
}

/// Wide data, kept as they came: n rows take less room than a factor of d columns.
class HeldRows {
 public:
  /// Past these, a factor is the faster form.
  static bool suit(Index rows, Index inputs) { return inputs >= 256 && 3 * rows <= inputs; }

  HeldRows(Index inputs, Index outputs)
      : HeldRows(inputs, outputs, {}, {}, Eigen::VectorXd::Zero(inputs + outputs)) {}

  /// Each row is its inputs, its outputs and a positive weight.
  HeldRows(Index inputs, Index outputs, std::vector<double> values, Tally tally,
           Eigen::VectorXd given_errors)
      : inputs_(inputs),
        outputs_(outputs),
        values_(std::move(values)),
        tally_(tally),
        given_errors_(std::move(given_errors)) {}

  [[nodiscard]] Index size() const { return std::ssize(values_) / width(); }
  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] double total_weight() const { return weights().sum(); }
  [[nodiscard]] Need footprint() const { return Need::of(size() + 1, width()); }

  /// As a Factor's, for the columns of [X Y].
  [[nodiscard]] const Eigen::VectorXd& given_errors() const { return given_errors_; }

  /// The e^2 of rank.hpp for column j > 0 of [1 X Y], given its squares in `centred`.
  [[nodiscard]] double squared_error(const CentredRows& centred, Index j, double squares) const {
    return detail::squared_error(given_errors_[j - 1], squares, centred.mean_squares(j),
                                 squared_drift(tally_.roundings, width()));
  }

  void add(const Rows& rows) {
    const WeightSurvey survey = survey_weights(rows);
    const std::vector<double> added = read(rows);
    Eigen::VectorXd errors = given_errors_;
    const RowErrors floats{rows.x.rounding(), rows.y->rounding()};
    for (Index i = 0; i < std::ssize(added) && floats.has_any(); i += width()) {
      const double* const row = added.data() + i;
      floats.add_to(errors.data(), layout(), row, row[width() - 1]);
    }
    if (survey.total > 0) {
      rows.x.add_blur(rows, survey.total, errors.data());
    }
    append(added, survey.tally);
    given_errors_ = std::move(errors);
  }

  template <RealVector X, RealVector Y>
  Status try_add_one(const X& x, const Y& y, const RowNotes& notes) {
    std::vector<double> row(static_cast<std::size_t>(width()), notes.weight);
    const Status status = read_row(layout(), x, y, notes.weight, row.data());
    if (status == Status::ok && notes.weight > 0) {
      append(row, notes.tally());
      notes.errors.add_to(given_errors_.data(), layout(), row.data(), notes.weight);
    }
    return status;
  }

  /// Adds another's rows, with only these of its inputs.
  void add(const HeldRows& other, Selection inputs) {
    other.with_rows(inputs, [&](const Rows& rows) { append(read(rows), other.tally_); });
    other.add_errors_to(given_errors_.data(), inputs);
  }

  template <int Columns>
  void add_to(Accumulator<Columns>& state, Selection inputs) const {
    Tally total = state.tally;
    with_rows(inputs, [&](const Rows& rows) { state.add(rows); });
    state.tally = total += tally_;
    add_errors_to(state.factor.given_errors() + 1, inputs);
  }

  /// Each row is taken about the mean of those before it (Welford 1962), from the heaviest on.
  [[nodiscard]] CentredRows centred(Intercept intercept) const {
    const Index columns = width() - 1;
    const bool has_mean = intercept == Intercept::yes;
    CentredRows result{Eigen::VectorXd::Zero(width()), Eigen::VectorXd::Zero(columns), 0,
                       Eigen::MatrixXd(columns, size() - (has_mean ? 1 : 0))};
    Index heaviest = -1;
    if (has_mean) {
      result.total_weight = weights().maxCoeff(&heaviest);
      result.origin.tail(columns) = table().row(heaviest).head(columns);
    }
    for (Index row = 0, next = 0; row < size(); ++row) {
      if (row == heaviest) {
        continue;
      }
      auto centred = result.transposed.col(next++);
      centred =
          table().row(row).head(columns).transpose() - result.origin.tail(columns) - result.offset;
      const double weight = weights()[row];
      const double share = has_mean ? weight / (result.total_weight += weight) : 0;
      result.offset += share * centred;
      centred *= std::sqrt(weight * (1 - share));
    }
    return result;
  }

 private:
  using Matrix =
      Eigen::Map<const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;
  using Column = Eigen::Map<const Eigen::VectorXd, 0, Eigen::InnerStride<>>;

  [[nodiscard]] Index width() const { return inputs_ + outputs_ + 1; }
  [[nodiscard]] Layout layout() const { return {inputs_, outputs_, {inputs_}}; }
  [[nodiscard]] Matrix table() const { return {values_.data(), size(), width()}; }
  [[nodiscard]] Column weights() const {
    return {values_.data() + (size() > 0 ? width() - 1 : 0), size(), Eigen::InnerStride<>(width())};
  }

  template <std::invocable<const Rows&> Use>
  void with_rows(Selection inputs, Use use) const {
    if (size() > 0) {
      const MemoryTable<double> x(table().leftCols(inputs_), false);
      const MemoryTable<double> y(table().middleCols(inputs_, outputs_), false);
      const MemoryTable<double> w(table().rightCols(1), false);
      use(Rows{x, inputs, &y, &w, WeightKind::precision});
    }
  }

  void add_errors_to(double* errors, Selection inputs) const {
    for (Index j = 0; j < inputs.count + outputs_; ++j) {
      errors[j] += given_errors_[j < inputs.count ? inputs[j] : inputs_ + j - inputs.count];
    }
  }

  void append(const std::vector<double>& rows, const Tally& tally) {
    values_.insert(values_.end(), rows.begin(), rows.end());
    tally_ += tally;
  }

  /// Those of positive weight, checked.
  [[nodiscard]] std::vector<double> read(const Rows& rows) const {
    std::vector<double> added(static_cast<std::size_t>(rows.size() * width()));
    double* next = added.data();
    for (Index row = 0; row < rows.size(); ++row) {
      const double weight = rows.weight(row);
      const double limit = value_limit(weight);
      for (Index j = 1; j < width() && weight > 0; ++j) {
        *next = rows.at(row, j);
        if (!is_below(*next++, limit)) {
          rows.check_values();
        }
      }
      if (weight > 0) {
        *next++ = weight;
      }
    }
    added.resize(static_cast<std::size_t>(next - added.data()));
    return added;
  }

  Index inputs_;
  Index outputs_;
  std::vector<double> values_;
  Tally tally_;
  Eigen::VectorXd given_errors_;
};

}  // namespace linbayes::detail
