#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "linbayes/detail/tuning/shared_variance.hpp"

namespace linbayes::detail {

/// MacKay's evidence as a function of the signal-to-noise ratio t, which is the inputs' total
/// variance over the penalty. The intercept and any unknown noise are at their best for each t.
class ClassicEvidence {
 public:
  ClassicEvidence(const TuningData& data, std::optional<KnownNoise> noise)
      : data_(data),
        noise_(noise),
        total_variance_(data.shared_variance()),
        scales_(data.scales([this](Index /*input*/) { return total_variance_; })),
        curve_(data.narrow_root(scales_)) {}

  [[nodiscard]] double largest_signal_to_noise() const {
    return data_.largest_prior_variance(scales_);
  }

  [[nodiscard]] const EvidenceCurve& curve() const { return curve_; }

  /// Converts a signal-to-noise ratio to a penalty, or back.
  [[nodiscard]] double convert(double value) const { return total_variance_ / value; }

  [[nodiscard]] double log_evidence(double t) const { return log_evidence(t, data_.count()); }

  /// With an unknown noise covariance taken as Q / rows.
  [[nodiscard]] double log_evidence(double t, double rows) const {
    const auto outputs = static_cast<double>(data_.outputs());
    const EvidenceRule rule{outputs, data_.count(), noise_.has_value()};
    const EvidenceCurve::Logs logs = curve_.logs_at(t);
    const double constant = outputs * (data_.log_weights() - data_.count() * std::log(2 * pi)) / 2;
    if (noise_) {
      return rule(logs.volume, curve_.at(t).squares / noise_->variance()) + constant -
             outputs * data_.count() * std::log(noise_->variance()) / 2;
    }
    return rule(logs.volume, logs.misfit - outputs * std::log(rows)) + constant -
           outputs * rows / 2;
  }

  [[nodiscard]] Slope slope(double t) const {
    const EvidenceCurve::Point point = curve_.at(t);
    const double fall = static_cast<double>(data_.outputs()) * point.effective_parameters;
    if (noise_) {
      return {point.squares_fall / noise_->variance(), fall,
              point.squares_fall_bound / noise_->variance() < fall};
    }
    return {data_.count() * point.misfit_fall, fall, data_.count() * point.misfit_fall_bound < fall,
            curve_.rises_for(point, data_.count(), 0)};
  }

 private:
  const TuningData& data_;
  std::optional<KnownNoise> noise_;
  double total_variance_;
  Vector scales_;
  EvidenceCurve curve_;
};

inline MackayMaximum find_mackay_maximum(const ClassicEvidence& evidence, const TuningData& data,
                                         const MackayOptions& options) {
  MackayMaximum result;
  if (!options.noise && data.has_constant_output()) {
    return {.solution = MackaySolution::no_noise};
  }
  if (data.varying_inputs() == 0) {
    return result;
  }
  const double without_inputs = evidence.log_evidence(0);
  BestPoint best([&](double t) { return evidence.log_evidence(t); });
  const auto slope_at = [&](double t) {
    Slope slope = evidence.slope(t);
    if (result.converged) {
      ++result.iterations;
      if (options.progress && !options.progress({result.iterations, data.inputs(),
                                                 evidence.log_evidence(t) - without_inputs})) {
        result.converged = false;
        best.offer(t);
      }
    }
    slope.falls_for_good = slope.falls_for_good || !result.converged;
    return slope;
  };

  // On wide data the evidence grows without bound as the noise vanishes. Rounding turns that into
  // a last maximum, which is no answer.
  const bool unbounded = !options.noise && data.is_wide();
  const double least_misfit = evidence.curve().logs_at(0).misfit + std::log(epsilon<>);
  // Below this the prior's variance is under a billionth of what the data can resolve.
  const double lowest = 1e-9 / data.count();
  const double highest = evidence.largest_signal_to_noise();
  find_maxima(slope_at, lowest, highest, [&](double t) {
    if (!unbounded || (t < highest && evidence.curve().logs_at(t).misfit > least_misfit)) {
      best.offer(t);
    }
  });

  if (unbounded && best.get() == 0) {
    result.signal_to_noise = best_signal_to_noise(evidence.curve(), data, highest);
    result.solution = MackaySolution::penalised;
  } else if (unbounded || (best.get() > 0 && evidence.log_evidence(best.get()) > without_inputs)) {
    result.signal_to_noise = best.get();
    result.solution = best.get() < highest ? MackaySolution::interior : MackaySolution::no_noise;
  }
  return result;
}

/// (R'R)^-1, for an upper triangular R.
inline Matrix inverse_of_square(const Matrix& root) {
  return times_transpose(inverse_root(triangle_of_rows(root), root.columns()));
}

LINBAYES_ENTRY MackayChoice choose_mackay(const SummaryState& summary,
                                          const MackayOptions& options) {
  const TuningData data(summary, options.intercept);
  const ClassicEvidence evidence(data, options.noise);
  const MackayMaximum maximum = find_mackay_maximum(evidence, data, options);
  const double t = maximum.signal_to_noise;
  const double rows =
      maximum.solution == MackaySolution::penalised ? data.free_rows() : data.count();

  NoiseTerms noise = options.noise ? NoiseTerms::known(options.noise->variance()) : NoiseTerms();
  Matrix precision(data.outputs(), data.outputs());
  if (options.noise || data.has_constant_output()) {
    for (Index j = 0; j < data.outputs(); ++j) {
      precision(j, j) = options.noise ? 1 / options.noise->variance() : infinity;
    }
  } else {
    noise = {infinity, 0, evidence.curve().misfit_root(t)};
    copy_scaled(noise.root.data(), 1 / std::sqrt(rows), noise.root.data(), noise.root.size());
    precision = inverse_of_square(noise.root);
  }

  const double penalty = t > 0 ? evidence.convert(t) : infinity;
  return {
      {data.slopes_or_dormant(Vector(data.inputs(), penalty), [](Index /*input*/) { return true; }),
       std::move(noise)},
      std::move(precision),
      penalty,
      evidence.curve().at(t).effective_parameters,
      evidence.log_evidence(t, rows),
      maximum};
}

LINBAYES_ENTRY void mackay_evidence(const SummaryState& summary, const MackayOptions& options,
                                    double* penalties, Index count) {
  const TuningData data(summary, options.intercept);
  const ClassicEvidence evidence(data, options.noise);
  for (Index i = 0; i < count; ++i) {
    if (is_nan(penalties[i]) || penalties[i] <= 0) {
      fail("penalties must be positive, but entry ", i, " is ", penalties[i]);
    }
    penalties[i] = evidence.log_evidence(std::min(evidence.convert(penalties[i]), largest_value));
  }
}

}  // namespace linbayes::detail
