#pragma once

#include <algorithm>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <concepts>
#include <cstdint>

#include "linbayes/detail/special_functions.hpp"

namespace linbayes::detail {

/// Every tuner stops here: a larger signal-to-noise ratio would fit rounding errors.
inline constexpr double largest_signal_to_noise = 1 / square(epsilon<>);

/// The slope of an objective in log t, as `rise - fall` with both parts positive.
struct Slope {
  double rise;
  double fall;
  bool falls_for_good;  ///< No larger t has a positive slope.
};

/// Calls `found` with each local maximum in (lowest, highest], in rising order.
///
/// For an evidence, log(rise / fall) can rise by at most 1, and fall by at most 2, for each unit of
/// log t. So its value says how far the scan may jump without crossing a zero. Near one, steps are
/// kept to a factor of 1.6, which is finer than any feature of the curve.
template <std::invocable<double> SlopeAt, std::invocable<double> Found>
void find_maxima(SlopeAt slope_at, double lowest, double highest, Found found) {
  constexpr double least_step = 1.6;
  // Nearly linear in t about a maximum, which suits the root finder.
  const auto imbalance = [](const Slope& slope) {
    return slope.fall / std::max(slope.rise, smallest_value) - 1;
  };
  double t = lowest;
  Slope slope = slope_at(t);
  while (t < highest && !slope.falls_for_good) {
    const double before = imbalance(slope);
    const double safe_step = before < 0 ? 1 / std::sqrt(1 + before) : 1 + before;
    const double next = std::min(t * std::max(safe_step, least_step), highest);
    slope = slope_at(next);
    const double after = imbalance(slope);
    if (before < 0 && after >= 0) {
      std::uintmax_t iterations = 60;
      const auto [left, right] = boost::math::tools::toms748_solve(
          [&](double point) {
            const double value = imbalance(slope_at(point));
            return std::abs(value) < 1e-13 ? 0 : value;
          },
          t, next, before, after, boost::math::tools::eps_tolerance<double>(42), iterations,
          MathPolicy());
      found((left + right) / 2);
    }
    t = next;
  }
  if (slope.rise > slope.fall) {
    found(highest);
  }
}

/// Keeps the best of the points offered. A lone point is never evaluated.
template <std::invocable<double> Objective>
class BestPoint {
 public:
  explicit BestPoint(Objective objective) : objective_(objective) {}

  void offer(double t) {
    if (best_ == 0 || objective_(t) > objective_(best_)) {
      best_ = t;
    }
  }

  /// 0 if none was offered.
  [[nodiscard]] double get() const { return best_; }

 private:
  Objective objective_;
  double best_ = 0;
};

}  // namespace linbayes::detail
