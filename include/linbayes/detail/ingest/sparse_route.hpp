#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/detail/ingest/gram_route.hpp"
#include "linbayes/detail/input/shifted_rows.hpp"

namespace linbayes::detail {

/// Factors sparse rows through their Gram matrix, at the cost of each row's non-zeros squared.
///
/// One-hot columns are exactly collinear, and leave pivots of rounding error. The first pass sets
/// such pivots to 0 and fits Y. Unless that has kept nearly all digits, a second takes Y's
/// residuals from the rows themselves, and with them a mixture of the combinations that were taken
/// to vanish, to confirm that they do. What is left of that mixture is this route's error.
class SparseRoute {
 public:
  /// A rare category grows the errors by about the number of rows, and that must not cost the fast
  /// route. Only the variance along such a direction is affected.
  static constexpr double largest_error_growth = 1e8;

  SparseRoute(const SparseSource& x, const Rows& rows, Intercept intercept, Vector origin)
      : rows_(rows),
        inputs_(1 + rows.inputs.count),
        outputs_(origin.size() - inputs_),
        shifted_(x, rows.inputs, intercept == Intercept::yes ? 1 : 0, origin.data()),
        origin_(std::move(origin)),
        intercept_(intercept) {}

  /// Nothing, if this route cannot give the factor accurately.
  [[nodiscard]] std::optional<BatchFactor> factor() const {
    const Index size = origin_.size();
    Gram gram(size, intercept_, origin_.data());
    const Squares squares = add_products(gram);
    if (!all_finite(squares.own.data(), size)) {
      return std::nullopt;
    }
    Vector least_pivots(size);
    copy_scaled(least_pivots.data(), 1e-11, squares.by_mean.data(), size);
    Factor factor = std::move(gram).factored(least_pivots.data());
    RankScan scan(size);
    double* const errors = scan.errors();
    copy_scaled(errors, 1 / largest_gram_error_growth, squares.own.data(), size);
    if (kept_digits(scan, factor, size)) {
      return BatchFactor{std::move(factor)};
    }

    // A column of coefficients on [1 X] for each output, and then the mixture.
    Matrix fit(inputs_, outputs_ + 1);
    double* const mixture = fit.column(outputs_);
    for (Index j = 0; j < inputs_; ++j) {
      errors[j] = factor.pivot(j) > 0 ? squares.own[j] / largest_error_growth : 0;
      if (factor.pivot(j) == 0 && squares.by_mean[j] > 0) {
        mixture[j] = (2 + std::sin(static_cast<double>(j))) / std::sqrt(squares.typical[j]);
      }
    }
    const auto vanishing = static_cast<double>(count_nonzero(mixture, inputs_));
    back_substitute(factor, inputs_, mixture);
    for (Index j = inputs_; j < size; ++j) {
      solve_coefficients(factor, inputs_, j, fit.column(j - inputs_));
    }

    Matrix products = find_residual_products(fit, factor.stride());
    for (Index j = inputs_; j < size; ++j) {
      // The residuals of an exact fit are rounding errors, with no digits to keep.
      const double left = products(j, j - inputs_);
      errors[j] = left > 1e-20 * squares.own[j] ? left / largest_gram_error_growth : 0;
    }
    const double mixture_squares = std::exchange(products(size, outputs_), 0);
    const double unexplained =
        mixture_squares -
        dispatch<SolveRow>(std::as_const(factor).view(), inputs_, products.column(outputs_));
    // The combinations have the errors of a Gram matrix, which the columns can explain. But so can
    // they explain a real direction that was taken to vanish in place of a later one.
    if (!all_finite(products.data(), products.size()) ||
        !is_below(mixture_squares, 1e-20 * vanishing + smallest_pivot) ||
        !(unexplained <= square(rounding_bound<>) * vanishing)) {
      return std::nullopt;
    }
    replace_outputs(factor, products);
    if (!kept_digits(scan, factor, size)) {
      return std::nullopt;
    }
    restore_outputs(factor, fit);
    return BatchFactor{std::move(factor), mixture_squares / square(epsilon<>)};
  }

 private:
  /// Calls `use` with each row that has weight: that weight, its [1 X], and its Y, which may be
  /// overwritten and has room for one more value.
  template <std::invocable<double, SparseRow, double*> Use>
  void for_each_row(const Use& use) const {
    Vector y(outputs_ + 1);
    shifted_.for_each(0, rows_.size(), [&](Index row, SparseRow x) {
      const double weight = rows_.weight(row);
      if (weight == 0) {
        return;
      }
      for (Index j = 0; j < outputs_; ++j) {
        y[j] = rows_.y->at(row, j) - (intercept_ == Intercept::yes ? origin_[inputs_ + j] : 0);
        if (!is_finite(y[j])) {  // Dense blocks would be slow to find it.
          rows_.y->check_row("y", row, Selection{outputs_}, value_limit(weight));
        }
      }
      use(weight, x, y.data());
    });
  }

  /// Each column's sum of squares, and what a column of [1 X] would have with an entry in every
  /// row. Rounding in a rare column's pivot is relative to those, since it comes from the others.
  struct Squares {
    Vector own;
    Vector by_mean;
    Vector typical;  ///< By the geometric mean, to a factor of 4. No spike inflates these.
  };

