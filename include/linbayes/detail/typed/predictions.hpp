#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "linbayes/detail/typed/fixed_size.hpp"
#include "linbayes/detail/typed/output.hpp"
#include "linbayes/detail/typed/with_rows.hpp"

// Predictions, in units of the noise scale.
namespace linbayes::detail {

/// What is predicted: the noise-free value, or that plus noise.
enum class Target : bool { latent, observation };

inline double checked_prediction_weight(const double& weight, Index row) {
  if (!is_positive(weight) || weight < smallest_pivot) {
    fail("a new observation's weight must be positive and finite (at least ", smallest_pivot,
         "), but row ", row, " has ", weight);
  }
  return weight;
}

/// Fails if these weights leave a new observation's at 1, and that cannot be meant.
template <RowWeights W, class X>
void check_weights_given(const Tally& tally, [[maybe_unused]] const X& x) {
  if constexpr (MayWeigh<X>) {
    if (x.has_own_weights()) {
      return;
    }
  }
  constexpr double log_of_100 = 4.6051702;
  if (NoWeights<W> && std::abs(tally.log_weights) > log_of_100 * tally.count) {
    fail("the rows' precision weights are near ", std::exp(tally.log_weights / tally.count),
         ", so a new observation's is unlikely to be 1: pass its own with precision_weights, or "
         "ask for the latent, noise-free value");
  }
}

/// Writes one fitted value for each output, and returns the leverage.
template <std::derived_from<PosteriorState> State, RealVector X>
LINBAYES_INLINE double project_one(const State& state, const X& x, double* fitted) {
  const Factor* const factor = state.tall_factor();
  const Index count = state.terms().size();
  const Index padded = factor != nullptr ? factor->stride() : count;
  Buffer<row_room<State>> row(padded + BlockView::row_step);
  fill_steps(row.data() + count, padded - count, 0);
  read_shifted_row(state.layout(), x, factor != nullptr ? factor->frame() : Frame{nullptr, 1},
                   row.data());
  return project_row(state, row.data(), fitted);
}

/// Writes a block's fitted values into a matrix with this many rows. It uses up the shortfalls.
template <Real Scalar>
void write_fitted(const Projected& block, Scalar* matrix, Index rows) {
  for (Index output = 0; output < block.shortfalls.columns; ++output) {
    double* const shortfalls = block.shortfalls.column(output);
    write_as(matrix + output * rows + block.first, block.shortfalls.rows, shortfalls,
             [&](double* target) {
               transform(
                   block.shortfalls.rows, target,
                   [origin = block.origins[output]](const auto& value) { return origin - value; },
                   shortfalls);
             });
  }
}

/// The noise-free value at `input_means`. It is independent of any other's difference from it, so
/// their variances add up.
struct Centre {
  Vector fitted;
  double leverage;
  Vector doubt;  ///< For each row, a leverage to add.

  Centre(const PosteriorState& state, const Vector& means)
      : fitted(state.outputs()),
        leverage(project_one(state, Eigen::Map<const Eigen::VectorXd>(means.data(), means.size()),
                             fitted.data())) {}

  LINBAYES_OUTLINE void subtract_from(const Projected& block) const {
    for (Index i = 0; i < block.inputs.rows; ++i) {
      block.leverages[i] = std::max(block.leverages[i] - leverage, 0.0) + doubt[block.first + i];
      for (Index output = 0; output < fitted.size(); ++output) {
        block.shortfalls.column(output)[i] += fitted[output];
      }
    }
  }
};

template <Real Scalar, int Outputs>
struct BatchPrediction {
  Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs> locations;
  Eigen::VectorX<Scalar> scales;
  Eigen::VectorX<Scalar> leverages;  ///< Relative to each row's own noise. Observations only.

  /// If `centre` is given, each row's noise-free value is taken less that one's.
  BatchPrediction(const PosteriorState& state, const Rows& rows, Target target,
                  const Centre* centre = nullptr) {
    const double noise_scale = Outputs == 1 ? state.factored.noise_root(0, 0) : 1;
    allocate_output(locations, rows.size(), state.outputs());
    allocate_output(scales, rows.size(), 1);
    allocate_output(leverages, target == Target::observation ? rows.size() : 0, 1);
    project_rows(state, rows, [&](const Projected& block) {
      if (centre != nullptr) {
        centre->subtract_from(block);
      }
      write_fitted(block, locations.data(), rows.size());
      const Index count = block.inputs.rows;
      double* const room = block.inputs.data;
      if (rows.weights != nullptr) {
        write_weighted(block, *rows.weights, noise_scale);
        return;
      }
      write_as(scales.data() + block.first, count, room, [&](double* to) {
        write_roots(to, noise_scale, target == Target::observation ? 1 : 0, block.leverages, count);
      });
      if (target == Target::observation) {
        write_as(leverages.data() + block.first, count, block.leverages,
                 [&](double* to) { copy_scaled(to, 1, block.leverages, count); });
      }
    });
  }

 private:
  void write_weighted(const Projected& block, const Table& weights, double noise_scale) {
    const Index count = block.inputs.rows;
    double* const room = block.inputs.data;
    weights.copy_column(0, block.first, count, room);
    for (Index i = 0; i < count; ++i) {
      const double weight = checked_prediction_weight(room[i], block.first + i);
      leverages.data()[block.first + i] = static_cast<Scalar>(block.leverages[i] * weight);
      room[i] = 1 / weight + block.leverages[i];
    }
    write_as(scales.data() + block.first, count, room,
             [&](double* to) { write_roots(to, noise_scale, 0, room, count); });
  }
};

/// Writes the fitted values, and returns the scale matrix: a term of low rank, plus for
/// observations a diagonal.
inline SharedScale predict_jointly(const PosteriorState& state, const Rows& rows, Target target,
                                   double* fitted) {
  Vector own(target == Target::observation ? rows.size() : 0);
  for (Index i = 0; i < own.size(); ++i) {
    own[i] = 1 / std::sqrt(checked_prediction_weight(rows.weight(i), i));
  }
  return project_jointly(state, rows, std::move(own), fitted);
}

}  // namespace linbayes::detail
