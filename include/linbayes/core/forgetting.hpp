#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/kernels/absorb.hpp"
#include "linbayes/detail/special_functions.hpp"

namespace linbayes::detail {

/// What a posterior must remember of having forgotten.
template <int Columns>
struct Forgetting {
  static constexpr Index inline_size = Columns > 0 && Columns <= scratch_size ? Columns : 4;

  double prior_dof;
  bool has_forgotten = false;
  double dof = 0;    ///< The degrees of freedom when the count was `count`.
  double count = 0;  ///< 0, or the count at the last call.

  /// Twice what the factor's own evidence has lost. Adding it back leaves the sum of one-step log
  /// densities.
  LogSum lost_evidence = {};
  Buffer<inline_size> largest_pivots;

  /// A steady stream repeats its degrees of freedom, whose gamma functions are worth keeping.
  struct Step {
    double from = 0;
    double to = 0;
    double constant = 0;
  } last_step = {};

  Forgetting(double initial_dof, Index size)
      : prior_dof(initial_dof), dof(initial_dof), largest_pivots(size) {
    largest_pivots.set_zero();
  }

  template <int Other>
  explicit Forgetting(const Forgetting<Other>& other, Index size)
      : prior_dof(other.prior_dof),
        has_forgotten(other.has_forgotten),
        dof(other.dof),
        count(other.count),
        lost_evidence(other.lost_evidence),
        largest_pivots(size) {
    std::copy_n(other.largest_pivots.data(), size, largest_pivots.data());
  }

  [[nodiscard]] double dof_at(double rows) const { return dof + (rows - count); }

  void forget(Factor<Columns>& factor, const CoefficientPrior& prior, double g, double rows) {
    const double before = dof_at(rows);
    has_forgotten = true;
    count = rows;
    dof = before;
    widen_coefficients(factor, prior, g);
    // Rows that an improper posterior still lacks are owed in full.
    if (before > 0 && is_finite(before)) {
      dof = std::max(g * before + (1 - g) * std::max(prior_dof, 0.0), std::min(before, 3.0));
      rescale_scatter(factor, prior.size(), before);
    }
  }

 private:
  /// Shrinks a pivot, but not past epsilon^2 of its largest value, nor into underflow.
  double shrink(double pivot, Index j, double ratio) {
    double& largest = largest_pivots.data()[j];
    largest = std::max(largest, pivot);
    const double floor = std::max(square(epsilon<>) * largest, 2 * square(smallest_value));
    return std::max(ratio * pivot, std::min(floor, pivot));
  }

  /// precision = g * precision + (1 - g) * prior precision. The prior's rows are given the targets
  /// that the mean already predicts, so the mean stays.
  void widen_coefficients(Factor<Columns>& factor, const CoefficientPrior& prior, double g) {
    const Index size = prior.size();
    const Index outputs = factor.size() - size;
    const Index stride = factor.stride();
    const TriangleView<double> view = factor.view();
    Scratch saved(size * (1 + outputs));
    double* const means = saved.data() + size;
    for (Index output = 0; output < outputs; ++output) {
      factor.solve_coefficients(size, size + output, means + output * size);
    }
    for (Index j = 0; j < size; ++j) {
      saved.data()[j] = view.pivots[j];
      view.pivots[j] = shrink(view.pivots[j], j, g);
    }

    const Index least_rows = Columns == Eigen::Dynamic ? 16 : 1;
    const Index most_rows =
        size * stride <= scratch_size ? size : std::max(scratch_size / stride, least_rows);
    Scratch rows(std::min(most_rows, size) * stride);
    for (Index first = prior.pivots[0] > 0 ? 0 : 1; first < size; first += most_rows) {
      const Index batch = std::min(most_rows, size - first);
      std::fill_n(rows.data(), batch * stride, 0.0);
      for (Index i = first; i < first + batch; ++i) {
        double* const row = rows.data() + (i - first) * stride;
        const Index end =
            prior.write_row(i, std::sqrt((1 - g) * prior.pivots[i]), factor.origin(), row);
        for (Index output = 0; output < outputs; ++output) {
          for (Index j = i; j < end; ++j) {
            row[size + output] += row[j] * means[output * size + j];
          }
        }
      }
      dispatch<AbsorbRows>(view, rows.data(), batch, first, size);
    }

    for (Index j = 0; j < size; ++j) {
      for (Index output = 0; output < outputs && saved.data()[j] > 0; ++output) {
        lost_evidence.add_log_of(view.pivots[j] / saved.data()[j]);
      }
    }
  }

  /// Keeps the noise estimate, scatter / dof, as the degrees of freedom fall from `before`.
  void rescale_scatter(Factor<Columns>& factor, Index first, double before) {
    const Index outputs = factor.size() - first;
    const auto extra = static_cast<double>(outputs - 1);
    const double ratio = dof / before;
    if (last_step.from != before || last_step.to != dof) {
      last_step = {before, dof, static_cast<double>(outputs) * (dof + extra) * std::log(ratio)};
      for (Index j = 0; j < outputs; ++j) {
        last_step.constant +=
            2 * log_gamma_rise((dof + static_cast<double>(j)) / 2, (before - dof) / 2);
      }
    }
    lost_evidence.sum += last_step.constant;
    for (Index j = first; j < factor.size(); ++j) {
      double& pivot = factor.view().pivots[j];
      if (pivot > 0) {
        const double shrunk = shrink(pivot, j, ratio);
        lost_evidence.sum -= (before - dof) * std::log(pivot);
        if (shrunk > ratio * pivot) {
          lost_evidence.sum += (dof + extra) * std::log(shrunk / (ratio * pivot));
        }
        pivot = shrunk;
      }
    }
  }
};

}  // namespace linbayes::detail
