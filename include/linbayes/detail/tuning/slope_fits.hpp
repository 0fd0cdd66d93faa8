#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/factored/projection.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/tuning/level_blocks.hpp"
#include "linbayes/detail/tuning/tuning_data.hpp"

// What the data say of each slope, under given prior variances. Inputs are those of the tuning
// data's root, scaled, and variances are relative to the noise. Outputs are whitened by their
// misfit, over the free rows.
namespace linbayes::detail {

/// Let C be the slopes' posterior covariance, m their mean and t their prior variances.
struct SlopeFit {
  Vector resolutions;  ///< s = 1 / C_jj - 1 / t_j: the precision that the data give, beside the
                       ///< others.
  Vector strengths;    ///< The squares of the estimate that they give, in units of its error.
  double span_misfit;  ///< What the fit leaves of y in the span of the inputs.
};

/// The inputs and outputs, whitened by the covariance that the prior gives y.
struct WhitenedColumns {
  Indices inputs;       ///< Those that it has.
  Matrix directions;    ///< A row of length 1 for each input, or of zeros.
  Matrix correlations;  ///< A row for each input, of those with the outputs.
  Vector squares;       ///< Each input's, before it was scaled to length 1.
};

class SlopeFits {
 public:
  SlopeFits(const TuningData& data, const Vector& scales, const UnitGroups& groups)
      : data_(data),
        scales_(scales),
        levels_(groups.empty() ? nullptr : LevelBlocks::of(data, groups)) {
    // A kernel matrix has a column for each row, and a factor one for each input.
    if (!levels_ && (data.factor() == nullptr || 2 * data.rank() < data.varying_inputs())) {
      root_ = std::make_unique<ScaledRoot>(data.root(scales));
    }
    residuals_ = residuals_of(root_.get());
  }

  [[nodiscard]] bool has_level_blocks() const { return levels_ != nullptr; }

  /// With no prior, for inputs of full rank.
  [[nodiscard]] SlopeFit least_squares() const {
    return read(*data_.factor(), nullptr, residuals_);
  }

  /// Zellner's prior of scale c may be added. That is the same as 1 + c times the noise, in the
  /// span.
  [[nodiscard]] SlopeFit under(const Vector& variances, double c) const {
    if (levels_) {
      return by_levels(variances);
    }
    return root_ ? by_kernel(*root_, variances, nullptr) : by_factor(variances, c);
  }

  /// Many levels are left out, and count as noise.
  [[nodiscard]] LINBAYES_COLD WhitenedColumns whitened(const Vector& variances) const {
    const Indices inputs = levels_ ? levels_->others() : first_indices(variances.size());
    const Index count = std::ssize(inputs);
    const auto chosen = [&](const Vector& all) {
      Vector values(count);
      for (Index j = 0; j < count; ++j) {
        values[j] = all[item(inputs, j)];
      }
      return values;
    };
    std::unique_ptr<ScaledRoot> own;
    if (!root_) {
      own = std::make_unique<ScaledRoot>(
          levels_ ? ScaledRoot(levels_->reduced(precisions(variances)), chosen(scales_))
                  : data_.root(scales_));
    }
    ScaledRoot& root = root_ ? *root_ : *own;
    WhitenedColumns columns{inputs, {count, root.rank()}, {count, data_.outputs()}, Vector(count)};
    static_cast<void>(by_kernel(root, chosen(variances), &columns));
    return columns;
  }

 private:
  /// Those of least squares, from a root or else from the factor.
  [[nodiscard]] LINBAYES_OUTLINE Triangle residuals_of(ScaledRoot* root) const {
    const Index outputs = data_.outputs();
    const Index first = 1 + data_.inputs();
    Triangle residuals(outputs);
    for (Index i = 0; i < outputs; ++i) {
      add_row(residuals, 0, [&](double* row) {
        for (Index j = i; j < outputs; ++j) {
          row[j] = root != nullptr ? root->residuals()[j * outputs + i]
                                   : data_.factor()->root(first + i, first + j);
        }
      });
      // So that no slope is credited with fitting rounding errors.
      add_row(residuals, 0, [&](double* row) { row[i] = data_.output_rounding(i); });
    }
    return residuals;
  }

