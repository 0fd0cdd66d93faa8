#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "linbayes/detail/kernels/pack.hpp"

namespace linbayes::detail {

/// The stored entries of any sparse Eigen expression, by row and in rising order of column.
class SparseRows {
 public:
  struct Entry {
    Index column;
    double value;
  };

  template <class Matrix>
  SparseRows(const Matrix& matrix, bool transposed)
      : starts_(static_cast<std::size_t>((transposed ? matrix.cols() : matrix.rows()) + 2)) {
    using Evaluator = Eigen::internal::evaluator<Matrix>;
    const Evaluator evaluator(matrix);
    const bool by_row = (Evaluator::Flags & Eigen::RowMajorBit) != 0;
    const auto visit = [&](auto use) {
      for (Index outer = 0; outer < (by_row ? matrix.rows() : matrix.cols()); ++outer) {
        for (typename Evaluator::InnerIterator it(evaluator, outer); it; ++it) {
          use(static_cast<std::size_t>(transposed ? it.col() : it.row()),
              Entry{transposed ? it.row() : it.col(), it.value()});
        }
      }
    };
    visit([&](std::size_t row, Entry /*entry*/) { ++starts_[row + 2]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    entries_.resize(starts_.back());
    visit([&](std::size_t row, Entry entry) { entries_[starts_[row + 1]++] = entry; });
    // Eigen 3.4 does not ask a mapped matrix for sorted indices.
    for (std::size_t row = 0; by_row != transposed && row + 2 < starts_.size(); ++row) {
      const auto own = std::span(entries_).subspan(starts_[row], starts_[row + 1] - starts_[row]);
      if (!std::ranges::is_sorted(own, {}, &Entry::column)) {
        std::ranges::sort(own, {}, &Entry::column);
      }
    }
  }

  [[nodiscard]] std::span<const Entry> operator[](Index row) const {
    const auto i = static_cast<std::size_t>(row);
    return std::span(entries_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Entry> entries_;
};

/// Sparse rows as rows of [1 X] over a model's selected inputs. A column that is mostly full is
/// shifted by its origin, at little cost. Any other has a mean no larger than its spread, and is
/// not.
class ShiftedRows {
 public:
  using Entry = SparseRows::Entry;

  /// Sets the origin of columns that are not shifted to 0.
  ShiftedRows(const SparseRows& rows, Index count, Index width, Selection inputs, double constant,
              double* origin)
      : rows_(rows), places_(Eigen::VectorX<Index>::Zero(width)), constant_(constant) {
    Eigen::VectorX<Index> filled = Eigen::VectorX<Index>::Zero(width);
    for (const Entry& entry : rows.entries()) {
      ++filled[entry.column];
    }
    for (Index j = 1; j <= inputs.count; ++j) {
      places_[inputs[j - 1]] = j;
      origin[j] = 2 * filled[inputs[j - 1]] > count ? constant * origin[j] : 0;
      if (origin[j] != 0) {
        shifts_.push_back({j, -origin[j]});
      }
    }
  }

  /// Replaces `entries` with a row's.
  void read(Index row, std::vector<Entry>& entries) const {
    entries.assign(1, {0, constant_});
    auto shift = shifts_.begin();
    for (const auto [column, value] : rows_[row]) {
      const Index place = places_[column];
      for (; shift != shifts_.end() && shift->column < place; ++shift) {
        entries.push_back(*shift);
      }
      if (shift != shifts_.end() && shift->column == place) {
        entries.push_back({place, value + (shift++)->value});
      } else if (place > 0) {
        entries.push_back({place, value});
      }
    }
    entries.insert(entries.end(), shift, shifts_.end());
  }

 private:
  const SparseRows& rows_;
  Eigen::VectorX<Index> places_;  ///< Each input's column of [1 X], or 0 if it is not selected.
  double constant_;
  std::vector<Entry> shifts_;
};

}  // namespace linbayes::detail
