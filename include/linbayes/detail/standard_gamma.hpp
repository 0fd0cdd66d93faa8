#pragma once

#include <boost/math/special_functions/gamma.hpp>
#include <cmath>

#include "linbayes/detail/special_functions.hpp"
#include "linbayes/detail/standard_t.hpp"

namespace linbayes::detail {

/// The gamma distribution of scale 1.
struct StandardGamma {
  /// Boost's series run out of terms at huge shapes. There the cube root of a gamma variable is
  /// normal (Wilson and Hilferty 1931), with an error of order 1 / shape.
  static constexpr double largest_shape = 1e9;

  double shape;

  [[nodiscard]] double log_pdf(double x) const {
    // Boost's density is free of the cancellation that large shapes bring, until it underflows.
    const double density = boost::math::gamma_p_derivative(shape, x, MathPolicy());
    return density > smallest_pivot && is_finite(density)
               ? std::log(density)
               : (shape - 1) * std::log(x) - x - log_gamma(shape);
  }

  /// The probability of exceeding x.
  [[nodiscard]] double upper_tail(double x) const {
    if (shape <= largest_shape) {
      return boost::math::gamma_q(shape, x, MathPolicy());
    }
    const double z = (std::cbrt(x / shape) - 1 + 1 / (9 * shape)) * 3 * std::sqrt(shape);
    return StandardT(infinity).cdf(-z);
  }

  [[nodiscard]] double upper_quantile(double p) const {
    if (shape <= largest_shape) {
      return boost::math::gamma_q_inv(shape, p, MathPolicy());
    }
    const double z = StandardT(infinity).quantile(p);
    return shape * std::pow(1 - 1 / (9 * shape) - z / (3 * std::sqrt(shape)), 3);
  }
};

}  // namespace linbayes::detail
