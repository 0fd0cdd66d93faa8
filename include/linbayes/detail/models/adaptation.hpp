#pragma once

#include <cstdint>
#include <utility>

#include "linbayes/detail/models/expanded.hpp"
#include "linbayes/fit.hpp"

// How a basis is suited to the rows that it is first fitted to.
namespace linbayes::detail {

enum class Fitting : std::uint8_t { given_prior, self_tuned, ard };

template <RealMatrix X, RealMatrix Y, RowWeights W>
Summary<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>> summarize(const Basis& basis, const X& x,
                                                                 const Y& y, const W& weights) {
  Summary<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>> summary(basis.size(), count_outputs(y));
  with_expanded(x, basis, [&](const auto& rows) { summary.add(rows, y, weights); });
  return summary;
}

/// The default fit, over a basis that is ready for it.
template <RealMatrix X, RealMatrix Y, RowWeights W>
PosteriorOf<X, Y> fit_terms(const Basis& basis, const X& x, const Y& y, const FitOptions& options,
                            const W& weights) {
  const auto summary = summarize(basis, x, y, weights);
  const auto tuned = with_memory(Access::state(summary).peak(), [&] {
    return options.shared_unit
               ? linbayes::tune(summary, options)
               : tune(summary, options.intercept, unit_groups(Access::state(basis)));
  });
  return linbayes::fit(summary, tuned.prior);
}

/// The basis with all that it left to the data. Length scales are those of the default fit.
template <RealMatrix X, RealMatrix Y, RowWeights W>
Basis adapt_basis(const Basis& given, const X& x, const Y& y, const W& weights, Fitting fitting,
                  const FitOptions& options) {
  const auto adapt = [&](const BasisState& basis, const Rows& raw) {
    const InputRange range = find_range(raw);
    if (fitting == Fitting::given_prior && range.is_empty()) {
      fail(
          "this basis takes its range from the data, but there are no usable rows; give it bounds");
    }
    const auto find_evidence = [&](const BasisState& trial, double& evidence) {
      const auto ready = Access::make<Basis>(stand_in(trial, raw, range, options.intercept));
      evidence = fit_terms(ready, x, y, options, weights).log_evidence();
    };
    BasisState placed = place_basis(basis, raw, range);
    if (!covers(placed, range.lower.data(), range.upper.data())) {
      placed = extend(placed, range.lower.data(), range.upper.data(), nullptr);
    }
    placed = choose_lengths(placed, fitting == Fitting::self_tuned, find_evidence);
    if (fitting == Fitting::given_prior) {
      return placed;
    }
    return fitting == Fitting::ard ? centre_powers(placed, range, options.intercept)
                                   : stand_in(placed, raw, range, options.intercept);
  };
  return with_memory(Access::state(given).footprint() + Need::of(rows_of(x)) + copy_of(x), [&] {
    const auto basis = Access::make<Basis>(with_inputs(Access::state(given), count_inputs(x, y)));
    return Access::make<Basis>(with_raw_rows(
        basis, x, weights, [&](const Rows& raw) { return adapt(Access::state(basis), raw); }));
  });
}

}  // namespace linbayes::detail
