#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "linbayes/detail/bases/expanded_table.hpp"

namespace linbayes::detail {

/// The log of the noise variance at x, over that of a row of weight 1. It is a sum of basis
/// functions, held to the range that it had over its rows.
struct NoiseCurve {
  BasisState basis;
  Vector coefficients;  ///< The constant, and then one for each function.
  double lowest;
  double highest;

  static void check_kind(WeightKind kind) {
    if (kind == WeightKind::count) {
      fail("a curve whose noise varies takes precision weights, but not counts");
    }
  }

  [[nodiscard]] double precision_of(double sum) const {
    return std::exp(-std::clamp(coefficients[0] + sum, lowest, highest));
  }

  /// At one raw row.
  [[nodiscard]] double precision_at(const double* x) const {
    check_raw_row(basis, table_of(x, 1, basis.inputs), 0);
    Scratch values(basis.size);
    expand(basis, x, 1, values.data());
    return precision_of(dot(values.data(), coefficients.data() + 1, basis.size));
  }

  /// The weights of raw rows, times their precisions.
  [[nodiscard]] LINBAYES_OUTLINE Vector weigh(const Rows& raw) const {
    check_kind(raw.kind);
    Vector weights(raw.size());
    raw.copy_weights(0, raw.size(), weights.data());
    const ExpandedTable table(raw.x, basis);
    const Index most = std::clamp<Index>(raw.size(), 1, 256);
    Scratch values(most * (basis.size + 1));
    for (Index first = 0; first < raw.size(); first += most) {
      const Index count = std::min(most, raw.size() - first);
      double* const sums = values.data() + count * basis.size;
      table.expand_rows(first, count, values.data());
      std::fill_n(sums, count, 0.0);
      for (Index j = 0; j < basis.size; ++j) {
        add_multiple(sums, coefficients[1 + j], values.data() + j * count, count);
      }
      for (Index i = 0; i < count; ++i) {
        if (is_positive(weights[first + i]) && !is_finite(sums[i])) {
          table.check_row("x", first + i, Selection{basis.size}, largest_value);
        }
        weights[first + i] *= is_finite(sums[i]) ? precision_of(sums[i]) : 1;
      }
    }
    return weights;
  }
};

/// Null if the noise is the same everywhere.
using SharedNoise = std::shared_ptr<const NoiseCurve>;

}  // namespace linbayes::detail
