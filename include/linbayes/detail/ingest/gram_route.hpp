#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "linbayes/detail/ingest/routes.hpp"
#include "linbayes/detail/input/chunks.hpp"
#include "linbayes/detail/input/rows.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/linalg/gram.hpp"
#include "linbayes/detail/linalg/rank.hpp"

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
LINBAYES_OUTLINE inline bool kept_digits(RankScan& scan, const Factor& factor, Index count) {
  return scan.first_lost(factor, count, [&](Index j) { return !is_zero(scan.errors()[j]); }) ==
         RankScan::none;
}

/// Nothing, unless the first `count` pivots keep their digits.
LINBAYES_OUTLINE inline std::optional<Factor> factor_gram(Gram&& gram, Index count,
                                                          double error_growth) {
  RankScan scan(gram.size());
  for (Index j = 0; j < gram.size(); ++j) {
    if (!is_finite(gram.squares(j))) {
      return std::nullopt;
    }
    scan.errors()[j] = gram.squares(j) / error_growth;
  }
  std::optional<Factor> factor = std::move(gram).factored();
  if (!kept_digits(scan, *factor, count)) {
    factor.reset();
  }
  return factor;
}

/// The pilot's factor, or nothing if its inputs are already too ill-conditioned. It reads more rows
/// if only some, `used` in all, have weight.
inline std::optional<Factor> factor_pilot(const Rows& rows, double used, Gram gram) {
  const Index wanted = pilot_rows(rows.size(), gram.size());
  const auto all = static_cast<double>(rows.size());
  const auto read = static_cast<Index>(std::min(static_cast<double>(wanted) * all / used, all));
  const Index size = std::max(round_down(read, BlockView::row_step), wanted);
  Block block(size, gram.size());
  // Runs of rows from all over the batch, which may be sorted. Long runs are quicker to read, but
  // in smooth data each is worth only one row, so they shorten as that cost ceases to matter.
  Index run_length = line;
  while (run_length > 1 && rows.size() > 200 * size / run_length) {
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
      const auto jitter = static_cast<Index>(std::int64_t{run} * run % (spacing - run_length + 1));
      rows.pack_weighted(run * spacing + jitter, gram.frame(), part, block.row_scales());
    }
    gram.add(view);
  }
  // With under two rows for each column, the conditioning looks this much worse.
  const double scarcity =
      static_cast<double>(wanted) / static_cast<double>(2 * (wanted - gram.size()));
  return factor_gram(std::move(gram), 1 + rows.inputs.count,
                     std::max(scarcity, 1.0) * largest_gram_error_growth);
}

/// Turns a factor of [1 X (Y - [1 X] fit)] into that of [1 X Y].
inline void restore_outputs(Factor& factor, const Matrix& fit) {
  const Index inputs = fit.rows();
  for (Index i = 0; i < inputs; ++i) {
    for (Index j = inputs; j < factor.size(); ++j) {
      factor.row(i)[j] += unit_times(factor, i, fit.column(j - inputs), inputs);
    }
  }
}

/// Adds chunks of rows to a Gram matrix, with the residuals of `fit` in place of Y.
class GramWorker final : public Worker {
 public:
  GramWorker(const Rows& rows, const Matrix& fit, Gram& total)
      : rows_(rows),
        fit_(fit),
        total_(total),
        block_(rows.size(), total.size()),
        part_(rows.size() > chunk_length(total.size()) ? total.size() : 0, Intercept::no, nullptr) {
  }

  void work(Index start, Index count) override {
    block_.for_each_view(start, count, [&](Index first, BlockView view) {
      rows_.pack_weighted(first, total_.frame(), view, block_.row_scales());
      for (Index output = 0; output < fit_.columns(); ++output) {
        dispatch<SubtractFit>(view.column(fit_.rows() + output), view.left(fit_.rows()),
                              fit_.column(output));
      }
      (part_.size() > 0 ? part_ : total_).add(view, rows_.after(first, view));
    });
  }

  void finish() override {
    if (part_.size() > 0) {
      total_.take(part_);
    }
  }

 private:
  const Rows& rows_;
  const Matrix& fit_;
  Gram& total_;
  Block block_;
  Gram part_;  ///< Of no columns if one chunk holds all rows.
};

/// The factor of the rows alone, or nothing if this route cannot give it accurately. `typical_row`
/// is any point among them.
LINBAYES_OUTLINE inline std::optional<BatchFactor> factor_by_gram(const Rows& rows,
                                                                  Intercept intercept,
                                                                  Vector typical_row, double used) {
  const Index size = typical_row.size();
  const Index inputs = 1 + rows.inputs.count;
  Matrix fit(inputs, size - inputs);
  if (const auto pilot = factor_pilot(rows, used, Gram(size, intercept, typical_row.data()))) {
    for (Index j = 1; j < size; ++j) {
      typical_row[j] = pilot->mean(j);
    }
    for (Index j = inputs; j < size; ++j) {
      solve_coefficients(*pilot, inputs, j, fit.column(j - inputs));
      fit(0, j - inputs) = 0;  // The new origin takes the intercept's place.
    }
  } else {
    return std::nullopt;
  }

  Gram gram(size, intercept, typical_row.data());
  for_each_chunk<GramWorker>(rows.size(), size, rows.usable_threads(), rows, fit, gram);
  std::optional<Factor> factor = factor_gram(std::move(gram), size, largest_gram_error_growth);
  if (!factor) {
    return std::nullopt;
  }
  restore_outputs(*factor, fit);
  return BatchFactor{std::move(*factor)};
}

}  // namespace linbayes::detail
