#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/base/numeric.hpp"

// Ordering with few branches. Those of std::sort are mispredicted half of the time.
namespace linbayes::detail {

/// Two at a time, so that fewer comparisons wait for the last.
template <class Item>
void widen_range(double& lower, double& upper, const Item* items, Index count) {
  double least = lower;
  double greatest = upper;
  for (Index i = 0; i < (count + 1) / 2; ++i) {
    const auto a = static_cast<double>(items[i]);
    const auto b = static_cast<double>(items[count - 1 - i]);
    const double lesser = std::min(a, b);
    const double greater = std::max(a, b);
    least = std::min(least, lesser);
    greatest = std::max(greatest, greater);
  }
  lower = least;
  upper = greatest;
}

/// Sorts items that convert to finite doubles, by two digits of their place in their range, and
/// then those that share both.
template <class Item>
// NOLINTNEXTLINE(misc-no-recursion): each level narrows the range at least 4,000-fold.
LINBAYES_OUTLINE void sort_values(Item* items, Index count) {
  const auto value = [](const Item& each) { return static_cast<double>(each); };
  double lower = infinity;
  double upper = -infinity;
  widen_range(lower, upper, items, count);
  if (count < 128 || !is_finite(upper - lower) || upper - lower < smallest_pivot) {
    std::sort(items, items + (upper > lower ? count : 0),
              [value](const Item& a, const Item& b) { return value(a) < value(b); });
    return;
  }
  const unsigned bits =
      std::min(2 + static_cast<unsigned>(std::bit_width(static_cast<std::size_t>(count))) / 2, 11U);
  const std::uint32_t digits = 1U << bits;
  const double scale = (digits * digits - 1) / (upper - lower);
  const auto key = [=](const Item& each) {
    return static_cast<std::uint32_t>((value(each) - lower) * scale);
  };
  std::vector<Item> other(static_cast<std::size_t>(count));
  const auto distribute = [&](const Item* from, Item* to, unsigned shift) {
    Indices starts(digits + 1);
    for (Index i = 0; i < count; ++i) {
      ++starts[1 + (key(from[i]) >> shift & (digits - 1))];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (Index i = 0; i < count; ++i) {
      to[starts[key(from[i]) >> shift & (digits - 1)]++] = from[i];
    }
  };
  distribute(items, other.data(), 0);
  distribute(other.data(), items, bits);
  for (Index first = 0, end = 1; first < count; first = end++) {
    while (end < count && key(items[end]) == key(items[first])) {
      ++end;
    }
    if (end - first > 1) {
      sort_values(items + first, end - first);
    }
  }
}

/// As std::nth_element, which it leaves short ranges to, and those on which it makes slow progress.
LINBAYES_OUTLINE inline void select_value(double* first, double* place, double* end) {
  const auto move_forward_below = [&](double bound) {
    double* split = first;
    for (double* next = first; next < end; ++next) {
      const double value = std::exchange(*next, *split);
      *split = value;
      split += value < bound ? 1 : 0;
    }
    return split;
  };
  for (int round = 0; round < 40 && end - first > 8; ++round) {
    const double pivot = median_of(*first, first[(end - first) / 2], end[-1]);
    double* split = move_forward_below(pivot);
    if (split == first) {
      // The pivot is the least, and may have many copies.
      split = move_forward_below(std::nextafter(pivot, infinity));
      if (place < split) {
        return;
      }
    }
    (place < split ? end : first) = split;
  }
  std::nth_element(first, place, end);
}

}  // namespace linbayes::detail
