#pragma once

#include <memory>

#include "linbayes/detail/factored/projected.hpp"
#include "linbayes/detail/ingest/add_rows.hpp"
#include "linbayes/detail/input/chunks.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/linalg/roots.hpp"

// The one loop that projects rows, and the ordinary way to do it.
namespace linbayes::detail {

class ProjectionWorker final : public Worker {
 public:
  ProjectionWorker(const Rows& rows, const Projector& projector, Consumer consume)
      : rows_(rows),
        projector_(projector),
        consume_(consume),
        block_(rows.size(), projector.inputs + projector.outputs) {}

  void work(Index start, Index count) override {
    block_.for_each_view(start, count, [&](Index first, BlockView view) {
      const double sum = projector_.project(first, view, block_);
      // Rows with outputs may have weight 0 and hold anything, so their consumer checks them.
      failed_ = failed_ || (rows_.y == nullptr && !is_finite(sum));
      consume_({first, view.left(projector_.inputs),
                view.part(projector_.inputs, projector_.outputs), projector_.origins,
                block_.leverages()});
    });
  }

  void finish() override {
    if (failed_) {
      fail_prediction(rows_);
    }
  }

 private:
  const Rows& rows_;
  const Projector& projector_;
  Consumer consume_;
  Block block_;
  bool failed_ = false;
};

LINBAYES_OUTLINE inline void project_by(const Projector& projector, const Rows& rows,
                                        Consumer consume) {
  for_each_chunk<ProjectionWorker>(rows.size(), projector.inputs + projector.outputs,
                                   rows.usable_threads(), rows, projector, consume);
}

/// By substitution through a factor. It also leaves u in the columns for [1 X], where u U = x.
class SolvingProjector final : public Projector {
 public:
  SolvingProjector(const Factor& factor, const Rows& rows)
      : SolvingProjector(factor, rows, factor.frame()) {}

  SolvingProjector(const Factor& factor, const Rows& rows, Frame frame)
      : Projector(1 + rows.inputs.count, factor.size() - 1 - rows.inputs.count,
                  factor.origin() + 1 + rows.inputs.count),
        factor_(factor),
        frame_(frame),
        rows_{rows.x, rows.inputs, nullptr, nullptr, WeightKind::none} {}

  double project(Index first, BlockView view, Block& block) const override {
    rows_.pack(first, frame_, view, block.row_scales());
    fill_steps(view.column(inputs), outputs * view.stride, 0);
    solve_block(factor_.view(), inputs, view, block, rows_.after(first, view));
    return sum_of(block.leverages(), view.rows);
  }

 private:
  const Factor& factor_;
  Frame frame_;
  Rows rows_;
};

/// By the fastest way for these rows.
inline void project_through(const Factor& factor, const Rows& rows, Consumer consume) {
  const std::unique_ptr<Projector> sparse =
      rows.sparse != nullptr ? rows.sparse->projector(rows, {&factor, nullptr, factor.origin()})
                             : nullptr;
  const SolvingProjector dense(factor, rows);
  project_by(sparse ? *sparse : static_cast<const Projector&>(dense), rows, consume);
}

/// From given coefficients about an origin of [1 X Y]. It writes no leverages.
class LinearProjector final : public Projector {
 public:
  LinearProjector(const Matrix& coefficients, const double* origin, const Rows& rows)
      : Projector(coefficients.rows(), coefficients.columns(), origin + coefficients.rows()),
        coefficients_(coefficients),
        origin_(origin),
        rows_(rows) {}

  double project(Index first, BlockView view, Block& block) const override {
    rows_.pack(first, {origin_, 1}, view, block.row_scales());
    const BlockView shortfalls = view.part(inputs, outputs);
    fill_steps(shortfalls.data, outputs * view.stride, 0);
    subtract_product(shortfalls, view.left(inputs), {coefficients_.data(), inputs});
    double sum = 0;
    for (Index output = 0; output < outputs; ++output) {
      sum += sum_of(shortfalls.column(output), view.rows);
    }
    return sum;
  }

 private:
  const Matrix& coefficients_;
  const double* origin_;
  const Rows& rows_;
};

}  // namespace linbayes::detail
