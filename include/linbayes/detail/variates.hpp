#pragma once

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <random>

#include "linbayes/detail/numeric.hpp"

namespace linbayes::detail {

/// The random numbers of one call, from the caller's engine.
template <std::uniform_random_bit_generator Engine>
class Variates {
 public:
  explicit Variates(Engine& engine) : engine_(engine) {}

  /// Boost's ziggurat is several times faster than the standard library's method.
  double normal() { return boost::random::normal_distribution<double>()(engine_); }
  double uniform() { return std::uniform_real_distribution<double>()(engine_); }

  /// sqrt(chi-squared / dof), which divides a normal to make a t. With very few degrees of freedom
  /// it could underflow to 0, so it is floored.
  double chi_ratio(double dof) {
    if (!is_finite(dof)) {
      return 1;
    }
    const double squares = std::gamma_distribution<double>(dof / 2, 2 / dof)(engine_);
    return std::sqrt(std::max(squares, square(epsilon<>)));
  }

  double student_t(double dof) {
    const double divisor = chi_ratio(dof);
    return normal() / divisor;
  }

 private:
  Engine& engine_;
};

}  // namespace linbayes::detail
