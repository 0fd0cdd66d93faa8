#pragma once

#include <algorithm>
#include <utility>

#include "linbayes/detail/tuning/ard_search.hpp"
#include "linbayes/detail/tuning/shared_variance.hpp"

namespace linbayes::detail {

/// The least precision of each input, in its own units. ARD would magnify a function that the rows
/// barely touch until it fitted their residuals, and it would then be huge at other rows. So one
/// with under a tenth of the largest variance in its group may have no larger a coefficient than
/// that largest would need to explain the default fit's whole signal.
inline Vector least_precisions(const TuningData& data, const UnitGroups& groups) {
  const Vector& variances = data.variances();
  Vector least(data.inputs());
  for (const UnitGroup& group : groups) {
    double largest = 0;
    for (const Index j : group.inputs) {
      largest = std::max(largest, variances[j]);
    }
    for (const Index j : group.inputs) {
      least[j] = variances[j] > 0 && variances[j] < largest / 10 ? largest : 0;
    }
  }
  if (count_nonzero(least.data(), least.size()) > 0) {
    copy_scaled(least.data(),
                1 / SharedVariance(data, InputUnits(data, groups).units).signal_to_noise,
                least.data(), least.size());
  }
  return least;
}

LINBAYES_ENTRY ArdChoice choose_relevant(const SummaryState& summary, const ArdOptions& options,
                                         const UnitGroups& groups) {
  const TuningData data(summary, options.intercept);
  const Vector least = least_precisions(data, groups);
  data.check_no_input_underflowed();
  Relevances found = data.varying_inputs() == 0 || data.has_constant_output()
                         ? Relevances{Vector(data.inputs(), infinity)}
                         : ArdSearch(data, options, least).run();

  // In a group that varies, a constant function is one that the rows do not touch.
  Vector group_variances(data.inputs());
  for (const UnitGroup& group : groups) {
    const double total = group.total(data.variances());
    for (const Index j : group.inputs) {
      group_variances[j] = total;
    }
  }
  const auto may_wake = [&](Index input) { return group_variances[input] == 0; };
  return {{data.slopes_or_dormant(found.precisions, may_wake),
           options.noise ? NoiseTerms::known(options.noise->variance()) : NoiseTerms()},
          std::move(found)};
}

}  // namespace linbayes::detail
