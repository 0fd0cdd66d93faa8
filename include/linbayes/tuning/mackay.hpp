#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/tuning/tune.hpp"

namespace linbayes {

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

/// The classic evidence maximisation (MacKay 1992): one precision for all slopes, in the inputs'
/// own units. It returns the highest maximum, at a cost that does not depend on the rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] MackayResult<Scalar, Inputs, Outputs> mackay(
    const Summary<Scalar, Inputs, Outputs>& summary, const MackayOptions& options = {}) {
  using Result = MackayResult<Scalar, Inputs, Outputs>;
  const detail::SummaryState& rows = detail::Access::state(summary);
  return detail::with_memory(rows.peak(), [&]() -> Result {
    detail::MackayChoice found = detail::choose_mackay(rows, options);
    const auto precision_times = [&](double scale) {
      return detail::tabulate<typename Result::Precision>(
          rows.outputs, rows.outputs,
          [&](Index i, Index j) { return detail::stretch(found.noise_precision(i, j), scale); });
    };
    return {detail::Access::make<Prior<Scalar, Inputs, Outputs>>(std::move(found.prior)),
            precision_times(1),
            precision_times(found.penalty),
            found.penalty,
            found.effective_parameters,
            found.log_evidence,
            found.maximum.iterations,
            found.maximum.converged,
            found.maximum.solution};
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
  const detail::SummaryState& rows = detail::Access::state(summary);
  return detail::with_memory(rows.peak() + detail::Need::of(penalties.size()), [&] {
    Eigen::VectorXd result = penalties;
    detail::mackay_evidence(rows, options, result.data(), result.size());
    return result;
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