  /// In the inputs' own units, or 0 for one that is constant.
  [[nodiscard]] Vector precisions(const Vector& variances) const {
    Vector found(variances.size());
    for (Index j = 0; j < found.size(); ++j) {
      found[j] = scales_[j] > 0 ? 1 / square(scales_[j]) / variances[j] : 0;
    }
    return found;
  }

  /// The sum of the squares of values, one for each output and `step` apart, once whitened. They
  /// are left whitened, but for the misfit's pivots.
  [[nodiscard]] LINBAYES_OUTLINE double whitened_squares(const Triangle& misfit, double* values,
                                                         Index step) const {
    double sum = 0;
    for (Index i = 0; i < misfit.size(); ++i) {
      for (Index j = i + 1; j < misfit.size(); ++j) {
        values[j * step] -= misfit.unit(i, j) * values[i * step];
      }
      sum += values[i * step] * reciprocal_pivot(misfit.view(), i) * values[i * step];
    }
    return data_.free_rows() * sum;
  }

  /// Shares are kept off 0, where their ratios would be lost.
  static void set(SlopeFit& fit, Index j, double variance, double prior_share, double data_share,
                  double squares) {
    prior_share = std::max(prior_share, smallest_value);
    data_share = std::max(data_share, epsilon<>);
    fit.resolutions[j] = data_share / (prior_share * variance);
    fit.strengths[j] = squares / (prior_share * data_share);
  }

  [[nodiscard]] LINBAYES_COLD SlopeFit by_factor(const Vector& variances, double c) const {
    const Index first_output = 1 + data_.inputs();
    Factor factor = *data_.factor();
    Factor ridge(factor.size(), factor.intercept());
    std::copy_n(precisions(variances).data(), data_.inputs(), ridge.pivots() + 1);
    for (Index j = 1; j < first_output; ++j) {
      factor.pivots()[j] /= 1 + c;
    }
    for (Index j = first_output; j < factor.size(); ++j) {
      factor.clear_row(j);
    }
    merge(factor, ridge);

    Triangle misfit = residuals_;
    Matrix in_span(data_.outputs(), data_.outputs());
    for (Index i = 0; i < data_.outputs(); ++i) {
      copy_scaled(in_span.column(i), std::sqrt(factor.pivot(first_output + i)),
                  factor.row(first_output + i) + first_output, data_.outputs());
      add_row(misfit, 0, in_span.column(i), 1);
    }
    SlopeFit fit = read(factor, &variances, misfit);
    for (Index i = 0; i < data_.outputs(); ++i) {
      fit.span_misfit += whitened_squares(misfit, in_span.column(i), 1);
    }
    return fit;
  }

  /// From a factor of the inputs, with any prior.
  [[nodiscard]] LINBAYES_OUTLINE SlopeFit read(const Factor& factor, const Vector* variances,
                                               const Triangle& misfit) const {
    const Index count = 1 + data_.inputs();
    Scratch means(count * (1 + data_.outputs()));
    double* const spreads = means.data() + count * data_.outputs();
    for (Index output = 0; output < data_.outputs(); ++output) {
      solve_coefficients(factor, count, count + output, &means[output * count]);
    }
    write_inverse_diagonal(factor, count, spreads);
    return read(means.data(), spreads, variances, misfit);
  }

  [[nodiscard]] LINBAYES_COLD SlopeFit by_levels(const Vector& variances) const {
    Matrix moments(1 + data_.inputs(), 1 + data_.outputs());
    const Triangle misfit = levels_->fit(precisions(variances), moments.data(), moments.column(1));
    return read(moments.column(1), moments.data(), &variances, misfit);
  }

