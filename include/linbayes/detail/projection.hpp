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
  copy_values(x, layout.kept, row + 1);
  row[0] = frame.constant;
  // Checked here, since a loop that only shifts is vectorised, and stalls on the values just
  // stored.
  for (Index j = 1; j <= layout.kept.count; ++j) {
    if (!is_below(row[j], largest_value)) {
      fail_value("x", row[j], 0, layout.kept[j - 1]);
    }
    row[j] -= frame.origin[j];
  }
}

/// Writes one fitted value for each output, and returns the leverage.
template <int Columns, RealVector X>
double project_row(const Factor<Columns>& factor, const Layout& layout, const X& x,
                   double* fitted) {
  const Index inputs = 1 + layout.kept.count;
  Scratch storage(factor.stride() + BlockView::row_step);
  double* row = storage.data();
  fill_steps(row + inputs, factor.stride() - inputs, 0);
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
  Index first;      ///< The first row's place in the batch.
  BlockView block;  ///< Its columns for Y hold the fitted values.
  const double* leverages;
};

/// Refers to a callable that takes each Projected block.
class Consumer {
 public:
  template <std::invocable<const Projected&> Call>
  Consumer(const Call& call)  // NOLINT(google-explicit-constructor)
      : call_(&call), invoke_([](const void* erased, const Projected& block) {
          (*static_cast<const Call*>(erased))(block);
        }) {}

  void operator()(const Projected& block) const { invoke_(call_, block); }

 private:
  const void* call_;
  void (*invoke_)(const void*, const Projected&);
};

/// By substitution, which also leaves u in the columns for [1 X], where u U = x.
class SolvingProjector final : public Projector {
 public:
  SolvingProjector(const Factor<>& factor, const Rows& rows) : factor_(factor), rows_(rows) {}

  void project(Index first, BlockView view, Block& block) const override {
    const Index inputs = 1 + rows_.inputs.count;
    rows_.pack(first, factor_.frame(), view, block.row_scales());
    fill_steps(view.column(inputs), (factor_.size() - inputs) * view.stride, 0);
    dispatch<SolveBlock>(factor_.view(), inputs, view, block.leverages(), block.multipliers(),
                         rows_.after(first, view));
    for (Index j = inputs; j < factor_.size(); ++j) {
      VectorMap fitted(view.column(j), view.rows);
      fitted = factor_.origin()[j] - fitted.array();
    }
  }

 private:
  const Factor<>& factor_;
  const Rows& rows_;
};

struct ProjectionWorker {
  ProjectionWorker(Index size, const Rows& batch, const Projector& way, Consumer consumer)
      : rows(batch), projector(way), consume(consumer), block(batch.size(), size) {}

  const Rows& rows;
  const Projector& projector;
  Consumer consume;
  Block block;
  bool failed = false;

  void work(Index start, Index count) {
    block.for_each_view(start, count, [&](Index first, BlockView view) {
      projector.project(first, view, block);
      failed = failed || !is_finite(ConstVectorMap(block.leverages(), view.rows).sum());
      consume({first, view, block.leverages()});
    });
  }

  void finish() const {
    if (failed) {
      fail_prediction(rows);
    }
  }
};

/// Calls `consume` with each block, perhaps from several threads. [1 X Y] has `size` columns.
inline void project_rows(Index size, const Rows& rows, const Projector& projector,
                         Consumer consume) {
  for_each_chunk(rows.size(), size, rows.usable_threads(),
                 [&] { return ProjectionWorker(size, rows, projector, consume); });
}

}  // namespace linbayes::detail
