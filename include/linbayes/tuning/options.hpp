#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <cstdint>
#include <functional>
#include <optional>

#include "linbayes/distributions/known_noise.hpp"
#include "linbayes/types.hpp"

namespace linbayes {

/// Choices for the self-tuned fit.
struct FitOptions {
  Intercept intercept = Intercept::yes;

  /// Whether all inputs have one unit, as radial bases or a network's last layer do. Their slopes
  /// then share one precision, and an input that barely varies is not magnified.
  bool shared_unit = false;
};

/// Where a tuner's search stands.
struct TuningProgress {
  Index iterations;
  Index kept_inputs;
  double log_bayes_factor;  ///< The log evidence here, less that of the model with no inputs.
};

/// Called at each iteration. If it returns false, the tuner returns its best so far, unconverged.
using ProgressCallback = std::function<bool(const TuningProgress&)>;

struct ArdOptions {
  Intercept intercept = Intercept::yes;
  std::optional<KnownNoise> noise = std::nullopt;  ///< Without it, the noise is integrated out.

  /// Maximise the evidence alone, with no prior on the number of inputs kept. That keeps about a
  /// third of the inputs that do not matter.
  bool plain_evidence = false;
  ProgressCallback progress = nullptr;
};

struct MackayOptions {
  Intercept intercept = Intercept::yes;
  std::optional<KnownNoise> noise = std::nullopt;  ///< Without it, the noise is tuned too.
  ProgressCallback progress = nullptr;
};

/// Where the evidence has its maximum.
enum class MackaySolution : std::uint8_t {
  interior,
  no_signal,  ///< At infinite slope precision: every slope is pinned to 0.
  no_noise,   ///< At the largest signal-to-noise ratio, or at zero noise for a constant y.
  penalised,  ///< Wide data had no interior maximum, so the default fit's objective was used.
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
