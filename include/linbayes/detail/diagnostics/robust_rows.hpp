#pragma once

#include "linbayes/detail/base/arrays.hpp"

namespace linbayes::detail {

/// What a robust fit makes of each row. Both are 0 for a row of weight 0.
struct RobustRows {
  Vector factors;  ///< From 0 to 1, for its weight.
  Vector scores;   ///< How far the other rows miss it, in standard deviations.
  double dof = 0;  ///< 0 if there were too few rows to judge.
};

}  // namespace linbayes::detail
