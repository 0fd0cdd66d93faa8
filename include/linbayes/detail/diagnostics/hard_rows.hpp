#pragma once

#include <cmath>
#include <iterator>
#include <span>
#include <utility>

#include "linbayes/detail/diagnostics/left_out.hpp"
#include "linbayes/detail/factored/learning.hpp"
#include "linbayes/detail/factored/tall_form.hpp"

namespace linbayes::detail {

/// Leaves out the rows for which the closed form would lose digits: those that nearly settle their
/// own fitted value, or that hold nearly all of the misfit.
class HardRows {
 public:
  HardRows(const FactoredPosterior& model, const Rows& rows, const LeftOut& results)
      : model_(model), rows_(rows), results_(results) {}

  void solve(Indices entries) const {
    constexpr Index most_to_refit = 16;
    FactoredPosterior others = fit_without(entries);
    if (std::ssize(entries) > most_to_refit && others.unsettled.asleep == model_.unsettled.asleep) {
      const Indices left = solve_by_indicators(others.factor(), entries);
      if (left.empty()) {
        return;
      }
      entries = left;
      others = fit_without(entries);
    }
    refit(others, entries);
  }

 private:
  [[nodiscard]] Index row_of(Index entry) const { return item(results_.rows, entry); }

  /// Of a counted row, one copy is left out.
  [[nodiscard]] double weight_of(Index entry) const {
    return rows_.kind == WeightKind::count ? 1 : rows_.weight(row_of(entry));
  }

  [[nodiscard]] FactoredPosterior fit_without(const Indices& entries) const {
    Vector weights(rows_.size());
    for (Index row = 0; row < rows_.size(); ++row) {
      weights[row] = rows_.weight(row);
    }
    for (const Index entry : entries) {
      weights[row_of(entry)] -= weight_of(entry);
    }
    const MemoryTable<double> table = table_of(weights.data(), weights.size());
    Rows others = rows_;
    others.weights = &table;
    others.kind = rows_.kind == WeightKind::count ? rows_.kind : WeightKind::precision;
    FactoredPosterior fit = factor_prior(model_.prior, 1);
    learn_batch(fit, [&](FactoredRows& next) { next.tally = add_rows(next.factor, others); });
    return fit;
  }

  /// Adds these entries back, each with one more output: its indicator. The squares of that
  /// output's residuals are the row's 1 - h, and the part of them that y's residuals do not explain
  /// is to 1 - h as the others' misfit is to the whole. So one factor gives all, with no
  /// subtraction. Returns the entries that are at rounding level even so.
  [[nodiscard]] Indices solve_by_indicators(const Factor& others, const Indices& entries) const {
    constexpr double least_share = 1e-18;
    const Index count = std::ssize(entries);
    const Index y = others.size() - 1;
    Matrix inputs(count, y - 1);
    Matrix outputs(count, 1 + count);
    Matrix weights(count, 1);
    for (Index i = 0; i < count; ++i) {
      for (Index j = 1; j <= y; ++j) {
        (j < y ? inputs(i, j - 1) : outputs(i, 0)) = rows_.at(row_of(item(entries, i)), j);
      }
      weights(i, 0) = weight_of(item(entries, i));
      outputs(i, 1 + i) = 1 / std::sqrt(weights(i, 0));
    }
    Factor factor = others.with_columns(others.size(), count);
    const MemoryTable<double> output_table = table_of(outputs);
    const MemoryTable<double> weight_table = table_of(weights);
    add_rows(factor,
             {table_of(inputs), {y - 1}, &output_table, &weight_table, WeightKind::precision});

    Vector unexplained(factor.size());
    for (Index i = y + 1; i < factor.size(); ++i) {
      add_squares(&unexplained[i], factor.pivot(i), factor.row(i) + i, factor.size() - i);
    }
    const bool knows_noise = model_.prior->noise.is_known();
    Indices left;
    for (Index i = 0; i < count; ++i) {
      const Index entry = item(entries, i);
      const Index j = y + 1 + i;
      const double remainder = unexplained[j] + square(factor.root(y, j));
      if (remainder < least_share || (!knows_noise && unexplained[j] < least_share * remainder)) {
        left.push_back(entry);
        continue;
      }
      const double variance =
          knows_noise ? square(model_.noise_root(0, 0))
                      : factor.pivot(y) * (unexplained[j] / remainder) / model_.noise_rows(1);
      results_.locations[entry] =
          outputs(i, 0) - factor.pivot(y) * factor.unit(y, j) / remainder * outputs(i, 1 + i);
      results_.scales[entry] = std::sqrt(variance / remainder) * outputs(i, 1 + i);
    }
    return left;
  }

  /// `fit` lacks just these entries. Halving them takes k log k updates for k entries.
  // NOLINTNEXTLINE(misc-no-recursion)
  void refit(const FactoredPosterior& fit, std::span<const Index> entries) const {
    if (entries.size() == 1) {
      predict(fit, entries.front());
      return;
    }
    const auto left = entries.first(entries.size() / 2);
    const auto right = entries.subspan(left.size());
    for (const auto& [added, missing] : {std::pair(left, right), std::pair(right, left)}) {
      FactoredPosterior fuller = fit;
      for (const Index entry : added) {
        for (Index j = 1; j < fuller.factor().size(); ++j) {
          fuller.rows.factor.pending_row()[j] = rows_.at(row_of(entry), j);
        }
        learn_pending(
            fuller,
            {weight_of(entry), WeightKind::precision, {rows_.x.rounding(), rows_.y->rounding()}});
      }
      refit(fuller, missing);
    }
  }

  void predict(const FactoredPosterior& fit, Index entry) const {
    if (!fit.is_proper()) {
      fail<ImproperPosterior>("row ", row_of(entry), " alone settles a direction in which the ",
                              "prior is flat, so the other rows cannot predict it");
    }
    Vector row(fit.factor().stride());
    row[0] = fit.factor().constant();
    for (Index j = 1; j < fit.first_output(); ++j) {
      row[j] = rows_.at(row_of(entry), j) - fit.factor().origin()[j];
    }
    const double leverage = TallForm(fit).project_row(row.data(), &results_.locations[entry]);
    if (!is_finite(leverage)) {
      fail_prediction_overflow();
    }
    results_.scales[entry] = fit.noise_root(0, 0) * std::sqrt(1 / weight_of(entry) + leverage);
  }

  const FactoredPosterior& model_;
  const Rows& rows_;
  const LeftOut& results_;
};

}  // namespace linbayes::detail
