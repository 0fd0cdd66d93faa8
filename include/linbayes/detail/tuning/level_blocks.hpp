#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <vector>

#include "linbayes/detail/linalg/merge.hpp"
#include "linbayes/detail/tuning/results.hpp"
#include "linbayes/detail/tuning/tuning_data.hpp"

namespace linbayes::detail {

/// Each row has one level of a factor, so the inputs of one level are orthogonal to those of
/// another. With a block of q inputs for each of L levels, and p other inputs, the data's root can
/// then be turned into an arrow:
///
///     [ R_1        S_1 ]
///     [     ...    ... ]    Its last columns are [1, the other inputs, Y].
///     [        R_L S_L ]
///     [            W   ]
///
/// A fit under a diagonal prior keeps that shape, and takes O(L q (q + p)^2) in place of O(d^3).
class LevelBlocks {
 public:
  /// For the factor that has the most inputs, or null if the dense way is as good. That is so for
  /// nearly clean data, which would show the small errors in the levels' orthogonality.
  LINBAYES_COLD static std::unique_ptr<LevelBlocks> of(const TuningData& data,
                                                       const UnitGroups& groups) {
    std::vector<Indices> best;
    Index most = std::max<Index>(63, 3 * data.varying_inputs() / 4);
    for (const UnitGroup& chosen : groups) {
      std::vector<Indices> blocks;
      Index count = 0;
      for (const UnitGroup& group : groups) {
        for (Index i = 0;
             chosen.are_levels() && group.factor == chosen.factor && i < std::ssize(group.codes);
             ++i) {
          if (const Index input = item(group.inputs, i); data.variances()[input] > 0) {
            blocks.resize(
                std::max(blocks.size(), static_cast<std::size_t>(1 + item(group.codes, i))));
            item(blocks, item(group.codes, i)).push_back(input);
            ++count;
          }
        }
      }
      if (count > most && blocks.size() >= 8) {
        most = count;
        best = std::move(blocks);
      }
    }
    const bool suits = !best.empty() && data.factor() != nullptr &&
                       data.free_rows() >= static_cast<double>(data.varying_inputs() + 20) &&
                       data.mean_square_ratio() < 1e12;
    return suits ? std::make_unique<LevelBlocks>(data, std::move(best)) : nullptr;
  }

  /// Finds the arrow by Gram-Schmidt on the columns of the data's root, in O(d^2 (q + p)).
  LINBAYES_COLD LevelBlocks(const TuningData& data, std::vector<Indices> blocks)
      : blocks_(std::move(blocks)), outputs_(data.outputs()) {
    Vector is_other = data.variances();
    Index count = 0;
    for (const Indices& block : blocks_) {
      depth_ = std::max(depth_, std::ssize(block));
      count += std::ssize(block);
      for (const Index input : block) {
        is_other[input] = 0;
      }
    }
    for (Index input = 0; input < data.inputs(); ++input) {
      if (is_other[input] > 0) {
        others_.push_back(input);
      }
    }

    const Factor& factor = *data.factor();
    Vector roots = Vector::copy_of(factor.pivots(), factor.size());
    take_roots(roots.data(), roots.size());
    Matrix columns(factor.size(), depth_ + shared_size());
    const auto read = [&](Index place, Index j, double mean) {
      columns(0, place) = roots[0] * mean;
      for (Index i = 1; i < factor.size(); ++i) {
        columns(i, place) = i <= j ? roots[i] * factor.unit(i, j) : 0;
      }
    };
    read(depth_, 0, 1);
    for (Index k = 1; k < shared_size(); ++k) {
      const Index output = k - 1 - std::ssize(others_);
      read(depth_ + k, 1 + (output < 0 ? item(others_, k - 1) : data.inputs() + output), 0);
    }
    rows_ = Matrix(columns.columns(), count);
    double* row = rows_.data();
    for (const Indices& block : blocks_) {
      Index length = 0;
      for (Index k = 0; k < std::ssize(block); ++k) {
        read(k, 1 + item(block, k), factor.mean(1 + item(block, k)));
        length = std::max(length, 2 + item(block, k));
      }
      take_out(columns, std::ssize(block), length, row);
      row += std::ssize(block) * rows_.rows();
    }
    within_ = factor_tall(MemoryTable<double>(factor.size(), shared_size(),
                                              {columns.column(depth_), 1, factor.size()}));
  }

  /// The inputs that vary, and belong to no level.
  [[nodiscard]] const Indices& others() const { return others_; }

