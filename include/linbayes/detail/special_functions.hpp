#pragma once

#include <boost/math/policies/policy.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

#include "linbayes/detail/numeric.hpp"

namespace linbayes::detail {

namespace policies = boost::math::policies;

/// Arguments are checked before Boost sees them, so its own checks are off. Long double would be
/// several times slower. This is the form that Boost passes on inside, so each function is compiled
/// once.
using MathPolicy =
    policies::normalise<policies::policy<policies::domain_error<policies::ignore_error>,
                                         policies::pole_error<policies::ignore_error>,
                                         policies::overflow_error<policies::ignore_error>,
                                         policies::evaluation_error<policies::ignore_error>,
                                         policies::rounding_error<policies::ignore_error>>,
                        policies::promote_float<false>, policies::promote_double<false>,
                        policies::discrete_quantile<>, policies::assert_undefined<>>::type;

inline constexpr double pi = std::numbers::pi;

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

inline double normal_quantile(double p) {
  return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, MathPolicy());
}

/// Unlike std::lgamma, this writes no global sign, so threads may share it.
inline double log_gamma(double x) { return boost::math::lgamma(x, MathPolicy()); }

/// log Gamma(x + step) - log Gamma(x), without the cancellation of two large logs.
inline double log_gamma_rise(double x, double step) {
  if (x < 100) {
    return log_gamma(x + step) - log_gamma(x);
  }
  const auto stirling_tail = [](double z) {
    return (1.0 / 12 - (1.0 / 360 - 1 / (1260 * z * z)) / (z * z)) / z;
  };
  return step * std::log(x + step) + ((x - 0.5) * std::log1p(step / x) - step) +
         (stirling_tail(x + step) - stirling_tail(x));
}

/// Boost's series run out of terms at huge shapes. There the cube root of a gamma variable is
/// normal (Wilson and Hilferty 1931), with an error of order 1 / shape.
inline constexpr double largest_gamma_shape = 1e9;

/// The probability that a gamma variable of scale 1 exceeds x.
inline double gamma_upper_tail(double shape, double x) {
  if (shape <= largest_gamma_shape) {
    return boost::math::gamma_q(shape, x, MathPolicy());
  }
  const double z = (std::cbrt(x / shape) - 1 + 1 / (9 * shape)) * 3 * std::sqrt(shape);
  return normal_cdf(-z);
}

inline double gamma_upper_quantile(double shape, double p) {
  if (shape <= largest_gamma_shape) {
    return boost::math::gamma_q_inv(shape, p, MathPolicy());
  }
  return shape * std::pow(1 - 1 / (9 * shape) - normal_quantile(p) / (3 * std::sqrt(shape)), 3);
}

/// The multivariate gamma function of the Wishart family.
inline double log_multivariate_gamma(double x, Index dimension) {
  double sum = static_cast<double>(dimension * (dimension - 1)) / 4 * std::log(pi);
  for (Index j = 0; j < dimension; ++j) {
    sum += log_gamma(x - static_cast<double>(j) / 2);
  }
  return sum;
}

}  // namespace linbayes::detail
