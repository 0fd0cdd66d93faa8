#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/ingest/summary_state.hpp"

namespace linbayes::detail {

/// The sums of a summary's inputs, and of their squares, weighted.
struct InputSums {
  Vector values;
  Vector squares;

  explicit InputSums(const SummaryState& summary)
      : values(summary.inputs), squares(summary.inputs) {
    if (summary.held) {
      Vector room(summary.inputs);
      for (Index row = 0; row < summary.held->size(); ++row) {
        const double* const x = summary.held->x(row, room.data());
        add_multiple(values.data(), summary.held->weight(row), x, summary.inputs);
        add_squares(squares.data(), summary.held->weight(row), x, summary.inputs);
      }
      return;
    }
    const Factor& factor = summary.factored.factor;
    Vector all(factor.size());
    factor.write_squares(all.data());
    for (Index j = 0; j < summary.inputs; ++j) {
      values[j] = factor.total_weight() * factor.mean(1 + j);
      squares[j] = all[1 + j];
    }
  }
};

/// A column of zeros among columns of zeros and ones is a level that has not been seen. This gives
/// it a prior as wide as its fellows' effects, whose mean squares are `moments`, or 0 if they are
/// constant. Neighbouring levels are fellows for as long as their frequencies could add up to 1.
LINBAYES_COLD inline void widen_unseen_levels(const SummaryState& summary, const Vector& moments,
                                              Vector& precisions) {
  constexpr double slack = 1e-6;
  const InputSums sums(summary);
  const double total = summary.total_weight();
  Vector widest(summary.inputs);
  for (Index first = 0; first < summary.inputs;) {
    Index end = first;
    Index last_level = first;
    double frequency = 0;
    double levels = 0;
    double moment = 0;
    for (; end < summary.inputs; ++end) {
      if (sums.squares[end] == 0) {
        continue;
      }
      const bool is_level = moments[end] > 0 && std::abs(sums.squares[end] - sums.values[end]) <
                                                    slack * sums.squares[end];
      if (!is_level || (levels > 0 && frequency + sums.values[end] > (1 + slack) * total)) {
        last_level = is_level ? last_level : end;
        break;
      }
      frequency += sums.values[end];
      ++levels;
      moment += moments[end];
      last_level = end;
    }
    // A few levels say little of their spread. This is about what Student's t would allow for that.
    for (Index j = first; j < end && levels > 0; ++j) {
      widest[j] = std::max(widest[j], moment / levels * (1 + (2 + 24 / levels) / levels));
    }
    // Zeros between two factors could belong to either.
    first = end < summary.inputs ? last_level + 1 : end;
  }
  for (Index j = 0; j < summary.inputs; ++j) {
    if (sums.squares[j] == 0 && moments[j] == 0 && widest[j] > 0) {
      precisions[j] = 1 / widest[j];
    }
  }
}

}  // namespace linbayes::detail
