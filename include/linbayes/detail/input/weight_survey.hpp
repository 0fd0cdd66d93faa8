#pragma once

#include <algorithm>

#include "linbayes/detail/input/rows.hpp"

namespace linbayes::detail {

/// What one pass over the weights finds.
struct WeightSurvey {
  Tally tally;
  double total = 0;
  Index heaviest_row = 0;
};

LINBAYES_OUTLINE inline WeightSurvey survey_weights(const Rows& rows) {
  if (rows.weights == nullptr) {
    const auto count = static_cast<double>(rows.size());
    return {.tally = {.count = count, .roundings = count}, .total = count};
  }
  double total = 0;
  double heaviest = 0;
  Index heaviest_row = 0;
  Index positive = 0;
  double log_weights = 0;
  constexpr Index chunk = 256;
  Buffer<chunk> weights(chunk);
  for (Index first = 0; first < rows.size(); first += chunk) {
    const Index count = std::min(chunk, rows.size() - first);
    rows.weights->copy_column(0, first, count, weights.data());
    for (Index i = 0; i < count; ++i) {
      if (!is_valid_weight(weights[i])) {
        fail_weight(weights[i], first + i);
      }
      if (weights[i] > heaviest) {
        heaviest = weights[i];
        heaviest_row = first + i;
      }
    }
    total += sum_of(weights.data(), count);
    positive += count_nonzero(weights.data(), count);
    if (rows.kind == WeightKind::precision) {
      log_weights += log_positive_product(weights.data(), count);
    }
  }
  const auto used = static_cast<double>(positive);
  return {{rows.kind == WeightKind::count ? total : used, log_weights, used}, total, heaviest_row};
}

}  // namespace linbayes::detail
