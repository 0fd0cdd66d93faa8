#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "linbayes/detail/chunks.hpp"
#include "linbayes/detail/one_row.hpp"
#include "linbayes/detail/rows.hpp"

// A factor's fitted values at new rows x, and their leverages x P^-1 x', where P is the factor's
// matrix over [1 X]. A leverage is the variance of a fitted value, in units of the noise variance.
namespace linbayes::detail {

[[noreturn]] inline void fail_prediction_overflow() {
  fail("a prediction overflows: its row is too far from the data");
}

/// Says why a block's results are not finite.
[[noreturn]] inline void fail_prediction(const Rows& rows) {
  // A prediction's weights are checked apart, and none lets its row be ignored.
  const Table* const weights = rows.y != nullptr ? rows.weights : nullptr;
  Rows{rows.x, rows.inputs, rows.y, weights, rows.kind}.check_values();
  fail_prediction_overflow();
}

/// Checks one row of inputs, and writes it as [1 X] in this frame.
template <RealVector X>
void read_shifted_row(const Layout& layout, const X& x, Frame frame, double* row) {
  check_size("x", x, layout.inputs);
  read_values("x", x, layout.kept, largest_value, row + 1);
  row[0] = frame.constant;
  for (Index j = 1; j <= layout.kept.count; ++j) {
    row[j] -= frame.origin[j];
  }
}

/// Writes one fitted value for each output, and returns the leverage.
template <int Columns, RealVector X>
double project_row(const Factor<Columns>& factor, const Layout& layout, const X& x,
                   double* fitted) {
  const Index inputs = 1 + layout.kept.count;
  Scratch storage(factor.stride());
  double* row = storage.data();
  std::fill(row + inputs, row + factor.stride(), 0.0);
  read_shifted_row(layout, x, factor.frame(), row);
  const double leverage = dispatch<SolveRow>(factor.view(), inputs, row);
  if (!is_finite(leverage)) {
    fail_prediction_overflow();
  }
  for (Index j = inputs; j < factor.size(); ++j) {
    fitted[j - inputs] = factor.origin()[j] - row[j];
  }
  return leverage;
}

/// A block of projected rows.
struct Projected {
  Index first;  ///< The first row's place in the batch.
  /// Columns of [1 X] hold u, where u U = x. The rest hold the fitted values.
  BlockView block;
  const double* leverages;
};

template <class Consumer>
struct ProjectionWorker {
  const Factor<>& factor;
  const Rows& rows;
  const Projector* projector;
  const Consumer& consume;
  Block block{rows.size(), factor.size()};
  bool failed = false;

  void work(Index start, Index count) {
    block.for_each_view(start, count, [&](Index first, BlockView view) {
      if (projector != nullptr) {
        projector->project(first, view, block.leverages());
      } else {
        project(first, view);
      }
      failed = failed || !is_finite(ConstVectorMap(block.leverages(), view.rows).sum());
      consume(Projected{first, view, block.leverages()});
    });
  }

  void project(Index first, BlockView view) {
    const Index inputs = 1 + rows.inputs.count;
    rows.pack(first, factor.frame(), view, block.row_scales());
    std::fill(view.column(inputs), view.column(factor.size()), 0.0);
    dispatch<SolveBlock>(factor.view(), inputs, view, block.leverages(), block.multipliers(), rows.after(first, view));
    for (Index j = inputs; j < factor.size(); ++j) {
      VectorMap fitted(view.column(j), view.rows);
      fitted = factor.origin()[j] - fitted.array();
    }
  }

  void finish() const {
    if (failed) {
      fail_prediction(rows);
    }
  }
};

/// Calls `consume` with each block, perhaps from several threads. A projector leaves out u.
template <std::invocable<const Projected&> Consumer>
void project_rows(const Factor<>& factor, const Rows& rows, const Projector* projector,
                  const Consumer& consume) {
  for_each_chunk(rows.size(), chunk_length(factor.size()), rows.is_thread_safe(),
                 [&] { return ProjectionWorker<Consumer>{factor, rows, projector, consume}; });
}

}  // namespace linbayes::detail
