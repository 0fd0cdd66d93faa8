#pragma once

#include <algorithm>

#include "linbayes/detail/base/threads.hpp"
#include "linbayes/detail/input/row_notes.hpp"
#include "linbayes/detail/input/table.hpp"
#include "linbayes/detail/linalg/factor.hpp"

namespace linbayes::detail {

struct SparseRoutes;

inline void check_columns(const char* name, const Table& table, Index expected) {
  if (table.columns() != expected) {
    fail(name, " must have as many columns as the model takes, ", expected, ", but it has ",
         table.columns(), " columns");
  }
}

inline void check_rows(const char* name, const Table& table, Index expected) {
  if (table.rows() != expected) {
    fail(name, " must have one row for each of the ", expected, " rows of X, but it has ",
         table.rows());
  }
}

/// One call's rows, as the columns [1 X Y] of a factor.
struct Rows {
  const Table& x;
  Selection inputs;      ///< The columns of X that the model uses.
  const Table* y;        ///< Absent for predictions, which leave Y at the origin.
  const Table* weights;  ///< Absent if all are 1.
  WeightKind kind;
  const Threads* threads = nullptr;

  /// Set if X is sparse. A program with no sparse rows then never compiles their routes.
  const SparseRoutes* sparse = nullptr;

  [[nodiscard]] Index size() const { return x.rows(); }
  [[nodiscard]] Index outputs() const { return y != nullptr ? y->columns() : 0; }
  [[nodiscard]] double weight(Index row) const {
    return weights != nullptr ? weights->at(row, 0) : 1;
  }

  [[nodiscard]] Rows with_weights(const Table& table, WeightKind own_kind) const {
    return {x, inputs, y, &table, own_kind, threads, sparse};
  }

  void copy_weights(Index first, Index count, double* target) const {
    if (weights != nullptr) {
      weights->copy_column(0, first, count, target);
    } else {
      std::fill_n(target, count, 1.0);
    }
  }

  /// Null unless the caller has threads, and all the tables allow them.
  [[nodiscard]] const Threads* usable_threads() const {
    const auto is_safe = [](const Table* table) {
      return table == nullptr || table->is_thread_safe();
    };
    return threads != nullptr && is_safe(&x) && is_safe(y) && is_safe(weights) ? threads : nullptr;
  }

  /// The relative error of column j > 0 of [1 X Y], beyond a double's.
  [[nodiscard]] double rounding(Index j) const {
    return j <= inputs.count ? x.rounding() : y->rounding();
  }
  [[nodiscard]] bool has_floats() const {
    return x.rounding() > 0 || (y != nullptr && y->rounding() > 0);
  }

  /// For the block after this one, unless the model skips inputs.
  [[nodiscard]] Lookahead after(Index first, BlockView block) const {
    return inputs.count == x.columns() ? x.lookahead(first + block.rows, block.rows) : Lookahead();
  }

  /// Checks the tables' sizes against each other and against the model's.
  LINBAYES_OUTLINE void check_sizes(Index all_inputs, Index all_outputs) const {
    check_columns("X", x, all_inputs);
    if (y != nullptr) {
      check_rows("y", *y, size());
      check_columns("y", *y, all_outputs);
    }
    if (weights != nullptr) {
      check_rows("weights", *weights, size());
      check_columns("weights", *weights, 1);
    }
  }

  /// Fails at the first value that is NaN or too large, if there is one. It is slow, so callers run
  /// it only after a result has shown that there may be.
  LINBAYES_COLD void check_values() const {
    for (Index row = 0; row < size(); ++row) {
      if (weight(row) > 0) {
        x.check_row("X", row, inputs, value_limit(weight(row)));
      }
      if (weight(row) > 0 && y != nullptr) {
        y->check_row("y", row, Selection{outputs()}, value_limit(weight(row)));
      }
    }
  }

  /// The raw value in column j > 0 of [1 X Y].
  [[nodiscard]] double at(Index row, Index j) const {
    return j <= inputs.count ? x.at(row, inputs[j - 1]) : y->at(row, j - 1 - inputs.count);
  }

  /// Fills a block with the rows from `first` on, shifted to the origin and scaled.
  LINBAYES_OUTLINE void pack(Index first, Frame frame, BlockView block,
                             const double* row_scales) const {
    copy_scaled(block.data, frame.constant, row_scales, block.rows);
    const auto pack_part = [&](const Table& table, Selection selection, Index column) {
      const BlockView part{block.column(column), block.stride, block.rows, selection.count};
      table.pack(first, selection, {part, frame.origin + column, row_scales});
    };
    pack_part(x, inputs, 1);
    if (y != nullptr) {
      pack_part(*y, Selection{outputs()}, 1 + inputs.count);
    }
  }

  /// The same, with each row scaled by the root of its weight.
  LINBAYES_OUTLINE void pack_weighted(Index first, Frame frame, BlockView block,
                                      double* row_scales) const {
    if (weights == nullptr) {
      pack(first, frame, block, row_scales);
      return;
    }

    weights->copy_column(0, first, block.rows, row_scales);
    take_roots(row_scales, block.rows);
    pack(first, frame, block, row_scales);
    // A row of weight 0 is ignored whatever it holds, and NaN times 0 is still NaN.
    const bool has_zeros = count_nonzero(row_scales, block.rows) < block.rows;
    for (Index i = 0; has_zeros && i < block.rows; ++i) {
      for (Index j = 0; is_zero(row_scales[i]) && j < block.columns; ++j) {
        block.column(j)[i] = 0;
      }
    }
  }
};

}  // namespace linbayes::detail
