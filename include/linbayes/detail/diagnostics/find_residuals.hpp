#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>

#include "linbayes/detail/diagnostics/refit.hpp"
#include "linbayes/detail/diagnostics/residuals.hpp"
#include "linbayes/detail/factored/projected.hpp"
#include "linbayes/detail/input/weight_survey.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY Residuals find_residuals(const PosteriorState& model, const Rows& rows) {
  check_proper(model);
  const WeightSurvey survey = survey_weights(rows);
  Vector fitted(rows.size());
  Vector leverages(rows.size());
  fit_rows(model, rows, fitted, leverages);
  Residuals found;
  double mean = 0;
  for (Index row = 0; row < rows.size(); ++row) {
    if (rows.weight(row) > 0) {
      found.rows.push_back(row);
      mean += rows.weight(row) / survey.total *
              (rows.y->at(row, 0) - rows.y->at(survey.heaviest_row, 0));
    }
  }
  if (found.rows.empty()) {
    fail("a check needs at least one row of positive weight");
  }
  mean += rows.y->at(survey.heaviest_row, 0);

  // As many rows as the model has seen are taken to be those.
  const bool are_own =
      std::abs(survey.tally.count - model.tally().count) <= 1e-9 * survey.tally.count;
  const double noise = model.factored.noise_root(0, 0);
  found.fitted = found.values = found.standardized = Vector(std::ssize(found.rows));
  double misfit = 0;
  double squares = 0;
  for (Index i = 0; const Index row : found.rows) {
    const double y = rows.y->at(row, 0);
    const double precision = rows.kind == WeightKind::count ? 1 : rows.weight(row);
    const double leverage = precision * leverages[row];
    found.fitted[i] = fitted[row];
    const double residual = found.values[i] = y - fitted[row];
    const double spread =
        noise * std::sqrt((are_own ? std::max(1 - leverage, 1e-8) : 1 + leverage) / precision);
    found.standardized[i++] = spread > 0 ? residual / spread : 0;
    misfit += rows.weight(row) * square(residual);
    squares += rows.weight(row) * square(y - mean);
  }
  if (!is_finite(misfit) || !is_finite(squares)) {
    fail_prediction(rows);
  }
  found.r_squared = squares > 0 ? 1 - misfit / squares : 0;
  found.dof = std::min(model.factored.predictive_dof(), static_cast<double>(found.rows.size()) - 1);
  const double rounding = rounding_bound<> + 3 * std::max(rows.y->rounding(), rows.x.rounding());
  found.are_rounding = misfit <= square(rounding) * (squares + survey.total * square(mean));
  return found;
}

}  // namespace linbayes::detail
