#pragma once

#include "linbayes/detail/input/row_notes.hpp"
#include "linbayes/detail/linalg/factor.hpp"

namespace linbayes::detail {

/// The state that a Summary and a Posterior share.
struct FactoredRows {
  Factor factor;
  Tally tally;

  /// Counts a row of [X Y], and its errors.
  LINBAYES_INLINE void take_notes(const RowNotes& notes, const Layout& layout, const double* row) {
    if (notes.errors.has_any()) {
      notes.errors.add_to(factor.given_errors() + 1, layout, row, notes.weight);
    }
    tally += notes.tally();
  }

  /// What a batch call takes at its peak: a copy of the factor, a pilot, a Gram matrix and a part
  /// of one, and a block.
  [[nodiscard]] static Need peak(Index size) { return 4 * Need::of(size + 8, size + 100); }
};

}  // namespace linbayes::detail
