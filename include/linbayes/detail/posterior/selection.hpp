#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "linbayes/detail/factored/widening.hpp"
#include "linbayes/detail/posterior/forms.hpp"

namespace linbayes::detail {

/// The mean coefficients of a model that keeps some inputs, over all of them and about another
/// origin.
inline Matrix spread_means(const PosteriorState& sparse, const double* origin) {
  const CoefficientPrior& prior = sparse.terms();
  const Index size = 1 + prior.inputs;
  Matrix means(size, sparse.outputs());
  for (Index output = 0; output < sparse.outputs(); ++output) {
    Vector own(prior.size());
    const double* const own_origin = with_form(sparse, [&](const auto& form) {
      form.solve(output, own.data());
      return form.origin();
    });
    means(0, output) = own[0] + (own_origin[prior.size() + output] - origin[size + output]);
    for (Index j = 1; j < prior.size(); ++j) {
      const Index column = 1 + prior.selection()[j - 1];
      means(column, output) = own[j];
      means(0, output) += (origin[column] - own_origin[j]) * own[j];
    }
  }
  return means;
}

LINBAYES_ENTRY void centre_on_selection(PosteriorState& model, const PosteriorState& sparse) {
  const Index size = model.terms().size();
  const Index outputs = model.outputs();
  const double sparse_evidence = factored_log_evidence(sparse.factored);
  FactoredPosterior& factored = model.factored;
  Matrix means =
      spread_means(sparse, with_form(model, [](const auto& form) { return form.origin(); }));
  if (model.wide) {
    // The slopes must lie in the span, like the row that has them for its leverage.
    const auto wide = std::make_shared<WideRows>(*model.wide);
    wide->is_one_batch = false;
    for (Index output = 0; output < outputs; ++output) {
      Vector scaled(size - 1);
      for (Index j = 0; j < scaled.size(); ++j) {
        scaled[j] =
            wide->subspace.scales[j] > 0 ? means(1 + j, output) / wide->subspace.scales[j] : 0;
      }
      span_vector(*model.prior, *wide, factored, scaled);
    }
    model.wide = wide;
    for (Index output = 0; output < outputs; ++output) {
      WideForm(model.prior, model.wide, factored).reduce(output, means.column(output));
    }
  }

  // Each output's step from the old mean, in units of the noise. Outputs share their mean square.
  const Index count = factored.first_output();
  Matrix old_means(count, outputs);
  Matrix steps(count, outputs);
  for (Index output = 0; output < outputs; ++output) {
    solve_coefficients(factored.factor(), count, count + output, old_means.column(output));
    double* const step = steps.column(output);
    std::copy_n(means.column(output), count, step);
    add_multiple(step, -1, old_means.column(output), count);
    for (Index earlier = 0; earlier < output; ++earlier) {
      add_multiple(step, -factored.noise_root(output, earlier), steps.column(earlier), count);
    }
    copy_scaled(step, 1 / std::max(factored.noise_root(output, output), smallest_value), step,
                count);
  }
  copy_scaled(steps.data(), 1 / std::sqrt(static_cast<double>(outputs)), steps.data(),
              steps.size());

  Widening widening{sparse.prior, Matrix(size, outputs), model.tally().count};
  for (Index output = 0; output < outputs; ++output) {
    const RemovedRow removed = widen_along(factored, steps.column(output));
    if (outputs == 1) {
      widening.added = std::max(factored.noise_root(0, 0), smallest_value) / removed.scale;
      widening.target =
          dot(removed.values.data(), old_means.data(), count) - widening.added * removed.remainder;
    }
    const Vector row =
        model.wide ? model.wide->subspace.expand_row(removed.values) : removed.values;
    std::copy_n(row.data(), size, widening.rows.column(output));
  }
  for (Index output = 0; output < outputs; ++output) {
    set_mean(factored, output, means.column(output));
  }
  factored.widening = std::make_shared<const Widening>(std::move(widening));
  if (const double gap = sparse_evidence - factored_log_evidence(factored); is_finite(gap)) {
    factored.past.lost_evidence.sum += 2 * gap;
  }
}

}  // namespace linbayes::detail
