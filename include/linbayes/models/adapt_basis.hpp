#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/core/weights.hpp"
#include "linbayes/models/basis.hpp"

namespace linbayes::detail {

/// Over the rows of positive weight. Bad values are skipped here, and refused when they are added.
inline InputRange find_range(const Rows& rows) {
  const Index inputs = rows.x.columns();
  InputRange range{Eigen::VectorXd::Constant(inputs, largest_value),
                   Eigen::VectorXd::Constant(inputs, -largest_value)};
  constexpr Index chunk = 256;
  Eigen::Array<double, chunk, 1> weights = Eigen::Array<double, chunk, 1>::Ones();
  Eigen::Array<double, chunk, 1> values;
  for (Index first = 0; first < rows.size(); first += chunk) {
    const Index count = std::min(chunk, rows.size() - first);
    if (rows.weights != nullptr) {
      rows.weights->copy_column(0, first, count, weights.data());
    }
    for (Index j = 0; j < inputs; ++j) {
      rows.x.copy_column(j, first, count, values.data());
      double lower = range.lower[j];
      double upper = range.upper[j];
      for (Index i = 0; i < count; ++i) {
        if (weights[i] > 0 && is_below(values[i], largest_value)) {
          lower = std::min(lower, values[i]);
          upper = std::max(upper, values[i]);
        }
      }
      range.lower[j] = lower;
      range.upper[j] = upper;
    }
  }
  return range;
}

/// The basis with the bounds that it left to the data, and for tuning with its stand-ins.
template <RealMatrix X, RowWeights W>
Basis adapt_basis(const Basis& basis, const X& x, const W& weights,
                  std::optional<Intercept> for_tuning = std::nullopt) {
  if (!basis.awaits_range() && !for_tuning) {
    return basis;
  }
  const Layout layout{basis.inputs(), 0, {basis.inputs()}};
  const InputRange range = with_rows(layout, x, nullptr, weights, find_range);
  if (!for_tuning && (range.lower.array() > range.upper.array()).any()) {
    fail("this basis takes its range from the data, but there are no usable rows; give it bounds");
  }
  std::vector<BasisPart> parts = basis.parts();
  for (BasisPart& part : parts) {
    if (part.awaits_range()) {
      part.take_range(range);
    }
    if (for_tuning) {
      part.stand_in(range, *for_tuning);
    }
  }
  return Basis(std::move(parts));
}

}  // namespace linbayes::detail
