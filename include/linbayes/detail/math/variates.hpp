#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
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

/// The random numbers of one call, from the caller's engine. The standard's distributions differ
/// between its libraries, so none is used.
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
    const double squares = gamma(dof / 2) / (dof / 2);
    return std::sqrt(std::max(squares, square(epsilon<>)));
  }

  double student_t(double dof) {
    const double divisor = chi_ratio(dof);
    return normal() / divisor;
  }

  /// 64 of them, from an engine of any range. Values past its largest power of 2 are drawn again.
  std::uint64_t bits() {
    constexpr auto span = static_cast<std::uint64_t>(Engine::max() - Engine::min());
    if constexpr (span == ~std::uint64_t{0}) {
      return static_cast<std::uint64_t>(engine_() - Engine::min());
    } else {
      constexpr auto width = static_cast<unsigned>(std::bit_width(span + 1) - 1);
      std::uint64_t word = 0;
      for (unsigned filled = 0; filled < 64;) {
        if (const auto value = static_cast<std::uint64_t>(engine_() - Engine::min());
            value >> width == 0) {
          word = word << width | value;
          filled += width;
        }
      }
      return word;
    }
  }

  /// Of scale 1 (Marsaglia and Tsang 2000).
  double gamma(double shape) {
    const double d = (shape < 1 ? shape + 1 : shape) - 1.0 / 3;
    const double c = 1 / std::sqrt(9 * d);
    for (;;) {
      const double z = normal();
      const double step = c * z;
      const double growth = step * (3 + step * (3 + step));  // (1 + step)^3 - 1
      const double u = uniform();
      if (step > -1 && (u < 1 - 0.0331 * square(z * z) ||
                        std::log(u) < z * z / 2 + d * (3 * std::log1p(step) - growth))) {
        return d * (1 + growth) * (shape < 1 ? std::pow(uniform(), 1 / shape) : 1);
      }
    }
  }

  /// One of `count`, by probabilities that add up to 1.
  template <std::invocable<Index> Probability>
  Index choice(Index count, const Probability& probability) {
    double left = uniform();
    Index chosen = 0;
    for (Index k = 0; k < count && left > 0; ++k) {
      chosen = probability(k) > 0 ? k : chosen;
      left -= probability(k);
    }
    return chosen;
  }

 private:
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
