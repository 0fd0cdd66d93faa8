#pragma once

#include "linbayes/detail/ingest/add_rows.hpp"
#include "linbayes/detail/ingest/held_rows.hpp"
#include "linbayes/detail/input/memory_table.hpp"
#include "linbayes/detail/input/row_reader.hpp"

// How rows come to be held, and how they go on to a factor.
namespace linbayes::detail {

/// Those of positive weight, checked, with the inputs that they select.
LINBAYES_OUTLINE inline HeldRows hold(const Rows& rows) {
  const WeightSurvey survey = survey_weights(rows);
  HeldRows held(rows.inputs.count, rows.y->columns());
  held.tally = survey.tally;
  const RowErrors floats{rows.x.rounding(), rows.y->rounding()};
  const Index width = held.inputs() + held.outputs();
  RowReader reader(rows);
  for (Index i = 0; i < rows.size(); ++i) {
    if (const double weight = rows.weight(i); weight > 0) {
      const double* const row = reader[i];
      if (first_not_below(row, width, value_limit(weight)) < width) {
        rows.check_values();
      }
      held.append(row, weight);
      if (floats.has_any()) {
        floats.add_to(held.given_errors.data(), held.layout(), row, weight);
      }
    }
  }
  if (survey.total > 0) {
    rows.x.add_blur(rows, survey.total, held.given_errors.data());
  }
  return held;
}

/// The inputs of held rows.
class HeldTable final : public Table {
 public:
  explicit HeldTable(const HeldRows& held)
      : Table(held.size(), held.inputs(), 0), held_(held), room_(held.inputs()) {}

  [[nodiscard]] bool is_thread_safe() const override { return false; }

  [[nodiscard]] LINBAYES_OUTLINE double at(Index row, Index column) const override {
    if (row != last_row_) {
      last_values_ = held_.x(last_row_ = row, room_.data());
    }
    return last_values_[column];
  }

  LINBAYES_OUTLINE void pack(Index first, Selection selection,
                             const PackTarget& target) const override {
    const BlockView block = target.block;
    for (Index i = 0; i < block.rows; ++i) {
      for (Index j = 0; j < selection.count; ++j) {
        block.column(j)[i] =
            (at(first + i, selection[j]) - target.origin[j]) * target.row_scales[i];
      }
    }
  }

 private:
  const HeldRows& held_;
  mutable Vector room_;
  mutable Index last_row_ = -1;
  mutable const double* last_values_ = nullptr;
};

/// Adds held rows from `first` on to a factor, with these as their inputs. It leaves their errors
/// and their count to the caller.
LINBAYES_COLD inline void add_held_with(const Table& x, Selection inputs, const HeldRows& held,
                                        Index first, Factor& factor) {
  const Index step = held.outputs() + 1;
  const MemoryTable<double> y(x.rows(), held.outputs(), {held.y(first), step, 1});
  const MemoryTable<double> weights(x.rows(), 1, {held.y(first) + held.outputs(), step, 1});
  add_rows(factor, {x, inputs, &y, &weights, WeightKind::count});
}

/// Adds them all to a factor of their inputs `layout.kept`. On failure it is left damaged.
LINBAYES_COLD inline void add_held(FactoredRows& state, const HeldRows& held,
                                   const Layout& layout) {
  if (held.size() > 0) {
    add_held_with(HeldTable(held), layout.kept, held, 0, state.factor);
  }
  state.tally += held.tally;
  held.add_errors_to(state.factor.given_errors() + 1, layout);
}

}  // namespace linbayes::detail
