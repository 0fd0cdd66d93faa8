#pragma once

#include <algorithm>

#include "linbayes/detail/ingest/add_rows.hpp"
#include "linbayes/detail/input/memory_table.hpp"

namespace linbayes::detail {

/// The factor of T'T, after an empty first column, for a matrix T of many rows. It has 1 added to
/// the diagonal for T's first `ridged` columns.
LINBAYES_OUTLINE inline Factor factor_tall(const Table& tall, Index ridged = 0) {
  Factor factor(1 + tall.columns(), Intercept::no);
  std::fill_n(factor.pivots() + 1, ridged, 1.0);
  add_rows(factor, {tall, {tall.columns()}, nullptr, nullptr, WeightKind::none});
  return factor;
}

}  // namespace linbayes::detail
