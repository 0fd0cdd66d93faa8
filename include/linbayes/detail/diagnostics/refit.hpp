#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/input/memory_table.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"
#include "linbayes/detail/tuning/entry_points.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY void fit_rows(const PosteriorState& model, const Rows& rows, Vector& fitted,
                             Vector& leverages) {
  Rows own = rows;
  own.inputs = model.terms().selection();
  project_rows(model, own, [&](const Projected& block) {
    for (Index i = 0; i < block.inputs.rows; ++i) {
      fitted[block.first + i] = *block.origins - block.shortfalls.data[i];
      leverages[block.first + i] = block.leverages[i];
    }
  });
}

/// The default fit of rows whose weights are multiplied by some factors, and what the other rows
/// then say of each.
class Refit {
 public:
  Refit(const Rows& rows, Intercept intercept, const UnitGroups& groups)
      : errors(rows.size()),
        spreads(rows.size()),
        given(rows.size()),
        rows_(rows),
        intercept_(intercept),
        groups_(groups),
        y_(rows.size()) {
    rows.copy_weights(0, rows.size(), given.data());
    rows.y->copy_column(0, 0, rows.size(), y_.data());
  }

  LINBAYES_OUTLINE void under(const Vector& factors) {
    Vector weights(given.size());
    transform(
        weights.size(), weights.data(), [](const auto& a, const auto& b) { return a * b; },
        given.data(), factors.data());
    const MemoryTable<double> table = table_of(weights.data(), weights.size());
    SummaryState summary = make_summary(rows_.inputs.count, 1, true);
    add_to_summary(summary, rows_.with_weights(table, WeightKind::precision));
    PriorState prior = choose_default(summary, intercept_, groups_).prior;
    // A column that only other rows vary could explain anything of them.
    for (const Index j : std::exchange(prior.coefficients.dormant, {})) {
      prior.coefficients.pivots[j] *= 1e-12;
    }
    PosteriorState model =
        make_posterior(SharedPrior(std::move(prior)), 1, false, summary.most_rows());
    add_to_posterior(model, summary);
    dof = model.factored.predictive_dof();
    fit_rows(model, rows_, errors, spreads);

    // With leverage h under its own weight, the others miss a row by its residual over 1 - h.
    double squares = 0;
    for (Index i = 0; i < given.size(); ++i) {
      const double remainder = std::max(1 - weights[i] * spreads[i], 1e-8);
      errors[i] = given[i] > 0 ? (y_[i] - errors[i]) * std::sqrt(given[i]) / remainder : 0;
      spreads[i] = given[i] > 0 ? std::sqrt(1 + given[i] * spreads[i] / remainder) : 1;
      squares += weights[i] > 0 ? weights[i] * square(y_[i]) : 0;
    }
    rounding = 1e3 * (rounding_of<double> + rows_.y->rounding() / 100) *
                   std::sqrt(squares / model.tally().count) +
               smallest_value;
  }

  Vector errors;   ///< In units of the noise at weight 1.
  Vector spreads;  ///< Their standard deviations, in the same units.
  Vector given;
  double dof = 0;
  double rounding = 0;  ///< No smaller noise can be told from none.

 private:
  const Rows& rows_;
  Intercept intercept_;
  const UnitGroups& groups_;
  Vector y_;
};

}  // namespace linbayes::detail
