#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/tuning/tune.hpp"

namespace linbayes {

/// What `ard` chose.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
struct ArdResult {
  Prior<Scalar, Inputs, Outputs>
      prior;                   ///< Prior::diagonal(precisions), but constant inputs can be learned.
  std::vector<Index> kept;     ///< The inputs that matter, in rising order.
  Eigen::VectorXd precisions;  ///< One for each input; infinite if it is pruned.
  double effective_parameters;  ///< How many slopes the data determine.
  double log_evidence;          ///< That of the model fitted with this prior.
  Index iterations;
  bool converged;
};

namespace detail {

template <Real Scalar, int Inputs, int Outputs>
Posterior<Scalar, Inputs, Outputs> fit_relevant(const Summary<Scalar, Inputs, Outputs>& summary,
                                                const ArdOptions& options,
                                                const UnitGroups& groups = {}) {
  const SummaryState& rows = Access::state(summary);
  return with_memory(rows.peak(), [&]() -> Posterior<Scalar, Inputs, Outputs> {
    const auto fit_under = [&](PriorState&& prior) -> Posterior<Scalar, Inputs, Outputs> {
      return {Access::make<Prior<Scalar, Inputs, Outputs>>(std::move(prior)), summary};
    };
    const auto sparse = fit_under(choose_relevant(rows, options, groups).prior);
    PriorState prior = choose_default(rows, options.intercept, groups).prior;
    prior.noise = Access::state(sparse).prior->noise;
    auto model = fit_under(std::move(prior));
    centre_on_selection(Access::state(model), Access::state(sparse));
    return model;
  });
}

}  // namespace detail

/// Automatic relevance determination: a precision for each input, infinite for those that do not
/// matter. Outputs share it. Nothing depends on units, and the cost does not depend on the rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] ArdResult<Scalar, Inputs, Outputs> ard(
    const Summary<Scalar, Inputs, Outputs>& summary, const ArdOptions& options = {}) {
  const detail::SummaryState& rows = detail::Access::state(summary);
  return detail::with_memory(rows.peak(), [&]() -> ArdResult<Scalar, Inputs, Outputs> {
    detail::ArdChoice choice = detail::choose_relevant(rows, options, {});
    const auto prior =
        detail::Access::make<Prior<Scalar, Inputs, Outputs>>(std::move(choice.prior));
    const detail::Relevances& found = choice.found;
    std::vector<Index> kept;
    for (Index input = 0; input < summary.inputs(); ++input) {
      if (detail::is_finite(found.precisions[input])) {
        kept.push_back(input);
      }
    }
    return {prior,
            std::move(kept),
            Eigen::VectorXd::Map(found.precisions.data(), summary.inputs()),
            found.effective_parameters,
            Posterior<Scalar, Inputs, Outputs>(prior, summary).log_evidence(),
            found.iterations,
            found.converged};
  });
}

template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] ArdResult<Scalar, Inputs, Outputs> ard(
    const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept) {
  return ard(summary, ArdOptions{.intercept = intercept});
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
