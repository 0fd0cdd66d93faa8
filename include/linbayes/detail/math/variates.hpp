#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>

#include "linbayes/detail/base/compiler.hpp"
#include "linbayes/detail/base/numeric.hpp"

namespace linbayes::detail {

/// Layers of equal area that cover exp(-x^2 / 2) for x > 0 (Marsaglia and Tsang 2000). Layer i
/// reaches edges[i], and lies wholly under the curve up to edges[i + 1]. Layer 0 stands for the
/// bottom strip and the tail together.
struct Ziggurat {
  static constexpr std::size_t layers = 256;
  static constexpr double tail_start = 3.6541528853610088;  ///< The layers then end at the peak.

  std::array<double, layers + 1> edges{};

  static double curve(double x) { return std::exp(-x * x / 2); }

  Ziggurat() {
    const double area = tail_start * curve(tail_start) +
                        std::sqrt(pi / 2) * std::erfc(tail_start / std::numbers::sqrt2);
    edges[0] = area / curve(tail_start);
    edges[1] = tail_start;
    for (std::size_t i = 1; i + 1 < layers; ++i) {
      edges[i + 1] = std::sqrt(-2 * std::log(curve(edges[i]) + area / edges[i]));
    }
  }

  static const Ziggurat& get() {
    static const Ziggurat ziggurat;
    return ziggurat;
  }
};

/// The random numbers of one call, from the caller's engine.
template <std::uniform_random_bit_generator Engine>
class Variates {
 public:
  explicit Variates(Engine& engine) : engine_(engine) {}

  /// Several times faster than the standard library's method.
  double normal() {
    for (;;) {
      const std::uint64_t word = bits();
      const std::size_t layer = word % Ziggurat::layers;
      const auto signed_part = static_cast<double>(static_cast<std::int64_t>(word) >> 11U);
      double x = (signed_part + 0.5) * 0x1p-52 * ziggurat_.edges[layer];
      if (std::abs(x) < ziggurat_.edges[layer + 1] || accept_at_edge(layer, x)) {
        return x;
      }
    }
  }

  /// In (0, 1).
  double uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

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
  std::uint64_t bits() {
    if constexpr (Engine::min() == 0 && Engine::max() == 0xFFFFFFFF) {
      const std::uint64_t high = engine_();
      return high << 32U | engine_();
    } else {
      return std::uniform_int_distribution<std::uint64_t>()(engine_);
    }
  }

  /// Tests a point against the curve, or in layer 0 replaces it with one from the tail (Marsaglia
  /// 1964).
  LINBAYES_OUTLINE bool accept_at_edge(std::size_t layer, double& x) {
    if (layer > 0) {
      const double bottom = Ziggurat::curve(ziggurat_.edges[layer]);
      const double top = Ziggurat::curve(ziggurat_.edges[layer + 1]);
      return bottom + uniform() * (top - bottom) < Ziggurat::curve(x);
    }
    for (;;) {
      const double beyond = -std::log(uniform()) / Ziggurat::tail_start;
      if (-2 * std::log(uniform()) > beyond * beyond) {
        x = std::copysign(Ziggurat::tail_start + beyond, x);
        return true;
      }
    }
  }

  Engine& engine_;
  const Ziggurat& ziggurat_ = Ziggurat::get();
};

}  // namespace linbayes::detail
