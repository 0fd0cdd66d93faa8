#pragma once

#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "linbayes/detail/special_functions.hpp"
#include "linbayes/error.hpp"

namespace linbayes::detail {

/// Student's t with location 0 and scale 1. Infinite degrees of freedom make it the normal.
class StandardT {
 public:
  explicit StandardT(double dof) : dof_(dof) {}

  static void check_dof(const double& dof) {
    if (is_nan(dof) || dof <= 0) {
      fail("dof must be positive, but it is ", dof);
    }
  }

  /// The log density at 0, in `dimension` dimensions.
  [[nodiscard]] double log_peak(double dimension = 1) const {
    const double normal = -dimension / 2 * std::log(2 * pi);
    return is_normal() ? normal
                       : normal + (log_gamma_rise(dof_ / 2, dimension / 2) -
                                   dimension / 2 * std::log(dof_ / 2));
  }

  /// How far the log density has fallen at distance z from 0.
  [[nodiscard]] double log_fall(double z, double dimension = 1) const {
    if (is_normal()) {
      return z * z / 2;
    }
    const double ratio = std::abs(z) / std::sqrt(dof_);
    return (dof_ + dimension) * (ratio < 1e100 ? std::log1p(ratio * ratio) / 2 : std::log(ratio));
  }

  [[nodiscard]] double cdf(double z) const {
    if (is_normal()) {
      return normal_cdf(z);
    }
    if (std::abs(z) > far_tail()) {
      const double tail = std::exp(log_tail_constant() - dof_ * std::log(std::abs(z)));
      return z < 0 ? tail : 1 - tail;
    }
    return boost::math::cdf(Distribution(dof_), z);
  }

  [[nodiscard]] double quantile(double p) const {
    return p > 0.5 ? -lower_quantile(1 - p) : lower_quantile(p);
  }

  /// The half-width of the central interval of probability `level`.
  [[nodiscard]] double half_width(double level) const { return -lower_quantile((1 - level) / 2); }

  /// Infinite for 2 degrees of freedom or fewer.
  [[nodiscard]] double variance() const {
    if (is_normal()) {
      return 1;
    }
    return dof_ > 2 ? dof_ / (dof_ - 2) : infinity;
  }

 private:
  using Distribution = boost::math::students_t_distribution<double, MathPolicy>;

  [[nodiscard]] bool is_normal() const { return !is_below(dof_, 1e20); }

  // Past this point the tail is C |z|^-dof to rounding, while z^2 may overflow.
  [[nodiscard]] double far_tail() const { return 1e9 * (1 + dof_); }
  [[nodiscard]] double log_tail_constant() const {
    return log_peak() + (dof_ - 1) / 2 * std::log(dof_);
  }

  [[nodiscard]] double lower_quantile(double p) const {
    if (p == 0) {
      return -infinity;
    }
    if (is_normal()) {
      return normal_quantile(p);
    }
    const double far = std::exp((log_tail_constant() - std::log(p)) / dof_);
    return far > far_tail() ? -far : boost::math::quantile(Distribution(dof_), p);
  }

  double dof_;
};

}  // namespace linbayes::detail
