#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "linbayes/detail/base/arrays.hpp"

namespace linbayes::detail {

/// Two at a time, so that fewer comparisons wait for the last.
inline void widen_range(double& lower, double& upper, const double* values, Index count) {
  double least = lower;
  double greatest = upper;
  for (Index i = 0; i < (count + 1) / 2; ++i) {
    const double a = values[i];
    const double b = values[count - 1 - i];
    least = std::min(least, std::min(a, b));
    greatest = std::max(greatest, std::max(a, b));
  }
  lower = least;
  upper = greatest;
}

/// Sorts finite values by two digits of their place in their range, and then those that share both.
/// On long columns that is several times as fast as comparing them.
// NOLINTNEXTLINE(misc-no-recursion): each level narrows the range at least 4,000-fold.
LINBAYES_OUTLINE inline void sort_values(double* values, Index count) {
  if (count < 128) {
    std::sort(values, values + count);
    return;
  }
  double lower = *values;
  double upper = *values;
  widen_range(lower, upper, values, count);
  if (upper - lower < smallest_value) {
    std::sort(values, values + (upper > lower ? count : 0));
    return;
  }
  const auto bits = static_cast<unsigned>(std::min<Index>(
      2 + static_cast<Index>(std::bit_width(static_cast<std::uint64_t>(count))) / 2, 11));
  const std::uint32_t digits = 1U << bits;
  const double scale = (digits * digits - 1) / (upper - lower);
  const auto key = [=](double value) {
    return static_cast<std::uint32_t>((value - lower) * scale);
  };
  std::vector<Index> starts(2 * std::size_t{digits});
  Index* const low = starts.data();
  Index* const high = low + digits;
  for (Index i = 0; i < count; ++i) {
    const std::uint32_t own = key(values[i]);
    ++low[own & (digits - 1)];
    ++high[own >> bits];
  }
  std::exclusive_scan(low, high, low, Index{0});
  std::exclusive_scan(high, high + digits, high, Index{0});
  Scratch other(count);
  for (Index i = 0; i < count; ++i) {
    other[low[key(values[i]) & (digits - 1)]++] = values[i];
  }
  for (const double value : other) {
    values[high[key(value) >> bits]++] = value;
  }
  for (Index first = 0, end = 1; first < count; first = end++) {
    while (end < count && key(values[end]) == key(values[first])) {
      ++end;
    }
    if (end - first > 1) {
      sort_values(values + first, end - first);
    }
  }
}

}  // namespace linbayes::detail
