#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"

// What becomes of rows beyond the range of a basis.
namespace linbayes::detail {

/// The most functions that a part may gain beyond its splines' knots.
inline constexpr Index most_added_functions = 2000;

[[noreturn]] LINBAYES_COLD inline void fail_beyond(const FunctionSet& set, const double* row,
                                                   const char* reason) {
  fail("column ", set.column(0), " of x is ", row[set.column(0)],
       ", which is beyond the range of its basis", reason,
       "; fit again with bounds that cover all rows, as in BSpline(count, lower, upper)");
}

/// How many spans an end of a set lacks, to reach this raw row.
inline double missing_spans(const FunctionSet& set, Index end, const double* row) {
  const auto* const smooth = std::get_if<Smooth>(&set.functions);
  if (smooth != nullptr) {
    const double spans = std::ceil(smooth->spans_to(end, set.z_at(row)));
    return std::max(spans - static_cast<double>(item(smooth->ends(), end).spans), 0.0);
  }
  if (set.limit > 0 && (end == 0 ? -1 : 1) * set.z_at(row) > set.limit) {
    fail_beyond(set, row, ", which took that range from earlier rows and cannot follow");
  }
  return 0;
}

LINBAYES_ENTRY bool covers(const BasisState& basis, const double* lower, const double* upper) {
  double missing = 0;
  for_each_set(basis.parts, [&](const FunctionSet& set) {
    missing += missing_spans(set, 0, lower) + missing_spans(set, 1, upper);
  });
  return missing == 0;
}

/// The old function that function j of an extended set is, or if it is new, a tail.
inline Index source_of(const FunctionSet& old, const FunctionSet& extended, Index j) {
  const auto* const before = std::get_if<Smooth>(&old.functions);
  if (before == nullptr || j < before->first_cubic(1)) {
    return j;
  }
  const Index above = j - std::get<Smooth>(extended.functions).first_cubic(1);
  return 0 <= above && above < 2 * before->ends()[1].spans ? before->first_cubic(1) + above
                                                           : old.asked_size();
}

LINBAYES_ENTRY BasisState extend(const BasisState& basis, const double* lower, const double* upper,
                                 PosteriorState* posterior) {
  BasisParts parts = basis.parts;
  Indices sources;
  const FunctionSet* last_extended = nullptr;
  const double* last_row = nullptr;
  for (Index k = 0; k < std::ssize(parts); ++k) {
    BasisPart& part = item(parts, k);
    const double asked = part.product(
        [](const FunctionSet& set) { return set.asked_size() + (set.is<Smooth>() ? 2 : 0); });
    for (FunctionSet& set : part.sets) {
      for (const auto& [end, row] : {std::pair{0, lower}, {1, upper}}) {
        if (const double missing = missing_spans(set, end, row); missing > 0) {
          std::get<Smooth>(set.functions)
              .add_spans(end, static_cast<Index>(std::min<double>(missing, most_added_functions)));
          if (part.product([](const FunctionSet& each) { return each.size(); }) - asked >
              most_added_functions) {
            fail_beyond(set, row, ", and to follow it would take over 2000 more functions");
          }
          last_extended = &set;
          last_row = row;
        }
      }
    }
    const auto& old_sets = item(basis.parts, k).sets;
    for (const Index source :
         part.fold_functions(Index{0}, [&](Index earlier, const FunctionSet& set, Index j) {
           const FunctionSet& old = item(old_sets, &set - part.sets.data());
           return earlier * old.size() + source_of(old, set, j);
         })) {
      sources.push_back(item(basis.starts, k) + source);
    }
  }
  if (posterior != nullptr && last_extended != nullptr) {
    if (!can_add_inputs(*posterior, sources)) {
      fail_beyond(*last_extended, last_row, ", and its prior says nothing of the curve there");
    }
    add_inputs(*posterior, sources);
  }
  return BasisState(std::move(parts));
}

}  // namespace linbayes::detail
