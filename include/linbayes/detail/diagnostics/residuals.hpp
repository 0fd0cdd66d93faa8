#pragma once

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/diagnostics/finding.hpp"

namespace linbayes::detail {

/// A model's residuals, at the rows of positive weight.
struct Residuals {
  Indices rows;
  Vector fitted;
  Vector values;
  Vector standardized;
  double r_squared = 0;
  double dof = 0;
  bool are_rounding = false;
};

}  // namespace linbayes::detail
