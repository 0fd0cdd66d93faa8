#pragma once

#include <algorithm>
#include <optional>

#include "linbayes/detail/ingest/factored_rows.hpp"
#include "linbayes/detail/ingest/gram_route.hpp"
#include "linbayes/detail/ingest/reflection_route.hpp"
#include "linbayes/detail/input/weight_survey.hpp"

// The choice of the route by which rows enter a factor.
namespace linbayes::detail {

/// A bad value among the rows always shows in their factor, so only then are they searched.
inline void check_result(const double* squares, Index size, const Rows& rows) {
  bool in_range = true;
  bool finite = true;
  for (Index j = 1; j < size; ++j) {
    in_range = in_range && is_below(squares[j], square(largest_value / 2));
    finite = finite && is_finite(squares[j]);
  }
  if (!in_range) {
    rows.check_values();
  }
  if (!finite) {
    fail("the rows' sums of squares overflow; rescale X, y or the weights");
  }
}

/// A point among the rows of [1 X Y], to be their origin: the heaviest row, or if two others weigh
/// as much, the median of the three, which is not a spike.
inline Vector central_row(const Rows& rows, Index heaviest, Index size) {
  Vector point(size);
  for (Index j = 1; j < size; ++j) {
    point[j] = rows.at(heaviest, j);
  }
  const Index middle = rows.size() / 2;
  const Index last = rows.size() - 1;
  if (rows.size() > 32 &&
      std::min(rows.weight(middle), rows.weight(last)) == rows.weight(heaviest)) {
    Scratch other(size);
    for (Index j = 1; j < size; ++j) {
      other[j] = rows.at(middle, j);
    }
    for (Index j = 1; j < size; ++j) {
      point[j] = median_of(point[j], other[j], rows.at(last, j));
    }
  }
  return point;
}

/// Adds a batch of rows whose sizes have been checked. On failure the factor is left damaged, so
/// callers pass a copy.
LINBAYES_OUTLINE inline Tally add_rows(Factor& factor, const Rows& rows) {
  const WeightSurvey survey = survey_weights(rows);
  if (survey.total == 0) {
    return {};
  }
  const Index size = factor.size();
  const Vector centre = central_row(rows, survey.heaviest_row, size);
  Scratch storage(2 * size);
  double* const squares = storage.data();
  double* const earlier_squares = squares + size;
  if (rows.has_floats()) {
    factor.write_squares(earlier_squares);
  }

  Tally tally = survey.tally;
  std::optional<BatchFactor> batch =
      rows.sparse != nullptr ? rows.sparse->factor(rows, factor.intercept(), centre) : std::nullopt;
  if (!batch && gram_route_pays(rows.size(), size)) {
    batch = factor_by_gram(rows, factor.intercept(), centre, survey.tally.roundings);
  }
  if (batch) {
    merge(factor, batch->factor);
    tally.roundings += batch->extra_roundings;
  } else {
    const double earlier_weight = factor.total_weight();
    if (factor.is_outweighed_by(survey.total)) {
      factor.move_origin(centre.data());
    }
    reflect_rows(factor, rows);
    factor.follow_mean(earlier_weight);
  }
  factor.write_squares(squares);
  check_result(squares, size, rows);

  for (Index j = 1; j < size && rows.has_floats(); ++j) {
    factor.given_errors()[j] +=
        square(rows.rounding(j)) * std::max(squares[j] - earlier_squares[j], 0.0);
  }
  rows.x.add_blur(rows, survey.total, factor.given_errors() + 1);
  return tally;
}

/// Adds the checked [X Y] that wait in the pending row, from column 1 on. Their weight is positive.
/// Returns whether the row was surprising, as Rotate says.
LINBAYES_INLINE bool add_pending(FactoredRows& state, const Layout& layout, const RowNotes& notes) {
  state.take_notes(notes, layout, state.factor.pending_row() + 1);
  return add_pending_observation(state.factor, notes.weight);
}

}  // namespace linbayes::detail