  /// The factor of [1, those inputs, Y], with the levels integrated out under these precisions.
  [[nodiscard]] LINBAYES_COLD Factor reduced(const Vector& precisions) const {
    Matrix tops;
    const Triangle work = eliminate(precisions, tops);
    Factor factor(shared_size(), Intercept::yes);
    for (Index i = 0; i < shared_size(); ++i) {
      factor.pivots()[i] = work.pivot(depth_ + i);
      std::copy_n(work.row(depth_ + i) + depth_, shared_size(), factor.row(i));
    }
    return factor;
  }

  /// Writes the posterior's variances, and each output's means, in columns over [1, all inputs].
  /// Returns the outputs' misfit.
  LINBAYES_COLD Triangle fit(const Vector& precisions, double* variances, double* means) const {
    Matrix tops;
    Triangle work = eliminate(precisions, tops);
    const Index count = work.size() - outputs_;
    const Index first_other = depth_ + 1;
    for (Index k = 0; k < std::ssize(others_); ++k) {
      add_row(work, first_other + k,
              [&](double* row) { row[first_other + k] = std::sqrt(precisions[item(others_, k)]); });
    }
    Vector row(work.stride());
    const auto write = [&](const Indices& inputs, Index first) {
      for (Index k = 0; k < std::ssize(inputs); ++k) {
        row.set_zero();
        row[first + k] = 1;
        variances[1 + item(inputs, k)] =
            dispatch<SolveRow>(std::as_const(work).view(), count, row.data());
        for (Index output = 0; output < outputs_; ++output) {
          means[output * (1 + precisions.size()) + 1 + item(inputs, k)] = -row[count + output];
        }
      }
    };
    write(others_, first_other);
    for (const double* top = tops.data(); const Indices& block : blocks_) {
      for (Index k = 0; k < depth_; ++k) {
        work.clear_row(k);
      }
      for (Index k = 0; k < std::ssize(block); ++k, top += tops.rows()) {
        std::copy_n(top, work.size(), work.row(k));
        work.pivots()[k] = top[work.size()];
      }
      write(block, 0);
    }
    Triangle misfit(outputs_);
    for (Index i = 0; i < outputs_; ++i) {
      misfit.pivots()[i] = work.pivot(count + i);
      std::copy_n(work.row(count + i) + count, outputs_, misfit.row(i));
    }
    return misfit;
  }

 private:
  [[nodiscard]] Index shared_size() const { return 1 + std::ssize(others_) + outputs_; }

  /// Takes the first `count` columns, which are 0 from row `length` on, out of the later ones.
  /// Writes a row of [R S] for each. It stays empty for an input that the earlier ones repeat.
  void take_out(Matrix& columns, Index count, Index length, double* row) const {
    Vector squares(count);
    for (Index k = 0; k < count; ++k) {
      squares[k] = squared_norm(columns.column(k), length);
    }
    for (Index k = 0; k < count; ++k, row += columns.columns()) {
      const double left = squared_norm(columns.column(k), length);
      for (Index j = k; j < columns.columns() && left > 1e-12 * squares[k];
           j = j + 1 == count ? depth_ : j + 1) {
        const double product = dot(columns.column(k), columns.column(j), length);
        row[j] = product / std::sqrt(left);
        if (j > k) {
          add_multiple(columns.column(j), -product / left, columns.column(k), length);
        }
      }
    }
  }

  /// Adds each level's rows to its prior, in the first rows of a triangle. What they leave gathers
  /// in the others. `tops` gets those first rows, each followed by its pivot.
  Triangle eliminate(const Vector& precisions, Matrix& tops) const {
    Triangle work(rows_.rows());
    for (Index i = 0; i < shared_size(); ++i) {
      work.pivots()[depth_ + i] = within_.pivot(1 + i);
      std::copy_n(within_.row(1 + i) + 1, shared_size(), work.row(depth_ + i) + depth_);
    }
    tops = Matrix(work.size() + 1, rows_.columns());
    for (Index first = 0; const Indices& block : blocks_) {
      const Index count = std::ssize(block);
      for (Index k = 0; k < count; ++k) {
        work.clear_row(k);
        work.pivots()[k] = precisions[item(block, k)];
      }
      for (Index k = 0; k < count; ++k) {
        add_row(work, 0, rows_.column(first + k), 1);
      }
      for (Index k = 0; k < count; ++k) {
        *std::copy_n(work.row(k), work.size(), tops.column(first + k)) = work.pivot(k);
      }
      first += count;
    }
    return work;
  }

  std::vector<Indices> blocks_;  ///< Each level's inputs.
  Indices others_;
  Index outputs_;
  Index depth_ = 0;  ///< q, for the largest block.
  Matrix rows_;      ///< Those of each [R S] in turn, as columns.
  Factor within_;    ///< W, after an empty column.
};

}  // namespace linbayes::detail
