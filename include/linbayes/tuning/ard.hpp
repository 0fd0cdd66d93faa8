#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/tuning/ard_search.hpp"

namespace linbayes {

/// What `ard` chose.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
struct ArdResult {
  Prior<Scalar, Inputs, Outputs> prior;  ///< Prior::diagonal(precisions)
  std::vector<Index> kept;               ///< The inputs that matter, in rising order.
  Eigen::VectorXd precisions;            ///< One for each input; infinite if it is pruned.
  double effective_parameters;           ///< How many slopes the data determine.
  double log_evidence;                   ///< That of the model fitted with this prior.
  Index iterations;
  bool converged;
};

namespace detail {

template <Real Scalar, int Inputs, int Outputs>
Posterior<Scalar, Inputs, Outputs> fit_relevant(const Summary<Scalar, Inputs, Outputs>& summary,
                                                const Relevances& relevances,
                                                const ArdOptions& options) {
  const NoisePrior noise = options.noise ? NoisePrior(*options.noise) : NoisePrior();
  return {Prior<Scalar, Inputs, Outputs>::diagonal(relevances.precisions, noise, options.intercept),
          summary};
}

}  // namespace detail

/// Automatic relevance determination: a precision for each input, infinite for those that do not
/// matter. Outputs share it. Nothing depends on units, and the cost does not depend on the rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] ArdResult<Scalar, Inputs, Outputs> ard(
    const Summary<Scalar, Inputs, Outputs>& summary, const ArdOptions& options = {}) {
  const detail::Relevances found =
      detail::find_relevances(detail::TuningData(summary, options.intercept), options);
  const auto model = detail::fit_relevant(summary, found, options);
  std::vector<Index> kept;
  for (Index input = 0; input < summary.inputs(); ++input) {
    if (detail::is_finite(found.precisions[input])) {
      kept.push_back(input);
    }
  }
  return {model.prior(),        std::move(kept),  found.precisions, found.effective_parameters,
          model.log_evidence(), found.iterations, found.converged};
}

template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] ArdResult<Scalar, Inputs, Outputs> ard(
    const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept) {
  return ard(summary, ArdOptions{.intercept = intercept});
}

}  // namespace linbayes
