#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "linbayes/detail/typed/arguments.hpp"
#include "linbayes/detail/typed/output.hpp"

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
  [[nodiscard]] double worst_gap() const {
    double worst = 0;
    for (Index i = 0; i < observed.size(); ++i) {
      worst = std::max(worst, std::abs(observed.data()[i] - nominal.data()[i]));
    }
    return worst;
  }
};

namespace detail {

/// With no counts, each is 1.
template <Real Scalar>
CalibrationCurve count_coverage(const Scalar* pit, const Scalar* counts, Index size) {
  constexpr Index steps = 20;
  if (size == 0) {
    fail("a calibration curve needs at least one observation");
  }
  Vector held(steps + 1);
  for (Index i = 0; i < size; ++i) {
    const double value = pit[i];
    check_probability("a PIT value", value);
    held[static_cast<Index>(std::ceil(std::abs(2 * value - 1) * steps))] +=
        counts != nullptr ? counts[i] : 1;
  }
  std::partial_sum(held.begin(), held.end(), held.begin());
  return {
      tabulate<Eigen::VectorXd>(
          steps + 1, 1, [](Index i, Index /*column*/) { return static_cast<double>(i) / steps; }),
      tabulate<Eigen::VectorXd>(steps + 1, 1,
                                [&](Index i, Index /*column*/) { return held[i] / held[steps]; })};
}

}  // namespace detail

/// From PIT values, which may be pooled over models or gathered along a stream.
template <RealMatrix Values>
[[nodiscard]] CalibrationCurve calibration_curve(const Values& pit) {
  return detail::with_memory(detail::Need::of(detail::size_of(pit), 2), [&] {
    return detail::count_coverage<double>(
        detail::checked_vector("pit", pit, detail::size_of(pit)).data(), nullptr,
        detail::size_of(pit));
  });
}

/// From predictions of held-out rows, and what was observed there.
template <PredictiveBatch Batch, RealMatrix Y>
[[nodiscard]] CalibrationCurve calibration_curve(const Batch& predictive, const Y& y) {
  return calibration_curve(pit(predictive, y));
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
