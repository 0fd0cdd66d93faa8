#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <memory>
#include <utility>
#include <variant>
#include <vector>

#include "linbayes/detail/bases/margins.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

// The way back from stand-ins to the functions that the user asked for.
namespace linbayes::detail {

/// For a stand-in, over [1, its functions].
inline Steps steps_of(const FunctionSet& set) {
  if (const auto* const smooth = std::get_if<Smooth>(&set.functions)) {
    return smooth->steps();
  }
  Steps steps;
  if (const auto* const powers = std::get_if<Polynomials>(&set.functions)) {
    const SparseRows functions = powers->to_powers(set.centre, set.radius);
    for (Index j = 0; j < set.size(); ++j) {
      for (const auto [monomial, value] : functions[j]) {
        steps.push_back({monomial, 1 + j, value});
      }
    }
  }
  for (Index j = 1; j <= set.size() && set.is<Lines>(); ++j) {
    steps.push_back({0, j, -set.centre[j - 1]});
  }
  for (Index j = 2; j <= set.size() && set.is<Splines>(); ++j) {
    steps.push_back({j, j - 1, 1});
  }
  return steps;
}

/// Takes those steps in set s of part k, for every function of its other sets.
inline void append_steps(CoefficientChange& change, const Steps& steps, const BasisState& basis,
                         Index k, Index s, Intercept intercept) {
  const BasisPart& part = item(basis.parts, k);
  const Index first = intercept == Intercept::yes ? 1 : 0;
  const std::optional<Index> margin = find_margin(basis, part, s, intercept);
  const Index size = item(part.sets, s).size();
  Index later = 1;
  for (Index other = s + 1; other < std::ssize(part.sets); ++other) {
    later *= item(part.sets, other).size();
  }
  for (Index other = 0, count = part.size(); other * size < count; ++other) {
    const Index start =
        first + item(basis.starts, k) + other / later * later * size + other % later;
    for (const auto [target, source, weight] : steps) {
      if (target > 0 || margin) {
        change.steps.push_back(
            {target > 0 ? start + (target - 1) * later : first + margin.value_or(0) + other,
             start + (source - 1) * later, weight});
      }
    }
  }
}

/// Takes the steps of each chosen set. It changes in all its parts at once, so that a product and
/// its margin always agree on their other sets.
template <std::predicate<const FunctionSet&> Choose>
void append_steps_of(CoefficientChange& change, const BasisState& basis, Intercept intercept,
                     const Choose& is_chosen) {
  for_each_set(basis.parts, [&](const FunctionSet& set) {
    if (!is_chosen(set)) {
      return;
    }
    const FunctionSet* earliest = nullptr;
    for_each_copy(basis, set, [&](Index k, Index s) {
      earliest = earliest != nullptr ? earliest : &item(item(basis.parts, k).sets, s);
      if (earliest == &set) {
        append_steps(change, steps_of(set), basis, k, s, intercept);
      }
    });
    change.has_crossing_paths = change.has_crossing_paths || set.is<Smooth>();
  });
}

LINBAYES_ENTRY CoefficientChange to_asked_functions(const BasisState& basis, Intercept intercept) {
  const Index first = intercept == Intercept::yes ? 1 : 0;
  CoefficientChange change{first + basis.size};
  append_steps_of(change, basis, intercept, [](const FunctionSet& set) { return set.is_stand_in; });
  if (basis.has_set([](const FunctionSet& set) { return set.asked_size() < set.size(); })) {
    change.shown = first_indices(first);
    for (Index j = first; const BasisPart& part : basis.parts) {
      for (const int is_asked : part.asked_marks()) {
        change.shown.insert(change.shown.end(), static_cast<std::size_t>(is_asked), j++);
      }
    }
  }
  return change;
}

}  // namespace linbayes::detail
