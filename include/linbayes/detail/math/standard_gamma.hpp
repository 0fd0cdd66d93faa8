#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "linbayes/detail/math/special_functions.hpp"
#include "linbayes/detail/math/standard_t.hpp"

namespace linbayes::detail {

/// The gamma distribution of scale 1. The tests compare it with Boost's.
class StandardGamma {
 public:
  explicit StandardGamma(double shape) : shape_(shape) {}

  [[nodiscard]] double log_pdf(double x) const { return log_mass(x) - std::log(x); }

  /// The probability of exceeding x.
  [[nodiscard]] double upper_tail(double x) const {
    if (shape_ > largest_shape) {
      const double z = (std::cbrt(x / shape_) - 1 + 1 / (9 * shape_)) * 3 * std::sqrt(shape_);
      return StandardT(infinity).cdf(-z);
    }
    return x > 0 ? std::exp(log_tail(x, true)) : 1;
  }

  /// Newton's method on the log of the smaller tail, which is concave in log x.
  [[nodiscard]] double upper_quantile(double p) const {
    const double z = StandardT(infinity).quantile(p);
    const double cubed = shape_ * std::pow(1 - 1 / (9 * shape_) - z / (3 * std::sqrt(shape_)), 3);
    if (shape_ > largest_shape) {
      return cubed;
    }
    // The lower tail is under x^shape / Gamma(1 + shape), and near 0 it is that to rounding.
    const double least = std::exp((std::log1p(-p) + log_factorial()) / shape_);
    if (least < epsilon<>) {
      return least;
    }
    const bool is_upper = p < 0.5;
    const double goal = is_upper ? std::log(p) : std::log1p(-p);
    double x = std::max(least, cubed);
    double step = 1;
    for (int count = 0; count < 100 && std::abs(step) * std::sqrt(1 + shape_) > 1e-9; ++count) {
      const double tail = log_tail(x, is_upper);
      step = (is_upper ? tail - goal : goal - tail) * std::exp(tail - log_mass(x));
      x *= std::exp(std::min(step, 2.0));
    }
    return x;
  }

 private:
  /// The sums below take about sqrt(shape) terms. Past this, the cube root of a gamma variable is
  /// taken as normal (Wilson and Hilferty 1931), with an error of order 1 / shape.
  static constexpr double largest_shape = 1e9;

  /// log Gamma(1 + shape), with all its digits also near 0 (DLMF 5.7.3).
  [[nodiscard]] double log_factorial() const {
    if (shape_ > 0.01) {
      return log_gamma(1 + shape_);
    }
    double sum = 0;
    double k = 8;
    for (const double zeta :
         {1.0040773561979443, 1.0083492773819228, 1.0173430619844491, 1.0369277551433699,
          1.0823232337111382, 1.2020569031595943, 1.6449340668482264, std::numbers::egamma}) {
      sum = -shape_ * (sum + zeta / k--);
    }
    return sum;
  }

  /// The log of x times the density. At large shapes its terms cancel, so that is done by hand
  /// (Loader 2000): shape log(x / shape) + shape - x is a series in v = (x - shape) / (x + shape).
  [[nodiscard]] double log_mass(double x) const {
    if (shape_ < stirling_start) {
      return shape_ * std::log(x) - x - log_gamma(shape_);
    }
    const double v = (x - shape_) / (x + shape_);
    double fall = (x - shape_) * v;
    if (std::abs(v) < 0.5) {
      double power = 2 * shape_ * v;
      for (int k = 3; std::abs(power *= v * v) > epsilon<> * fall; k += 2) {
        fall -= power / k;
      }
    } else {
      fall = x - shape_ - shape_ * (x > 1 ? std::log(x / shape_) : std::log(x) - std::log(shape_));
    }
    return std::log(shape_ / (2 * pi)) / 2 - stirling_tail(shape_) - fall;
  }

  [[nodiscard]] double log_tail(double x, bool is_upper) const {
    const bool finds_upper = x > std::max(shape_, 1.0);
    if (is_upper && !finds_upper && shape_ < 1) {
      return std::log(upper_tail_near_zero(x));
    }
    const double found = log_mass(x) + std::log(finds_upper ? upper_ratio(x) : lower_ratio(x));
    return finds_upper == is_upper ? found : std::log(-std::expm1(found));
  }

  /// The lower tail over the mass, by its series (DLMF 8.7.1).
  [[nodiscard]] double lower_ratio(double x) const {
    double sum = 1;
    double term = 1;
    for (int k = 1; term * x > epsilon<> / 4 * sum * (shape_ + k - x); ++k) {
      term *= x / (shape_ + k);
      sum += term;
    }
    return sum / shape_;
  }

  /// The upper tail over the mass, by Legendre's continued fraction (DLMF 8.9.2, its even part).
  /// Steed's method adds up the differences of its convergents.
  [[nodiscard]] double upper_ratio(double x) const {
    double ratio = 1 / (x - shape_ + 1);
    double change = ratio;
    double sum = ratio;
    for (int k = 1; std::abs(change) > epsilon<> / 16 * sum; ++k) {
      const double pull = k * (shape_ - k) * ratio;
      ratio = 1 / (x - shape_ + (2 * k + 1) + pull);
      change *= -pull * ratio;
      sum += change;
    }
    return sum;
  }

  /// For a small shape, where nearly all is in the lower tail (DLMF 8.7.3).
  [[nodiscard]] double upper_tail_near_zero(double x) const {
    const double lead = shape_ * std::log(x) - log_factorial();
    double sum = 0;
    double term = 1;
    for (int k = 1; k < 20; ++k) {
      term *= -x / k;
      sum += term / (shape_ + k);
    }
    return -std::expm1(lead) - std::exp(lead) * shape_ * sum;
  }

  double shape_;
};

}  // namespace linbayes::detail
