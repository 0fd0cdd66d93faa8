#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/factored/learning.hpp"
#include "linbayes/detail/kernels/absorb.hpp"
#include "linbayes/detail/math/special_functions.hpp"

// Forgetting moves the precision toward the prior's, and keeps the mean and the noise estimate.
namespace linbayes::detail {

inline double shrunk_pivot(double pivot, double floor, double ratio) {
  return std::max(ratio * pivot, std::min(floor, pivot));
}

/// Writes the value under which each pivot may not shrink. With no rows, that is epsilon^2 of what
/// the last row left. Once it is settled, a flat slope's also stays well above its column's
/// rounding. Neither remembers a spike for longer than the factor does.
inline void find_floors(FactoredPosterior& posterior, double least_pivot, double* floors) {
  const Factor& factor = posterior.factor();
  const CoefficientPrior& prior = posterior.terms();
  const bool has_flat_slopes =
      !posterior.unsettled.has_flat && (!prior.has_proper_slopes() || !prior.dormant.empty());
  if (has_flat_slopes) {
    factor.write_centred_squares(floors);
  }
  const double drift = squared_drift(posterior.rows.tally.roundings, factor.size());
  for (Index j = 0; j < factor.size(); ++j) {
    double& largest = posterior.past.largest_pivots[j];
    largest = std::max(posterior.past.has_new_rows ? 0 : largest, factor.pivot(j));
    const bool is_flat =
        has_flat_slopes && j > 0 && j < prior.size() && prior.lasting_pivot(j) == 0;
    const double rounding =
        is_flat ? 1e4 * squared_error(0, floors[j], factor.mean_squares(j), drift) : 0;
    floors[j] = std::max({square(epsilon<>) * largest, rounding, least_pivot});
  }
}

/// precision = g * precision + (1 - g) * prior precision. The prior's rows are given the targets
/// that the mean already predicts, so the mean stays. `saved` starts with the floors, and has room
/// for the means after them. It is left with the old pivots. `rows` holds as many of the prior's
/// rows as go in at once.
inline void widen_coefficients(FactoredPosterior& posterior, double g, double* saved,
                               Storage& rows) {
  Factor& factor = posterior.rows.factor;
  const CoefficientPrior& prior = posterior.terms();
  const Index size = prior.size();
  const Index outputs = factor.size() - size;
  const Index stride = factor.stride();
  const TriangleView<double> view = factor.view();
  double* const means = saved + factor.size();
  for (Index output = 0; output < outputs; ++output) {
    solve_coefficients(factor, size, size + output, means + output * size);
  }
  for (Index j = 0; j < size; ++j) {
    saved[j] = std::exchange(view.pivots[j], shrunk_pivot(view.pivots[j], saved[j], g));
  }

  const Index most_rows = rows.size() / stride;
  for (Index first = prior.pivots[0] > 0 ? 0 : 1; first < size; first += most_rows) {
    const Index batch = std::min(most_rows, size - first);
    std::fill_n(rows.data(), batch * stride, 0.0);
    for (Index i = first; i < first + batch; ++i) {
      double* const row = rows.data() + (i - first) * stride;
      const Index end =
          prior.write_row(i, std::sqrt((1 - g) * prior.lasting_pivot(i)), factor.origin(), row);
      for (Index output = 0; output < outputs; ++output) {
        for (Index j = i; j < end; ++j) {
          row[size + output] += row[j] * means[output * size + j];
        }
      }
    }
    dispatch<AbsorbRows>(view, rows.data(), batch, first, size);
  }
}

/// Keeps the noise estimate, scatter / dof, as the degrees of freedom fall from `before`. The
/// evidence loses the change in log_wishart_integral.
inline void rescale_scatter(FactoredPosterior& posterior, double before, const double* floors) {
  Forgetting& past = posterior.past;
  const Index outputs = posterior.outputs();
  const double dof = posterior.dof;
  const auto extra = static_cast<double>(outputs - 1);
  const double ratio = dof / before;
  if (past.last_step.from != before || past.last_step.to != dof) {
    past.last_step = {before, dof, static_cast<double>(outputs) * (dof + extra) * std::log(ratio)};
    for (Index j = 0; j < outputs; ++j) {
      past.last_step.constant +=
          2 * log_gamma_rise((dof + static_cast<double>(j)) / 2, (before - dof) / 2);
    }
  }
  past.lost_evidence.sum += past.last_step.constant;
  for (Index j = posterior.first_output(); j < posterior.factor().size(); ++j) {
    double& pivot = posterior.rows.factor.pivots()[j];
    if (pivot > 0) {
      const double shrunk = shrunk_pivot(pivot, floors[j], ratio);
      past.lost_evidence.sum -= (before - dof) * std::log(pivot);
      if (shrunk > ratio * pivot) {
        past.lost_evidence.sum += (dof + extra) * std::log(shrunk / (ratio * pivot));
      }
      pivot = shrunk;
    }
  }
}

/// No pivot falls under `least_pivot`. `saved` has room for a row of the factor and for the means,
/// and `rows` for one or more rows.
LINBAYES_OUTLINE inline void forget(FactoredPosterior& posterior, double g, double least_pivot,
                                    Storage& saved, Storage& rows) {
  Factor& factor = posterior.rows.factor;
  const Index size = posterior.first_output();
  learn(posterior, [&] {
    find_floors(posterior, least_pivot, saved.data());
    posterior.past.has_forgotten = true;
    posterior.past.has_new_rows = false;
    // The origin must forget too: it may be a wild row.
    factor.centre_origin();
    widen_coefficients(posterior, g, saved.data(), rows);
    // Rows that an improper posterior still lacks are owed in full.
    if (const double before = posterior.dof; before > 0 && is_finite(before)) {
      posterior.dof = std::max(g * before + (1 - g) * std::max(posterior.prior_dof, 0.0),
                               std::min(before, 3.0));
      rescale_scatter(posterior, before, saved.data());
      posterior.spent.dof *= posterior.dof / before;
      posterior.spent.copies *= posterior.dof / before;
    }
    posterior.widening_weight *= g;
    posterior.rows.tally.roundings = g * posterior.rows.tally.roundings + 1;
    copy_scaled(factor.given_errors(), g, factor.given_errors(), factor.size());
    return false;
  });
  // Only now, since what rounding left in a sleeping column has just gone back to the others.
  for (Index j = 0; j < size; ++j) {
    for (Index output = 0; output < posterior.outputs() && saved[j] > 0; ++output) {
      posterior.past.lost_evidence.add_log_of(factor.pivot(j) / saved[j]);
    }
  }
}

}  // namespace linbayes::detail
