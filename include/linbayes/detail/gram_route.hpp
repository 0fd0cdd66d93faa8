#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "linbayes/detail/chunks.hpp"
#include "linbayes/detail/kernels/gram.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/rank.hpp"
#include "linbayes/detail/rows.hpp"

// The fast way to factor many rows: their Gram matrix, then Cholesky. That squares the condition
// number, so a pilot fit to a few rows first removes the two commonest causes of a large one: it
// finds an origin near the mean, and coefficients whose residuals stand in for Y. The result is
// kept only if it has lost no more than three digits.
namespace linbayes::detail {

inline constexpr double largest_gram_error_growth = 1000;

/// A long batch can afford a larger pilot, which is less often misled by rows that it missed.
inline Index pilot_rows(Index rows, Index columns) {
  const Index fewest = columns + std::min(columns, 32 + columns / 4) + 16;
  return round_up(std::clamp(rows / 400, fewest, 4 * fewest), BlockView::row_step);
}

/// With fewer rows, the pilot and the checks would cost more than the Gram route saves.
inline bool gram_route_pays(Index rows, Index columns) {
  return rows >= std::max<Index>(2 * columns + 100, 350);
}

/// Whether the first `count` pivots are above the scan's errors, in each column that has any.
inline bool kept_digits(RankScan<>& scan, const Factor<>& factor, Index count) {
  return !scan.first_lost(factor, count, [&](Index j) { return !is_zero(scan.errors()[j]); });
}

/// Factors the Gram matrix in place, and says whether its first `count` pivots kept their digits.
inline bool factor_gram(Factor<>& gram, Index count, double error_growth) {
  RankScan scan(gram.size());
  for (Index j = 0; j < gram.size(); ++j) {
    if (!is_finite(gram.unit(j, j))) {
      return false;
    }
    scan.errors()[j] = gram.unit(j, j) / error_growth;
  }
  Scratch room(panel_width * gram.stride());
  const double* const no_least_pivots = nullptr;
  dispatch<Cholesky>(gram.view(), room.data(), no_least_pivots);
  return kept_digits(scan, gram, count);
}

/// An empty factor, cleared to hold a Gram matrix.
inline Factor<> make_gram(Index size, Intercept intercept, const double* origin) {
  Factor<> gram(size, intercept);
  if (intercept == Intercept::yes) {
    gram.move_origin(origin);
  }
  for (Index j = 0; j < size; ++j) {
    gram.view().row(j)[j] = 0;
  }
  return gram;
}

/// The pilot's factor, or nothing if its inputs are already too ill-conditioned.
inline std::optional<Factor<>> factor_pilot(const Rows& rows, Factor<> gram) {
  const Index size = pilot_rows(rows.size(), gram.size());
  Block block(size, gram.size());
  // Runs of rows from all over the batch, which may be sorted. Long runs are quicker to read, but
  // in smooth data each is worth only one row, so they shorten as that cost ceases to matter.
  Index run_length = line;
  while (run_length > 1 && run_length * rows.size() > 200 * size) {
    run_length /= 2;
  }
  const Index runs = size / run_length;
  const Index spacing = rows.size() / runs;
  for (Index run = 0; run < runs;) {
    const Index count = std::min(runs - run, block.capacity() / run_length);
    const BlockView view = block.view(count * run_length);
    for (Index i = 0; i < count; ++i, ++run) {
      const BlockView part{view.data + i * run_length, view.stride, run_length, view.columns};
      // Uneven steps do not fall in with a periodic design.
      const Index jitter = run * run % (spacing - run_length + 1);
      rows.pack_weighted(run * spacing + jitter, gram.frame(), part, block.row_scales());
    }
    dispatch<AddGram>(view, gram.view(), Lookahead());
  }
  // With under two rows for each column, the conditioning looks this much worse.
  const double scarcity = static_cast<double>(size) / static_cast<double>(2 * (size - gram.size()));
  if (!factor_gram(gram, 1 + rows.inputs.count,
                   std::max(scarcity, 1.0) * largest_gram_error_growth)) {
    return std::nullopt;
  }
  return gram;
}

/// Turns a factor of [1 X (Y - [1 X] fit)] into that of [1 X Y].
inline void restore_outputs(Factor<>& factor, const Eigen::MatrixXd& fit) {
  for (Index i = 0; i < fit.rows(); ++i) {
    double* row = factor.view().row(i);
    for (Index output = 0; output < fit.cols(); ++output) {
      row[fit.rows() + output] += ConstVectorMap(row, fit.rows()).dot(fit.col(output));
    }
  }
}

/// Adds chunks of rows to a Gram matrix, with the residuals of `fit` in place of Y.
struct GramWorker {
  GramWorker(const Rows& batch, const Eigen::MatrixXd& pilot_fit, Factor<>& target)
      : rows(batch), fit(pilot_fit), total(target), block(batch.size(), target.size()) {}

  const Rows& rows;
  const Eigen::MatrixXd& fit;
  Factor<>& total;
  Block block;
  std::optional<Factor<>> part;  ///< Not needed if one chunk holds all rows.

  void work(Index start, Index count) {
    if (count < rows.size() && !part) {
      part = make_gram(total.size(), Intercept::no, nullptr);
    }
    block.for_each_view(start, count, [&](Index first, BlockView view) {
      rows.pack_weighted(first, total.frame(), view, block.row_scales());
      for (Index output = 0; output < fit.cols(); ++output) {
        dispatch<SubtractFit>(view.column(fit.rows() + output), view.left(fit.rows()),
                              &fit(0, output));
      }
      dispatch<AddGram>(view, part ? part->view() : total.view(), rows.after(first, view));
    });
  }

  void finish() {
    for (Index i = 0; part && i < total.size(); ++i) {
      VectorMap sums(part->view().row(i) + i, total.size() - i);
      VectorMap(total.view().row(i) + i, total.size() - i) += sums;
      sums.setZero();
    }
  }
};

/// The factor of the rows alone, or nothing if this route cannot give it accurately. `typical_row`
/// is any point among them.
inline std::optional<BatchFactor> factor_by_gram(const Rows& rows, Intercept intercept,
                                                 Eigen::VectorXd typical_row) {
  const Index size = typical_row.size();
  const Index inputs = 1 + rows.inputs.count;
  const std::optional<Factor<>> pilot =
      factor_pilot(rows, make_gram(size, intercept, typical_row.data()));
  if (!pilot) {
    return std::nullopt;
  }
  for (Index j = 1; j < size; ++j) {
    typical_row[j] = pilot->mean(j);
  }
  Eigen::MatrixXd fit(inputs, size - inputs);
  for (Index j = inputs; j < size; ++j) {
    pilot->solve_coefficients(inputs, j, &fit(0, j - inputs));
  }
  fit.row(0).setZero();  // The new origin takes the intercept's place.

  Factor<> gram = make_gram(size, intercept, typical_row.data());
  for_each_chunk(rows.size(), size, rows.usable_threads(),
                 [&] { return GramWorker(rows, fit, gram); });
  if (!factor_gram(gram, size, largest_gram_error_growth)) {
    return std::nullopt;
  }
  restore_outputs(gram, fit);
  return BatchFactor{std::move(gram)};
}

}  // namespace linbayes::detail
