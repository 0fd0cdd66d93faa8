#pragma once

#include <cmath>
#include <concepts>
#include <random>

#include "linbayes/detail/math/variates.hpp"
#include "linbayes/detail/typed/fixed_size.hpp"

// Draws from a posterior.
namespace linbayes::detail {

/// Writes the lower triangular root of a draw of the noise covariance, by column. It is Bartlett's
/// decomposition: the estimate's root times T^-1, where T is lower triangular and T'T is Wishart,
/// over dof.
template <class Engine>
void draw_noise_root(const FactoredPosterior& posterior, Variates<Engine>& variates, double* root) {
  const Index outputs = posterior.outputs();
  const double dof = posterior.predictive_dof();
  for (Index j = outputs - 1; j >= 0; --j) {
    double* const column = root + j * outputs;
    for (Index i = 0; i < outputs; ++i) {
      column[i] = i >= j ? posterior.noise_root(i, j) : 0;
    }
    if (!is_finite(dof)) {
      continue;
    }
    for (Index i = j + 1; i < outputs; ++i) {
      add_multiple(column, -variates.normal() / std::sqrt(dof), root + i * outputs, outputs);
    }
    const double own_dof = dof + static_cast<double>(j);
    const double divisor = variates.chi_ratio(own_dof) * std::sqrt(own_dof / dof);
    for (Index i = j; i < outputs; ++i) {
      column[i] /= divisor;
    }
  }
}

/// Draws the noise as above, and then a column of coefficients about their origin for each output.
template <std::derived_from<PosteriorState> State, std::uniform_random_bit_generator Engine>
void draw_from(const State& state, Engine& engine, double* noise_root, double* coefficients) {
  check_proper(state);
  Variates variates(engine);
  draw_noise_root(state.factored, variates, noise_root);
  const Index count = state.terms().size();
  const Index outputs = state.outputs();
  for (Index output = outputs - 1; output >= 0; --output) {
    const double* const loadings = noise_root + output * outputs;
    for (Index i = 0; i < count; ++i) {
      const double z = variates.normal();
      coefficients[output * count + i] = loadings[output] * z;
      for (Index later = output + 1; later < outputs; ++later) {
        coefficients[later * count + i] += loadings[later] * z;
      }
    }
  }
  for (Index output = 0; output < outputs; ++output) {
    solve_coefficients(state, output, coefficients + output * count);
  }
}

}  // namespace linbayes::detail
