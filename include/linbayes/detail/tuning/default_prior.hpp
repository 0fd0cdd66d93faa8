#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/tuning/evidence_curve.hpp"
#include "linbayes/detail/tuning/maximize.hpp"
#include "linbayes/detail/tuning/results.hpp"
#include "linbayes/detail/tuning/tuning_data.hpp"

namespace linbayes::detail {

/// The global maximum of log evidence + log r + min(1, d / n) log(1 - r), where r = snr / (1 +
/// snr). The first extra term keeps the slopes' uncertainty from vanishing when the signal is weak,
/// and the second keeps the noise from vanishing when the data are wide.
inline double best_signal_to_noise(const EvidenceCurve& curve, const TuningData& data,
                                   double highest) {
  const EvidenceRule evidence = data.evidence_rule(false);
  const double width = std::min(1.0, static_cast<double>(data.varying_inputs()) / data.count());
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

/// The default prior's precisions. An input that has no unit is dormant.
struct DefaultPrecisions {
  Vector precisions;
  Indices dormant = {};
  double signal_to_noise = 1;
};

inline DefaultPrecisions default_precisions(const TuningData& data, const UnitGroups& groups) {
  // Each input's unit is its variance, or in a group the mean of those that vary.
  DefaultPrecisions result{Vector(data.inputs())};
  Vector& units = result.precisions;
  for (const auto [first, count] : groups) {
    const double* const variances = data.variances().data() + first;
    if (const double total = sum_of(variances, count); total > square(smallest_value)) {
      std::fill_n(&units[first], count,
                  total / static_cast<double>(count_nonzero(variances, count)));
    }
  }
  for (Index j = 0; j < data.inputs(); ++j) {
    if (units[j] == 0) {
      units[j] = data.unit_variance(j);
      if (data.variances()[j] == 0) {
        result.dormant.push_back(j);
      }
    }
  }

  if (const Index varying = data.varying_inputs(); varying > 0) {
    copy_scaled(units.data(), static_cast<double>(varying), units.data(), units.size());
    const Vector scales = data.scales([&](Index j) { return units[j]; });
    result.signal_to_noise = best_signal_to_noise(EvidenceCurve(data.narrow_root(scales)), data,
                                                  data.largest_prior_variance(scales));
    for (double& unit : units) {
      unit /= result.signal_to_noise;
    }
  }
  return result;
}

LINBAYES_ENTRY DefaultChoice choose_default(const SummaryState& summary, Intercept intercept,
                                            const UnitGroups& groups) {
  const TuningData data(summary, intercept);
  const DefaultPrecisions found = default_precisions(data, groups);
  return {{data.slopes(found.precisions, found.dormant), {}}, found.signal_to_noise};
}

}  // namespace linbayes::detail
