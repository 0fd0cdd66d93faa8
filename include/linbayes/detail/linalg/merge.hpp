#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/kernels/absorb.hpp"
#include "linbayes/detail/kernels/block.hpp"
#include "linbayes/detail/kernels/reflect.hpp"
#include "linbayes/detail/linalg/one_row.hpp"

namespace linbayes::detail {

/// Adds a packed block, which is 0 before column `first`, and uses it up. `rows_left` counts its
/// rows and those that will follow.
LINBAYES_OUTLINE inline void add_block(Triangle& factor, BlockView block, Index first,
                                       Index rows_left) {
  constexpr Index fewest_rows_to_reflect = 8;

  // A rotated row fills one empty row of the factor at most, where reflections would fill them all
  // with rounding errors. So wide data keep their exact rank, and cost only what that rank needs.
  if (block.rows >= fewest_rows_to_reflect && factor.rank() + rows_left >= factor.size() - first) {
    dispatch<Reflect>(factor.view(), block, first, factor.size());
    return;
  }
  for (Index i = 0; i < block.rows; ++i) {
    add_row(factor, first, block.column(first) + i, block.stride);
  }
}

/// Adds the source's errors, and its mean as an observation of its total weight.
LINBAYES_OUTLINE inline void merge_means(Factor& target, const Factor& source, Selection columns) {
  for (Index j = 1; j < target.size(); ++j) {
    target.given_errors()[j] += source.given_errors()[columns[j]];
  }
  if (source.total_weight() == 0) {
    return;
  }
  const double earlier_weight = target.total_weight();
  // The first mean has nothing to be rotated against.
  const bool is_first = target.intercept() == Intercept::yes && earlier_weight == 0;
  const auto write_mean = [&](double* row) {
    for (Index j = 1; j < target.size(); ++j) {
      row[j] = source.origin()[columns[j]];
    }
    if (target.is_outweighed_by(source.total_weight())) {
      target.move_origin(row);
    }
    const double scale = is_first ? 1 : std::sqrt(source.total_weight());
    row[0] = target.constant() * scale;
    for (Index j = 1; j < target.size(); ++j) {
      row[j] = (row[j] - target.origin()[j] + source.unit(0, columns[j])) * scale;
    }
  };
  if (is_first) {
    write_mean(target.pending_row());
    std::swap_ranges(target.row(0), target.row(0) + target.size(), target.pending_row());
    std::fill_n(target.pending_row(), target.size(), 0.0);
    target.pivots()[0] = source.total_weight();
  } else {
    add_row(target, 0, write_mean);
    target.follow_mean(earlier_weight);
  }
}

/// Adds the centred rows of a small factor with the same columns, which are staggered as they lie.
inline void merge_few_rows(Factor& target, const Factor& source) {
  const Index stride = target.stride();
  Scratch rows(target.size() * stride);
  for (Index i = 1; i < target.size(); ++i) {
    copy_scaled(rows.data() + i * stride, std::sqrt(source.pivot(i)), source.row(i), stride);
  }
  dispatch<AbsorbRows>(target.view(), rows.data() + stride, target.size() - 1, Index{1},
                       target.size());
}

/// Adds the rows that `source` stands for to `target`. Column j of the target is column
/// `columns[j]` of the source; the constant comes first in both. It allocates before it changes
/// anything.
LINBAYES_OUTLINE inline void merge(Factor& target, const Factor& source, Selection columns) {
  const Index size = target.size();
  const bool same_columns = columns.indices == nullptr && size == source.size();
  if (same_columns && target.intercept() == source.intercept() && target.rank() == 0) {
    target = source;
    return;
  }
  Index left = source.rank(1);
  constexpr Index most_to_absorb = 14;
  if (same_columns && size <= most_to_absorb && target.rank(1) + left >= size - 1) {
    merge_means(target, source, columns);
    merge_few_rows(target, source);
    return;
  }
  // Short blocks, since each starts further right than the last.
  Block block(std::min(left, 3 * BlockView::row_step), size);
  merge_means(target, source, columns);
  for (Index i = 1; left > 0; left -= block.capacity()) {
    const Index first = same_columns ? i : 1;
    const BlockView view = block.view(std::min(left, block.capacity()));
    for (Index row = 0; row < view.rows; ++i) {
      if (!is_zero(source.pivot(i))) {
        const double scale = std::sqrt(source.pivot(i));
        for (Index j = round_down(first, panel_width); j < size; ++j) {
          view.column(j)[row] = scale * source.unit(i, columns[j]);
        }
        ++row;
      }
    }
    add_block(target, view, first, left);
  }
}

inline void merge(Factor& target, const Factor& source) {
  merge(target, source, Selection{source.size()});
}

}  // namespace linbayes::detail
