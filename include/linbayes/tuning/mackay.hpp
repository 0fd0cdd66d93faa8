#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <optional>

#include "linbayes/tuning/progress.hpp"
#include "linbayes/tuning/tune.hpp"

namespace linbayes {

struct MackayOptions {
  Intercept intercept = Intercept::yes;
  std::optional<KnownNoise> noise = std::nullopt;  ///< Without it, the noise is tuned too.
  ProgressCallback progress = nullptr;
};

/// Where the evidence has its maximum.
enum class MackaySolution : std::uint8_t {
  interior,
  no_signal,  ///< At infinite slope precision: every slope is pinned to 0.
  no_noise,   ///< At the largest signal-to-noise ratio, or at zero noise for a constant y.
  penalised,  ///< Wide data had no interior maximum, so the default fit's objective was used.
};

/// What `mackay` chose. With many outputs, the precisions are matrices over them.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
struct MackayResult {
  using Precision = detail::ByOutputs<Outputs, double, Eigen::MatrixXd>;

  Prior<Scalar, Inputs, Outputs> prior;  ///< A ridge of precision `penalty`, with known noise.
  Precision noise_precision;
  Precision slope_precision;  ///< penalty * noise_precision
  double penalty;
  double effective_parameters;  ///< How many slopes the data determine.
  double log_evidence;          ///< With the intercept maximised, where a model integrates it.
  Index iterations;
  bool converged;
  MackaySolution solution;
};

namespace detail {

/// MacKay's evidence as a function of the signal-to-noise ratio t, which is the inputs' total
/// variance over the penalty. The intercept and any unknown noise are at their best for each t.
class ClassicEvidence {
 public:
  ClassicEvidence(const TuningData& data, std::optional<KnownNoise> noise)
      : data_(data),
        noise_(noise),
        total_variance_(data.shared_variance()),
        scales_((data.variances().array() > 0).cast<double>() / std::sqrt(total_variance_)),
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
    const EvidenceCurve::Logs logs = curve_.logs_at(t);
    const double log_noise =
        noise_ ? outputs * std::log(noise_->variance()) : logs.misfit - outputs * std::log(rows);
    const double misfit = noise_ ? curve_.at(t).squares / noise_->variance() : outputs * rows;
    return (outputs * (data_.log_weights() - logs.volume - data_.count() * std::log(2 * pi)) -
            data_.count() * log_noise - misfit) /
           2;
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
  Eigen::VectorXd scales_;
  EvidenceCurve curve_;
};

struct MackayMaximum {
  double signal_to_noise = 0;
  MackaySolution solution = MackaySolution::no_signal;
  Index iterations = 0;
  bool converged = true;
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

inline MackayResult<double, Eigen::Dynamic, Eigen::Dynamic> mackay(const TuningData& data,
                                                                   const MackayOptions& options) {
  const ClassicEvidence evidence(data, options.noise);
  const auto [t, solution, iterations, converged] = find_mackay_maximum(evidence, data, options);
  const double rows = solution == MackaySolution::penalised ? data.free_rows() : data.count();

  NoisePrior noise;
  Eigen::MatrixXd precision = Eigen::MatrixXd::Identity(data.outputs(), data.outputs());
  if (options.noise) {
    noise = *options.noise;
    precision /= options.noise->variance();
  } else if (data.has_constant_output()) {
    precision *= infinity;
  } else {
    const Eigen::MatrixXd root = evidence.curve().misfit_root(t) / std::sqrt(rows);
    noise = NoisePrior(Unchecked(), infinity, 0, root);
    for (Index j = 0; j < precision.cols(); ++j) {
      root.triangularView<Eigen::Upper>().solveInPlace(precision.col(j));
    }
    precision = precision.lazyProduct(precision.transpose()).eval();
  }
  const double penalty = t > 0 ? evidence.convert(t) : infinity;
  const auto slopes = [&] {
    return data.slopes_or_dormant(Eigen::VectorXd::Constant(data.inputs(), penalty),
                                  [](Index /*input*/) { return true; });
  };
  return {{Need::of(data.inputs()), noise, slopes},
          precision,
          precision.unaryExpr([penalty](double entry) { return stretch(entry, penalty); }),
          penalty,
          evidence.curve().at(t).effective_parameters,
          evidence.log_evidence(t, rows),
          iterations,
          converged,
          solution};
}

}  // namespace detail

/// The classic evidence maximisation (MacKay 1992): one precision for all slopes, in the inputs'
/// own units. It returns the highest maximum, at a cost that does not depend on the rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] MackayResult<Scalar, Inputs, Outputs> mackay(
    const Summary<Scalar, Inputs, Outputs>& summary, const MackayOptions& options = {}) {
  return detail::with_memory(summary.peak(), [&]() -> MackayResult<Scalar, Inputs, Outputs> {
    const auto found = detail::mackay(detail::TuningData(summary, options.intercept), options);
    return {Prior<Scalar, Inputs, Outputs>(found.prior),
            detail::by_outputs<Outputs>(found.noise_precision),
            detail::by_outputs<Outputs>(found.slope_precision),
            found.penalty,
            found.effective_parameters,
            found.log_evidence,
            found.iterations,
            found.converged,
            found.solution};
  });
}

template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] MackayResult<Scalar, Inputs, Outputs> mackay(
    const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept) {
  return mackay(summary, MackayOptions{.intercept = intercept});
}

/// The log evidence that `mackay` maximises, at each of these penalties, in O(d) each.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Eigen::VectorXd evidence_curve(const Summary<Scalar, Inputs, Outputs>& summary,
                                             const Eigen::VectorXd& penalties,
                                             const MackayOptions& options = {}) {
  return detail::with_memory(summary.peak() + detail::Need::of(penalties.size()), [&] {
    const detail::TuningData data(summary, options.intercept);
    const detail::ClassicEvidence evidence(data, options.noise);
    Eigen::VectorXd result(penalties.size());
    for (Index i = 0; i < penalties.size(); ++i) {
      if (detail::is_nan(penalties[i]) || penalties[i] <= 0) {
        detail::fail("penalties must be positive, but entry ", i, " is ", penalties[i]);
      }
      result[i] =
          evidence.log_evidence(std::min(evidence.convert(penalties[i]), detail::largest_value));
    }
    return result;
  });
}

}  // namespace linbayes
