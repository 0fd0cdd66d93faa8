#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/ingest/summary.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/linalg/rank.hpp"
#include "linbayes/detail/linalg/roots.hpp"
#include "linbayes/detail/linalg/semidefinite.hpp"
#include "linbayes/detail/prior/prior_state.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY CoefficientPrior independent_slopes(const double* precisions, Index inputs,
                                                   Intercept intercept) {
  CoefficientPrior prior{checked_width("inputs", inputs), intercept};
  Index kept = 0;
  for (Index j = 0; j < inputs; ++j) {
    if (is_nan(precisions[j]) || precisions[j] < 0) {
      fail("precisions must not be negative or NaN, but entry ", j, " is ", precisions[j]);
    }
    kept += is_finite(precisions[j]) ? 1 : 0;
  }
  prior.pivots = Vector(1 + kept);
  for (Index j = 0, column = 1; j < inputs; ++j) {
    if (is_finite(precisions[j])) {
      prior.pivots[column++] = pivot_for(precisions[j]);
      if (kept < inputs) {
        prior.kept.push_back(j);
      }
    }
  }
  return prior;
}

/// Takes the precision from the leading columns of a triangle.
inline void read_precision(CoefficientPrior& prior, const Triangle& triangle, Index count) {
  prior.pivots = Vector::copy_of(triangle.pivots(), count);
  prior.unit = Matrix(count, count);
  for (Index j = 0; j < count; ++j) {
    for (Index i = 0; i <= j; ++i) {
      prior.unit(i, j) = triangle.unit(i, j);
    }
  }
}

LINBAYES_ENTRY CoefficientPrior normal_coefficients(const Matrix& mean, const Matrix& precision,
                                                    double rounding, Intercept intercept) {
  const Index first = intercept == Intercept::yes ? 0 : 1;
  const Index count = mean.rows();
  const bool has_finite_mean = all_finite(mean.data(), mean.size());
  if (!has_finite_mean || !all_finite(precision.data(), precision.size())) {
    fail(has_finite_mean ? "precision" : "mean", " must be finite");
  }
  CoefficientPrior prior{checked_width("inputs", first + count - 1), intercept,
                         Vector(first + count)};
  prior.mean = Matrix(first + count, mean.columns());
  for (Index output = 0; output < mean.columns(); ++output) {
    std::copy_n(mean.column(output), count, prior.mean.column(output) + first);
  }

  Index off_diagonal = count_nonzero(precision.data(), precision.size());
  for (Index j = 0; j < count; ++j) {
    const double entry = precision(j, precision.columns() == 1 ? 0 : j);
    if (entry < 0) {
      fail("precision must be positive semidefinite, but it has a negative eigenvalue");
    }
    off_diagonal -= is_zero(entry) ? 0 : 1;
    prior.pivots[first + j] = pivot_for(entry);
  }
  if (off_diagonal == 0) {
    return prior;
  }

  const Matrix root = semidefinite_root("precision", precision, rounding);
  read_precision(prior, triangle_of_rows(root, first), first + count);
  if (root.rows() < count) {
    // The non-zero eigenvalues of R'R are those of R R'.
    prior.log_stretch =
        log_positive_product(triangle_of_rows(transposed(root)).pivots(), root.rows()) -
        log_positive_product(prior.pivots.data(), prior.size());
  }
  return prior;
}

LINBAYES_ENTRY CoefficientPrior zellner_coefficients(const SummaryState& summary, double g,
                                                     Intercept intercept) {
  constexpr const char* needs = "Zellner's prior needs inputs of full rank, but ";
  if (summary.held && summary.held->size() > 0 && summary.held->size() < summary.inputs) {
    fail(needs, "there are ", summary.inputs, " inputs and only ", summary.held->size(), " rows");
  }
  if (summary.tally().count == 0 && (summary.inputs > 0 || intercept == Intercept::yes)) {
    fail(needs, "the summary is empty");
  }
  const Index size = 1 + summary.inputs;
  FactoredRows rows{{size + summary.outputs, intercept}, {}};
  add_summary(rows, summary, summary.layout());
  if (const Index column = first_dependent_column(rows.factor, size, rows.tally.roundings);
      column != RankScan::none) {
    fail(needs, "column ", column - 1, is_dependent);
  }
  rows.factor.clear_row(0);
  CoefficientPrior prior{summary.inputs, intercept};
  read_precision(prior, rows.factor, size);
  for (double& pivot : prior.pivots) {
    pivot /= g;
  }
  prior.mean = Matrix(size, summary.outputs);
  return prior;
}

LINBAYES_ENTRY void write_precision(const CoefficientPrior& prior, double* matrix) {
  const Index count = prior.coefficient_count();
  if (!prior.is_diagonal()) {
    Triangle triangle(prior.size() + prior.mean.columns());
    prior.write_to(triangle);
    Matrix root(count, count);
    for (Index j = 0; j < count; ++j) {
      const Index i = prior.first() + j;
      copy_scaled(root.column(j), std::sqrt(prior.pivots[i]), triangle.row(i) + prior.first(),
                  count);
    }
    times_transpose(root.data(), count, count, matrix);
    return;
  }
  for (Index j = 0; j < count; ++j) {
    matrix[j * (count + 1)] = infinity;
  }
  for (Index j = prior.first(); j < prior.size(); ++j) {
    matrix[prior.coefficient_index(j) * (count + 1)] = prior.pivots[j];
  }
}

LINBAYES_ENTRY Matrix scatter_root(const Matrix& scatter) {
  Matrix root = semidefinite_root("scatter", scatter, epsilon<>);
  if (root.rows() < scatter.rows()) {
    fail("scatter must be positive definite, but it is singular");
  }
  return root;
}

}  // namespace linbayes::detail
