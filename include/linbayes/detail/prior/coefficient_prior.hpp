#pragma once

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/linalg/factor.hpp"

namespace linbayes::detail {

inline double pivot_for(double precision) { return precision < smallest_pivot ? 0 : precision; }

/// A normal prior on the coefficients of the columns [1, kept inputs], with precision U' D U as in
/// a Triangle. A diagonal precision has no U, and a zero mean is not stored.
struct CoefficientPrior {
  Index inputs = 0;
  Intercept intercept = Intercept::yes;
  Vector pivots = {};      ///< The first is 0 without an intercept.
  Matrix unit = {};        ///< Empty for the identity.
  Matrix mean = {};        ///< A column for each output, or empty for zeros.
  Indices kept = {};       ///< The inputs that are not pinned to 0. Empty if that is all of them.
  double log_stretch = 0;  ///< The log of the product of non-zero eigenvalues, less that of pivots.

  /// Columns that were constant when a tuner chose this prior, in rising order. No precision for
  /// such a slope is free of units and origins, so it is flat as soon as its column varies. Until
  /// then its pivot stands in, so that the posterior is proper.
  Indices dormant = {};

  /// The pivot that holds once the column has varied.
  [[nodiscard]] double lasting_pivot(Index j) const {
    return dormant.empty() || !is_among(j, dormant) ? pivots[j] : 0;
  }

  [[nodiscard]] Index size() const { return pivots.size(); }
  [[nodiscard]] bool is_diagonal() const { return unit.size() == 0; }
  [[nodiscard]] double mean_at(Index j, Index output) const {
    return mean.size() > 0 ? mean(j, output) : 0;
  }

  /// The first column that has a coefficient.
  [[nodiscard]] Index first() const { return intercept == Intercept::yes ? 0 : 1; }

  [[nodiscard]] Selection selection() const {
    return {size() - 1, kept.empty() ? nullptr : kept.data()};
  }

  /// How many coefficients users see, and column j's place among them.
  [[nodiscard]] Index coefficient_count() const { return 1 + inputs - first(); }
  [[nodiscard]] Index coefficient_index(Index j) const {
    return j == 0 ? 0 : 1 + selection()[j - 1] - first();
  }

  [[nodiscard]] Index flat_directions() const {
    return size() - count_nonzero(pivots.data(), size()) - first();
  }
  [[nodiscard]] bool has_flat_intercept() const {
    return intercept == Intercept::yes && pivots[0] == 0;
  }
  [[nodiscard]] Index proper_slopes() const { return count_nonzero(pivots.data() + 1, size() - 1); }

  /// Whether the one flat direction, if any, is the intercept, which any row settles.
  [[nodiscard]] bool has_proper_slopes() const { return proper_slopes() == size() - 1; }

  [[nodiscard]] double log_pseudo_determinant() const {
    return log_stretch + log_positive_product(pivots.data(), size());
  }

  /// Writes the prior into an empty triangle, as rows [R, R * mean] of imaginary data.
  LINBAYES_OUTLINE void write_to(Triangle& triangle) const {
    for (Index i = 0; i < size(); ++i) {
      triangle.pivots()[i] = pivots[i];
      double* const row = triangle.row(i);
      const Index end = is_diagonal() ? i + 1 : size();
      for (Index j = i + 1; j < end; ++j) {
        row[j] = unit(i, j);
      }
      for (Index output = 0; output < mean.columns() && pivots[i] > 0; ++output) {
        row[size() + output] = dot(row + i, &mean(i, output), end - i);
      }
    }
  }

  /// Writes row i of U, times `scale` and about this origin, over zeros. Returns where it ends.
  Index write_row(Index i, double scale, const double* origin, double* row) const {
    const Index end = !is_diagonal() || i == 0 ? size() : i + 1;
    row[i] = scale;
    for (Index j = i + 1; j < end; ++j) {
      row[j] = scale * ((is_diagonal() ? 0 : unit(i, j)) - (i == 0 ? origin[j] : 0));
    }
    return end;
  }
};

}  // namespace linbayes::detail
