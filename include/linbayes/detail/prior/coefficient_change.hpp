#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <memory>
#include <utility>

#include "linbayes/detail/prior/coefficient_prior.hpp"

namespace linbayes::detail {

/// Adds a multiple of one coefficient to another, or if they are the same, scales it.
struct Step {
  Index target;
  Index source;
  double weight;

  [[nodiscard]] bool is_scaling() const { return target == source; }
};

using Steps = std::vector<Step>;

/// Turns the coefficients of some functions into those of others with the same span.
struct CoefficientChange {
  Index size = 0;
  Steps steps = {};
  bool has_crossing_paths = false;  ///< Whether one coefficient may reach another in two ways.
  Indices shown = {};  ///< Those that users are then given, in rising order. Empty for all.

  void apply(double* values) const {
    for (const Step& step : steps) {
      values[step.target] =
          (step.is_scaling() ? 0 : values[step.target]) + step.weight * values[step.source];
    }
  }

  /// The same for independent variances.
  LINBAYES_COLD void apply_to_variances(double* values) const {
    if (!has_crossing_paths) {
      for (const Step& step : steps) {
        values[step.target] = (step.is_scaling() ? 0 : values[step.target]) +
                              square(step.weight) * values[step.source];
      }
      return;
    }
    Vector moved(size);
    for (const Step& step : steps) {
      moved[step.source] += std::exchange(values[step.source], 0);
    }
    for (Index j = 0; j < size; ++j) {
      if (moved[j] > 0) {
        Vector column(size);
        column[j] = 1;
        apply(column.data());
        add_squares(values, moved[j], column.data(), size);
      }
    }
  }

  /// Returns the log determinant of the change.
  double undo(double* values) const {
    LogSum determinant;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      if (step->is_scaling()) {
        values[step->target] /= step->weight;
        determinant.add_log_of(std::abs(step->weight));
      } else {
        values[step->target] -= step->weight * values[step->source];
      }
    }
    return determinant.value();
  }

  /// Turns weights on the new coefficients into those on the old that give the same sum.
  void apply_transpose(double* weights) const {
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
      weights[step->source] =
          (step->is_scaling() ? 0 : weights[step->source]) + step->weight * weights[step->target];
    }
  }

  /// What each old coefficient adds to new coefficient i.
  [[nodiscard]] Vector row(Index i) const {
    Vector weights(size);
    weights[i] = 1;
    apply_transpose(weights.data());
    return weights;
  }
};

/// Null for no change.
using SharedChange = std::shared_ptr<const CoefficientChange>;

/// Writes one output's coefficients as users see them: about 0, with no intercept unless the model
/// has one, and with zeros for pinned slopes. They are given about an origin of [1 X Y], and
/// `output_origin` is their output's part of that.
inline void write_visible(const CoefficientPrior& prior, const double* origin, double output_origin,
                          const double* coefficients, double* visible) {
  if (prior.size() <= prior.inputs) {
    std::fill_n(visible, prior.coefficient_count(), 0.0);
  }
  for (Index j = 1; j < prior.size(); ++j) {
    visible[prior.coefficient_index(j)] = coefficients[j];
  }
  if (prior.intercept == Intercept::yes) {
    visible[0] = coefficients[0] + (output_origin - dot(origin, coefficients, prior.size()));
  }
}

}  // namespace linbayes::detail
