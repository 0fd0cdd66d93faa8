#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "linbayes/core/prior.hpp"
#include "linbayes/tuning/evidence_curve.hpp"
#include "linbayes/tuning/maximize.hpp"
#include "linbayes/tuning/tuning_data.hpp"

namespace linbayes {

/// Choices for the self-tuned fit.
struct FitOptions {
  Intercept intercept = Intercept::yes;

  /// Whether all inputs have one unit, as radial bases or a network's last layer do. Their slopes
  /// then share one precision, and an input that barely varies is not magnified.
  bool shared_unit = false;
};

/// What the default tuner chose.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
struct Tuned {
  Prior<Scalar, Inputs, Outputs> prior;

  /// The variance that the prior expects the inputs to explain, over the noise variance.
  double signal_to_noise;
};

namespace detail {

/// The global maximum of log evidence + log r + min(1, d / n) log(1 - r), where r = snr / (1 +
/// snr). The first extra term keeps the slopes' uncertainty from vanishing when the signal is weak,
/// and the second keeps the noise from vanishing when the data are wide.
inline double best_signal_to_noise(const EvidenceCurve& curve, const TuningData& data,
                                   double highest) {
  const double rows = data.free_rows();
  const auto outputs = static_cast<double>(data.outputs());
  const double width = std::min(1.0, static_cast<double>(data.varying_inputs()) / data.count());
  BestPoint best([&](double snr) {
    const auto [volume, misfit] = curve.logs_at(snr);
    return -(outputs * volume + rows * misfit) / 2 - std::log1p(1 / snr) - width * std::log1p(snr);
  });
  const auto slope_at = [&](double snr) {
    const EvidenceCurve::Point point = curve.at(snr);
    const double pull = 2 / (1 + snr);
    const double fall = outputs * point.effective_parameters + width * snr * pull;
    return Slope{rows * point.misfit_fall + pull, fall,
                 rows * point.misfit_fall_bound + pull < fall,
                 curve.rises_for(point, rows, 2 * width)};
  };
  // The effective parameters are at most n * snr, so below this the objective only rises.
  const double lowest = 1 / (outputs * data.count() + 2);
  find_maxima(slope_at, lowest, std::max(highest, 2 * lowest),
              [&](double snr) { best.offer(snr); });
  return best.get();
}

/// The default prior's precisions. An input that has no unit is dormant.
struct DefaultPrecisions {
  Eigen::VectorXd precisions;
  std::vector<Index> dormant = {};
  double signal_to_noise = 1;
};

inline DefaultPrecisions default_precisions(const TuningData& data,
                                            const std::vector<UnitGroup>& groups) {
  // Each input's unit is its variance, or in a group the mean of those that vary.
  DefaultPrecisions result{Eigen::VectorXd::Zero(data.inputs())};
  Eigen::VectorXd& units = result.precisions;
  for (const auto [first, count] : groups) {
    const auto variances = data.variances().segment(first, count).array();
    if (variances.sum() > square(smallest_value)) {
      units.segment(first, count)
          .setConstant(variances.sum() / static_cast<double>((variances > 0).count()));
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
    units *= static_cast<double>(varying);
    const Eigen::VectorXd scales = (data.variances().array() > 0).select(units.array().rsqrt(), 0);
    result.signal_to_noise = best_signal_to_noise(EvidenceCurve(data.narrow_root(scales)), data,
                                                  data.largest_prior_variance(scales));
    units /= result.signal_to_noise;
  }
  return result;
}

template <Real Scalar, int Inputs, int Outputs>
Tuned<Scalar, Inputs, Outputs> tune(const Summary<Scalar, Inputs, Outputs>& summary,
                                    Intercept intercept, const std::vector<UnitGroup>& groups) {
  const TuningData data(summary, intercept);
  const DefaultPrecisions found = default_precisions(data, groups);
  return {{Need::of(data.inputs()), UnknownNoise(),
           [&] { return data.slopes(found.precisions, found.dormant); }},
          found.signal_to_noise};
}

}  // namespace detail

/// The prior of the default fit. Slope j has precision d * variance_j / snr, so nothing depends on
/// the units or origins of the columns. Its cost does not depend on the number of rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Tuned<Scalar, Inputs, Outputs> tune(const Summary<Scalar, Inputs, Outputs>& summary,
                                                  const FitOptions& options = {}) {
  return detail::with_memory(summary.peak(), [&] {
    return detail::tune(
        summary, options.intercept,
        std::vector<detail::UnitGroup>(options.shared_unit ? 1 : 0, {0, summary.inputs()}));
  });
}

}  // namespace linbayes
