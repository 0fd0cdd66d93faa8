#pragma once

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/linalg/factor.hpp"

namespace linbayes::detail {

/// Whether column j holds values, but only ones too small to square.
inline bool has_underflowed(const Factor& factor, Index j) {
  double squares = factor.mean_squares(j);
  bool has_values = !is_zero(factor.mean(j));
  for (Index i = j; i > 0 && squares < square(smallest_value); --i) {
    squares += factor.pivot(i) * factor.unit(i, j) * factor.unit(i, j);
    has_values = has_values || !is_zero(factor.root(i, j));
  }
  return has_values && squares < square(smallest_value);
}

[[noreturn]] inline void fail_underflow(const char* name, Index column) {
  fail(name, " would underflow: the values in column ", column, " are all under ", smallest_value,
       " in size; rescale them");
}

}  // namespace linbayes::detail
