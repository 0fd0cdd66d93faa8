#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linbayes/detail/arguments.hpp"
#include "linbayes/detail/roots.hpp"
#include "linbayes/detail/semidefinite.hpp"

namespace linbayes::detail {

/// A normal prior on the coefficients of the columns [1, kept inputs], with precision U' D U as in
/// a Factor. A diagonal precision has no U, and a zero mean is not stored.
struct CoefficientPrior {
  Index inputs = 0;
  Intercept intercept = Intercept::yes;
  Eigen::VectorXd pivots;   ///< The first is 0 without an intercept.
  Eigen::MatrixXd unit;     ///< Empty for the identity.
  Eigen::MatrixXd mean;     ///< A column for each output, or empty for zeros.
  std::vector<Index> kept;  ///< The inputs that are not pinned to 0. Empty if that is all of them.
  double log_stretch = 0;  ///< The log of the product of non-zero eigenvalues, less that of pivots.

  /// Columns that were constant when a tuner chose this prior, in rising order. No precision for
  /// such a slope is free of units and origins, so it is flat as soon as its column varies. Until
  /// then its pivot stands in, so that the posterior is proper.
  std::vector<Index> dormant = {};

  [[nodiscard]] bool is_dormant(Index j) const { return std::ranges::binary_search(dormant, j); }

  /// The pivot that holds once the column has varied.
  [[nodiscard]] double lasting_pivot(Index j) const {
    return dormant.empty() || !is_dormant(j) ? pivots[j] : 0;
  }

  [[nodiscard]] Index size() const { return pivots.size(); }

  /// The first column that has a coefficient.
  [[nodiscard]] Index first() const { return intercept == Intercept::yes ? 0 : 1; }

  [[nodiscard]] Selection selection() const {
    return {size() - 1, kept.empty() ? nullptr : kept.data()};
  }

  /// Column j's place among the coefficients that users see.
  [[nodiscard]] Index coefficient_index(Index j) const {
    return j == 0 ? 0 : 1 + selection()[j - 1] - first();
  }

  [[nodiscard]] Index flat_directions() const { return (pivots.array() == 0).count() - first(); }

  /// Whether the one flat direction, if any, is the intercept, which any row settles.
  [[nodiscard]] bool has_proper_slopes() const {
    return (pivots.tail(size() - 1).array() > 0).all();
  }

  [[nodiscard]] double log_pseudo_determinant() const {
    return log_stretch + log_positive_product(pivots.data(), size());
  }

  /// Over the coefficients that users see. A pinned slope has infinite precision.
  [[nodiscard]] Eigen::MatrixXd dense_precision() const {
    const Index count = 1 + inputs - first();
    Eigen::MatrixXd dense = Eigen::MatrixXd::Zero(count, count);
    if (unit.size() > 0) {
      for (Index i = 0; i < size(); ++i) {
        dense +=
            pivots[i] * unit.row(i).tail(count).transpose().lazyProduct(unit.row(i).tail(count));
      }
      return dense;
    }
    dense.diagonal().setConstant(infinity);
    for (Index j = first(); j < size(); ++j) {
      dense.diagonal()[coefficient_index(j)] = pivots[j];
    }
    return dense;
  }

  /// Writes the prior into an empty factor, as rows [R, R * mean] of imaginary data.
  template <int Columns>
  void write_to(Factor<Columns>& factor) const {
    const TriangleView<double> view = factor.view();
    for (Index i = 0; i < size(); ++i) {
      view.pivots[i] = pivots[i];
      VectorMap row(view.row(i), size());
      if (unit.size() > 0) {
        row = unit.row(i);
      }
      for (Index output = 0; output < mean.cols() && pivots[i] > 0; ++output) {
        view.row(i)[size() + output] = row.dot(mean.col(output));
      }
    }
  }

  /// Writes row i of U, times `scale` and about this origin, over zeros. Returns where it ends.
  Index write_row(Index i, double scale, const double* origin, double* row) const {
    const Index end = unit.size() > 0 || i == 0 ? size() : i + 1;
    row[i] = scale;
    for (Index j = i + 1; j < end; ++j) {
      row[j] = scale * ((unit.size() > 0 ? unit(i, j) : 0) - (i == 0 ? origin[j] : 0));
    }
    return end;
  }

  /// Takes the precision from the leading columns of a factor.
  void read_precision(const Factor<>& factor, Index count) {
    pivots = ConstVectorMap(factor.view().pivots, count);
    unit = Eigen::MatrixXd::NullaryExpr(count, count,
                                        [&](Index i, Index j) { return factor.unit(i, j); });
  }
};

/// Independent slopes under a flat intercept. A slope of infinite precision is pinned to 0.
inline CoefficientPrior independent_slopes(const Eigen::VectorXd& precisions, Intercept intercept) {
  CoefficientPrior prior;
  prior.inputs = checked_width("inputs", precisions.size());
  prior.intercept = intercept;
  Index kept = 0;
  for (Index j = 0; j < prior.inputs; ++j) {
    if (is_nan(precisions[j]) || precisions[j] < 0) {
      fail("precisions must not be negative or NaN, but entry ", j, " is ", precisions[j]);
    }
    kept += is_finite(precisions[j]) ? 1 : 0;
  }
  prior.pivots.setZero(1 + kept);
  for (Index j = 0, column = 1; j < prior.inputs; ++j) {
    if (is_finite(precisions[j])) {
      prior.pivots[column++] = precisions[j] < smallest_pivot ? 0 : precisions[j];
      if (kept < prior.inputs) {
        prior.kept.push_back(j);
      }
    }
  }
  return prior;
}

/// Any mean and precision over [intercept, slopes].
template <class Matrix>
CoefficientPrior normal_coefficients(const Matrix& mean, const Matrix& precision, double rounding,
                                     Intercept intercept) {
  CoefficientPrior prior;
  prior.intercept = intercept;
  const Index first = prior.first();
  const Index count = mean.rows();
  if (precision.rows() != count || precision.cols() != count || first + count == 0) {
    fail("precision must be square, with a row for each of the mean's ", count,
         " coefficients (the intercept first, if any), but it is ", precision.rows(), " x ",
         precision.cols());
  }
  if (!all_finite(mean) || !all_finite(precision)) {
    fail(all_finite(mean) ? "precision" : "mean", " must be finite");
  }
  prior.inputs = first + count - 1;
  prior.mean.setZero(first + count, mean.cols());
  prior.mean.bottomRows(count) = mean;

  if (precision.isDiagonal(0) && (precision.diagonal().array() >= 0).all()) {
    prior.pivots.setZero(first + count);
    prior.pivots.tail(count) = precision.diagonal();
    prior.pivots = (prior.pivots.array() < smallest_pivot).select(0, prior.pivots);
    return prior;
  }
  const Matrix root = semidefinite_root("precision", precision, rounding);
  prior.read_precision(factor_of(root, first, intercept), first + count);
  if (root.rows() < count) {
    // The non-zero eigenvalues of R'R are those of R R'.
    const Factor<> transposed = factor_of(root.transpose(), 0, Intercept::yes);
    prior.log_stretch = log_positive_product(transposed.view().pivots, root.rows()) -
                        log_positive_product(prior.pivots.data(), prior.size());
  }
  return prior;
}

}  // namespace linbayes::detail
