#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <utility>
#include <vector>

#include "linbayes/detail/bases/function_set.hpp"

namespace linbayes::detail {

/// Every product of one function from each set. The last set's changes fastest.
struct BasisPart {
  std::vector<FunctionSet> sets;

  bool operator==(const BasisPart&) const = default;

  /// The product of `count` over the sets, with no overflow.
  template <std::invocable<const FunctionSet&> Count>
  [[nodiscard]] double product(const Count& count) const {
    double result = 1;
    for (const FunctionSet& set : sets) {
      result *= static_cast<double>(count(set));
    }
    return result;
  }

  [[nodiscard]] Index size() const {
    return checked_width("basis functions",
                         product([](const FunctionSet& set) { return set.size(); }));
  }

  /// For each of its functions, 1 if it stands for one that the user asked for, and otherwise 0.
  [[nodiscard]] std::vector<int> asked_marks() const {
    return fold_functions(1, [](int earlier, const FunctionSet& set, Index j) {
      return j < set.asked_size() ? earlier : 0;
    });
  }

  template <class Kind>
  [[nodiscard]] bool has() const {
    return std::any_of(sets.begin(), sets.end(),
                       [](const FunctionSet& set) { return set.is<Kind>(); });
  }

  /// For each of its functions, `fold(earlier, set, j)` over the sets, from `start`. Here j is the
  /// function of that set.
  template <class Value, std::invocable<const Value&, const FunctionSet&, Index> Fold>
  [[nodiscard]] std::vector<Value> fold_functions(const Value& start, const Fold& fold) const {
    std::vector<Value> values(size() > 0 ? 1 : 0, start);
    for (const FunctionSet& set : sets) {
      for (const Value& earlier : std::exchange(values, {})) {
        for (Index j = 0; j < set.size(); ++j) {
          values.push_back(fold(earlier, set, j));
        }
      }
    }
    return values;
  }
};

using BasisParts = std::vector<BasisPart>;

template <class Parts, class Use>
void for_each_set(Parts& parts, const Use& use) {
  for (auto& part : parts) {
    for (auto& set : part.sets) {
      use(set);
    }
  }
}

/// A Basis's state: its parts, whose functions follow one another.
struct BasisState {
  BasisParts parts;
  Indices starts{0};  ///< Of each part's functions, and then their end.
  Index size = 0;
  Index inputs = 0;
  bool has_levels = false;
  bool has_ends = false;  ///< Whether some rows would be refused, or would extend it.

  explicit BasisState(FunctionSet set) : BasisState(BasisParts{{{std::move(set)}}}) {}

  LINBAYES_OUTLINE explicit BasisState(BasisParts all_parts) : parts(std::move(all_parts)) {
    for (const BasisPart& part : parts) {
      starts.push_back(size = checked_width("basis functions", size + part.size()));
    }
    for_each_set(parts, [this](const FunctionSet& set) {
      for (const Index column : set.columns) {
        check_index("a column", column, most_inputs);
        inputs = std::max(inputs, column + 1);
      }
      has_levels = has_levels || set.is<Levels>();
      has_ends = has_ends || set.is<Smooth>() || set.limit > 0;
    });
  }

  [[nodiscard]] Need footprint() const { return Need::of(size + 16, inputs + 24); }

  template <std::predicate<const FunctionSet&> Test>
  [[nodiscard]] bool has_set(const Test& test) const {
    bool found = false;
    for_each_set(parts, [&](const FunctionSet& set) { found = found || test(set); });
    return found;
  }

  [[nodiscard]] bool awaits_range() const {
    return has_set([](const FunctionSet& set) { return set.awaits_range(); });
  }
  [[nodiscard]] bool has_stand_ins() const {
    return has_set([](const FunctionSet& set) { return set.is_stand_in; });
  }
  [[nodiscard]] bool has_custom_functions() const {
    return has_set([](const FunctionSet& set) { return set.is<CustomFunctions>(); });
  }

  /// Whether powers may be centred. A curve with a user's own functions is saved as its posterior
  /// alone, which must then suit the basis as it was given.
  [[nodiscard]] bool may_centre() const { return !has_custom_functions(); }

  /// The one column of x that a part reads.
  [[nodiscard]] Index lone_column(Index part) const {
    check_index("the part", part, std::ssize(parts));
    const std::vector<FunctionSet>& sets = item(parts, part).sets;
    for (const FunctionSet& set : sets) {
      if (set.inputs() != 1 || set.columns != sets.front().columns) {
        fail("part ", part,
             " does not read just one column of x; pass its effect along a slice to bands");
      }
    }
    return sets.front().column(0);
  }

  void check_has_range() const {
    if (awaits_range()) {
      fail(
          "this basis takes its range or its length scale from the data; give it bounds or a "
          "length, or use fit with rows");
    }
  }
};

}  // namespace linbayes::detail
