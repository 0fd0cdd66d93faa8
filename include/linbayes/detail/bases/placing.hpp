#pragma once

#include <algorithm>
#include <random>
#include <utility>
#include <variant>
#include <vector>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/bases/input_range.hpp"

// What a basis leaves to its first rows: bounds, knots, and how many columns to read.
namespace linbayes::detail {

/// If `centred`, maps the range to [-1, 1]; and otherwise into it, by scaling alone.
inline void take_range(FunctionSet& set, const InputRange& range, bool centred = true) {
  set.centre = set.radius = Vector(set.inputs());
  for (Index j = 0; j < set.inputs(); ++j) {
    const double lower = range.lower[set.column(j)];
    const double upper = range.upper[set.column(j)];
    set.centre[j] = centred ? (lower + upper) / 2 : 0;
    set.radius[j] = std::max(upper - set.centre[j], set.centre[j] - lower);
    if (!(centred ? range.varies(set.column(j)) : set.radius[j] > 0)) {
      set.radius[j] = 1;
    }
  }
}

/// Beside a value so far off, such as a code for "missing", rounding would hide the others' bends.
inline void check_resolved(const std::vector<double>& values, Index column) {
  const double lower = quantile_of(values, 0.25);
  const double upper = quantile_of(values, 0.75);
  if (upper - lower < 1e-9 * (values.back() - values.front())) {
    fail("a spline cannot resolve column ", column, " of x: it runs from ", values.front(), " to ",
         values.back(), ", but half its values lie between ", lower, " and ", upper,
         "; leave out the far rows, or take logs");
  }
}

/// Moves the inner knots to quantiles of these distinct values, unless rounding would join two.
inline void place_knots(FunctionSet& set, const std::vector<double>& values) {
  const auto& splines = std::get<Splines>(set.functions);
  Vector knots = splines.knots();
  for (Index i = 1; i < splines.spans(); ++i) {
    const double probability = static_cast<double>(i) / static_cast<double>(splines.spans());
    knots[i] = (quantile_of(values, probability) - set.centre[0]) / set.radius[0];
    if (const bool rises = knots[i - 1] < knots[i] && knots[i] < 1; !rises) {
      return;
    }
  }
  set.functions = Splines(std::move(knots), splines.degree(), false);
}

LINBAYES_ENTRY BasisState place_basis(const BasisState& basis, const Rows& raw,
                                      const InputRange& range) {
  BasisParts parts = basis.parts;
  for_each_set(parts, [&](FunctionSet& set) {
    if (!set.awaits_range()) {
      return;
    }
    take_range(set, range);
    auto* const bumps = std::get_if<Bumps>(&set.functions);
    if (bumps != nullptr && set.length == Length::evidence) {  // Their centres are still raw.
      for (Index j = 0; j < set.inputs(); ++j) {
        transform(
            bumps->size(), bumps->centres.column(j),
            [&](const auto& value) { return (value - set.centre[j]) / set.radius[j]; },
            bumps->centres.column(j));
      }
    } else if (bumps != nullptr || set.is<Splines>()) {
      set.limit_to_range();
    }
    if (set.is<Splines>() && !range.is_empty() && range.varies(set.column(0))) {
      std::vector<double> values = find_distinct(raw, set.column(0));
      check_resolved(values, set.column(0));
      place_knots(set, thinned(std::move(values)));
    }
  });
  return BasisState(std::move(parts));
}

LINBAYES_ENTRY BasisState with_inputs(const BasisState& basis, Index inputs) {
  BasisParts parts = basis.parts;
  for_each_set(parts, [&](FunctionSet& set) {
    if (set.seed) {
      std::mt19937_64 engine(*std::exchange(set.seed, std::nullopt));
      set.columns = first_indices(checked_count("inputs", checked_width("inputs", inputs), 1));
      set.functions = Waves::drawn(set.size(), inputs, engine);
    }
  });
  return BasisState(std::move(parts));
}

}  // namespace linbayes::detail
