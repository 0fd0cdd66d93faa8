#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/kernels/elementary.hpp"
#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// exp(-sharpness |z - c|^2 / 2) for each row c of `centres`.
struct Bumps {
  Matrix centres;
  double sharpness;

  bool operator==(const Bumps&) const = default;
  [[nodiscard]] Index size() const { return centres.rows(); }

  void expand(BlockView z, BlockView values) const {
    std::fill_n(values.data, values.rows * size(), 0.0);
    for (Index j = 0; j < size(); ++j) {
      for (Index input = 0; input < z.columns; ++input) {
        transform(
            z.rows, values.column(j),
            [centre = centres(j, input), half = sharpness / 2](const auto& sum, const auto& value) {
              return sum - half * ((value - centre) * (value - centre));
            },
            values.column(j), z.column(input));
      }
    }
    dispatch<EachValue<Decay>>(values.data, values.data, values.rows * size());
  }

  void blur(const double* /*sizes*/, const double* errors, double* blurs) const {
    std::fill_n(blurs, size(),
                std::sqrt(sharpness * squared_norm(errors, centres.columns())) / 2 + epsilon<>);
  }
};

}  // namespace linbayes::detail
