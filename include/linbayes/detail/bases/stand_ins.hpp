#pragma once

#include <algorithm>
#include <utility>
#include <variant>

#include "linbayes/detail/bases/margins.hpp"
#include "linbayes/detail/bases/placing.hpp"

// Functions that stand in for those that the user asked for. They have the same span over the data.
namespace linbayes::detail {

/// Powers depend on the origin and are nearly collinear, so they become Chebyshev polynomials over
/// the data. If they may not shift, they are only scaled.
inline void stand_in_for_powers(FunctionSet& set, const InputRange& range, bool shifts) {
  // An input with no range has no unit to share. Its plain powers are 0, and so dormant.
  set.shares_unit = shifts && std::all_of(set.columns.begin(), set.columns.end(),
                                          [&](Index j) { return range.varies(j); });
  set.functions =
      Polynomials(std::get<Polynomials>(set.functions).degree(), set.inputs(), set.shares_unit);
  take_range(set, range, shifts);
  set.is_stand_in = true;
}

/// Splines that cannot bend become their running sums, under which the prior favours small steps.
inline void stand_in_for_splines(FunctionSet& set, const InputRange& range, bool shifts) {
  const Splines splines = std::get<Splines>(set.functions);
  if (Smooth::suits(splines) && !range.is_empty() && range.varies(set.column(0))) {
    set.functions =
        Smooth(splines, shifts,
               {{{-std::min(splines.knot(0), set.z_at(range.lower.data()))},
                 {std::max(splines.knot(splines.spans()), set.z_at(range.upper.data()))}}});
    set.limit = 0;
  } else {
    set.functions = Splines(splines.knots(), splines.degree(), true);
  }
  set.is_stand_in = true;
}

/// An input's origin would otherwise decide how much of its products goes to their margins.
inline void stand_in_for_lines(FunctionSet& set, const Rows& raw) {
  for (Index j = 0; j < set.inputs(); ++j) {
    set.centre[j] = quantile_of(thinned(find_distinct(raw, set.column(j))), 0.5);
  }
  set.is_stand_in = true;
}

/// Calls `change` with a copy of each set, and with the set itself.
template <std::invocable<FunctionSet&, const FunctionSet&> Change>
BasisState change_sets(const BasisState& basis, const Change& change) {
  BasisParts parts = basis.parts;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (std::size_t s = 0; s < parts[k].sets.size(); ++s) {
      change(parts[k].sets[s], basis.parts[k].sets[s]);
    }
  }
  return BasisState(std::move(parts));
}

LINBAYES_ENTRY BasisState stand_in(const BasisState& basis, const Rows& raw,
                                   const InputRange& range, Intercept intercept) {
  return change_sets(basis, [&](FunctionSet& set, const FunctionSet& asked) {
    const auto* const powers = std::get_if<Polynomials>(&asked.functions);
    if (asked.is_stand_in && !asked.has_higher_powers()) {
      return;
    }
    if (powers != nullptr && !powers->is_chebyshev()) {
      stand_in_for_powers(set, range, may_shift(basis, asked, intercept));
    } else if (asked.is<Splines>()) {
      stand_in_for_splines(set, range, may_shift(basis, asked, intercept));
    } else if (asked.is<Lines>() && !range.is_empty() && may_shift(basis, asked, intercept)) {
      bool is_in_product = false;
      for_each_copy(basis, asked, [&](Index k, Index /*s*/) {
        is_in_product = is_in_product || item(basis.parts, k).sets.size() > 1;
      });
      if (is_in_product) {
        stand_in_for_lines(set, raw);
      }
    }
  });
}

LINBAYES_ENTRY BasisState centre_powers(const BasisState& basis, const InputRange& range,
                                        Intercept intercept) {
  return change_sets(basis, [&](FunctionSet& set, const FunctionSet& asked) {
    if (asked.has_higher_powers() && basis.may_centre() && may_shift(basis, asked, intercept)) {
      set.centre_on(range.middle().data());
    }
  });
}

}  // namespace linbayes::detail
