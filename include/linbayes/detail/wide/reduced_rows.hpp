#pragma once

#include <algorithm>
#include <iterator>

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

/// If `root` is given, each row's part outside the span goes at the end of its row there.
LINBAYES_COLD inline ReducedRows reduce_rows(const WideRows& wide, const Rows& rows, Index first,
                                             Index count, Matrix* root = nullptr) {
  const Subspace& subspace = wide.subspace;
  const Index inputs = subspace.inputs();
  const Index own = std::ssize(subspace.own);
  const Index length = std::ssize(subspace.spanned);
  const Index rank = subspace.directions.size();
  ReducedRows result{{count, own + rank}, Vector(count), {count, wide.outside_means.columns()}};
  const Rows x{rows.x, rows.inputs, nullptr, nullptr, WeightKind::none};
  RowReader reader(x);
  const bool in_order = subspace.spans_in_order();
  Vector spare(in_order ? 0 : inputs);
  LongVectors room(length, std::min(count, Directions::batch));
  for (Index start = 0; start < count; start += room.count()) {
    const BlockView batch = room.view().left(std::min(room.count(), count - start));
    for (Index i = start; i < start + batch.columns; ++i) {
      const double* const row = reader[first + i];
      for (Index j = 0; j < own; ++j) {
        result.values(i, j) = row[item(subspace.own, j)];
      }
      double* const z = in_order ? batch.column(i - start) : spare.data();
      subspace.scale(row, z);
      for (Index output = 0; output < result.outside_fits.columns(); ++output) {
        result.outside_fits(i, output) = dot(z, wide.outside_means.column(output), inputs);
      }
      if (!in_order) {
        subspace.gather(z, batch.column(i - start));
        result.outside[i] = squared_norm(z, inputs);
      }
      for (Index j = 0; root != nullptr && !in_order && j < inputs; ++j) {
        (*root)(first + i, root->columns() - inputs + j) = z[j];
      }
    }

    // |z|^2 - |Q'z|^2 saves a second product, unless it would lose two digits.
    const Matrix coordinates = subspace.directions.coordinates(batch);
    Vector left(batch.columns);
    bool subtracts = root != nullptr;
    for (Index i = 0; i < batch.columns; ++i) {
      const double squares = squared_norm(batch.column(i), length);
      left[i] = squares - squared_norm(coordinates.column(i), rank);
      subtracts = subtracts || left[i] < squares / 100;
    }
    if (subtracts) {
      subspace.directions.subtract(batch, coordinates);
    }
    for (Index i = 0; i < batch.columns; ++i) {
      result.outside[start + i] += subtracts ? squared_norm(batch.column(i), length) : left[i];
      for (Index j = 0; j < rank; ++j) {
        result.values(start + i, own + j) = coordinates(j, i);
      }
      for (Index k = 0; root != nullptr && k < length; ++k) {
        (*root)(first + start + i, root->columns() - inputs + item(subspace.spanned, k)) =
            batch.column(i)[k];
      }
    }
  }
  return result;
}

/// Reduces rows, substitutes them through the reduced factor, and adds their parts outside.
class WideProjector final : public Projector {
 public:
  /// `root` is as for reduce_rows.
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
