#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/detail/products.hpp"
#include "linbayes/detail/roots.hpp"
#include "linbayes/detail/sparse_route.hpp"

namespace linbayes::detail {

/// Fitted values and leverages of sparse rows, from the explicit inverse of a factor's matrix.
class SparseProjector final : public Projector {
 public:
  SparseProjector(const SparseRows& x, const Rows& rows, Factor<> factor)
      : inputs_(1 + rows.inputs.count),
        origin_(ConstVectorMap(factor.origin(), factor.size())),
        shifted_(x, rows.size(), rows.x.columns(), rows.inputs, factor.constant(), origin_.data()),
        coefficients_(inputs_, factor.size() - inputs_) {
    factor.move_origin(origin_.data());
    for (Index output = 0; output < coefficients_.cols(); ++output) {
      factor.solve_coefficients(inputs_, inputs_ + output, &coefficients_(0, output));
    }
    root_ = inverse_root(factor, inputs_);
    inverse_ = times_transpose(root_);
    root_.transposeInPlace();
  }

  void project(Index first, BlockView view, Block& block) const override {
    double* const leverages = block.leverages();
    std::vector<SparseRows::Entry> entries;
    Eigen::VectorXd combined;
    for (Index i = 0; i < view.rows; ++i) {
      shifted_.read(first + i, entries);
      double sum = 0;
      double own_terms = 0;
      for (auto a = entries.begin(); a != entries.end(); ++a) {
        const double* const row = &inverse_(0, a->column);
        double cross = 0;
        for (auto b = a + 1; b != entries.end(); ++b) {
          cross += row[b->column] * b->value;
        }
        own_terms += a->value * row[a->column] * a->value;
        sum += 2 * a->value * cross;
      }
      leverages[i] = sum + own_terms;
      // Where the terms cancel, the root keeps twice the digits, for O(d) an entry.
      if (leverages[i] < 1e-5 * own_terms) {
        combined.setZero(inputs_);
        for (const auto [column, value] : entries) {
          combined.tail(inputs_ - column) += value * root_.col(column).tail(inputs_ - column);
        }
        leverages[i] = combined.squaredNorm();
      }
      for (Index output = 0; output < coefficients_.cols(); ++output) {
        double fitted = 0;
        for (const auto [column, value] : entries) {
          fitted += value * coefficients_(column, output);
        }
        view.column(inputs_ + output)[i] = origin_[inputs_ + output] + fitted;
      }
    }
  }

 private:
  Index inputs_;
  Eigen::VectorXd origin_;
  ShiftedRows shifted_;
  Eigen::MatrixXd coefficients_;
  Eigen::MatrixXd root_;  ///< Lower triangular, and the inverse is root' root.
  Eigen::MatrixXd inverse_;
};

/// A sparse matrix. Only a block of it is ever made dense.
template <class Matrix>
class SparseTable final : public Table {
 public:
  SparseTable(const Matrix& matrix, bool transposed)
      : Table(transposed ? matrix.cols() : matrix.rows(),
              transposed ? matrix.rows() : matrix.cols(), extra_rounding<Matrix>()),
        rows_(matrix, transposed) {}

  [[nodiscard]] bool is_thread_safe() const override { return true; }

  [[nodiscard]] double at(Index row, Index column) const override {
    const auto found = std::ranges::lower_bound(rows_[row], column, {}, &SparseRows::Entry::column);
    return found != rows_[row].end() && found->column == column ? found->value : 0;
  }

  void pack(Index first, Selection selection, const PackTarget& target) const override {
    const Index count = target.block.rows;
    Scratch dense(count * columns());
    dense.set_zero();
    for (Index i = 0; i < count; ++i) {
      for (const auto [column, value] : rows_[first + i]) {
        dense.data()[column * count + i] = value;
      }
    }
    dispatch<Pack>(Strided<double>{dense.data(), 1, count}, selection, &target);
  }

  [[nodiscard]] std::optional<BatchFactor> factor(
      const Rows& rows, Intercept intercept, const Eigen::VectorXd& typical_row) const override {
    return pays(rows) ? SparseRoute(rows_, rows, intercept, typical_row).factor() : std::nullopt;
  }

  [[nodiscard]] std::unique_ptr<Projector> projector(const Rows& rows,
                                                     const Factor<>& factor) const override {
    return pays(rows) ? std::make_unique<SparseProjector>(rows_, rows, factor) : nullptr;
  }

 private:
  /// Dense blocks cost no more than O(d^3) for few rows, and little more than this route for rows
  /// that are a sixth full.
  [[nodiscard]] bool pays(const Rows& rows) const {
    const Index inputs = rows.inputs.count;
    return rows.size() > inputs &&
           6 * (std::ssize(rows_.entries()) + 2 * rows.size()) < rows.size() * inputs;
  }

  SparseRows rows_;
};

}  // namespace linbayes::detail
