#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "linbayes/detail/base/compiler.hpp"
#include "linbayes/detail/base/tolerances.hpp"
#include "linbayes/types.hpp"

namespace linbayes::detail {

inline constexpr double pi = std::numbers::pi;

/// From its bits, since clang warns of the standard constant under -ffast-math.
inline constexpr double infinity = std::bit_cast<double>(std::uint64_t{0x7FF} << 52U);

/// An integer that orders as |value| does, with NaN above infinity. Tests on it still hold under
/// -ffast-math, where the compiler takes every floating-point comparison to be of finite values.
inline std::uint64_t magnitude_bits(const double& value) {
  return std::bit_cast<std::uint64_t>(value) << 1U;
}

/// |value| < limit, which NaN never is.
inline bool is_below(const double& value, double limit) {
  return magnitude_bits(value) < magnitude_bits(limit);
}

inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7FF} << 53U;

inline bool is_finite(const double& value) { return magnitude_bits(value) < infinity_bits; }
inline bool is_nan(const double& value) { return magnitude_bits(value) > infinity_bits; }
inline bool is_zero(const double& value) { return magnitude_bits(value) == 0; }
inline bool is_positive(const double& value) { return is_finite(value) && value > 0; }
inline bool is_non_negative(const double& value) { return is_finite(value) && value >= 0; }

/// The position of the first value that is not under the limit, or their count.
inline Index first_not_below(const double* values, Index count, double limit) {
  Index j = 0;
  while (j < count && is_below(values[j], limit)) {
    ++j;
  }
  return j;
}

inline bool all_finite(const double* values, Index count) {
  return first_not_below(values, count, infinity) == count;
}

LINBAYES_OUTLINE inline Index count_nonzero(const double* values, Index count) {
  Index found = 0;
  for (Index j = 0; j < count; ++j) {
    found += is_zero(values[j]) ? 0 : 1;
  }
  return found;
}

constexpr double median_of(double a, double b, double c) {
  return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// scale * z, where a scale of 0 is a point mass and so wins over an infinite z.
constexpr double stretch(double scale, double z) { return scale == 0 ? 0 : scale * z; }

/// The length of values `step` apart, whose squares might overflow or underflow.
LINBAYES_OUTLINE inline double safe_norm(const double* values, Index count, Index step = 1) {
  double largest = 0;
  for (Index j = 0; j < count; ++j) {
    largest = std::max(largest, std::abs(values[j * step]));
  }
  const double unit = largest > smallest_value && largest < largest_value ? 1 : largest;
  double squares = 0;
  for (Index j = 0; j < count && largest > 0; ++j) {
    squares += square(unit == 1 ? values[j * step] : values[j * step] / unit);
  }
  return unit * std::sqrt(squares);
}

/// A sum of logs that takes a log only when its running product is about to leave double's range.
struct LogSum {
  double sum = 0;
  double product = 1;

  void add_log_of(double value) {
    const double next = product * value;
    if (next > smallest_value && next < largest_value) {
      product = next;
    } else {
      sum += std::log(product) + std::log(value);
      product = 1;
    }
  }

  [[nodiscard]] double value() const { return sum + std::log(product); }
};

/// The log of the product of those values that are not 0.
LINBAYES_OUTLINE inline double log_positive_product(const double* values, Index count) {
  LogSum logs;
  for (Index j = 0; j < count; ++j) {
    logs.add_log_of(values[j] > 0 ? values[j] : 1);
  }
  return logs.value();
}

constexpr Index round_down(Index value, Index step) { return value / step * step; }
constexpr Index round_up(Index value, Index step) { return round_down(value + step - 1, step); }

}  // namespace linbayes::detail
