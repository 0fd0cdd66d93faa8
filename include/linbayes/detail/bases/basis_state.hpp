#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "linbayes/detail/bases/basis_part.hpp"

namespace linbayes::detail {

/// A Basis's state: its parts, whose functions follow one another.
struct BasisState {
  std::vector<BasisPart> parts;
  Index size = 0;
  Index inputs = 0;

  explicit BasisState(std::vector<BasisPart> all_parts) : parts(std::move(all_parts)) {
    for (const BasisPart& part : parts) {
      size = checked_width("basis functions", size + part.size());
      for (const Index column : part.columns) {
        check_index("a column", column, most_inputs);
        inputs = std::max(inputs, column + 1);
      }
    }
  }

  [[nodiscard]] Need footprint() const { return Need::of(size + 4, inputs + 4); }

  [[nodiscard]] bool awaits_range() const {
    return std::any_of(parts.begin(), parts.end(),
                       [](const BasisPart& part) { return part.awaits_range(); });
  }
  [[nodiscard]] bool has_stand_ins() const {
    return std::any_of(parts.begin(), parts.end(),
                       [](const BasisPart& part) { return part.is_stand_in; });
  }
  [[nodiscard]] bool has_custom_part() const {
    return std::any_of(parts.begin(), parts.end(),
                       [](const BasisPart& part) { return part.is_custom(); });
  }

  /// Whether powers may be centred. A curve with a user's own functions is saved as its posterior
  /// alone, which must then suit the basis as it was given.
  [[nodiscard]] bool may_centre() const { return !has_custom_part(); }

  void check_has_range() const {
    if (awaits_range()) {
      fail("this basis takes its range from the data; give it bounds, or use fit with rows");
    }
  }
};

}  // namespace linbayes::detail
