#pragma once

#include <cmath>

#include "linbayes/detail/base/numeric.hpp"

namespace linbayes::detail {

/// From here on, Stirling's series is exact to rounding.
inline constexpr double stirling_start = 10;

/// log Gamma(x) - ((x - 1/2) log x - x + log(2 pi) / 2), by that series (DLMF 5.11.1).
inline double stirling_tail(double x) {
  const double step = 1 / (x * x);
  double sum = 0;
  for (const double term :
       {1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12}) {
    sum = sum * step + term;
  }
  return sum / x;
}

/// For x > 0. Unlike std::lgamma, this writes no global sign, so threads may share it.
inline double log_gamma(double x) {
  if (x < stirling_start) {
    return x < epsilon<> ? -std::log(x) : std::log(std::tgamma(x));
  }
  return (x - 0.5) * (std::log(x) - 1) + ((std::log(2 * pi) - 1) / 2 + stirling_tail(x));
}

/// log Gamma(x + step) - log Gamma(x), without the cancellation of two large logs.
inline double log_gamma_rise(double x, double step) {
  if (x < stirling_start) {
    return log_gamma(x + step) - log_gamma(x);
  }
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
