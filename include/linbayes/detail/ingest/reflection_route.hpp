#pragma once

#include <optional>

#include "linbayes/detail/input/chunks.hpp"
#include "linbayes/detail/input/rows.hpp"
#include "linbayes/detail/linalg/merge.hpp"

// The way to factor rows that is accurate at any conditioning.
namespace linbayes::detail {

/// Adds chunks of rows to a factor by reflections.
class ReflectionWorker final : public Worker {
 public:
  /// `blank` has the origin and no rows. It has no columns if one chunk holds all rows.
  ReflectionWorker(const Rows& rows, const Factor& blank, Factor& total)
      : rows_(rows), blank_(blank), total_(total), block_(rows.size(), total.size()) {}

  void work(Index start, Index count) override {
    Factor& factor = blank_.size() > 0 ? part_.emplace(blank_) : total_;
    block_.for_each_view(start, count, [&](Index first, BlockView view) {
      rows_.pack_weighted(first, factor.frame(), view, block_.row_scales());
      // Rows to come might have weight 0.
      add_block(factor, view, 0, rows_.weights == nullptr ? start + count - first : view.rows);
    });
  }

  void finish() override {
    if (part_) {
      merge(total_, *part_);
    }
  }

 private:
  const Rows& rows_;
  const Factor& blank_;
  Factor& total_;
  Block block_;
  std::optional<Factor> part_;
};

inline void reflect_rows(Factor& factor, const Rows& rows) {
  Factor blank(rows.size() > chunk_length(factor.size()) ? factor.size() : 0, factor.intercept());
  blank.move_origin(factor.origin());
  for_each_chunk<ReflectionWorker>(rows.size(), factor.size(), rows.usable_threads(), rows, blank,
                                   factor);
}

}  // namespace linbayes::detail
