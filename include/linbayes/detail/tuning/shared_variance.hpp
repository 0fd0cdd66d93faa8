#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "linbayes/detail/tuning/evidence_curve.hpp"
#include "linbayes/detail/tuning/maximize.hpp"
#include "linbayes/detail/tuning/results.hpp"
#include "linbayes/detail/tuning/tuning_data.hpp"

// One prior variance for all slopes.
namespace linbayes::detail {

/// The global maximum of log evidence + log r + w log(1 - r), where r = snr / (1 +
/// snr). The first extra term keeps the slopes' uncertainty from vanishing when the signal is weak,
/// and the second keeps the noise from vanishing when the data are wide. w is min(1, d / n), within
/// its limit.
inline double best_signal_to_noise(const EvidenceCurve& curve, const TuningData& data,
                                   double highest) {
  const EvidenceRule evidence = data.evidence_rule(false);
  const double width = data.noise_guard(1, curve.rank());
  BestPoint best([&](double snr) {
    const auto [volume, misfit] = curve.logs_at(snr);
    return evidence(volume, misfit) - std::log1p(1 / snr) - width * std::log1p(snr);
  });
  const auto slope_at = [&](double snr) {
    const EvidenceCurve::Point point = curve.at(snr);
    const double pull = 2 / (1 + snr);
    const double fall = evidence.outputs * point.effective_parameters + width * snr * pull;
    return Slope{evidence.rows * point.misfit_fall + pull, fall,
                 evidence.rows * point.misfit_fall_bound + pull < fall,
                 curve.rises_for(point, evidence.rows, 2 * width)};
  };
  // The effective parameters are at most n * snr, so below this the objective only rises.
  const double lowest = 1 / (evidence.outputs * data.count() + 2);
  find_maxima(slope_at, lowest, std::max(highest, 2 * lowest),
              [&](double snr) { best.offer(snr); });
  return best.get();
}

/// Each input's unit: its variance, or in a group the mean of those that vary. An input that has
/// none is dormant. The others make up terms, numbered from 0.
struct InputUnits {
  Vector units;
  Indices dormant;
  Indices terms;      ///< -1 for an input that does not vary.
  Vector term_sizes;  ///< For each input, how many in its term vary.
  Index term_count = 0;
  Indices curves;  ///< The terms of many functions, other than levels.

  InputUnits(const TuningData& data, const UnitGroups& groups)
      : units(data.inputs()),
        terms(static_cast<std::size_t>(data.inputs()), -1),
        term_sizes(data.inputs(), 1) {
    const Vector& variances = data.variances();
    for (const UnitGroup& group : groups) {
      if (const double total = group.total(variances); total > square(smallest_value)) {
        const auto varying = static_cast<double>(std::count_if(
            group.inputs.begin(), group.inputs.end(), [&](Index j) { return variances[j] > 0; }));
        for (const Index j : group.inputs) {
          units[j] = total / varying;
          term_sizes[j] = varying;
          item(terms, j) = term_count;
        }
        if (varying > 1 && !group.are_levels()) {
          curves.push_back(term_count);
        }
        ++term_count;
      }
    }
    for (Index j = 0; j < data.inputs(); ++j) {
      if (units[j] == 0) {
        units[j] = data.unit_variance(j);
        if (variances[j] == 0) {
          dormant.push_back(j);
        } else {
          item(terms, j) = term_count++;
        }
      }
    }
  }
};

/// The best variance for slopes that are scaled to those units, with a total variance of 1.
struct SharedVariance {
  double signal_to_noise = 1;
  double effective_parameters = 0;
  Index rank = 0;

  LINBAYES_OUTLINE SharedVariance(const TuningData& data, const Vector& units) {
    if (const auto varying = static_cast<double>(data.varying_inputs()); varying > 0) {
      const Vector scales = data.scales([&](Index j) { return units[j] * varying; });
      const EvidenceCurve curve(data.narrow_root(scales));
      signal_to_noise = best_signal_to_noise(curve, data, data.largest_prior_variance(scales));
      effective_parameters = curve.at(signal_to_noise).effective_parameters;
      rank = curve.rank();
    }
  }
};

}  // namespace linbayes::detail
