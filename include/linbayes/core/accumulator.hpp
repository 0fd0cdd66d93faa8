#pragma once

#include <utility>
#include <vector>

#include "linbayes/core/weights.hpp"
#include "linbayes/detail/add_rows.hpp"
#include "linbayes/detail/one_row.hpp"
#include "linbayes/detail/sparse_table.hpp"

namespace linbayes::detail {

/// A batch has this many columns, or is a vector that can be read as one column.
template <class Matrix, int Columns>
concept BatchOf = TableHolder<Matrix> ||
                  (RealMatrix<Matrix> && (sizes_fit(Matrix::ColsAtCompileTime, Columns) ||
                                          (Matrix::RowsAtCompileTime == 1 && Columns == 1)));

/// One observation has this many values.
template <class Vector, int Size>
concept RowOf = (Number<Vector> && sizes_fit(1, Size)) ||
                (RealMatrix<Vector> && sizes_fit(Vector::SizeAtCompileTime, Size));

/// The state that a Summary and a Posterior share, and the ways in which rows enter it. A call that
/// fails changes nothing.
template <int Columns>
struct Accumulator {
  Factor<Columns> factor;
  Tally tally;

  void add(const Rows& rows) {
    Factor<> next = factor;
    tally += add_rows(next, rows);
    factor = std::move(next);
  }

  template <RealVector X, RealVector Y, RowWeights W>
  Status try_add_one(const Layout& layout, const X& x, const Y& y, const W& weights) {
    double weight = 1;
    return read_weight(weights, weight) ? try_add_row(factor, tally, layout, x, y, weight, W::kind)
                                        : Status::wrong_size;
  }

  template <RealVector X, RealVector Y, RowWeights W>
  void add_one(const Layout& layout, const X& x, const Y& y, const W& weights) {
    if (try_add_one(layout, x, y, weights) != Status::ok) {
      fail_row(layout, x, y, checked_weight(weights));
    }
  }

  /// Adds the rows of another, not itself, whose inputs `layout.kept` are the inputs here.
  template <int Other>
  void merge(const Layout& layout, const Accumulator<Other>& other) {
    std::vector<Index> columns;
    if (layout.kept.indices != nullptr || layout.kept.count != layout.inputs) {
      columns.push_back(0);
      for (Index j = 0; j < layout.kept.count + layout.outputs; ++j) {
        const bool is_input = j < layout.kept.count;
        columns.push_back(1 + (is_input ? layout.kept[j] : layout.inputs + j - layout.kept.count));
      }
    }
    const Selection selection{factor.size(), columns.empty() ? nullptr : columns.data()};
    if constexpr (Columns == Eigen::Dynamic) {
      detail::merge(factor, other.factor, selection);
    } else {
      Factor<> next = factor;
      detail::merge(next, other.factor, selection);
      factor = next;
    }
    tally += other.tally;
  }
};

inline void check_same_shape(const char* name, Index inputs, Index outputs, const Layout& layout) {
  if (inputs != layout.inputs || outputs != layout.outputs) {
    fail(name, " must have ", layout.inputs, " inputs and ", layout.outputs,
         " outputs, but it has ", inputs, " and ", outputs);
  }
}

}  // namespace linbayes::detail
