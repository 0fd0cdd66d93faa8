#pragma once

#include <algorithm>
#include <iterator>
#include <optional>

#include "linbayes/detail/bases/basis_state.hpp"

// How the parts of a basis lean on one another.
namespace linbayes::detail {

/// Where the functions of a part start, without its set s: the first part that has just the others,
/// or -1 for the intercept. A constant that is added to that set's functions goes there.
inline std::optional<Index> find_margin(const BasisState& basis, const BasisPart& part, Index s,
                                        Intercept intercept) {
  if (part.sets.size() == 1) {
    return intercept == Intercept::yes ? std::optional<Index>(-1) : std::nullopt;
  }
  BasisPart rest = part;
  rest.sets.erase(rest.sets.begin() + s);
  const auto found = std::find(basis.parts.begin(), basis.parts.end(), rest);
  if (found == basis.parts.end() ||
      std::find(rest.sets.begin(), rest.sets.end(), item(part.sets, s)) != rest.sets.end()) {
    return std::nullopt;
  }
  return item(basis.starts, found - basis.parts.begin());
}

/// Calls `use` with the places of the part and of the set, wherever the basis has these functions.
template <std::invocable<Index, Index> Use>
void for_each_copy(const BasisState& basis, const FunctionSet& set, const Use& use) {
  for (Index k = 0; k < std::ssize(basis.parts); ++k) {
    const auto& sets = item(basis.parts, k).sets;
    for (Index s = 0; s < std::ssize(sets); ++s) {
      if (item(sets, s).columns == set.columns && item(sets, s) == set) {
        use(k, s);
      }
    }
  }
}

/// Whether constants may be added to a set's functions, wherever they stand, with no change to the
/// basis's span.
inline bool may_shift(const BasisState& basis, const FunctionSet& set, Intercept intercept) {
  bool may = true;
  for_each_copy(basis, set, [&](Index k, Index s) {
    may = may && find_margin(basis, item(basis.parts, k), s, intercept);
  });
  return may;
}

}  // namespace linbayes::detail
