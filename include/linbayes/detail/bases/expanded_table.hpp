#pragma once

#include <algorithm>
#include <limits>

#include "linbayes/detail/bases/entry_points.hpp"
#include "linbayes/detail/input/memory_table.hpp"

namespace linbayes::detail {

/// A basis's values at raw rows, worked out a block at a time.
class ExpandedTable final : public Table {
 public:
  ExpandedTable(const Table& raw, const BasisState& basis)
      : Table(raw.rows(), basis.size, 0), raw_(raw), basis_(basis), row_values_(basis.size) {
    check_columns("x", raw, basis.inputs);
  }

  [[nodiscard]] LINBAYES_OUTLINE double at(Index row, Index column) const override {
    if (row != last_row_) {
      expand_rows(row, 1, row_values_.data());
      last_row_ = row;
    }
    return row_values_.data()[column];
  }

  LINBAYES_OUTLINE void pack(Index first, Selection selection,
                             const PackTarget& target) const override {
    const Index rows = target.block.rows;
    Scratch values(rows * columns());
    expand_rows(first, rows, values.data());
    pack_from(Strided<double>{values.data(), 1, rows}, selection, target);
  }

  [[nodiscard]] bool is_thread_safe() const override {
    return raw_.is_thread_safe() && !basis_.has_custom_functions();
  }

  LINBAYES_OUTLINE void add_blur(const Rows& rows, double weight, double* errors) const override {
    const InputRange range = find_range({raw_, {raw_.columns()}, nullptr, rows.weights, rows.kind});
    Scratch blurs(columns());
    find_blurs(basis_, range.lower.data(), range.upper.data(), range.rounding, blurs.data());
    for (Index j = 0; j < rows.inputs.count; ++j) {
      errors[j] += square(bounded_blur(blurs.data()[rows.inputs[j]], weight)) * weight;
    }
  }

  LINBAYES_OUTLINE void check_row(const char* /*name*/, Index row, Selection selection,
                                  double limit) const override {
    check_raw_row(basis_, raw_, row);
    Table::check_row("the basis's values", row, selection, limit);
  }

  /// For rows whose inputs are such a table.
  static const SparseRoutes& routes() {
    static constexpr SparseRoutes own{
        [](const Rows& rows, Intercept intercept, const Vector& typical_row) {
          const auto& x = static_cast<const ExpandedTable&>(rows.x);
          return factor_sparsely(x.basis_, x.raw_, rows, intercept, typical_row);
        },
        [](const Rows& rows, const Fitted& fit) {
          const auto& x = static_cast<const ExpandedTable&>(rows.x);
          return sparse_projector(x.basis_, x.raw_, rows, fit);
        }};
    return own;
  }

  /// The functions never see a bad input, which they might hide. Its row becomes NaN.
  void expand_rows(Index first, Index count, double* values) const {
    const Index inputs = raw_.columns();
    Scratch x(count * inputs);
    if (copy_raw(raw_, first, count, x.data())) {
      expand(basis_, x.data(), count, values);
      return;
    }
    Vector row(inputs);
    Vector one(columns());
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < inputs; ++j) {
        row[j] = x[j * count + i];
      }
      const bool is_good = first_not_below(row.data(), inputs, largest_value) == inputs;
      if (is_good) {
        expand(basis_, row.data(), 1, one.data());
      }
      for (Index j = 0; j < columns(); ++j) {
        values[j * count + i] = is_good ? one[j] : std::numeric_limits<double>::quiet_NaN();
      }
    }
  }

 private:
  const Table& raw_;
  const BasisState& basis_;
  mutable Index last_row_ = -1;
  mutable Scratch row_values_;
};

inline const SparseRoutes* routes_for(const ExpandedTable& /*x*/) {
  return &ExpandedTable::routes();
}

}  // namespace linbayes::detail
