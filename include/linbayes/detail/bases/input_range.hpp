#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <vector>

#include "linbayes/detail/base/sorting.hpp"
#include "linbayes/detail/input/rows.hpp"

// Where a batch's raw inputs lie. Only rows of positive weight count. Bad values are skipped here,
// and refused when they are added.
namespace linbayes::detail {

/// Copies rows, by column. Returns whether their values are all in range.
inline bool copy_raw(const Table& raw, Index first, Index count, double* x) {
  for (Index j = 0; j < raw.columns(); ++j) {
    raw.copy_column(j, first, count, x + j * count);
  }
  return first_not_below(x, count * raw.columns(), largest_value) == count * raw.columns();
}

/// The least and the greatest value of each input.
struct InputRange {
  Vector lower;
  Vector upper;
  double rounding = 0;  ///< The values' relative error.

  [[nodiscard]] bool is_empty() const {
    return !std::equal(lower.begin(), lower.end(), upper.begin(),
                       [](double a, double b) { return a <= b; });
  }

  [[nodiscard]] Vector middle() const {
    Vector found(lower.size());
    for (Index j = 0; j < found.size(); ++j) {
      found[j] = (lower[j] + upper[j]) / 2;
    }
    return found;
  }

  /// Whether an input varies by more than rounding.
  [[nodiscard]] bool varies(Index j) const {
    return upper[j] - lower[j] > rounding * std::abs(upper[j] + lower[j]);
  }
};

inline InputRange find_range(const Rows& rows) {
  const Index inputs = rows.x.columns();
  InputRange range{Vector(inputs, largest_value), Vector(inputs, -largest_value),
                   rounding_of<double> + rows.x.rounding()};
  constexpr Index chunk = 256;
  Buffer<chunk> weights(chunk);
  Buffer<chunk> values(chunk);
  for (Index first = 0; first < rows.size(); first += chunk) {
    const Index count = std::min(chunk, rows.size() - first);
    if (rows.weights != nullptr) {
      rows.weights->copy_column(0, first, count, weights.data());
    }
    for (Index j = 0; j < inputs; ++j) {
      rows.x.copy_column(j, first, count, values.data());
      if (rows.weights == nullptr &&
          is_below(squared_norm(values.data(), count), square(largest_value))) {
        widen_range(range.lower[j], range.upper[j], values.data(), count);
        continue;
      }
      for (Index i = 0; i < count; ++i) {
        if ((rows.weights == nullptr || weights[i] > 0) && is_below(values[i], largest_value)) {
          range.lower[j] = std::min(range.lower[j], values[i]);
          range.upper[j] = std::max(range.upper[j], values[i]);
        }
      }
    }
  }
  return range;
}

/// One input's values in rising order, without those that their own rounding sets apart from the
/// last.
inline std::vector<double> find_distinct(const Rows& rows, Index column) {
  std::vector<double> values(static_cast<std::size_t>(rows.size()));
  rows.x.copy_column(column, 0, rows.size(), values.data());
  std::size_t kept = 0;
  for (Index row = 0; const double value : values) {
    if (rows.weight(row++) > 0 && is_below(value, largest_value)) {
      values[kept++] = value;
    }
  }
  values.resize(kept);
  sort_values(values.data(), std::ssize(values));
  const auto are_same = [](double a, double b) {
    return b - a <= 4 * rounding_of<double> * std::abs(b);
  };
  values.erase(std::unique(values.begin(), values.end(), are_same), values.end());
  return values;
}

/// Also without those that the rounding of the largest might.
inline std::vector<double> thinned(std::vector<double> values) {
  const double lower = values.front();
  const double upper = values.back();
  const double gap = 1e-12 * (upper - lower) + 4 * rounding_of<double> * std::max(upper, -lower);
  values.erase(
      std::unique(values.begin(), values.end(), [gap](double a, double b) { return b - a <= gap; }),
      values.end());
  return values;
}

/// Between the nearest two of some rising values.
inline double quantile_of(const std::vector<double>& values, double probability) {
  const double place = probability * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double step = values[std::min(below + 1, values.size() - 1)] - values[below];
  return values[below] + (place - static_cast<double>(below)) * step;
}

/// Each input's median over a few rows from all over the batch, which a wild row does not move.
/// It is 0 if there are no rows.
inline Vector find_typical(const Rows& rows) {
  constexpr Index stretches = 15;
  Vector typical(rows.x.columns());
  Buffer<2 * stretches> values(2 * stretches);
  for (Index j = 0; j < typical.size(); ++j) {
    Index found = 0;
    for (Index row = 0; row < rows.size(); ++row) {
      if (const double value = rows.x.at(row, j);
          rows.weight(row) > 0 && is_below(value, largest_value)) {
        values[found++] = value;
        row += rows.size() / stretches;
      }
    }
    if (found > 0) {
      std::nth_element(values.data(), &values[found / 2], values.data() + found);
      typical[j] = values[found / 2];
    }
  }
  return typical;
}

}  // namespace linbayes::detail
