#pragma once

#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// block(i, j) = (source(i, selection[j]) - origin[j]) * row_scales[i]
struct Pack {
  template <class L, Real Source>
  LINBAYES_INLINE static void run(Strided<Source> source, Selection selection,
                                  const PackTarget* target) {
    const auto [block, origin, row_scales] = *target;
    const Index whole = round_down(block.rows, line);
    // Read along the source's own order: down whole columns, or across a few rows at a time.
    if (source.row_step == 1) {
      for (Index j = 0; j < selection.count; ++j) {
        const Source* from = source.data + selection[j] * source.column_step;
        double* to = block.column(j);
        const double shift = origin[j];
        for (Index i = 0; i < whole; i += L::width) {
          ((L::load(from + i) - shift) * L::load(row_scales + i)).store(to + i);
        }
      }
    } else {
      for (Index first = 0; first < whole; first += line) {
        for (Index j = 0; j < selection.count; ++j) {
          const Source* from = source.data + selection[j] * source.column_step;
          const double shift = origin[j];
          LINBAYES_UNROLL
          for (Index lane = 0; lane < line; lane += L::width) {
            const Index i = first + lane;
            const L values = L::gather(from + i * source.row_step, source.row_step);
            ((values - shift) * L::load(row_scales + i)).store(block.column(j) + i);
          }
        }
      }
    }
    for (Index i = whole; i < block.rows; ++i) {
      for (Index j = 0; j < selection.count; ++j) {
        const double value = source.data[i * source.row_step + selection[j] * source.column_step];
        block.column(j)[i] = (value - origin[j]) * row_scales[i];
      }
    }
  }
};

}  // namespace linbayes::detail
