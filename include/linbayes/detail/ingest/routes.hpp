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

/// What rows are projected by: a factor, or else given coefficients, with no leverages.
struct Fitted {
  const Factor* factor;
  const Matrix* coefficients;
  const double* origin;  ///< Of [1 X Y].

  [[nodiscard]] Intercept intercept() const {
    return factor != nullptr ? factor->intercept() : Intercept::yes;
  }
};

/// The ways for sparse rows. Each returns nothing if dense blocks would serve better.
struct SparseRoutes {
  std::optional<BatchFactor> (*factor)(const Rows&, Intercept, const Vector& typical_row);
  std::unique_ptr<Projector> (*projector)(const Rows&, const Fitted&);
};

}  // namespace linbayes::detail
