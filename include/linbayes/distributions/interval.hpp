#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

namespace linbayes {

/// A central interval, or for a batch a vector of them: `auto [lower, upper] = t.interval(0.95)`.
template <class Value>
struct Interval {
  Value lower;
  Value upper;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
