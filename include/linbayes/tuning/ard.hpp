#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/tuning/ard_search.hpp"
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

/// The least precision of each input, in its own units. ARD would magnify a function that the rows
/// barely touch until it fitted their residuals, and it would then be huge at other rows. So one
/// with under a tenth of the largest variance in its group may have no larger a coefficient than
/// that largest would need to explain the default fit's whole signal.
inline Eigen::VectorXd least_precisions(const TuningData& data,
                                        const std::vector<UnitGroup>& groups) {
  Eigen::VectorXd least = Eigen::VectorXd::Zero(data.inputs());
  for (const auto [first, count] : groups) {
    const auto variances = data.variances().segment(first, count).array();
    const double largest = count > 0 ? variances.maxCoeff() : 0;
    least.segment(first, count) =
        largest * (variances > 0 && variances < largest / 10).cast<double>();
  }
  if (!least.isZero(0)) {
    least /= default_precisions(data, groups).signal_to_noise;
  }
  return least;
}

template <Real Scalar, int Inputs, int Outputs>
struct Relevant {
  Prior<Scalar, Inputs, Outputs> prior;
  Relevances found;
};

template <Real Scalar, int Inputs, int Outputs>
Relevant<Scalar, Inputs, Outputs> choose_relevant(const Summary<Scalar, Inputs, Outputs>& summary,
                                                  const ArdOptions& options,
                                                  const std::vector<UnitGroup>& groups = {}) {
  return with_memory(summary.peak(), [&]() -> Relevant<Scalar, Inputs, Outputs> {
    const TuningData data(summary, options.intercept);
    Relevances found = find_relevances(data, options, least_precisions(data, groups));
    // In a group that varies, a constant function is one that the rows do not touch.
    const auto may_wake = [&](Index input) {
      return std::ranges::none_of(groups, [&](const UnitGroup& group) {
        return group.first <= input && input < group.first + group.count &&
               !data.variances().segment(group.first, group.count).isZero(0);
      });
    };
    return {{Need::of(data.inputs()), options.noise ? NoisePrior(*options.noise) : NoisePrior(),
             [&] { return data.slopes_or_dormant(found.precisions, may_wake); }},
            std::move(found)};
  });
}

}  // namespace detail

/// Automatic relevance determination: a precision for each input, infinite for those that do not
/// matter. Outputs share it. Nothing depends on units, and the cost does not depend on the rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] ArdResult<Scalar, Inputs, Outputs> ard(
    const Summary<Scalar, Inputs, Outputs>& summary, const ArdOptions& options = {}) {
  return detail::with_memory(summary.peak(), [&]() -> ArdResult<Scalar, Inputs, Outputs> {
    const auto [prior, found] = detail::choose_relevant(summary, options);
    std::vector<Index> kept;
    for (Index input = 0; input < summary.inputs(); ++input) {
      if (detail::is_finite(found.precisions[input])) {
        kept.push_back(input);
      }
    }
    return {prior,
            std::move(kept),
            found.precisions,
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
