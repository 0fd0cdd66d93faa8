#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <utility>

#include "linbayes/detail/base/numeric.hpp"

namespace linbayes::detail {

/// The slope of an objective in log t, as `rise - fall` with both parts positive.
struct Slope {
  double rise;
  double fall;
  bool falls_for_good;   ///< No larger t has a positive slope.
  double rises_for = 1;  ///< The slope is known to stay positive until t has grown by this factor.
};

/// A value of an objective's slope, in a form that is nearly linear in t about a maximum.
struct Imbalance {
  Imbalance(double point, const Slope& slope)
      : t(point), value(slope.fall / std::max(slope.rise, smallest_value) - 1) {}

  double t;
  double value;
};

/// The zero between a negative imbalance and a positive one: by secants, with bisection as a
/// guard. A secant's error is about the product of the last two, so its final step needs no
/// evaluation. General root finders go on to close their bracket, which shows in a small fit's
/// time.
template <std::invocable<double> SlopeAt>
double find_zero(SlopeAt& slope_at, Imbalance earlier, Imbalance later) {
  double lower = earlier.t;
  double upper = later.t;
  for (int step = 0;; ++step) {
    const double gap = later.value - earlier.value;
    double t = gap != 0 ? later.t - later.value * (later.t - earlier.t) / gap : 0;
    const bool is_secant = step < 12 && lower <= t && t <= upper;
    t = is_secant ? t : (lower + upper) / 2;
    if (is_secant ? std::abs((t - later.t) * (t - earlier.t)) <= 1e-12 * t * t
                  : upper - lower <= 1e-12 * t) {
      return t;
    }
    earlier = std::exchange(later, {t, slope_at(t)});
    (later.value < 0 ? lower : upper) = t;
  }
}

/// Calls `found` with each local maximum in (lowest, highest], in rising order.
///
/// In the eigenvectors of A A', with eigenvalues e, an evidence's `fall` is a sum of terms
/// t e / (1 + t e), whose logs have slopes in [0, 1]. Its `rise` is a sum of terms t e / (1 + t
/// e)^2, with slopes in [-1, 1], over a misfit that falls no faster than 1 / t. So log(rise / fall)
/// can rise by at most 1, and fall by at most 2, for each unit of log t, and its value says how far
/// the scan may jump without crossing a zero. Near one, steps are kept to a factor of 1.6, which is
/// finer than any feature of the curve.
template <std::invocable<double> SlopeAt, std::invocable<double> Found>
void find_maxima(SlopeAt slope_at, double lowest, double highest, Found found) {
  constexpr double least_step = 1.6;
  Slope slope = slope_at(lowest);
  for (Imbalance here(lowest, slope); here.t < highest && !slope.falls_for_good;) {
    const double safe_step = here.value < 0 ? 1 / std::sqrt(1 + here.value) : 1 + here.value;
    const double t = std::min(here.t * std::max({safe_step, slope.rises_for, least_step}), highest);
    slope = slope_at(t);
    const Imbalance before = std::exchange(here, {t, slope});
    if (before.value < 0 && here.value >= 0) {
      found(find_zero(slope_at, before, here));
    }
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
