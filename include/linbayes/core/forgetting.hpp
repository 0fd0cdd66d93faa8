#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/core/accumulator.hpp"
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
  bool has_new_rows = false;  ///< Since the last call.
  double dof;

  /// Twice what the factor's own evidence has lost. Adding it back leaves the sum of one-step log
  /// densities.
  LogSum lost_evidence = {};
  Buffer<inline_size> largest_pivots;  ///< Since the last row.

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
        has_new_rows(other.has_new_rows),
        dof(other.dof),
        lost_evidence(other.lost_evidence),
        largest_pivots(size) {
    std::copy_n(other.largest_pivots.data(), size, largest_pivots.data());
  }

  void count_rows(double count) {
    dof += count;
    has_new_rows = has_new_rows || count > 0;
  }

  /// No pivot falls under `least_pivot`. It allocates before it changes anything.
  void forget(Accumulator<Columns>& state, const CoefficientPrior& prior, double g,
              double least_pivot, bool has_flat_direction) {
    Factor<Columns>& factor = state.factor;
    const Index size = prior.size();
    Scratch saved(factor.size() + size * (factor.size() - size));
    Scratch rows(rows_at_once(size, factor.stride()) * factor.stride());

    const double before = dof;
    find_floors(state, prior, least_pivot, has_flat_direction, saved.data());
    has_forgotten = true;
    has_new_rows = false;
    // The origin must forget too: it may be a wild row.
    factor.centre_origin();
    widen_coefficients(factor, prior, g, saved.data(), rows.data());
    // Rows that an improper posterior still lacks are owed in full.
    if (before > 0 && is_finite(before)) {
      dof = std::max(g * before + (1 - g) * std::max(prior_dof, 0.0), std::min(before, 3.0));
      rescale_scatter(factor, size, before, saved.data());
    }
    state.tally.roundings = g * state.tally.roundings + 1;
    VectorMap(factor.given_errors(), factor.size()) *= g;
  }

 private:
  static Index rows_at_once(Index size, Index stride) {
    const Index least_rows = Columns == Eigen::Dynamic ? 16 : 1;
    return std::min(size, std::max(scratch_size / stride, least_rows));
  }

  static double shrink(double pivot, double floor, double ratio) {
    return std::max(ratio * pivot, std::min(floor, pivot));
  }

  /// Writes the value under which each pivot may not shrink. With no rows, that is epsilon^2 of
  /// what the last row left. Once it is settled, a flat slope's also stays well above its column's
  /// rounding. Neither remembers a spike for longer than the factor does.
  void find_floors(const Accumulator<Columns>& state, const CoefficientPrior& prior,
                   double least_pivot, bool has_flat_direction, double* floors) {
    const Factor<Columns>& factor = state.factor;
    const bool has_flat_slopes =
        !has_flat_direction && (!prior.has_proper_slopes() || !prior.dormant.empty());
    if (has_flat_slopes) {
      factor.write_centred_squares(floors);
    }
    const double drift = squared_drift(state.tally.roundings, factor.size());
    for (Index j = 0; j < factor.size(); ++j) {
      double& largest = largest_pivots.data()[j];
      largest = std::max(has_new_rows ? 0 : largest, factor.pivot(j));
      const bool is_flat =
          has_flat_slopes && j > 0 && j < prior.size() && prior.lasting_pivot(j) == 0;
      const double rounding =
          is_flat ? 1e4 * squared_error(0, floors[j], factor.mean_squares(j), drift) : 0;
      floors[j] = std::max({square(epsilon<>) * largest, rounding, least_pivot});
    }
  }

  /// precision = g * precision + (1 - g) * prior precision. The prior's rows are given the targets
  /// that the mean already predicts, so the mean stays. `saved` starts with the floors.
  void widen_coefficients(Factor<Columns>& factor, const CoefficientPrior& prior, double g,
                          double* saved, double* rows) {
    const Index size = prior.size();
    const Index outputs = factor.size() - size;
    const Index stride = factor.stride();
    const TriangleView<double> view = factor.view();
    double* const means = saved + factor.size();
    for (Index output = 0; output < outputs; ++output) {
      factor.solve_coefficients(size, size + output, means + output * size);
    }
    for (Index j = 0; j < size; ++j) {
      saved[j] = std::exchange(view.pivots[j], shrink(view.pivots[j], saved[j], g));
    }

    const Index most_rows = rows_at_once(size, stride);
    for (Index first = prior.pivots[0] > 0 ? 0 : 1; first < size; first += most_rows) {
      const Index batch = std::min(most_rows, size - first);
      std::fill_n(rows, batch * stride, 0.0);
      for (Index i = first; i < first + batch; ++i) {
        double* const row = rows + (i - first) * stride;
        const Index end =
            prior.write_row(i, std::sqrt((1 - g) * prior.lasting_pivot(i)), factor.origin(), row);
        for (Index output = 0; output < outputs; ++output) {
          for (Index j = i; j < end; ++j) {
            row[size + output] += row[j] * means[output * size + j];
          }
        }
      }
      dispatch<AbsorbRows>(view, rows, batch, first, size);
    }

    for (Index j = 0; j < size; ++j) {
      for (Index output = 0; output < outputs && saved[j] > 0; ++output) {
        lost_evidence.add_log_of(view.pivots[j] / saved[j]);
      }
    }
  }

  /// Keeps the noise estimate, scatter / dof, as the degrees of freedom fall from `before`.
  void rescale_scatter(Factor<Columns>& factor, Index first, double before, const double* floors) {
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
        const double shrunk = shrink(pivot, floors[j], ratio);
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
