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

  HeldRows(Index inputs, Index outputs) : inputs_(inputs), outputs_(outputs) {}

  /// Each row is its inputs, its outputs and a positive weight.
  HeldRows(Index inputs, Index outputs, std::vector<double> values, Tally tally)
      : inputs_(inputs), outputs_(outputs), values_(std::move(values)), tally_(tally) {}

  [[nodiscard]] Index size() const { return std::ssize(values_) / width(); }
  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] const std::vector<double>& values() const { return values_; }
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] double total_weight() const { return weights().sum(); }

  void add(const Rows& rows) { add(rows, survey_weights(rows).tally); }

  /// Adds another's rows, with only these of its inputs.
  void add(const HeldRows& other, Selection inputs) {
    other.with_rows(inputs, [&](const Rows& rows) { add(rows, other.tally_); });
  }

  template <int Columns>
  void add_to(Accumulator<Columns>& state, Selection inputs) const {
    Tally total = state.tally;
    with_rows(inputs, [&](const Rows& rows) { state.add(rows); });
    state.tally = total += tally_;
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

  [[nodiscard]] Index width() const { return inputs_ + outputs_ + 1; }
  [[nodiscard]] Matrix table() const { return {values_.data(), size(), width()}; }
  [[nodiscard]] Eigen::VectorXd weights() const {
    return size() > 0 ? Eigen::VectorXd(table().col(width() - 1)) : Eigen::VectorXd();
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

  void add(const Rows& rows, Tally tally) {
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
    values_.insert(values_.end(), added.data(), next);
    tally_ += tally;
  }

  Index inputs_;
  Index outputs_;
  std::vector<double> values_;
  Tally tally_;
};

}  // namespace linbayes::detail
