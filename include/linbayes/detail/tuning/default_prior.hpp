#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "linbayes/detail/tuning/shared_variance.hpp"
#include "linbayes/detail/tuning/term_search.hpp"
#include "linbayes/detail/tuning/unseen_levels.hpp"

namespace linbayes::detail {

/// Adds c (X'X)^-1 to a diagonal prior's covariance. Both have upper triangular roots, and so must
/// their sum, for its inverse to be U'DU. Reversing the columns makes that an ordinary
/// factorisation.
LINBAYES_COLD inline void add_zellner(CoefficientPrior& prior, const Factor& factor, double c) {
  const Index count = prior.size() - 1;
  const Matrix root = inverse_root(factor, prior.size());
  Factor sum(1 + count, Intercept::no);
  Factor diagonal = sum;
  for (Index j = 1; j <= count; ++j) {
    const Index place = 1 + count - j;
    diagonal.pivots()[place] = 1 / prior.pivots[j];
    sum.pivots()[place] = c * reciprocal_pivot(factor.view(), j);
    for (Index i = 1; i < j && factor.pivot(j) > 0; ++i) {
      sum.row(place)[1 + count - i] = root(i, j) / root(j, j);
    }
  }
  merge(sum, diagonal);
  const Matrix inverse = inverse_root(sum, sum.size());
  prior.unit = Matrix(1 + count, 1 + count);
  prior.unit(0, 0) = 1;
  for (Index i = 1; i <= count; ++i) {
    const Index place = 1 + count - i;
    prior.pivots[i] = 1 / sum.pivot(place);
    for (Index j = i; j <= count; ++j) {
      prior.unit(i, j) = inverse(1 + count - j, place) / inverse(place, place);
    }
  }
}

/// The degrees of freedom that a fit has spent. Choosing among many terms costs 0.4 more for each
/// that is used. With no residuals at all, that would make intervals needlessly wide, so it then
/// leaves 3 if the slopes do.
inline double spent_dof(const TuningData& data, double parameters, Index terms, Index rank) {
  const double rows = data.free_rows();
  const double extra = terms > 1 ? 0.4 * std::min(parameters, static_cast<double>(terms)) : 0;
  const bool has_residuals = rows - static_cast<double>(rank) >= 1;
  return data.copies() + parameters +
         (has_residuals ? extra : std::clamp(rows - parameters - 3, 0.0, extra));
}

/// What a search gives the default prior.
struct DefaultSlopes {
  Vector precisions;
  Vector moments;  ///< Each slope's mean square, or 0 if its input is constant.
  double signal_to_noise;
  double spent_dof;
  double zellner_scale = 0;
};

inline DefaultSlopes slopes_of_one_term(const TuningData& data, const InputUnits& units) {
  const SharedVariance shared(data, units.units);
  DefaultSlopes slopes{units.units, Vector(data.inputs()), shared.signal_to_noise,
                       spent_dof(data, shared.effective_parameters, 1, shared.rank)};
  for (Index j = 0; j < data.inputs(); ++j) {
    slopes.precisions[j] = units.units[j] *
                           static_cast<double>(std::max<Index>(data.varying_inputs(), 1)) /
                           shared.signal_to_noise;
    slopes.moments[j] = item(units.terms, j) >= 0 ? 1 / slopes.precisions[j] : 0;
  }
  return slopes;
}

inline DefaultSlopes slopes_of_many_terms(const TuningData& data, const InputUnits& units,
                                          const UnitGroups& groups) {
  const auto unit_of = [&](Index j) { return units.units[j] * units.term_sizes[j]; };
  const Vector scales = data.scales(unit_of);
  const Selection inputs = data.root_inputs();
  Indices terms(static_cast<std::size_t>(inputs.count));
  for (Index i = 0; i < inputs.count; ++i) {
    item(terms, i) = scales[inputs[i]] > 0 ? item(units.terms, inputs[i]) : -1;
  }
  TermSearch search(data, scales, std::move(terms), units, groups);
  const auto count = static_cast<double>(units.term_count);
  Index rank = data.varying_inputs();
  if (search.is_loosely_coupled()) {
    search.climb_from_least_squares();
  } else if (search.has_level_blocks()) {
    // What least squares explains beyond chance is a start that costs nothing.
    const double signal = std::max(data.mean_square_ratio() - 1, 0.3);
    rank = data.rank();
    search.climb_from(signal * static_cast<double>(rank) / data.count() / count, rank);
  } else {
    const SharedVariance shared(data, units.units);
    search.climb_from(shared.signal_to_noise / count, rank = shared.rank);
  }

  DefaultSlopes slopes{Vector(data.inputs()), Vector(data.inputs()), search.signal_to_noise(),
                       spent_dof(data, search.effective_parameters(), units.term_count, rank),
                       search.zellner_scale()};
  for (Index j = 0; j < data.inputs(); ++j) {
    const Index term = item(units.terms, j);
    const double variance = term >= 0 ? search.variances()[term] : slopes.signal_to_noise / count;
    slopes.precisions[j] = unit_of(j) / variance;
    slopes.moments[j] = term >= 0 ? variance / unit_of(j) : 0;
  }
  for (Index i = 0; i < inputs.count && !units.dormant.empty(); ++i) {
    if (scales[inputs[i]] > 0) {
      slopes.moments[inputs[i]] = search.second_moment(i) / unit_of(inputs[i]);
    }
  }
  return slopes;
}

inline DefaultChoice choose_default(const SummaryState& summary, const TuningData& data,
                                    const UnitGroups& groups) {
  const InputUnits units(data, groups);
  DefaultSlopes slopes = units.term_count > 1 ? slopes_of_many_terms(data, units, groups)
                                              : slopes_of_one_term(data, units);
  if (!units.dormant.empty()) {
    widen_unseen_levels(summary, slopes.moments, slopes.precisions);
  }
  for (const UnitGroup& group : groups) {
    for (const Index j : group.inputs) {
      if (group.are_levels() && data.variances()[j] == 0 && item(units.terms, j) >= 0) {
        // A few levels say little of their spread.
        slopes.precisions[j] /= 1 + 24 / square(units.term_sizes[j]);
      }
    }
  }
  DefaultChoice choice{
      {data.slopes(slopes.precisions, units.dormant), {}, {slopes.spent_dof, data.copies()}},
      slopes.signal_to_noise};
  if (slopes.zellner_scale > 0) {
    add_zellner(choice.prior.coefficients, *data.factor(), slopes.zellner_scale);
  }
  return choice;
}

LINBAYES_ENTRY DefaultChoice choose_default(const SummaryState& summary, Intercept intercept,
                                            const UnitGroups& groups) {
  return choose_default(summary, TuningData(summary, intercept), groups);
}

}  // namespace linbayes::detail
