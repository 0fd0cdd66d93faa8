#pragma once

#include <algorithm>
#include <iterator>
#include <utility>

#include "linbayes/detail/factored/projection.hpp"
#include "linbayes/detail/input/memory_table.hpp"
#include "linbayes/detail/input/row_reader.hpp"
#include "linbayes/detail/wide/subspace.hpp"

namespace linbayes::detail {

/// Some rows in the terms of a wide posterior.
struct ReducedRows {
  Matrix values;        ///< Their own columns, and then their coordinates.
  Vector outside;       ///< The squared length of each row's part outside the span.
  Matrix outside_fits;  ///< What the outside means make of that part.
};

/// Makes ReducedRows, a batch at a time.
class RowReducer {
 public:
  /// If `root` is given, each row's part outside the span goes at the end of its row there.
  RowReducer(const WideRows& wide, const Rows& rows, Index first, Index count, Matrix* root)
      : wide_(wide),
        subspace_(wide.subspace),
        rows_{rows.x, rows.inputs, nullptr, nullptr, WeightKind::none},
        first_(first),
        root_(root),
        in_order_(subspace_.spans_in_order()),
        result_{{count, subspace_.reduced_size() - 1},
                Vector(count),
                {count, wide.outside_means.columns()}} {}

  LINBAYES_COLD ReducedRows reduce() && {
    const Index count = result_.outside.size();
    RowReader reader(rows_);
    Vector spare(in_order_ ? 0 : subspace_.inputs());
    LongVectors room(std::ssize(subspace_.spanned), std::min(count, Directions::batch));
    for (Index start = 0; start < count; start += room.count()) {
      const BlockView batch = room.first(std::min(room.count(), count - start));
      for (Index i = 0; i < batch.columns; ++i) {
        split(start + i, reader[first_ + start + i], batch.column(i), spare.data());
      }
      project(start, batch);
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] double& root_entry(Index i, Index input) const {
    return (*root_)(first_ + i, root_->columns() - subspace_.inputs() + input);
  }

  /// Scales row i, and writes its entries for the spanned inputs.
  void split(Index i, const double* x, double* entries, double* spare) {
    const Index inputs = subspace_.inputs();
    for (Index j = 0; j < std::ssize(subspace_.own); ++j) {
      result_.values(i, j) = x[item(subspace_.own, j)];
    }
    double* const z = in_order_ ? entries : spare;
    subspace_.scale(x, z);
    for (Index output = 0; output < result_.outside_fits.columns(); ++output) {
      result_.outside_fits(i, output) = dot(z, wide_.outside_means.column(output), inputs);
    }
    if (in_order_) {
      return;
    }
    subspace_.gather(z, entries);
    result_.outside[i] = squared_norm(z, inputs);
    for (Index j = 0; root_ != nullptr && j < inputs; ++j) {
      root_entry(i, j) = z[j];
    }
  }

  /// |z|^2 - |Q'z|^2 saves a second product, unless it would lose two digits.
  void project(Index start, BlockView batch) {
    const Index rank = subspace_.directions.size();
    const Matrix coordinates = subspace_.directions.coordinates(batch);
    Vector left(batch.columns);
    bool subtracts = root_ != nullptr;
    for (Index i = 0; i < batch.columns; ++i) {
      const double squares = squared_norm(batch.column(i), batch.rows);
      left[i] = squares - squared_norm(coordinates.column(i), rank);
      subtracts = subtracts || left[i] < squares / 100;
    }
    if (subtracts) {
      subspace_.directions.subtract(batch, coordinates);
    }
    for (Index i = 0; i < batch.columns; ++i) {
      result_.outside[start + i] += subtracts ? squared_norm(batch.column(i), batch.rows) : left[i];
      for (Index j = 0; j < rank; ++j) {
        result_.values(start + i, std::ssize(subspace_.own) + j) = coordinates(j, i);
      }
      for (Index k = 0; root_ != nullptr && k < batch.rows; ++k) {
        root_entry(start + i, item(subspace_.spanned, k)) = batch.column(i)[k];
      }
    }
  }

  const WideRows& wide_;
  const Subspace& subspace_;
  Rows rows_;
  Index first_;
  Matrix* root_;
  bool in_order_;
  ReducedRows result_;
};

LINBAYES_COLD inline ReducedRows reduce_rows(const WideRows& wide, const Rows& rows, Index first,
                                             Index count, Matrix* root = nullptr) {
  return RowReducer(wide, rows, first, count, root).reduce();
}

/// Reduces rows, substitutes them through the reduced factor, and adds their parts outside.
class WideProjector final : public Projector {
 public:
  /// `root` is as for RowReducer.
  WideProjector(const WideRows& wide, const Factor& reduced, const Rows& rows,
                Matrix* root = nullptr)
      : Projector(wide.subspace.reduced_size(), wide.rows.outputs(),
                  reduced.origin() + wide.subspace.reduced_size()),
        wide_(wide),
        reduced_(reduced),
        rows_(rows),
        root_(root) {}

  double project(Index first, BlockView view, Block& block) const override {
    const ReducedRows part = reduce_rows(wide_, rows_, first, view.rows, root_);
    SolvingProjector(reduced_,
                     {table_of(part.values), {inputs - 1}, nullptr, nullptr, WeightKind::none})
        .project(0, view, block);
    add_multiple(block.leverages(), 1, part.outside.data(), view.rows);
    for (Index output = 0; output < part.outside_fits.columns(); ++output) {
      add_multiple(view.column(inputs + output), -1, part.outside_fits.column(output), view.rows);
    }
    return sum_of(block.leverages(), view.rows);
  }

 private:
  const WideRows& wide_;
  const Factor& reduced_;
  const Rows& rows_;
  Matrix* root_;
};

}  // namespace linbayes::detail
