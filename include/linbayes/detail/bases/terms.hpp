#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/bases/make_set.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"
#include "linbayes/detail/tuning/results.hpp"

namespace linbayes::detail {

/// Whether the default fit chose a precision for each of the basis's terms.
inline bool has_tuned_terms(const BasisState& basis, const PosteriorState& state) {
  return state.prior->spent.dof > 0 && !state.factored.widening &&
         state.terms().size() == 1 + basis.size && state.factored.is_proper();
}

/// The functions of each term of part k. A product's terms are those of its sets, multiplied out.
inline std::vector<Indices> terms_of(const BasisState& basis, Index k) {
  const Indices labels =
      item(basis.parts, k)
          .fold_functions(Index{0}, [](Index earlier, const FunctionSet& set, Index j) {
            return earlier * set.term_count() + set.term_of(j);
          });
  std::vector<Indices> terms(labels.empty() ? 0 : static_cast<std::size_t>(labels.back() + 1));
  for (Index j = item(basis.starts, k); const Index label : labels) {
    item(terms, label).push_back(j++);
  }
  return terms;
}

LINBAYES_ENTRY UnitGroups unit_groups(const BasisState& basis) {
  UnitGroups groups;
  for (Index k = 0; k < std::ssize(basis.parts); ++k) {
    const BasisPart& part = item(basis.parts, k);
    const auto factor = std::find_if(part.sets.begin(), part.sets.end(),
                                     [](const FunctionSet& set) { return set.is<Levels>(); });
    const Indices codes =
        part.fold_functions(Index{0}, [&](Index earlier, const FunctionSet& set, Index j) {
          return &set == std::to_address(factor) ? j : earlier;
        });
    for (Indices& term : terms_of(basis, k)) {
      if (term.size() < 2) {
        continue;
      }
      UnitGroup& group = groups.emplace_back(UnitGroup{std::move(term)});
      if (factor != part.sets.end()) {
        group.factor = factor->column(0);
        for (const Index j : group.inputs) {
          group.codes.push_back(item(codes, j - item(basis.starts, k)));
        }
      }
    }
  }
  return groups;
}

LINBAYES_ENTRY BasisState isolate_part(const BasisState& basis, Index k, const Vector& values) {
  const auto constants = [&](Index first, Index end) -> BasisPart {
    const auto fill = [own = Vector::copy_of(values.data() + first, end - first)](BlockView /*z*/,
                                                                                  BlockView block) {
      for (Index j = 0; j < own.size(); ++j) {
        std::fill_n(block.column(j), block.rows, own[j]);
      }
    };
    return {{over_raw(CustomFunctions{end - first, fill}, basis.inputs, false)}};
  };
  return BasisState(BasisParts{constants(0, item(basis.starts, k)), item(basis.parts, k),
                               constants(item(basis.starts, k + 1), basis.size)});
}

}  // namespace linbayes::detail
