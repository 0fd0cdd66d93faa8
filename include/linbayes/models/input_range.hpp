#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "linbayes/detail/rows.hpp"

// Where a batch's raw inputs lie. Only rows of positive weight count. Bad values are skipped here,
// and refused when they are added.
namespace linbayes::detail {

/// The least and the greatest value of each input.
struct InputRange {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
  double rounding;  ///< The values' relative error.

  [[nodiscard]] bool is_empty() const { return (lower.array() > upper.array()).any(); }

  /// Whether an input varies by more than rounding.
  [[nodiscard]] bool varies(Index j) const {
    return upper[j] - lower[j] > rounding * std::abs(upper[j] + lower[j]);
  }
};

inline InputRange find_range(const Rows& rows) {
  const Index inputs = rows.x.columns();
  InputRange range{Eigen::VectorXd::Constant(inputs, largest_value),
                   Eigen::VectorXd::Constant(inputs, -largest_value),
                   rounding_of<double> + rows.x.rounding()};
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
      if (rows.weights == nullptr && is_below(values.head(count).abs().sum(), largest_value)) {
        lower = std::min(lower, values.head(count).minCoeff());
        upper = std::max(upper, values.head(count).maxCoeff());
      } else {
        for (Index i = 0; i < count; ++i) {
          if (weights[i] > 0 && is_below(values[i], largest_value)) {
            lower = std::min(lower, values[i]);
            upper = std::max(upper, values[i]);
          }
        }
      }
      range.lower[j] = lower;
      range.upper[j] = upper;
    }
  }
  return range;
}

/// Each input's median over a few rows from all over the batch, which a wild row does not move.
/// It is 0 if there are no rows.
inline Eigen::VectorXd find_typical(const Rows& rows) {
  constexpr Index stretches = 15;
  Eigen::VectorXd typical = Eigen::VectorXd::Zero(rows.x.columns());
  std::vector<double> values;
  for (Index j = 0; j < typical.size(); ++j, values.clear()) {
    for (Index row = 0; row < rows.size(); ++row) {
      if (const double value = rows.x.at(row, j);
          rows.weight(row) > 0 && is_below(value, largest_value)) {
        values.push_back(value);
        row += rows.size() / stretches;
      }
    }
    if (!values.empty()) {
      const auto middle = values.begin() + std::ssize(values) / 2;
      std::ranges::nth_element(values, middle);
      typical[j] = *middle;
    }
  }
  return typical;
}

}  // namespace linbayes::detail
