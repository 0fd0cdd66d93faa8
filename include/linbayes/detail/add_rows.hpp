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
inline void check_result(const Factor<>& factor, const Rows& rows) {
  Scratch squares(factor.size());
  factor.write_centred_squares(squares.data());
  bool in_range = true;
  bool finite = true;
  for (Index j = 1; j < factor.size(); ++j) {
    const double total = squares.data()[j] + factor.mean_squares(j);
    in_range = in_range && is_below(total, square(largest_value / 2));
    finite = finite && is_finite(total);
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
  for_each_chunk(rows.size(), factor.size(), rows.is_thread_safe(),
                 [&] { return ReflectionWorker(rows, blank ? &*blank : nullptr, factor); });
}

/// Adds a batch of rows whose sizes have been checked. On failure the factor is left damaged, so
/// callers pass a copy.
inline Tally add_rows(Factor<>& factor, const Rows& rows) {
  const WeightSurvey survey = survey_weights(rows);
  if (survey.total == 0) {
    return {};
  }
  Eigen::VectorXd heaviest = Eigen::VectorXd::Zero(factor.size());
  for (Index j = 1; j < factor.size(); ++j) {
    heaviest[j] = rows.at(survey.heaviest_row, j);
  }

  std::optional<Factor<>> batch = rows.x.factor(rows, factor.intercept(), heaviest);
  if (!batch && gram_route_pays(rows.size(), factor.size())) {
    batch = factor_by_gram(rows, factor.intercept(), heaviest);
  }
  if (batch) {
    merge(factor, *batch);
  } else {
    if (factor.is_outweighed_by(survey.total)) {
      factor.move_origin(heaviest.data());
    }
    reflect_rows(factor, rows);
  }
  check_result(factor, rows);
  return survey.tally;
}

}  // namespace linbayes::detail
