#pragma once

#include <boost/math/policies/policy.hpp>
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

/// The multivariate gamma function of the Wishart family.
inline double log_multivariate_gamma(double x, Index dimension) {
  double sum = static_cast<double>(dimension * (dimension - 1)) / 4 * std::log(pi);
  for (Index j = 0; j < dimension; ++j) {
    sum += log_gamma(x - static_cast<double>(j) / 2);
  }
  return sum;
}

}  // namespace linbayes::detail
