#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/input/sparse_rows.hpp"
#include "linbayes/detail/prior/coefficient_prior.hpp"

namespace linbayes::detail {

/// Turns the coefficients of some functions into those of others with the same span: by a sparse
/// upper triangular matrix, and then by some running sums. It leaves the intercept's own column as
/// it is.
struct CoefficientChange {
  SparseRows columns;  ///< The matrix's transpose. Each column ends with its diagonal entry.
  Indices running;     ///< The entries that then have the one before added, in rising order.

  [[nodiscard]] Index size() const { return std::ssize(columns.starts) - 1; }

  void apply(double* values) const {
    for (Index j = 0; j < size(); ++j) {
      const double value = std::exchange(values[j], 0);
      for (const SparseEntry& entry : columns[j]) {
        values[entry.column] += entry.value * value;
      }
    }
    add_up(values);
  }

  /// The same for independent variances.
  void apply_to_variances(double* values) const {
    for (Index j = 0; j < size(); ++j) {
      const double value = std::exchange(values[j], 0);
      for (const SparseEntry& entry : columns[j]) {
        values[entry.column] += square(entry.value) * value;
      }
    }
    add_up(values);
  }

  /// Returns the log determinant of the change.
  double undo(double* values) const {
    for (Index k = std::ssize(running) - 1; k >= 0; --k) {
      values[item(running, k)] -= values[item(running, k) - 1];
    }
    double log_determinant = 0;
    for (Index j = size() - 1; j >= 0; --j) {
      const double value = values[j] / columns[j].back().value;
      for (const SparseEntry& entry : columns[j]) {
        values[entry.column] -= entry.value * value;
      }
      values[j] = value;
      log_determinant += std::log(std::abs(columns[j].back().value));
    }
    return log_determinant;
  }

  /// What each old coefficient adds to new coefficient i.
  [[nodiscard]] Vector row(Index i) const {
    Index first = i;
    while (is_among(first, running)) {
      --first;
    }
    Vector weights(size());
    for (Index j = first; j < size(); ++j) {
      for (const SparseEntry& entry : columns[j]) {
        weights[j] += first <= entry.column && entry.column <= i ? entry.value : 0;
      }
    }
    return weights;
  }

 private:
  void add_up(double* values) const {
    for (const Index i : running) {
      values[i] += values[i - 1];
    }
  }
};

/// Null for no change.
using SharedChange = std::shared_ptr<const CoefficientChange>;

/// Writes one output's coefficients as users see them: about 0, with no intercept unless the model
/// has one, and with zeros for pinned slopes. They are given about an origin of [1 X Y], and
/// `output_origin` is their output's part of that.
inline void write_visible(const CoefficientPrior& prior, const double* origin, double output_origin,
                          const double* coefficients, double* visible) {
  if (prior.size() <= prior.inputs) {
    std::fill_n(visible, prior.coefficient_count(), 0.0);
  }
  for (Index j = 1; j < prior.size(); ++j) {
    visible[prior.coefficient_index(j)] = coefficients[j];
  }
  if (prior.intercept == Intercept::yes) {
    visible[0] = coefficients[0] + (output_origin - dot(origin, coefficients, prior.size()));
  }
}

}  // namespace linbayes::detail