  /// From each output's posterior means, which it uses up, and the variances, over [1, inputs].
  [[nodiscard]] LINBAYES_OUTLINE SlopeFit read(double* means, const double* spreads,
                                               const Vector* variances,
                                               const Triangle& misfit) const {
    const Index count = 1 + data_.inputs();
    SlopeFit fit{Vector(count - 1), Vector(count - 1), 0};
    for (Index j = 0; j < count - 1; ++j) {
      if (scales_[j] == 0 || spreads[1 + j] == 0) {
        continue;
      }
      const double squares = whitened_squares(misfit, &means[1 + j], count);
      if (variances == nullptr) {
        fit.resolutions[j] = square(scales_[j]) / spreads[1 + j];
        fit.strengths[j] = squares / spreads[1 + j];
      } else {
        const double own = (*variances)[j] * square(scales_[j]);
        const double prior_share = spreads[1 + j] / own;
        set(fit, j, (*variances)[j], prior_share, 1 - prior_share, squares / own);
        fit.span_misfit -= squares / own;
      }
    }
    return fit;
  }

  /// With K = I + A T A' and a_j a column of A, the data's share is t_j a_j' K^-1 a_j, and the mean
  /// is t_j a_j' K^-1 B. Those are a leverage and a fitted value, for the row sqrt(t_j) a_j.
  [[nodiscard]] LINBAYES_COLD SlopeFit by_kernel(ScaledRoot& root, const Vector& variances,
                                                 WhitenedColumns* columns) const {
    const Index rank = root.rank();
    const Index outputs = data_.outputs();
    Vector roots = variances;
    take_roots(roots.data(), roots.size());
    const ScaledTable table(root.transposed(), std::move(roots));
    Factor kernel = factor_tall(table, rank).with_columns(1 + rank, outputs);
    Triangle misfit = residuals_of(&root);
    Matrix solved(kernel.stride(), outputs);
    for (Index output = 0; output < outputs; ++output) {
      std::copy_n(root.targets() + output * rank, rank, solved.column(output) + 1);
      dispatch<SolveRow>(std::as_const(kernel).view(), 1 + rank, solved.column(output));
    }
    for (Index i = 1; i <= rank; ++i) {
      add_row(misfit, 0, [&](double* row) {
        for (Index output = 0; output < outputs; ++output) {
          kernel.row(i)[1 + rank + output] = solved(i, output) / kernel.pivot(i);
          row[output] = solved(i, output) / std::sqrt(kernel.pivot(i));
        }
      });
    }

    SlopeFit fit{Vector(variances.size()), Vector(variances.size()), 0};
    const Rows rows{table, {rank}, nullptr, nullptr, WeightKind::none};
    project_by(SolvingProjector(kernel, rows), rows, [&](const Projected& block) {
      for (Index i = 0; i < block.inputs.rows; ++i) {
        const Index j = block.first + i;
        if (variances[j] > 0) {
          set(fit, j, variances[j], std::max(1 - block.leverages[i], epsilon<>), block.leverages[i],
              whitened_squares(misfit, block.shortfalls.data + i, block.shortfalls.stride));
        }
      }
      if (columns != nullptr) {
        write_whitened(*columns, block, kernel, misfit, variances);
      }
    });
    return fit;
  }

  static void write_whitened(WhitenedColumns& columns, const Projected& block, const Factor& kernel,
                             const Triangle& misfit, const Vector& variances) {
    Vector scales(block.inputs.rows);
    for (Index i = 0; i < scales.size(); ++i) {
      if (block.leverages[i] > smallest_value) {
        scales[i] = 1 / std::sqrt(block.leverages[i]);
        columns.squares[block.first + i] = block.leverages[i] / variances[block.first + i];
      }
    }
    const auto write = [&](double* target, const double* source, double squared_scale) {
      transform(
          scales.size(), target + block.first,
          [scale = std::sqrt(squared_scale)](const auto& a, const auto& b) {
            return scale * a * b;
          },
          source, std::as_const(scales).data());
    };
    for (Index k = 0; k < columns.directions.columns(); ++k) {
      write(columns.directions.column(k), block.inputs.column(1 + k), 1 / kernel.pivot(1 + k));
    }
    for (Index k = 0; k < misfit.size(); ++k) {
      write(columns.correlations.column(k), block.shortfalls.column(k),
            reciprocal_pivot(misfit.view(), k));
    }
  }

  const TuningData& data_;
  const Vector& scales_;
  std::unique_ptr<LevelBlocks> levels_;
  std::unique_ptr<ScaledRoot> root_;
  Triangle residuals_;  ///< Of least squares.
};

}  // namespace linbayes::detail
