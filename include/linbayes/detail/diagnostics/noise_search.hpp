#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/kernels/loops.hpp"

namespace linbayes::detail {

/// The state of a search for each row's log noise variance, by Fisher scoring. A residual's square,
/// over 1 less its leverage, is that variance times a chi-squared, and has that much of the
/// information.
class NoiseSearch {
 public:
  explicit NoiseSearch(Vector given_weights)
      : weights(given_weights),
        logs(given_weights.size()),
        targets(logs),
        information(logs),
        given_(std::move(given_weights)) {}

  /// Sets what the log variances should next be fitted to. `leverages` are those of rows of
  /// weight 1. Returns false if there is no noise at all.
  bool set_targets(const double* residuals, const double* leverages) {
    Vector ratios(logs.size());
    for (Index i = 0; i < logs.size(); ++i) {
      information[i] = given_[i] > 0 ? std::max(1 - weights[i] * leverages[i], 1e-6) : 0;
      ratios[i] = given_[i] > 0 ? weights[i] * square(residuals[i]) : 0;
    }
    const double variance =
        sum_of(ratios.data(), ratios.size()) / sum_of(information.data(), information.size());
    for (Index i = 0; i < logs.size() && variance > 0; ++i) {
      const double ratio = given_[i] > 0 ? ratios[i] / (variance * information[i]) : 1;
      // Scoring would take many steps from a flat start. Logs get near in one, though less
      // precisely.
      targets[i] = steps_ == 0 ? std::log(ratio + 1e-8) : logs[i] + std::min(ratio - 1, 15.0);
    }
    return variance > 0;
  }

  /// Takes the fitted logs, less `offset`, which makes their mean 0. Returns whether they have
  /// settled.
  bool take(const double* fitted) {
    double rows = 0;
    offset = 0;
    for (Index i = 0; i < logs.size(); ++i) {
      rows += given_[i] > 0 ? 1 : 0;
      offset += given_[i] > 0 ? fitted[i] : 0;
    }
    offset /= rows;
    double moved = 0;
    lowest = highest = 0;
    for (Index i = 0; i < logs.size(); ++i) {
      const double next = given_[i] > 0 ? std::clamp(fitted[i] - offset, -widest, widest) : 0;
      moved += square(next - std::exchange(logs[i], next));
      weights[i] = given_[i] * std::exp(-next);
      lowest = std::min(lowest, next);
      highest = std::max(highest, next);
    }
    ++steps_;
    return steps_ == 20 || (steps_ > 1 && moved < square(0.02) * rows);
  }

  Vector weights;  ///< The given ones, over the variances.
  Vector logs;
  Vector targets;
  Vector information;
  double offset = 0;
  double lowest = 0;
  double highest = 0;

 private:
  static constexpr double widest = 14;  ///< So the noise may vary about a millionfold.

  Vector given_;
  int steps_ = 0;
};

}  // namespace linbayes::detail
