#pragma once

#include "linbayes/detail/base/arrays.hpp"

namespace linbayes::detail {

/// Where leave-one-out writes its results: an entry for each of these rows.
struct LeftOut {
  const Indices& rows;
  double* locations;
  double* scales;
  double* observed;
  double* counts;
  double* leverages;
};

}  // namespace linbayes::detail
