#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/base/numeric.hpp"

namespace linbayes::detail {

/// Student's t with location 0 and scale 1. Infinite degrees of freedom make it the normal.
/// The tests compare it with Boost's.
class StandardT {
 public:
  explicit StandardT(double dof)
      : dof_(is_below(dof, normal_dof) ? dof : normal_dof), log_peak_(log_peak_at(dof_)) {}

  static void check_dof(const double& dof) {
    if (is_nan(dof) || dof <= 0) {
      fail("dof must be positive, but it is ", dof);
    }
  }

  /// Infinite for 2 degrees of freedom or fewer.
  static double variance(double dof) {
    if (!is_below(dof, normal_dof)) {
      return 1;
    }
    return dof > 2 ? dof / (dof - 2) : infinity;
  }

  /// The log density at distance z from 0, in `dimension` dimensions.
  [[nodiscard]] double log_pdf(double z, Index dimension = 1) const {
    // Each dimension is a t with one degree of freedom more than the last.
    double log_peak = dimension > 0 ? log_peak_ : 0;
    for (Index j = 1; j < dimension; ++j) {
      const auto extra = static_cast<double>(j);
      log_peak += log_peak_at(dof_ + extra) + std::log1p(extra / dof_) / 2;
    }
    if (dof_ == normal_dof) {
      return log_peak - z * z / 2;
    }
    const double ratio = std::abs(z) / std::sqrt(dof_);
    return log_peak - (dof_ + static_cast<double>(dimension)) *
                          (ratio < 1e100 ? std::log1p(ratio * ratio) / 2 : std::log(ratio));
  }

  /// The density's first two derivatives, over the density.
  [[nodiscard]] std::pair<double, double> relative_derivatives(double z) const {
    const double share = 1 / (dof_ + z * z);
    const double pull = (dof_ + 1) * share;
    return {-pull * z, pull * ((dof_ + 3) * share * z * z - 1)};
  }

  [[nodiscard]] double cdf(double z) const { return cdf(z, log_pdf(z)); }

  /// Where log_pdf(z) is known already.
  [[nodiscard]] double cdf(double z, double log_density) const {
    if (dof_ == normal_dof || !is_finite(z) || z == 0) {
      return std::erfc(-z / std::numbers::sqrt2) / 2;
    }
    const double distance = std::abs(z);
    const double part = std::exp(log_density + std::log(distance)) * part_over_mass(distance);
    const double tail = is_central(distance) ? 0.5 - part : part;
    return z < 0 ? tail : 1 - tail;
  }

  [[nodiscard]] double quantile(double p) const {
    return p > 0.5 ? distance_of(1 - p) : -distance_of(p);
  }

  /// The half-width of the central interval of probability `level`.
  [[nodiscard]] double half_width(double level) const { return distance_of((1 - level) / 2); }

 private:
  /// From here on, a t is the normal to rounding.
  static constexpr double normal_dof = 1e20;

  /// With x = dof / 2, the peak is Gamma(x + 1/2) / (Gamma(x) sqrt(2 pi x)). The ratio is taken
  /// from its asymptotic series at 16 or more, and stepped down.
  static double log_peak_at(double dof) {
    double x = dof / 2;
    double above = 1;
    double below = 1;
    while (x < 16) {
      above *= x;
      below *= x + 0.5;
      x += 1;
    }
    double series = 0;
    for (const double term :
         {691.0 / 180224, -31.0 / 18432, 17.0 / 14336, -1.0 / 640, 1.0 / 192, -1.0 / 8}) {
      series = series * (1 / (x * x)) + term;
    }
    return series / x + std::log(above / below * std::sqrt(x / (std::numbers::pi * dof)));
  }

  [[nodiscard]] bool is_central(double z) const { return z * z < std::min(dof_, 6.0); }

  /// The probability between 0 and a central z, or that beyond any other, over z times the density.
  /// Both are hypergeometric functions, in forms whose terms are all positive.
  [[nodiscard]] double part_over_mass(double z) const {
    if (is_central(z)) {
      // 2F1((dof + 1) / 2, 1; 3 / 2; y), by its series.
      const double y = z * z / (dof_ + z * z);
      double sum = 1;
      double term = 1;
      for (int k = 1; term > epsilon<> / 4 * sum; k += 2) {
        term *= y * (dof_ + k) / (k + 2);
        sum += term;
      }
      return sum;
    }
    // 2F1(1 / 2, 1; dof / 2 + 1; -w), by Gauss's continued fraction 1 / (1 + c1 / (1 + c2 / ...)).
    const double w = dof_ / z / z;
    double above = 1;
    double below = 1;
    double last_above = 0;
    double last_below = 1;
    double gap = 1;  // Between the last two convergents, times their denominators.
    for (int k = 1; gap > epsilon<> * above * last_below; ++k) {
      const double c = w * k * (dof_ + (k - 1)) / ((dof_ + (2 * k - 2)) * (dof_ + 2 * k));
      last_above = std::exchange(above, above + c * last_above);
      last_below = std::exchange(below, below + c * last_below);
      gap *= c;
    }
    return (1 + w) / dof_ * above / below;
  }

  /// The z that has this probability, of at most 1/2, beyond it. Halley's method, on the log of the
  /// smaller part of the half-line, which is concave in log z.
  [[nodiscard]] double distance_of(double tail) const {
    if (tail == 0 || tail == 0.5) {
      return tail == 0 ? infinity : 0;
    }
    // The tail is under C z^-dof, and far out it is that to rounding.
    const double bound =
        std::sqrt(dof_) * std::exp((log_peak_ - std::log(dof_) / 2 - std::log(tail)) / dof_);
    if (!is_below(bound, 1e9 * (1 + dof_))) {
      return bound;
    }
    const bool by_centre = tail > 0.25;
    const double log_part = std::log(by_centre ? 0.5 - tail : tail);
    double z = by_centre
                   ? std::exp(log_part - log_peak_)
                   : std::min(bound, std::sqrt(dof_ * std::expm1(std::min(
                                                          -2 * std::log(2 * tail) / dof_, 600.0))));
    double step = 1;
    for (int count = 0; count < 50 && std::abs(step) > 1e-6; ++count) {
      const double log_mass = log_pdf(z) + std::log(z);
      const double own = part_over_mass(z);
      const double ratio = by_centre == is_central(z) ? own : std::exp(-log_mass) / 2 - own;
      const double slope = (by_centre ? 1 : -1) / ratio;
      const double bend = 1 - (dof_ + 1) / (1 + dof_ / z / z) - slope;
      step = (log_part - log_mass - std::log(ratio)) / slope;
      step /= std::clamp(1 + step * bend / 2, 0.5, 2.0);
      z *= std::exp(step);
    }
    return z;
  }

  double dof_;
  double log_peak_;
};

}  // namespace linbayes::detail
