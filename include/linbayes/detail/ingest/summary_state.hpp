#pragma once

#include <memory>

#include "linbayes/detail/ingest/factored_rows.hpp"
#include "linbayes/detail/ingest/held_rows.hpp"
#include "linbayes/detail/ingest/row_census.hpp"

namespace linbayes::detail {

/// A Summary's state: one factor, or wide rows as they came.
struct SummaryState {
  Index inputs = 0;
  Index outputs = 0;
  FactoredRows factored;  ///< Of no columns while rows are held.
  std::shared_ptr<const HeldRows> held;
  RowCensus census = {};

  [[nodiscard]] Layout layout() const { return {inputs, outputs, {inputs}}; }
  [[nodiscard]] const Tally& tally() const { return held ? held->tally : factored.tally; }
  [[nodiscard]] double total_weight() const {
    return held ? held->total_weight() : factored.factor.total_weight();
  }

  /// How many rows it holds. A factor counts as too many to be wide.
  [[nodiscard]] Index most_rows() const { return held ? held->size() : most_inputs; }

  /// Where a row [X Y] may be written with no allocation, if anywhere.
  [[nodiscard]] double* pending_row() { return held ? nullptr : factored.factor.pending_row() + 1; }

  /// The one test of whether rows stay held, with this many more.
  [[nodiscard]] bool can_hold(Index rows) const {
    return held && are_wide(held->size() + rows, inputs);
  }

  /// The memory of a copy, which shares any held rows.
  [[nodiscard]] Need footprint() const { return factored.factor.footprint(); }

  /// The most that adding this many rows needs, and then tuning and fitting.
  [[nodiscard]] Need peak(Index rows = 0) const {
    return can_hold(rows) ? held->peak(rows) : FactoredRows::peak(1 + inputs + outputs);
  }

  // As Storage::use_room, for this many columns of [1 X Y].
  static constexpr Index room_for(Index columns) {
    return Triangle::storage_for(columns) + RowCensus::room_for(columns);
  }
  void use_room(double* room, Index columns) {
    factored.factor.use_room(room, Triangle::storage_for(columns));
    census.use_room(room + Triangle::storage_for(columns), columns);
  }
};

}  // namespace linbayes::detail
