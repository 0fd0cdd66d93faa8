#pragma once

#include <vector>

#include "linbayes/detail/prior/prior_state.hpp"
#include "linbayes/tuning/options.hpp"

// What the tuners take and return, besides a summary and the public options.
namespace linbayes::detail {

/// Inputs that have one unit.
struct UnitGroup {
  Indices inputs;

  // If they belong to the levels of a factor: its column of x, and each input's level. One that is
  // constant is then a level with no rows.
  Index factor = -1;
  Indices codes = {};

  [[nodiscard]] bool are_levels() const { return factor >= 0; }

  [[nodiscard]] double total(const Vector& values) const {
    double sum = 0;
    for (const Index j : inputs) {
      sum += values[j];
    }
    return sum;
  }
};

using UnitGroups = std::vector<UnitGroup>;

struct DefaultChoice {
  PriorState prior;
  double signal_to_noise;
};

/// The precisions that ARD chose, in the inputs' own units.
struct Relevances {
  Vector precisions;
  double effective_parameters = 0;
  Index iterations = 0;
  bool converged = true;
};

struct ArdChoice {
  PriorState prior;
  Relevances found;
};

struct MackayMaximum {
  double signal_to_noise = 0;
  MackaySolution solution = MackaySolution::no_signal;
  Index iterations = 0;
  bool converged = true;
};

struct MackayChoice {
  PriorState prior;
  Matrix noise_precision;
  double penalty;
  double effective_parameters;
  double log_evidence;
  MackayMaximum maximum;
};

}  // namespace linbayes::detail
