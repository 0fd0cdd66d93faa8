#pragma once

#include <functional>

#include "linbayes/detail/numeric.hpp"

namespace linbayes {

/// Where a tuner's search stands.
struct TuningProgress {
  Index iterations;
  Index kept_inputs;
  double log_bayes_factor;  ///< The log evidence here, less that of the model with no inputs.
};

/// Called at each iteration. If it returns false, the tuner returns its best so far, unconverged.
using ProgressCallback = std::function<bool(const TuningProgress&)>;

}  // namespace linbayes
