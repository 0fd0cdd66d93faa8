#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "linbayes/detail/wide/subspace.hpp"

// Which inputs of a wide posterior keep columns of their own.
namespace linbayes::detail {

/// Takes the rows from `first` on into `reach`. Returns false if any is too large to square.
LINBAYES_COLD inline bool extend_reach(WideRows& wide, Index first) {
  const Index inputs = wide.subspace.inputs();
  Vector z(inputs);
  for (Index row = first; row < wide.rows.size(); ++row) {
    wide.subspace.scale(wide.rows.x(row, z.data()), z.data());
    const double weight = wide.rows.weight(row);
    if (!is_below(squared_norm(z.data(), inputs) * std::max(weight, 1.0),
                  square(largest_value) / 1e20)) {
      return false;
    }
    add_squares(wide.reach.data(), weight, z.data(), inputs);
  }
  return true;
}

/// Coordinates have errors relative to a whole row's length. So a few inputs that dwarf both the
/// others and the prior's unit would cost the others their digits.
LINBAYES_COLD inline void find_outsized(const Vector& reach, Indices& found) {
  constexpr Index most = 64;
  constexpr double ratio = square(1e5);
  if (first_not_below(reach.data(), reach.size(), ratio) == reach.size()) {
    return;
  }
  // The largest few, in falling order.
  Vector largest(1 + std::min(most, count_nonzero(reach.data(), reach.size()) / 2));
  const double& usual = largest[largest.size() - 1];
  for (double value : reach) {
    for (Index k = value > usual ? 0 : largest.size(); k < largest.size(); ++k) {
      value = value > largest[k] ? std::exchange(largest[k], value) : value;
    }
  }
  for (Index j = 0; j < reach.size(); ++j) {
    if (reach[j] > ratio * std::max(usual, 1.0)) {
      found.push_back(j);
    }
  }
}

/// How the held rows differ from the first in some inputs, or without an intercept from 0.
class Variation {
 public:
  Variation(const HeldRows& rows, Intercept intercept)
      : rows_(rows), base_(rows.inputs()), room_(rows.inputs()) {
    if (intercept == Intercept::yes) {
      std::copy_n(rows.x(0, room_.data()), rows.inputs(), base_.data());
    }
  }

  /// Those of these columns of [1 X] that the rows from `first` on move by more than rounding.
  [[nodiscard]] LINBAYES_COLD Indices varying(const Indices& columns, Index first) {
    Vector squares(rows_.inputs());
    double weight = 0;
    for (Index row = first; row < rows_.size(); ++row) {
      const double* const x = rows_.x(row, room_.data());
      weight += rows_.weight(row);
      for (const Index column : columns) {
        squares[column - 1] += rows_.weight(row) * square(x[column - 1] - base_[column - 1]);
      }
    }
    const double share = weight / rows_.total_weight();
    Indices found;
    for (const Index column : columns) {
      const Index j = column - 1;
      if (squares[j] >
          squared_error(share * rows_.given_errors[j], 0, weight * square(base_[j]), 0)) {
        found.push_back(column);
      }
    }
    return found;
  }

  /// A column for each of those, with only the rows that differ in any.
  [[nodiscard]] LINBAYES_COLD Matrix differences(const Indices& columns) {
    Indices differing;
    for (Index row = 0; row < rows_.size(); ++row) {
      const double* const x = rows_.x(row, room_.data());
      if (std::any_of(columns.begin(), columns.end(),
                      [&](Index j) { return x[j - 1] != base_[j - 1]; })) {
        differing.push_back(row);
      }
    }
    Matrix table(std::ssize(differing), std::ssize(columns));
    for (Index i = 0; i < table.rows(); ++i) {
      const double* const x = rows_.x(item(differing, i), room_.data());
      for (Index j = 0; j < table.columns(); ++j) {
        table(i, j) = x[item(columns, j) - 1] - base_[item(columns, j) - 1];
      }
    }
    return table;
  }

 private:
  const HeldRows& rows_;
  Vector base_;
  Vector room_;
};

/// A dormant column wakes when it is no combination of the constant and the dormant columns before
/// it, so no more can wake than there are rows. This finds them by elimination, given that rows
/// from `first` on are new. The reduced factor has the last word on each.
LINBAYES_COLD inline void find_waking(const WideRows& wide, const CoefficientPrior& prior,
                                      Index first, Indices& found) {
  Variation variation(wide.rows, prior.intercept);
  if (variation.varying(prior.dormant, first).empty()) {
    return;
  }
  const Indices columns = variation.varying(prior.dormant, 0);
  Matrix table = variation.differences(columns);
  const Index height = table.rows();
  Indices pivots;  // Each one's row and column.
  for (Index j = 0; j < table.columns() && std::ssize(pivots) < 2 * height; ++j) {
    double* const column = table.column(j);
    const double length = safe_norm(column, height);
    for (Index k = 0; k < std::ssize(pivots); k += 2) {
      const Index row = item(pivots, k);
      const Index earlier = item(pivots, k + 1);
      if (column[row] != 0) {
        add_multiple(column, -column[row] / table(row, earlier), table.column(earlier), height);
      }
    }
    const double* const largest = std::max_element(
        column, column + height, [](double a, double b) { return std::abs(a) < std::abs(b); });
    if (std::abs(*largest) > rounding_bound<> * length) {
      pivots.push_back(largest - column);
      pivots.push_back(j);
      if (!is_among(item(columns, j) - 1, wide.subspace.own)) {
        found.push_back(item(columns, j) - 1);
      }
    }
  }
}

}  // namespace linbayes::detail
