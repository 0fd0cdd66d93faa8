#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/core/prior.hpp"
#include "linbayes/detail/tuning/entry_points.hpp"
#include "linbayes/tuning/options.hpp"

namespace linbayes {

/// What the default tuner chose.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
struct Tuned {
  Prior<Scalar, Inputs, Outputs> prior;

  /// The variance that the prior expects the inputs to explain, over the noise variance.
  double signal_to_noise;
};

namespace detail {

template <Real Scalar, int Inputs, int Outputs>
Tuned<Scalar, Inputs, Outputs> tune(const Summary<Scalar, Inputs, Outputs>& summary,
                                    Intercept intercept, const UnitGroups& groups) {
  DefaultChoice choice = choose_default(Access::state(summary), intercept, groups);
  return {Access::make<Prior<Scalar, Inputs, Outputs>>(std::move(choice.prior)),
          choice.signal_to_noise};
}

}  // namespace detail

/// The prior of the default fit. Each term has its own precision, under a shared heavy-tailed
/// prior. Nothing depends on the units or origins of the columns, and its cost not on the number of
/// rows.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Tuned<Scalar, Inputs, Outputs> tune(const Summary<Scalar, Inputs, Outputs>& summary,
                                                  const FitOptions& options = {}) {
  return detail::with_memory(detail::Access::state(summary).peak(), [&] {
    detail::UnitGroups groups;
    if (options.shared_unit) {
      groups.push_back({detail::first_indices(summary.inputs())});
    }
    return detail::tune(summary, options.intercept, groups);
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
