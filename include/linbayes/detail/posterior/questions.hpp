#pragma once

#include <memory>
#include <utility>

#include "linbayes/detail/posterior/forms.hpp"
#include "linbayes/detail/posterior/subset_scale.hpp"
#include "linbayes/detail/wide/wide_scale.hpp"

namespace linbayes::detail {

[[noreturn]] LINBAYES_ENTRY void fail_improper(const PosteriorState& state) {
  const FactoredPosterior& factored = state.factored;
  const auto flat = static_cast<double>(state.terms().flat_directions());
  const double count = state.tally().count;
  RankScan scan(factored.factor().size());
  const Index column = factored.unsettled.has_flat ? first_flat(factored, scan) : 0;
  if (count < flat || column <= 0) {
    const double for_noise = state.prior->noise.dof > 0 ? 0 : static_cast<double>(state.outputs());
    fail<ImproperPosterior>(
        "too few rows: this prior needs at least ", flat + for_noise, ", but the model has seen ",
        count,
        count == 0 ? "; to predict before any row, use a proper prior, such as Prior::isotropic"
                   : "");
  }
  const Index input =
      state.terms()
          .selection()[state.wide ? item(state.wide->subspace.own, column - 1) : column - 1];
  if (has_underflowed(factored.factor(), column)) {
    fail_underflow("X", input);
  }
  fail<ImproperPosterior>("column ", input, is_dependent,
                          ", and the prior is flat there; drop it, or use a ridge prior");
}

LINBAYES_ENTRY double log_evidence(const PosteriorState& state) {
  const bool is_prior = state.tally().count == 0 && !state.factored.has_history();
  return is_prior ? 0 : factored_log_evidence(state.factored);
}

LINBAYES_ENTRY const double* coefficient_origin(const PosteriorState& state) {
  return with_form(state, [](const auto& form) { return form.origin(); });
}

LINBAYES_ENTRY void solve_coefficients(const PosteriorState& state, Index output, double* values) {
  with_form(state, [&](const auto& form) { form.solve(output, values); });
}

LINBAYES_ENTRY void mean_coefficients(const PosteriorState& state, Index output, double* values) {
  solve_coefficients(state, output, values);
  if (const CoefficientPrior* const sparse = state.selecting_prior()) {
    for (Index input = 0, k = 0; input < sparse->inputs; ++input) {
      const bool is_kept = k < sparse->selection().count && sparse->selection()[k] == input;
      values[1 + input] = is_kept ? values[1 + input] : 0;
      k += is_kept ? 1 : 0;
    }
  }
}

LINBAYES_ENTRY SharedScale coefficient_scale(const PosteriorState& state,
                                             const SharedChange& change) {
  const SharedScale whole =
      with_form(state, [&](const auto& form) { return scale_of(form, change); });
  return change && !change->shown.empty()
             ? std::make_shared<const SubsetScale>(whole, change->size, change->shown)
             : whole;
}

/// The weights move to the origin first, so that large offsets cost no digits.
LINBAYES_ENTRY double combine_coefficients(const PosteriorState& state, const double* weights,
                                           double* means) {
  const CoefficientPrior& prior = state.terms();
  const double* const origin = coefficient_origin(state);
  Vector own(prior.size(), prior.intercept == Intercept::yes ? weights[0] : 0);
  for (Index j = 1; j < prior.size(); ++j) {
    own[j] = weights[prior.coefficient_index(j)] - own[0] * origin[j];
  }
  for (Index output = 0; output < state.outputs(); ++output) {
    Vector solved(prior.size());
    mean_coefficients(state, output, solved.data());
    means[output] =
        own[0] * origin[prior.size() + output] + dot(own.data(), solved.data(), own.size());
  }
  return checked_leverage(
      with_form(state, [&](const auto& form) { return form.variance_of(own); }));
}

LINBAYES_ENTRY bool has_scale(const PosteriorState& state) {
  const FactoredPosterior& factored = state.factored;
  if (!factored.is_proper() || state.prior->noise.is_known()) {
    return factored.is_proper();
  }
  const Factor& factor = factored.factor();
  for (Index j = factored.first_output(); j < factor.size(); ++j) {
    double squares = factor.mean_squares(j);
    for (Index i = 1; i <= j; ++i) {
      squares += factor.pivot(i) * square(factor.unit(i, j));
    }
    if (factor.pivot(j) <= square(rounding_bound<>) * squares + factor.given_errors()[j]) {
      return false;
    }
  }
  return true;
}

LINBAYES_ENTRY double project_row(const PosteriorState& state, double* row, double* fitted) {
  return checked_leverage(
      with_form(state, [&](const auto& form) { return form.project_row(row, fitted); }));
}

LINBAYES_ENTRY void project_rows(const PosteriorState& state, const Rows& rows, Consumer consume) {
  with_form(state, [&](const auto& form) { form.project(rows, consume); });
}

LINBAYES_ENTRY SharedScale project_jointly(const PosteriorState& state, const Rows& rows,
                                           Vector own, double* fitted) {
  return std::make_shared<const RootScale>(
      with_form(state, [&](const auto& form) { return form.project_jointly(rows, fitted); }),
      std::move(own));
}

LINBAYES_ENTRY void evaluate_rows(const Matrix& coefficients, const double* origin,
                                  const Rows& rows, Consumer consume) {
  const std::unique_ptr<Projector> sparse =
      rows.sparse != nullptr ? rows.sparse->projector(rows, {nullptr, &coefficients, origin})
                             : nullptr;
  const LinearProjector dense(coefficients, origin, rows);
  project_by(sparse ? *sparse : static_cast<const Projector&>(dense), rows, consume);
}

}  // namespace linbayes::detail
