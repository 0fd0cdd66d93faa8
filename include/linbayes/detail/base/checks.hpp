#pragma once

#include <cmath>
#include <concepts>

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/base/numeric.hpp"

// Checks of arguments that are single numbers.
namespace linbayes::detail {

/// Marks a constructor whose arguments the library has made itself.
struct Unchecked {};

/// A size that the type leaves open. It equals Eigen::Dynamic.
inline constexpr int any_size = -1;

inline void check_probability(const char* name, const double& p) {
  if (!is_non_negative(p) || p > 1) {
    fail(name, " must lie in [0, 1], but it is ", p);
  }
}

inline void check_not_nan(const char* name, const double& value) {
  if (is_nan(value)) {
    fail(name, " must not be NaN");
  }
}

inline void check_index(const char* name, Index index, Index size) {
  if (index < 0 || index >= size) {
    fail(name, " must be at least 0 and less than ", size, ", but it is ", index);
  }
}

/// Checks a run-time count against its least value, and against the size in the type.
inline Index checked_count(const char* name, Index count, Index least, int fixed = any_size) {
  if (count < least) {
    fail("the number of ", name, " must be at least ", least, ", but it is ", count);
  }
  if (fixed != any_size && count != fixed) {
    fail("the type fixes the number of ", name, " at ", fixed, ", but it is given as ", count);
  }
  return count;
}

/// Checks a number of inputs against the limit, before anything of that size is allocated.
template <Number Count>
LINBAYES_OUTLINE Index checked_width(const char* name, Count width) {
  const auto count = static_cast<double>(width);
  if (count > static_cast<double>(most_inputs)) {
    fail("the number of ", name, " must be at most ", most_inputs, ", but it is ", count,
         ", which would take ", count * count * sizeof(double) / 1e9, " GB");
  }
  if constexpr (std::integral<Count>) {
    return checked_count(name, static_cast<Index>(width), 0);
  } else {
    return checked_count(name, static_cast<Index>(std::round(count)), 0);
  }
}

/// A model's number of inputs or of outputs.
inline Index checked_dimension(const char* name, Index count, Index least, int fixed) {
  return checked_count(name, checked_width(name, count), least, fixed);
}

}  // namespace linbayes::detail