  /// A product with a later entry or output goes below the diagonal, where it is one run of values.
  /// It moves to its place at the end.
  Squares add_products(Gram& gram) const {
    struct Sums {
      double weight = 0;
      std::uint64_t entries = 0;
      std::uint64_t exponents = 0;  ///< Of the weighted squares, as their bits hold them.
    };
    std::vector<Sums> columns(static_cast<std::size_t>(gram.size()));
    double rows = 0;
    bool has_runs = false;
    for_each_row([&](double weight, SparseRow x, const double* y) {
      ++rows;
      has_runs = !x.runs.empty();
      for (Index j = 0; j < outputs_; ++j) {
        add_row_products(gram.row(inputs_ + j), weight * y[j], x, y, j, outputs_);
      }
      for (SparseRow rest = x; !rest.entries.empty(); rest.entries = rest.entries.subspan(1)) {
        const auto [column, value] = rest.entries.front();
        rest.add_to(gram.row(column), weight * value);
        Sums& sums = item(columns, column);
        sums.weight += weight;
        sums.entries += is_zero(value) ? 0 : 1;
        sums.exponents += std::bit_cast<std::uint64_t>(weight * value * value) >> 52U;
      }
      for (std::span<const SparseRun> rest = x.runs; !rest.empty(); rest = rest.subspan(1)) {
        add_run_products(gram, weight, rest);
      }
    });

    const Index size = gram.size();
    Squares squares{Vector(size), Vector(size), Vector(size)};
    for (Index j = 0; j < size; ++j) {
      const Sums& sums = item(columns, j);
      if (has_runs || j >= inputs_) {
        for (Index i = 0; i < j && (sums.weight > 0 || j >= inputs_); ++i) {
          gram.row(i)[j] += gram.row(j)[i];
        }
        std::fill_n(gram.row(j), j, 0.0);
      }
      squares.own[j] = gram.squares(j);
      if (sums.entries > 0) {
        squares.by_mean[j] = squares.own[j] / sums.weight * columns.front().weight;
        squares.typical[j] = rows * std::bit_cast<double>(sums.exponents / sums.entries << 52U);
      } else if (j < inputs_) {
        squares.by_mean[j] = squares.typical[j] = static_cast<double>(size) * squares.own[j];
      }
    }
    return squares;
  }

  /// target += scale * [x y], for the entries of y from `first` to `end`.
  LINBAYES_INLINE void add_row_products(double* target, double scale, SparseRow x, const double* y,
                                        Index first, Index end) const {
    x.add_to(target, scale);
    for (Index j = first; j < end; ++j) {
      target[inputs_ + j] += scale * y[j];
    }
  }

  /// Those of the first run with each.
  LINBAYES_INLINE static void add_run_products(Gram& gram, double weight,
                                               std::span<const SparseRun> runs) {
    using L = PortableLanes;
    double* const first_row = gram.row(runs.front().column);
    const Index stride = gram.row(1) - gram.row(0);
    Grid<double, 1, SparseRun::length> scales{runs.front().values};
    for (double& scale : scales.cells) {
      scale *= -weight;
    }
    for (const auto& [column, values] : runs) {
      Tile<L, SparseRun::length, SparseRun::length / L::width> tile(first_row + column, stride);
      tile.subtract_product(values.data(), 0, Multipliers<double>{scales.cells.data(), 1}, 1);
      tile.store(first_row + column, stride);
    }
  }

  /// For the residuals of each output, and then for the mixture: their products with [1 X], and
  /// with themselves and those after them.
  [[nodiscard]] Matrix find_residual_products(const Matrix& fit, Index stride) const {
    Matrix products(stride, outputs_ + 1);
    for_each_row([&](double weight, SparseRow x, double* y) {
      y[outputs_] = 0;
      for (Index j = 0; j <= outputs_; ++j) {
        y[j] -= x.dot(fit.column(j));
      }
      for (Index j = 0; j <= outputs_; ++j) {
        add_row_products(products.column(j), weight * y[j], x, y, j, std::max(outputs_, j + 1));
      }
    });
    return products;
  }

  /// Puts the residuals in Y's place, in O(d^2). It uses up their products.
  void replace_outputs(Factor& factor, Matrix& products) const {
    Gram rest(outputs_, Intercept::no, nullptr);
    for (Index j = 0; j < outputs_; ++j) {
      std::copy_n(&products(inputs_ + j, j), outputs_ - j, rest.row(j) + j);
      dispatch<SolveRow>(std::as_const(factor).view(), inputs_, products.column(j));
      for (Index i = 0; i < inputs_; ++i) {
        factor.row(i)[inputs_ + j] = factor.pivot(i) > 0 ? products(i, j) / factor.pivot(i) : 0;
        for (Index k = 0; k <= j; ++k) {
          rest.row(k)[j] -= products(i, k) * factor.unit(i, inputs_ + j);
        }
      }
    }
    const Factor last = std::move(rest).factored();
    for (Index j = 0; j < outputs_; ++j) {
      factor.pivots()[inputs_ + j] = last.pivot(j);
      std::copy_n(last.row(j), outputs_, factor.row(inputs_ + j) + inputs_);
    }
  }

  const Rows& rows_;
  Index inputs_;
  Index outputs_;
  ShiftedRows shifted_;
  Vector origin_;
  Intercept intercept_;
};

}  // namespace linbayes::detail
