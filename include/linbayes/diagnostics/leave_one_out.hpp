#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <array>
#include <iterator>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/detail/diagnostics/entry_points.hpp"
#include "linbayes/diagnostics/calibration.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

/// Each row as the other rows predict it. Rows of weight 0 are left out of every vector.
template <Real Scalar = double>
struct LeaveOneOut {
  using Vector = Eigen::VectorX<Scalar>;

  std::vector<Index> rows;  ///< Each entry's row of X.
  StudentTBatch<Scalar> predictive;
  Vector observed;
  Vector counts;    ///< 1, except under count weights.
  Vector leverage;  ///< The share of a row's fitted value that comes from its own y.

  /// The sum of the log predictive densities. Higher is better.
  [[nodiscard]] double log_score() const {
    return predictive.log_pdf(observed).template cast<double>().dot(counts.template cast<double>());
  }

  [[nodiscard]] Vector pit() const { return linbayes::pit(predictive, observed); }

  [[nodiscard]] CalibrationCurve calibration_curve() const {
    return detail::with_memory(detail::Need::of(counts.size(), 3), [this] {
      const Vector values = pit();
      return detail::count_coverage(values.data(), counts.data(), values.size());
    });
  }
};

/// Exact leave-one-out cross-validation, for the cost of one prediction of X. Pass the rows and
/// weights that the model has seen. The prior is held fixed: one that was tuned on these rows is
/// not tuned again without each.
template <Real Scalar, int Inputs, detail::BatchOf<Inputs> X, detail::BatchOf<1> Y,
          RowWeights W = Unweighted>
[[nodiscard]] LeaveOneOut<Scalar> leave_one_out(const Posterior<Scalar, Inputs>& model, const X& x,
                                                const Y& y, const W& weights = {}) {
  const detail::PosteriorState& state = detail::Access::state(model);
  const auto solve = [&](const detail::Rows& rows) -> LeaveOneOut<Scalar> {
    detail::Indices used = detail::rows_to_leave_out(state, rows);
    detail::check_proper(state);
    std::array<Eigen::VectorXd, 5> all;
    for (Eigen::VectorXd& each : all) {
      detail::allocate_output(each, std::ssize(used), 1);
    }
    auto& [locations, scales, observed, counts, leverages] = all;
    detail::leave_each_out(
        state, rows,
        {used, locations.data(), scales.data(), observed.data(), counts.data(), leverages.data()});
    const auto take = [](Eigen::VectorXd& values) {
      return detail::narrowed<Scalar>(std::move(values));
    };
    return {{used.begin(), used.end()},
            {detail::Unchecked(), take(locations), take(scales), state.factored.predictive_dof(1)},
            take(observed),
            take(counts),
            take(leverages)};
  };
  return detail::with_memory(
      state.peak() + detail::Need::of(detail::rows_of(x), 7) + detail::copy_of(x),
      [&] { return detail::with_observations(state.layout(), x, y, weights, solve); });
}

template <Real Scalar, RealMatrix X, detail::BatchOf<1> Y, RowWeights W = Unweighted>
[[nodiscard]] LeaveOneOut<Scalar> leave_one_out(const Curve<Scalar>& curve, const X& x, const Y& y,
                                                const W& weights = {}) {
  return detail::with_expanded(
      x, curve.basis(),
      [&](const auto& rows) { return leave_one_out(curve.posterior(), rows, y, weights); },
      detail::Access::noise(curve).get());
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
