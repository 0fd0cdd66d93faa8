#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <optional>
#include <utility>

#include "linbayes/detail/gram_route.hpp"
#include "linbayes/detail/merge.hpp"
#include "linbayes/detail/rows.hpp"

namespace linbayes::detail {

/// A bad value among the rows always shows in their factor, so only then are they searched.
inline void check_result(const Factor<>& factor, const Rows& rows) {
  const Eigen::VectorXd squares = factor.centred_squares();
  bool in_range = true;
  bool finite = true;
  for (Index j = 1; j < factor.size(); ++j) {
    const double total = squares[j] + factor.mean_squares(j);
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

  Block block(rows.size(), factor.size());
  if (gram_route_pays(rows.size(), factor.size())) {
    if (const auto batch = factor_by_gram(rows, factor.intercept(), heaviest, block)) {
      merge(factor, *batch);
      check_result(factor, rows);
      return survey.tally;
    }
  }

  if (factor.is_outweighed_by(survey.total)) {
    factor.move_origin(heaviest.data());
  }
  for (Index first = 0; first < rows.size(); first += block.capacity()) {
    const BlockView view = block.view(std::min(block.capacity(), rows.size() - first));
    rows.pack_weighted(first, factor.frame(), view, block.row_scales());
    add_block(factor, view);
  }
  check_result(factor, rows);
  return survey.tally;
}

}  // namespace linbayes::detail
