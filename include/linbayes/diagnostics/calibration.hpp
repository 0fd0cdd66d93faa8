#pragma once

#include <Eigen/Core>
#include <cmath>
#include <concepts>

#include "linbayes/detail/arguments.hpp"

namespace linbayes {

/// Predictive distributions, one for each row: a model's or a mixture's.
template <class T>
concept PredictiveBatch = requires(const T& batch, const Eigen::VectorXd& values) {
  batch.cdf(values);
  batch.stddev();
};

/// The probability integral transform: how much of each distribution lies below its observation.
/// For honest predictions of rows that the model has not seen, these are uniform on (0, 1).
template <PredictiveBatch Batch, RealMatrix Y>
[[nodiscard]] typename Batch::Vector pit(const Batch& predictive, const Y& y) {
  typename Batch::Vector values = predictive.cdf(y);
  // A point mass that is hit has half of itself on each side.
  if (const typename Batch::Vector spreads = predictive.stddev(); (spreads.array() == 0).any()) {
    values = (spreads.array() == 0 && predictive.log_pdf(y).array() > 0).select(0.5F, values);
  }
  return values;
}

/// How often central intervals held their observations, at the levels 0, 0.05, ..., 1.
struct CalibrationCurve {
  Eigen::VectorXd nominal;
  Eigen::VectorXd observed;

  /// The largest gap between the two.
  [[nodiscard]] double worst_gap() const { return (observed - nominal).cwiseAbs().maxCoeff(); }
};

namespace detail {

inline CalibrationCurve count_coverage(const Eigen::VectorXd& pit, const Eigen::VectorXd& counts) {
  constexpr Index steps = 20;
  if (pit.size() == 0) {
    fail("a calibration curve needs at least one observation");
  }
  CalibrationCurve curve{Eigen::VectorXd::LinSpaced(steps + 1, 0, 1),
                         Eigen::VectorXd::Zero(steps + 1)};
  for (Index i = 0; i < pit.size(); ++i) {
    check_probability("a PIT value", pit[i]);
    curve.observed[static_cast<Index>(std::ceil(std::abs(2 * pit[i] - 1) * steps))] += counts[i];
  }
  for (Index step = 1; step <= steps; ++step) {
    curve.observed[step] += curve.observed[step - 1];
  }
  curve.observed /= double{curve.observed[steps]};
  return curve;
}

}  // namespace detail

/// From PIT values, which may be pooled over models or gathered along a stream.
template <RealMatrix Values>
[[nodiscard]] CalibrationCurve calibration_curve(const Values& pit) {
  return detail::with_memory(detail::Need::of(pit.size(), 2), [&] {
    return detail::count_coverage(detail::checked_vector("pit", pit, pit.size()),
                                  Eigen::VectorXd::Ones(pit.size()));
  });
}

/// From predictions of held-out rows, and what was observed there.
template <PredictiveBatch Batch, RealMatrix Y>
[[nodiscard]] CalibrationCurve calibration_curve(const Batch& predictive, const Y& y) {
  return calibration_curve(pit(predictive, y));
}

}  // namespace linbayes
