#pragma once

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/input/entry_points.hpp"
#include "linbayes/detail/kernels/lookahead.hpp"

namespace linbayes::detail {

[[noreturn]] LINBAYES_COLD inline void fail_value(const char* name, double value, Index row,
                                                  Index column) {
  if (is_finite(value)) {
    fail(name, " would overflow: values, times the root of their weight, must be under ",
         largest_value, " in size, but row ", row, ", column ", column, " is ", value);
  }
  fail(name, " must be finite, but row ", row, ", column ", column, " is ", value);
}

struct Rows;

/// Rows of numbers, whatever holds them. This is the only part of a batch call that is compiled
/// for each type of argument.
class Table {
 public:
  Table(Index rows, Index columns, double rounding)
      : rows_(rows), columns_(columns), rounding_(rounding) {}
  Table(const Table&) = delete;
  Table(Table&&) = delete;
  Table& operator=(const Table&) = delete;
  Table& operator=(Table&&) = delete;

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }

  /// The relative error of its values, beyond a double's.
  [[nodiscard]] double rounding() const { return rounding_; }

  /// As the inputs of `rows`, which have this total weight: adds each selected column's squared
  /// errors that are not relative to its values.
  virtual void add_blur(const Rows& /*rows*/, double /*weight*/, double* /*errors*/) const {}

  [[nodiscard]] virtual double at(Index row, Index column) const = 0;

  /// Copies `count` rows of a column, from row `first` on. Dense tables repeat this loop, so that
  /// their `at` is inlined.
  virtual void copy_column(Index column, Index first, Index count, double* target) const {
    for (Index i = 0; i < count; ++i) {
      target[i] = at(first + i, column);
    }
  }

  /// Fails if a selected value in this row is NaN, or not under the limit.
  virtual void check_row(const char* name, Index row, Selection selection, double limit) const {
    for (Index j = 0; j < selection.count; ++j) {
      if (const double value = at(row, selection[j]); !is_below(value, limit)) {
        fail_value(name, value, row, selection[j]);
      }
    }
  }

  /// Fills the target with the selected columns of the rows from `first` on.
  virtual void pack(Index first, Selection selection, const PackTarget& target) const = 0;

  /// Whether several threads may pack and copy at once. Users' own code is never assumed to allow
  /// it.
  [[nodiscard]] virtual bool is_thread_safe() const = 0;

  /// The memory that holds up to `count` rows from `first` on, if it is worth asking for early.
  [[nodiscard]] virtual Lookahead lookahead(Index /*first*/, Index /*count*/) const { return {}; }

 protected:
  ~Table() = default;

 private:
  Index rows_;
  Index columns_;
  double rounding_;
};

}  // namespace linbayes::detail
