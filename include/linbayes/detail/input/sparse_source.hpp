#pragma once

#include <array>
#include <span>
#include <vector>

#include "linbayes/detail/input/sparse_rows.hpp"
#include "linbayes/detail/kernels/tiles.hpp"

namespace linbayes::detail {

/// Four neighbouring values of a row, such as a cubic spline's.
struct SparseRun {
  static constexpr Index length = 4;

  Index column;
  std::array<double, length> values;
};

/// A row of [1 X]. Its entries rise by column, and so do its runs. No column has both in any rows.
struct SparseRow {
  std::span<const SparseEntry> entries;
  std::span<const SparseRun> runs;

  [[nodiscard]] LINBAYES_INLINE double dot(const double* weights) const {
    using L = PortableLanes;
    double sum = 0;
    for (const auto [column, value] : entries) {
      sum += value * weights[column];
    }
    if (runs.empty()) {
      return sum;
    }
    L sums = L::all(0);
    for (const auto& [column, values] : runs) {
      L own = L::load(values.data()) * L::load(weights + column);
      for (Index v = L::width; v < SparseRun::length; v += L::width) {
        own.add_product(L::load(values.data() + v), L::load(weights + column + v));
      }
      sums = sums + own;
    }
    return sum + sums.sum();
  }

  /// target += scale * row
  LINBAYES_INLINE void add_to(double* target, double scale) const {
    for (const auto [column, value] : entries) {
      target[column] += scale * value;
    }
    for (const auto& [column, values] : runs) {
      add_scaled<PortableLanes>(target + column, scale, values.data(), SparseRun::length);
    }
  }
};

/// Some consecutive rows of X. Each has as many runs, whose columns count from the constant's.
struct SparseStretch {
  SparseRows rows;
  std::vector<SparseRun> runs;
};

/// Where the sparse routes read X, a stretch at a time.
class SparseSource {
 public:
  SparseSource() = default;
  SparseSource(const SparseSource&) = delete;
  SparseSource(SparseSource&&) = delete;
  SparseSource& operator=(const SparseSource&) = delete;
  SparseSource& operator=(SparseSource&&) = delete;
  virtual ~SparseSource() = default;

  /// Appends to an empty stretch.
  virtual void read(Index first, Index count, SparseStretch& stretch) const = 0;

  /// For each column, 1 if most rows have an entry there, and otherwise 0.
  [[nodiscard]] virtual Vector full_columns() const = 0;
};

class StoredSource final : public SparseSource {
 public:
  explicit StoredSource(const SparseTable& x) : table_(x), rows_(x.entries()) {}

  [[nodiscard]] LINBAYES_OUTLINE Vector full_columns() const override {
    Vector counts(table_.columns());
    for (const SparseEntry& entry : rows_.entries) {
      ++counts[entry.column];
    }
    for (double& count : counts) {
      count = 2 * count > static_cast<double>(table_.rows()) ? 1 : 0;
    }
    return counts;
  }

  LINBAYES_OUTLINE void read(Index first, Index count, SparseStretch& stretch) const override {
    const Index start = item(rows_.starts, first);
    stretch.rows.entries.assign(rows_.entries.begin() + start,
                                rows_.entries.begin() + item(rows_.starts, first + count));
    for (Index i = 1; i <= count; ++i) {
      stretch.rows.starts.push_back(item(rows_.starts, first + i) - start);
    }
  }

 private:
  const SparseTable& table_;
  const SparseRows& rows_;
};

}  // namespace linbayes::detail
