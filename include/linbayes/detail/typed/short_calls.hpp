#pragma once

#include <cmath>
#include <utility>

#include "linbayes/detail/linalg/short_rows.hpp"
#include "linbayes/detail/typed/arguments.hpp"
#include "linbayes/detail/typed/fixed_size.hpp"

// Ordinary single rows of a small posterior, with all sizes known at compile time. Each call
// returns false, having changed nothing, if the row or the model needs the general way.
namespace linbayes::detail {

/// The number of columns, if it is fixed and small, and otherwise 0.
template <class State>
inline constexpr Index short_columns = 0;
template <int Columns>
inline constexpr Index short_columns<FixedPosterior<Columns>> =
    Columns <= most_short_columns ? Columns : 0;

/// It may also say no if the values are close to the limit.
template <Index Count>
LINBAYES_INLINE bool are_in_range(const RawValues<Count>& values, double limit) {
  double squares = 0;
  LINBAYES_UNROLL
  for (const double value : values.cells) {
    squares += value * value;
  }
  return is_below(squares, square(limit));
}

template <Index Inputs, int Columns, RealVector X, RealVector Y>
LINBAYES_INLINE bool try_short_update(FixedPosterior<Columns>& state, const X& x, const Y& y,
                                      const RowNotes& notes) {
  constexpr Index outputs = Columns - 1 - Inputs;
  FactoredPosterior& posterior = state.factored;
  Factor& factor = posterior.rows.factor;
  const double earlier_weight = factor.total_weight();
  if (factor.size() != Columns || !has_size(x, Inputs) || !has_size(y, outputs) ||
      !is_valid_weight(notes.weight) || is_zero(notes.weight) ||
      factor.is_outweighed_by(notes.weight) || !posterior.unsettled.asleep.empty()) {
    return false;
  }
  RawValues<Columns - 1> raw;
  copy_values(x, Selection{Inputs}, raw.cells.data());
  copy_values(y, Selection{outputs}, raw.cells.data() + Inputs);
  if (!are_in_range(raw, value_limit(notes.weight))) {
    return false;
  }
  posterior.count_rows(notes.count());
  posterior.rows.take_notes(notes, {Inputs, outputs, {Inputs}}, raw.cells.data());
  const Index done = dispatch_short<RotateShortRow<Columns>, Columns>(
      &factor, &std::as_const(raw), notes.weight == 1 ? 1 : std::sqrt(notes.weight));
  if (done < Columns || posterior.is_review_due()) {
    finish_tall_row(state, done);
  }
  factor.follow_mean(earlier_weight);
  return true;
}

/// For one output. Writes the fitted value and the leverage.
template <int Columns, RealVector X>
LINBAYES_INLINE bool try_short_projection(const FixedPosterior<Columns>& state, const X& x,
                                          double* fitted, double& leverage) {
  const Factor& factor = state.factored.factor();
  // A smaller last pivot might be an output that has underflowed.
  if (factor.size() != Columns || !has_size(x, Columns - 2) || !state.factored.is_proper() ||
      factor.pivot(Columns - 1) < square(smallest_value)) {
    return false;
  }
  RawValues<Columns - 2> raw;
  copy_values(x, Selection{Columns - 2}, raw.cells.data());
  if (!are_in_range(raw, largest_value)) {
    return false;
  }
  leverage = checked_leverage(
      dispatch_short<SolveShortRow<Columns>, Columns>(&factor, &std::as_const(raw), fitted));
  return true;
}

}  // namespace linbayes::detail
