#pragma once

#include "linbayes/detail/linalg/underflow.hpp"
#include "linbayes/detail/tuning/centred_rows.hpp"

namespace linbayes::detail {

/// How large each column of [1 X Y] is, and how large its errors are.
struct ColumnSizes {
  Vector squares;  ///< About the column's mean.
  Vector errors;   ///< The e^2 of rank.hpp.

  /// The columns that hold values, but only ones too small to square.
  Indices underflowed = {};

  [[nodiscard]] static ColumnSizes of(const Factor& factor, double roundings) {
    ColumnSizes sizes{factor.centred_squares(), Vector(factor.size())};
    const double drift = squared_drift(roundings, factor.size());
    for (Index j = 1; j < factor.size(); ++j) {
      const double mean_squares = factor.mean_squares(j);
      sizes.errors[j] =
          squared_error(factor.given_errors()[j], sizes.squares[j], mean_squares, drift);
      if (sizes.squares[j] + mean_squares < square(smallest_value) && has_underflowed(factor, j)) {
        sizes.underflowed.push_back(j);
      }
    }
    return sizes;
  }

  [[nodiscard]] LINBAYES_COLD static ColumnSizes of(const HeldRows& rows,
                                                    const CentredRows& centred) {
    const Index size = 1 + centred.means.size();
    ColumnSizes sizes{Vector(size), Vector(size)};
    const Matrix& values = centred.transposed;
    Vector squares(values.rows());
    for (Index row = 0; row < values.columns(); ++row) {
      add_squares(squares.data(), 1, values.column(row), values.rows());
    }
    Vector lengths(size);
    for (Index i = 0; i < values.rows(); ++i) {
      const Index j = 1 + centred.layout_of(rows).source_of(i);
      sizes.squares[j] = squares[i];
      lengths[j] = squares[i] > 0 ? 1 : safe_norm(&values(i, 0), values.columns(), values.rows());
    }
    const double drift = squared_drift(rows.tally.roundings, size);
    for (Index j = 1; j < size; ++j) {
      const double mean = centred.means[j - 1];
      const double mean_squares = centred.total_weight * mean * mean;
      sizes.errors[j] =
          squared_error(rows.given_errors[j - 1], sizes.squares[j], mean_squares, drift);
      if (sizes.squares[j] + mean_squares < square(smallest_value) &&
          (mean != 0 || lengths[j] > 0)) {
        sizes.underflowed.push_back(j);
      }
    }
    return sizes;
  }
};

}  // namespace linbayes::detail
