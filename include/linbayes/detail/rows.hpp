#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/factor.hpp"
#include "linbayes/detail/table.hpp"
#include "linbayes/detail/threads.hpp"
#include "linbayes/error.hpp"

namespace linbayes::detail {

enum class WeightKind : std::uint8_t { none, precision, count };

/// What must be known of the rows, beyond their factor.
struct Tally {
  double count = 0;        ///< Rows of positive precision weight, plus all counts. Exact to 2^53.
  double log_weights = 0;  ///< The sum of the logs of the positive precision weights.

  /// How many times a factor's entries have been rounded: once for each row of positive weight,
  /// and more if they took a route that loses digits.
  double roundings = 0;

  Tally& operator+=(const Tally& other) {
    count += other.count;
    log_weights += other.log_weights;
    roundings += other.roundings;
    return *this;
  }
};

inline bool is_valid_weight(const double& weight) {
  return is_below(weight, square(largest_value)) && weight >= 0;
}

/// The size that the values in a row of this weight must stay under.
inline double value_limit(double weight) {
  return weight > 1 ? largest_value / std::sqrt(weight) : largest_value;
}

/// An estimated error, kept as small as values must be.
inline double bounded_blur(const double& blur, double weight) {
  return is_below(blur, value_limit(weight)) ? blur : value_limit(weight);
}

[[noreturn]] inline void fail_weight(double weight, Index row) {
  fail("weights must be finite, not negative and under ", square(largest_value), ", but row ", row,
       " has ", weight);
}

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

  [[nodiscard]] Index size() const { return x.rows(); }
  [[nodiscard]] double weight(Index row) const {
    return weights != nullptr ? weights->at(row, 0) : 1;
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
  void check_sizes(Index all_inputs, Index outputs) const {
    check_columns("X", x, all_inputs);
    if (y != nullptr) {
      check_rows("y", *y, size());
      check_columns("y", *y, outputs);
    }
    if (weights != nullptr) {
      check_rows("weights", *weights, size());
      check_columns("weights", *weights, 1);
    }
  }

  /// Fails at the first value that is NaN or too large, if there is one. It is slow, so callers run
  /// it only after a result has shown that there may be.
  void check_values() const {
    for (Index row = 0; row < size(); ++row) {
      if (weight(row) > 0) {
        x.check_row(row, inputs, value_limit(weight(row)));
      }
      if (weight(row) > 0 && y != nullptr) {
        check_row_values("y", *y, row, Selection{outputs()}, value_limit(weight(row)));
      }
    }
  }

  /// The raw value in column j > 0 of [1 X Y].
  [[nodiscard]] double at(Index row, Index j) const {
    return j <= inputs.count ? x.at(row, inputs[j - 1]) : y->at(row, j - 1 - inputs.count);
  }

  /// Fills a block with the rows from `first` on, shifted to the origin and scaled.
  void pack(Index first, Frame frame, BlockView block, const double* row_scales) const {
    VectorMap(block.data, block.rows) = frame.constant * ConstVectorMap(row_scales, block.rows);
    const auto pack_from = [&](const Table& table, Selection selection, Index column) {
      const BlockView part{block.column(column), block.stride, block.rows, selection.count};
      table.pack(first, selection, {part, frame.origin + column, row_scales});
    };
    pack_from(x, inputs, 1);
    if (y != nullptr) {
      pack_from(*y, Selection{outputs()}, 1 + inputs.count);
    }
  }

  /// The same, with each row scaled by the root of its weight.
  void pack_weighted(Index first, Frame frame, BlockView block, double* row_scales) const {
    if (weights == nullptr) {
      pack(first, frame, block, row_scales);
      return;
    }
    VectorMap scales(row_scales, block.rows);
    weights->copy_column(0, first, block.rows, row_scales);
    scales = scales.cwiseSqrt();
    pack(first, frame, block, row_scales);
    // A row of weight 0 is ignored whatever it holds, and NaN times 0 is still NaN.
    const bool has_zeros = std::any_of(row_scales, row_scales + block.rows, is_zero);
    for (Index i = 0; has_zeros && i < block.rows; ++i) {
      for (Index j = 0; is_zero(row_scales[i]) && j < block.columns; ++j) {
        block.column(j)[i] = 0;
      }
    }
  }

 private:
  [[nodiscard]] Index outputs() const { return y != nullptr ? y->columns() : 0; }
};

}  // namespace linbayes::detail
