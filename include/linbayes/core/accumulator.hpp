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

  /// What a batch call takes at its peak: a copy of the factor, a pilot, a Gram matrix and a part
  /// of one, and a block.
  [[nodiscard]] static Need peak(Index size) { return 4 * Need::of(size + 8, size + 100); }

  /// Returns their count.
  double add(const Rows& rows) {
    Factor<> next = factor;
    const Tally added = add_rows(next, rows);
    factor = std::move(next);
    tally += added;
    return added.count;
  }

  /// Sets `surprising` if the row is, as Rotate says.
  template <RealVector X, RealVector Y>
  Status try_add_one(const Layout& layout, const X& x, const Y& y, const RowNotes& notes,
                     bool& surprising) {
    double* const row = factor.pending_row() + 1;
    const Status status = read_row(layout, x, y, notes.weight, row);
    if (status == Status::ok && notes.weight > 0) {
      if (notes.errors.has_any()) {
        notes.errors.add_to(factor.given_errors() + 1, layout, row, notes.weight);
      }
      surprising = factor.add_pending_observation(notes.weight);
      tally += notes.tally();
    }
    return status;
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
