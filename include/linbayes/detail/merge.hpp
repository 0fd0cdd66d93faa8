#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/factor.hpp"
#include "linbayes/detail/kernels/pack.hpp"
#include "linbayes/detail/kernels/reflect.hpp"

namespace linbayes::detail {

/// Adds a packed block, which is 0 before column `first`, and uses it up.
inline void add_block(Factor<>& factor, BlockView block, Index first = 0) {
  constexpr Index fewest_rows_to_reflect = 8;
  Index rank = 0;
  for (Index j = 0; j < factor.size(); ++j) {
    rank += is_zero(factor.pivot(j)) ? 0 : 1;
  }
  // A rotated row fills one empty row of the factor at most, where reflections would fill them all
  // with rounding errors. So wide data keep their exact rank, and cost only what that rank needs.
  if (block.rows >= fewest_rows_to_reflect && rank + block.rows >= factor.size() - first) {
    dispatch<Reflect>(factor.view(), block, first, factor.size());
    return;
  }
  for (Index i = 0; i < block.rows; ++i) {
    for (Index j = first; j < block.columns; ++j) {
      factor.pending_row()[j] = block.column(j)[i];
    }
    factor.rotate_pending_row(first);
  }
}

/// Adds the rows that `source` stands for to `target`. Column j of the target is column
/// `columns[j]` of the source; the constant comes first in both.
inline void merge(Factor<>& target, const Factor<>& source, Selection columns) {
  const Index size = target.size();
  const bool same_columns = columns.indices == nullptr && size == source.size();
  if (same_columns && target.intercept() == source.intercept() && target.is_empty()) {
    target = source;
    return;
  }

  // The source's mean, as an observation of its total weight. The other rows are centred.
  if (source.total_weight() > 0) {
    double* row = target.pending_row();
    for (Index j = 1; j < size; ++j) {
      row[j] = source.origin()[columns[j]];
    }
    if (target.is_outweighed_by(source.total_weight())) {
      target.move_origin(row);
    }
    const double scale = std::sqrt(source.total_weight());
    row[0] = target.constant() * scale;
    for (Index j = 1; j < size; ++j) {
      row[j] = (row[j] - target.origin()[j] + source.unit(0, columns[j])) * scale;
    }
    target.rotate_pending_row();
  }

  // Short blocks, since each starts further right than the last.
  constexpr Index most_rows = 3 * BlockView::row_step;
  Block block(std::min(source.size(), most_rows), size);
  const BlockView whole = block.view(block.capacity());
  for (Index i = 1; i < source.size();) {
    const Index first = same_columns ? i : 1;
    Index rows = 0;
    for (; i < source.size() && rows < block.capacity(); ++i) {
      if (!is_zero(source.pivot(i))) {
        const double scale = std::sqrt(source.pivot(i));
        for (Index j = round_down(first, panel_width); j < size; ++j) {
          whole.column(j)[rows] = scale * source.unit(i, columns[j]);
        }
        ++rows;
      }
    }
    add_block(target, block.view(rows), first);
  }
}

inline void merge(Factor<>& target, const Factor<>& source) {
  merge(target, source, Selection{source.size()});
}

}  // namespace linbayes::detail
