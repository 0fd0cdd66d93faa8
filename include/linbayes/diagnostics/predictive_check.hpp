#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <random>
#include <type_traits>

#include "linbayes/core/posterior.hpp"

namespace linbayes {

/// A statistic of the real y beside the same statistic of data that the model made up.
struct PredictiveCheck {
  Eigen::VectorXd observed;    ///< One for each draw, since it may depend on the drawn function.
  Eigen::VectorXd replicated;  ///< One for each draw.

  /// How often the made-up statistic was the larger, with ties as halves. Near 0 or 1, the model
  /// cannot produce data like these.
  [[nodiscard]] double p_value() const {
    Index halves = 0;
    for (Index i = 0; i < observed.size(); ++i) {
      halves += (replicated.data()[i] > observed.data()[i] ? 1 : 0) +
                (replicated.data()[i] >= observed.data()[i] ? 1 : 0);
    }
    return static_cast<double>(halves) / 2 / static_cast<double>(observed.size());
  }
};

/// Takes y, or y and the drawn noise-free values, and returns a number.
template <class T>
concept Statistic =
    std::is_invocable_r_v<double, T, const Eigen::VectorXd&> ||
    std::is_invocable_r_v<double, T, const Eigen::VectorXd&, const Eigen::VectorXd&>;

/// A posterior predictive check (Gelman, Meng and Stern 1996): draws functions and noise from a
/// model of one output, makes up a y at X from each, and applies the statistic.
template <class Model, RealMatrix X, RealMatrix Y, Statistic Function,
          std::uniform_random_bit_generator Engine, PredictionWeights W = Unweighted>
  requires requires(const Model& model, Engine& engine) {
    { model.sample_function(engine).noise_stddev() } -> Real;
  }
[[nodiscard]] PredictiveCheck predictive_check(const Model& model, const X& x, const Y& y,
                                               Function statistic, Engine& engine,
                                               Index draws = 1000, const W& weights = {}) {
  detail::checked_count("draws", draws, 1);
  const Index rows = model.predict(x, weights).size();
  const Eigen::VectorXd real = detail::finite_vector("y", y, rows);
  return detail::with_memory(detail::Need::of(rows, 3) + detail::Need::of(draws, 2), [&] {
    const auto weight_table = detail::make_weight_table(weights.values, rows);
    Eigen::VectorXd spreads(rows);
    for (Index row = 0; row < rows; ++row) {
      spreads[row] = 1 / std::sqrt(weight_table.at(row, 0));
    }
    if constexpr (requires { model.relative_noise(x); }) {
      spreads.array() *= model.relative_noise(x).array();
    }

    PredictiveCheck check{Eigen::VectorXd(draws), Eigen::VectorXd(draws)};
    detail::Variates variates(engine);
    Eigen::VectorXd made_up(rows);
    for (Index draw = 0; draw < draws; ++draw) {
      const auto function = model.sample_function(engine);
      const Eigen::VectorXd latent = function.evaluate(x).template cast<double>();
      const double noise = function.noise_stddev();
      for (Index row = 0; row < rows; ++row) {
        made_up[row] = latent[row] + noise * spreads[row] * variates.normal();
      }
      if constexpr (std::invocable<Function, const Eigen::VectorXd&>) {
        check.observed[draw] = draw == 0 ? statistic(real) : check.observed[0];
        check.replicated[draw] = statistic(made_up);
      } else {
        check.observed[draw] = statistic(real, latent);
        check.replicated[draw] = statistic(made_up, latent);
      }
      detail::check_not_nan("the statistic", check.observed[draw]);
      detail::check_not_nan("the statistic", check.replicated[draw]);
    }
    return check;
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
