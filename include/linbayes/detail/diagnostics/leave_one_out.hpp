#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>

#include "linbayes/detail/base/huge_pages.hpp"
#include "linbayes/detail/diagnostics/hard_rows.hpp"
#include "linbayes/detail/diagnostics/same_rows.hpp"
#include "linbayes/detail/posterior/updates.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY Indices rows_to_leave_out(const PosteriorState& model, const Rows& rows) {
  const Tally tally = survey_weights(rows).tally;
  const Tally& seen = model.tally();
  if (std::abs(tally.count - seen.count) > 1e-9 * seen.count) {
    fail("X and y must be the rows that the model has seen, but they count ", tally.count,
         " and it has seen ", seen.count);
  }
  if (std::abs(tally.log_weights - seen.log_weights) >
      1e-6 * (tally.count + std::abs(seen.log_weights))) {
    fail("pass the precision weights that the model was fitted with: these are not the same");
  }
  if (model.factored.past.has_forgotten) {
    fail("a row cannot be left out of a model that has forgotten; its log_evidence() already ",
         "scores each row before seeing it");
  }
  if (!model.factored.is_proper() || model.factored.dof <= 1) {
    fail<ImproperPosterior>("too few rows: leaving one out needs a proper posterior with more ",
                            "than 1 degree of freedom, but it has ", model.factored.dof);
  }
  Indices used;
  used.reserve(static_cast<std::size_t>(rows.size()));
  ask_for_huge_pages(used.data(), rows.size());
  for (Index row = 0; row < rows.size(); ++row) {
    const double weight = rows.weight(row);
    if (rows.kind == WeightKind::count && weight > 0 && weight < 1) {
      fail("to leave one out, counts must be 0 or at least 1, but row ", row, " has ", weight);
    }
    if (weight > 0) {
      used.push_back(row);
    }
  }
  return used;
}

/// The closed form: with residual e, leverage h and weight w, the other rows predict y - e / (1 -
/// h) with relative variance 1 / (w (1 - h)), and their misfit is less by w e^2 / (1 - h). Returns
/// the entries for which either difference would lose more than four digits.
inline Indices leave_out_in_closed_form(const FactoredPosterior& model, const Rows& rows,
                                        const LeftOut& results, const Vector& removed) {
  constexpr double least_share = 1e-4;
  const double variance = square(model.noise_root(0, 0));
  const bool is_known = model.prior->noise.is_known();
  const double whole_misfit = model.factor().pivot(model.first_output());
  const double divisor = is_known ? 1 : model.noise_rows(1);
  const bool is_counted = rows.kind == WeightKind::count;
  const double rounding =
      square(rounding_bound<>) * model.factor().centred_squares()[model.first_output()];
  SameRows same_rows(model, removed);
  Rows in_order = rows;
  in_order.threads = nullptr;
  Indices hard;
  Index entry = 0;
  project_through(same_rows.probed_factor(), in_order, [&](const Projected& block) {
    const Index count = block.inputs.rows;
    Scratch ys(2 * count);
    double* const weights = ys.data() + count;
    rows.y->copy_column(0, block.first, count, ys.data());
    rows.copy_weights(block.first, count, weights);
    double finite = 0;
    for (Index i = 0; i < count; ++i) {
      const double whole_weight = weights[i];
      if (is_zero(whole_weight)) {
        continue;
      }
      const double residual = ys[i] - *block.origins + block.shortfalls.data[i];
      same_rows.add(whole_weight, block.shortfalls.column(1)[i], residual);
      const double weight = is_counted ? 1 : whole_weight;
      const double leverage = weight * block.leverages[i];
      const double remainder = std::max(1 - leverage, least_share);
      const double error = residual / remainder;
      const double lost = weight * error * residual;
      const double misfit = std::max(whole_misfit - lost, 0.0);
      finite += leverage + residual;
      results.observed[entry] = ys[i];
      results.counts[entry] = is_counted ? whole_weight : 1;
      results.leverages[entry] = leverage;
      results.locations[entry] = ys[i] - error;
      results.scales[entry] =
          std::sqrt((is_known ? variance : misfit) / (divisor * weight * remainder));
      if (remainder == least_share ||
          (!is_known && misfit < least_share * lost && lost > rounding)) {
        hard.push_back(entry);
      }
      ++entry;
    }
    if (!is_finite(finite)) {
      fail_prediction(rows);
    }
  });
  same_rows.check();
  return hard;
}

/// For a widened model, this only checks the rows. `removed` is then as for SameRows.
inline void leave_each_out(const TallForm& form, const Rows& rows, const LeftOut& results,
                           const Vector& removed) {
  if (Indices hard = leave_out_in_closed_form(form.posterior(), rows, results, removed);
      !hard.empty() && removed.size() == 0) {
    HardRows(form.posterior(), rows, results).solve(std::move(hard));
  }
}

/// Rows that the model has seen lie in its span, so the reduced posterior says all.
inline void leave_each_out(const WideForm& form, const Rows& rows, const LeftOut& results,
                           const Vector& removed) {
  const ReducedRows reduced = reduce_rows(*form.wide, rows, 0, rows.size());
  for (const Index row : results.rows) {
    if (!is_finite(reduced.outside[row])) {
      fail_prediction(rows);
    }
  }
  const MemoryTable<double> x = table_of(reduced.values);
  leave_each_out(TallForm(form.reduced), {x, {x.columns()}, rows.y, rows.weights, rows.kind},
                 results,
                 removed.size() > 0 ? form.subspace().reduce_row(removed.data()) : removed);
}

inline void leave_out_under(const SharedPrior& prior, Rows rows, const LeftOut& results) {
  rows.inputs = prior->coefficients.selection();
  PosteriorState model = make_posterior(prior, 1, false, rows.size());
  add_to_posterior(model, rows);
  with_form(model, [&](const auto& form) { leave_each_out(form, rows, results, {}); });
}

LINBAYES_ENTRY void leave_each_out(const PosteriorState& model, const Rows& rows,
                                   const LeftOut& results) {
  const Widening* const widening = model.factored.widening.get();
  const Vector removed = widening != nullptr
                             ? Vector::copy_of(widening->rows.data(), widening->rows.rows())
                             : Vector();
  with_form(model, [&](const auto& form) { leave_each_out(form, rows, results, removed); });
  if (widening == nullptr) {
    return;
  }
  // Each row is left out of both models, which are then combined as they were for the whole.
  const Index count = std::ssize(results.rows);
  leave_out_under(model.prior, rows, results);
  const Vector locations = Vector::copy_of(results.locations, count);
  const Vector scales = Vector::copy_of(results.scales, count);
  leave_out_under(widening->sparse, rows, results);
  for (Index i = 0; i < count; ++i) {
    results.scales[i] = std::hypot(scales[i], results.locations[i] - locations[i]);
  }
}

}  // namespace linbayes::detail
