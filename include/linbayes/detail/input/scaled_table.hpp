#pragma once

#include <utility>

#include "linbayes/detail/input/table.hpp"
#include "linbayes/detail/kernels/loops.hpp"

namespace linbayes::detail {

/// The first rows of a block, each times its scale.
class ScaledTable final : public Table {
 public:
  ScaledTable(BlockView block, Vector scales)
      : Table(scales.size(), block.columns, 0), block_(block), scales_(std::move(scales)) {}

  [[nodiscard]] bool is_thread_safe() const override { return true; }
  [[nodiscard]] LINBAYES_OUTLINE double at(Index row, Index column) const override {
    return scales_[row] * block_.column(column)[row];
  }

  LINBAYES_OUTLINE void copy_column(Index column, Index first, Index count,
                                    double* target) const override {
    transform(
        count, target, [](const auto& a, const auto& b) { return a * b; }, &scales_[first],
        block_.column(column) + first);
  }

  /// A target's origin must be 0, and its rows' scales 1.
  LINBAYES_OUTLINE void pack(Index first, Selection selection,
                             const PackTarget& target) const override {
    pack_from(Strided<double>{block_.data + first, 1, block_.stride}, selection,
              {target.block, target.origin, &scales_[first]});
  }

 private:
  BlockView block_;
  Vector scales_;
};

}  // namespace linbayes::detail
