#pragma once

#include <Eigen/Core>
#include <concepts>
#include <iterator>
#include <random>
#include <utility>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/typed/draws.hpp"
#include "linbayes/detail/typed/one_row.hpp"
#include "linbayes/detail/typed/output.hpp"

// Coefficients as users see them, after any change of basis.
namespace linbayes::detail {

inline Selection shown_coefficients(const CoefficientPrior& prior, const SharedChange& change) {
  return change && !change->shown.empty()
             ? Selection{std::ssize(change->shown), change->shown.data()}
             : Selection{prior.coefficient_count()};
}

/// Checks a weight for each of them, and returns the weights that have the same sum before the
/// change.
template <RealVector C>
Vector read_contrast(const C& c, const CoefficientPrior& prior, const SharedChange& change) {
  const Selection shown = shown_coefficients(prior, change);
  check_size(prior.intercept == Intercept::yes
                 ? "c, which is over the intercept and then the slopes,"
                 : "c",
             c, shown.count);
  Vector given(shown.count);
  read_values("c", c, Selection{shown.count}, largest_value, given.data());
  Vector weights(prior.coefficient_count());
  for (Index j = 0; j < shown.count; ++j) {
    weights[shown[j]] = given[j];
  }
  if (change) {
    change->apply_transpose(weights.data());
  }
  return weights;
}

/// Sets a matrix to them, given a column about their origin for each output.
template <std::derived_from<PosteriorState> State, class Result>
void write_coefficients(const State& state, const SharedChange& change, const double* solved,
                        Result& result) {
  const CoefficientPrior& prior = state.terms();
  const double* const origin = coefficient_origin(state);
  const Index count = prior.coefficient_count();
  const Selection shown = shown_coefficients(prior, change);
  result.resize(shown.count, state.outputs());
  Buffer<row_room<State>> visible(count);
  for (Index output = 0; output < result.cols(); ++output) {
    write_visible(prior, origin, origin[prior.size() + output], solved + output * prior.size(),
                  visible.data());
    if (change) {
      change->apply(visible.data());
    }
    for (Index j = 0; j < shown.count; ++j) {
      result.data()[output * shown.count + j] =
          static_cast<typename Result::Scalar>(visible[shown[j]]);
    }
  }
}

/// The lower triangular root of the noise covariance's point estimate.
template <int Outputs>
Eigen::Matrix<double, Outputs, Outputs> noise_root(const PosteriorState& state) {
  check_proper(state);
  return tabulate<Eigen::Matrix<double, Outputs, Outputs>>(
      state.outputs(), state.outputs(),
      [&](Index i, Index j) { return i >= j ? state.factored.noise_root(i, j) : 0; });
}

/// As a MultivariateT, or for many outputs a MatrixT.
template <class Distribution, Real Scalar, int Outputs>
Distribution coefficients_of(const PosteriorState& state, const SharedChange& change) {
  check_proper(state);
  Matrix solved(state.terms().size(), state.outputs());
  for (Index output = 0; output < solved.columns(); ++output) {
    mean_coefficients(state, output, solved.column(output));
  }
  Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs> means;
  write_coefficients(state, change, solved.data(), means);
  SharedScale scale = coefficient_scale(state, change);
  if constexpr (Outputs == 1) {
    return {Unchecked(), std::move(means), std::move(scale), state.factored.noise_root(0, 0),
            state.factored.predictive_dof()};
  } else {
    return {Unchecked(), std::move(means), std::move(scale), noise_root<Outputs>(state),
            state.factored.predictive_dof()};
  }
}

template <class Draw, int Outputs, std::derived_from<PosteriorState> State,
          std::uniform_random_bit_generator Engine>
Draw sample_of(const State& state, const SharedChange& change, Engine& engine) {
  const Index outputs = state.outputs();
  Buffer<coefficient_room<State>> solved(state.terms().size() * outputs);
  Buffer<Outputs == Eigen::Dynamic ? line : Index{Outputs} * Outputs> root(outputs * outputs);
  draw_from(state, engine, root.data(), solved.data());
  Draw draw;
  write_coefficients(state, change, solved.data(), draw.coefficients);
  draw.noise_variance =
      tabulate<decltype(draw.noise_variance)>(outputs, outputs, [&](Index i, Index j) {
        double sum = 0;
        for (Index k = 0; k < outputs; ++k) {
          sum += root[k * outputs + i] * root[k * outputs + j];
        }
        return sum;
      });
  return draw;
}

}  // namespace linbayes::detail
