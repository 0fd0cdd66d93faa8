#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>

#include "linbayes/detail/one_row.hpp"
#include "linbayes/models/basis.hpp"

namespace linbayes::detail {

/// A basis's values at raw rows, worked out a block at a time.
class ExpandedTable : public Table {
 public:
  ExpandedTable(const Table& raw, const Basis& basis)
      : Table(raw.rows(), basis.size(), 0), raw_(raw), basis_(basis), row_values_(basis.size()) {
    check_columns("x", raw, basis.inputs());
  }

  [[nodiscard]] double at(Index row, Index column) const override {
    if (row != last_row_) {
      expand(row, 1, row_values_.data());
      last_row_ = row;
    }
    return row_values_.data()[column];
  }

  void pack(Index first, Selection selection, const PackTarget& target) const override {
    const Index rows = target.block.rows;
    Scratch values(rows * columns());
    expand(first, rows, values.data());
    dispatch<Pack>(Strided<double>{values.data(), 1, rows}, selection, &target);
  }

  [[nodiscard]] bool is_thread_safe() const override {
    return raw_.is_thread_safe() && std::ranges::none_of(basis_.parts(), &BasisPart::is_custom);
  }

  void add_blur(const Rows& rows, double weight, double* errors) const override {
    const InputRange range = find_range({raw_, {raw_.columns()}, nullptr, rows.weights, rows.kind});
    Scratch blurs(columns());
    basis_.blur(range.lower.data(), range.upper.data(), range.rounding, blurs.data());
    for (Index j = 0; j < rows.inputs.count; ++j) {
      errors[j] += square(bounded_blur(blurs.data()[rows.inputs[j]], weight)) * weight;
    }
  }

  void check_row(Index row, Selection selection, double limit) const override {
    check_row_values("x", raw_, row, Selection{raw_.columns()}, largest_value);
    check_row_values("the basis's values", *this, row, selection, limit);
  }

 private:
  /// The functions never see a bad input, which they might hide. Its row becomes NaN.
  void expand(Index first, Index count, double* values) const {
    Scratch storage(count * raw_.columns());
    ValueMap x(storage.data(), count, raw_.columns());
    for (Index j = 0; j < x.cols(); ++j) {
      raw_.copy_column(j, first, count, x.col(j).data());
    }
    const auto is_good = [](const double& value) { return is_below(value, largest_value); };
    if (std::all_of(x.data(), x.data() + x.size(), is_good)) {
      basis_.expand(x.data(), count, values);
      return;
    }
    ValueMap result(values, count, columns());
    result.setConstant(std::numeric_limits<double>::quiet_NaN());
    Eigen::ArrayXd one(columns());
    for (Index i = 0; i < count; ++i) {
      const Eigen::ArrayXd row = x.row(i);
      if (std::all_of(row.data(), row.data() + row.size(), is_good)) {
        basis_.expand(row.data(), 1, one.data());
        result.row(i) = one;
      }
    }
  }

  const Table& raw_;
  const Basis& basis_;
  mutable Index last_row_ = -1;
  mutable Scratch row_values_;
};

/// Raw rows and their expansion, which any batch call takes in place of X.
template <RealMatrix X>
class Expanded {
 public:
  Expanded(const X& x, const Basis& basis)
      : raw_(make_table(x, basis.inputs())), table_(raw_, basis) {}

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] Index rows() const { return table_.rows(); }

 private:
  TableFor<X> raw_;
  ExpandedTable table_;
};

/// Returns `use` of the basis's values at the rows of x.
template <RealMatrix X, std::invocable<const Expanded<X>&> Use>
auto with_expanded(const X& x, const Basis& basis, const Use& use) {
  return with_memory(copy_of(x) + Need::of(basis.size()), [&] { return use(Expanded(x, basis)); });
}

/// A basis's values at one raw row.
class ExpandedRow {
 public:
  template <RealVector X>
  ExpandedRow(const X& x, const Basis& basis)
      : size_(basis.size()), storage_(2 * basis.size() + basis.inputs()) {
    double* const raw = storage_.data() + 2 * size_;
    check_size("x", x, basis.inputs());
    read_values("x", x, Selection{basis.inputs()}, largest_value, raw);
    with_memory(Need::of(size_), [&] { basis.expand(raw, 1, storage_.data()); });
  }

  [[nodiscard]] ConstVectorMap values() const { return {storage_.data(), size_}; }

  /// The raw row.
  [[nodiscard]] const double* inputs() const { return storage_.data() + 2 * size_; }

  /// The size of each value's error, if the raw row has this much rounding beyond a double's.
  [[nodiscard]] const double* find_blur(const Basis& basis, double rounding) {
    basis.blur(inputs(), inputs(), rounding_of<double> + rounding, storage_.data() + size_);
    return storage_.data() + size_;
  }

 private:
  Index size_;
  Scratch storage_;
};

}  // namespace linbayes::detail
