#pragma once

#include <utility>

#include "linbayes/detail/bases/function_set.hpp"

// The ways to place a family of functions over raw inputs.
namespace linbayes::detail {

/// Over the first `inputs` columns, and waiting for the data's range.
inline FunctionSet over_data(Family functions, Index inputs, Length length = Length::given) {
  return {.functions = std::move(functions),
          .columns = first_indices(checked_width("inputs", inputs)),
          .length = length};
}

/// Over z = (x - centre) / radius. `name` says what the user called the radius.
inline FunctionSet over_scale(Family functions, Vector centre, Vector radius, const char* name) {
  for (const double& each : radius) {
    if (!is_positive(each) || !all_finite(centre.data(), centre.size())) {
      fail(name, " must be positive and finite, but it is ", each);
    }
  }
  FunctionSet set = over_data(std::move(functions), radius.size());
  set.centre = std::move(centre);
  set.radius = std::move(radius);
  return set;
}

/// Over x as it is.
inline FunctionSet over_raw(Family functions, Index inputs, bool shares_unit) {
  FunctionSet set = over_data(std::move(functions), inputs);
  set.centre = Vector(inputs);
  set.radius = Vector(inputs, 1);
  set.shares_unit = shares_unit;
  return set;
}

/// Over z in [-1, 1].
inline FunctionSet over_bounds(Family functions, const double* lower, const double* upper,
                               Index inputs = 1) {
  Vector centre(inputs);
  Vector radius(inputs);
  for (Index j = 0; j < inputs; ++j) {
    centre[j] = (lower[j] + upper[j]) / 2;
    radius[j] = (upper[j] - lower[j]) / 2;
  }
  return over_scale(std::move(functions), std::move(centre), std::move(radius),
                    "half of upper - lower");
}

/// At least two points, from -1 to 1.
inline Vector even_grid(Index count) {
  Vector grid(checked_width("basis functions", count));
  for (Index i = 0; i < count; ++i) {
    grid[i] = static_cast<double>(2 * i + 1 - count) / static_cast<double>(count - 1);
  }
  return grid;
}

}  // namespace linbayes::detail
