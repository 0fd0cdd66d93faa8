#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <utility>

#include "linbayes/detail/gram_route.hpp"
#include "linbayes/detail/merge.hpp"
#include "linbayes/detail/rows.hpp"
#include "linbayes/detail/weight_survey.hpp"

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

/// Adds chunks of rows to a factor by reflections.
struct ReflectionWorker {
  ReflectionWorker(const Rows& batch, const Factor<>* empty, Factor<>& target)
      : rows(batch), blank(empty), total(target), block(batch.size(), target.size()) {}

  const Rows& rows;
  const Factor<>* blank;  ///< With the origin. Null if one chunk holds all rows.
  Factor<>& total;
  Block block;
  std::optional<Factor<>> part;

  void work(Index start, Index count) {
    Factor<>& factor = blank != nullptr ? part.emplace(*blank) : total;
    block.for_each_view(start, count, [&](Index first, BlockView view) {
      rows.pack_weighted(first, factor.frame(), view, block.row_scales());
      // Rows to come might have weight 0.
      add_block(factor, view, 0, rows.weights == nullptr ? start + count - first : view.rows);
    });
  }

  void finish() {
    if (part) {
      merge(total, *part);
    }
  }
};

inline void reflect_rows(Factor<>& factor, const Rows& rows) {
  std::optional<Factor<>> blank;
  if (rows.size() > chunk_length(factor.size())) {
    blank.emplace(factor.size(), factor.intercept()).move_origin(factor.origin());
  }
  for_each_chunk(rows.size(), factor.size(), rows.usable_threads(),
                 [&] { return ReflectionWorker(rows, blank ? &*blank : nullptr, factor); });
}

/// A point among the rows of [1 X Y], to be their origin: the heaviest row, or if two others weigh
/// as much, the median of the three, which is not a spike.
inline Eigen::VectorXd central_row(const Rows& rows, Index heaviest, Index size) {
  Eigen::VectorXd point = Eigen::VectorXd::Zero(size);
  for (Index j = 1; j < size; ++j) {
    point[j] = rows.at(heaviest, j);
  }
  const Index middle = rows.size() / 2;
  const Index last = rows.size() - 1;
  if (rows.size() > 32 &&
      std::min(rows.weight(middle), rows.weight(last)) == rows.weight(heaviest)) {
    Scratch other(size);
    for (Index j = 1; j < size; ++j) {
      other.data()[j] = rows.at(middle, j);
    }
    for (Index j = 1; j < size; ++j) {
      const auto [lower, upper] = std::minmax({point[j], other.data()[j]});
      point[j] = std::max(lower, std::min(upper, rows.at(last, j)));
    }
  }
  return point;
}

/// Adds a batch of rows whose sizes have been checked. On failure the factor is left damaged, so
/// callers pass a copy.
inline Tally add_rows(Factor<>& factor, const Rows& rows) {
  const WeightSurvey survey = survey_weights(rows);
  if (survey.total == 0) {
    return {};
  }
  const Index size = factor.size();
  const Eigen::VectorXd centre = central_row(rows, survey.heaviest_row, size);
  Scratch storage(2 * size);
  double* const squares = storage.data();
  double* const earlier_squares = squares + size;
  if (rows.has_floats()) {
    factor.write_squares(earlier_squares);
  }

  Tally tally = survey.tally;
  std::optional<BatchFactor> batch = rows.x.factor(rows, factor.intercept(), centre);
  if (!batch && gram_route_pays(rows.size(), size)) {
    batch = factor_by_gram(rows, factor.intercept(), centre);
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

}  // namespace linbayes::detail
