#pragma once

#include <memory>
#include <optional>

#include "linbayes/detail/input/rows.hpp"

namespace linbayes::detail {

/// The factor of one batch alone, and the roundings that its route's errors are worth.
struct BatchFactor {
  Factor factor;
  double extra_roundings = 0;
};

class Projector;

/// The ways for sparse rows. Each returns nothing if dense blocks would serve better.
struct SparseRoutes {
  std::optional<BatchFactor> (*factor)(const Rows&, Intercept, const Vector& typical_row);
  std::unique_ptr<Projector> (*projector)(const Rows&, const Factor&);
};

}  // namespace linbayes::detail
