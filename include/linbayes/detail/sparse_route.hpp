#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "linbayes/detail/gram_route.hpp"
#include "linbayes/detail/sparse_rows.hpp"

namespace linbayes::detail {

/// Factors sparse rows through their Gram matrix, at the cost of each row's non-zeros squared.
///
/// One-hot columns are exactly collinear, and leave pivots of rounding error. The first pass sets
/// such pivots to 0 and fits Y. The second takes Y's residuals from the rows themselves, and with
/// them a mixture of the combinations that were taken to vanish, to confirm that they do.
/// What is left of that mixture is this route's error.
class SparseRoute {
 public:
  /// A rare category grows the errors by about the number of rows, and that must not cost the fast
  /// route. Only the variance along such a direction is affected.
  static constexpr double largest_error_growth = 1e8;

  SparseRoute(const SparseRows& x, const Rows& rows, Intercept intercept, Eigen::VectorXd origin)
      : rows_(rows),
        inputs_(1 + rows.inputs.count),
        outputs_(origin.size() - inputs_),
        shifted_(x, rows.size(), rows.x.columns(), rows.inputs, intercept == Intercept::yes ? 1 : 0,
                 origin.data()),
        gram_(make_gram(origin.size(), intercept, origin.data())),
        block_(1, origin.size()) {}

  /// Nothing, if this route cannot give the factor accurately.
  std::optional<BatchFactor> factor() && {
    const auto [full_squares, typical_squares] = add_products();
    const Eigen::VectorXd least_pivots = 1e-11 * full_squares;
    Factor<> first = gram_;
    dispatch<Cholesky>(first.view(), block_.multipliers(), least_pivots.data());

    // Row j of `fit` belongs to column j of [1 X]. Its last column is the mixture.
    Fit fit(inputs_, outputs_ + 1);
    RankScan scan(gram_.size());
    double* const errors = scan.errors();
    Eigen::VectorXd solution = Eigen::VectorXd::Zero(inputs_);
    for (Index j = 0; j < inputs_; ++j) {
      if (first.pivot(j) > 0) {
        errors[j] = gram_.unit(j, j) / largest_error_growth;
      } else if (full_squares[j] > 0) {
        solution[j] = (2 + std::sin(static_cast<double>(j))) / std::sqrt(typical_squares[j]);
      }
    }
    const auto vanishing = static_cast<double>((solution.array() != 0).count());
    first.back_substitute(inputs_, solution.data());
    fit.col(outputs_) = solution;
    for (Index output = 0; output < outputs_; ++output) {
      first.solve_coefficients(inputs_, inputs_ + output, solution.data());
      fit.col(output) = solution;
    }

    const Eigen::VectorXd output_squares = diagonal().tail(outputs_);
    Eigen::VectorXd mixture_products = Eigen::VectorXd::Zero(gram_.stride());
    const double mixture_squares = replace_outputs(fit, mixture_products);
    const double unexplained =
        mixture_squares -
        dispatch<SolveRow>(std::as_const(first).view(), inputs_, mixture_products.data());
    for (Index output = 0; output < outputs_; ++output) {
      // The residuals of an exact fit are rounding errors, with no digits to keep.
      const double squares = gram_.unit(inputs_ + output, inputs_ + output);
      errors[inputs_ + output] =
          squares > 1e-20 * output_squares[output] ? squares / largest_gram_error_growth : 0;
    }
    // The combinations have the errors of a Gram matrix, which the columns can explain. But so can
    // they explain a real direction that was taken to vanish in place of a later one.
    if (!all_finite(diagonal()) || !is_below(mixture_squares, 1e-20 * vanishing + smallest_pivot) ||
        !(unexplained <= square(100 * epsilon<>) * vanishing)) {
      return std::nullopt;
    }
    dispatch<Cholesky>(gram_.view(), block_.multipliers(), least_pivots.data());
    if (!kept_digits(scan, gram_, gram_.size())) {
      return std::nullopt;
    }
    restore_outputs(gram_, fit.leftCols(outputs_));
    return BatchFactor{std::move(gram_), mixture_squares / square(epsilon<>)};
  }

 private:
  using Fit = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  [[nodiscard]] Eigen::VectorXd diagonal() const {
    return Eigen::VectorXd::NullaryExpr(gram_.size(), [&](Index j) { return gram_.unit(j, j); });
  }

  /// Calls `use` with the weight of each row that has one, once `entries_` holds its [1 X Y].
  template <std::invocable<double> Use>
  void for_each_row(Use use) {
    for (Index row = 0; row < rows_.size(); ++row) {
      if (const double weight = rows_.weight(row); weight > 0) {
        shifted_.read(row, entries_);
        for (Index j = inputs_; j < gram_.size(); ++j) {
          entries_.push_back({j, rows_.at(row, j) - gram_.origin()[j]});
        }
        use(weight);
      }
    }
  }

  /// Adds the products of the row's entries with those from the `first` on.
  void add_row(double weight, std::size_t first) {
    for (std::size_t a = 0; a < entries_.size(); ++a) {
      double* const row = gram_.view().row(entries_[a].column);
      const double value = weight * entries_[a].value;
      for (std::size_t b = std::max(a, first); b < entries_.size(); ++b) {
        row[entries_[b].column] += value * entries_[b].value;
      }
    }
  }

  /// The squares that each column of [1 X] would have with an entry in every row. Rounding in a
  /// rare column's pivot is relative to those, since it comes from the other columns.
  struct FullSquares {
    Eigen::VectorXd by_mean;
    Eigen::VectorXd by_geometric_mean;  ///< To a factor of 4. No spike inflates these.
  };

  FullSquares add_products() {
    struct Sums {
      double weight = 0;
      std::uint64_t entries = 0;
      std::uint64_t exponents = 0;  ///< Of the weighted squares, as their bits hold them.
    };
    std::vector<Sums> columns(static_cast<std::size_t>(gram_.size()));
    double rows = 0;
    for_each_row([&](double weight) {
      add_row(weight, 0);
      ++rows;
      for (const auto& [column, value] : entries_) {
        Sums& sums = columns[static_cast<std::size_t>(column)];
        sums.weight += weight;
        sums.entries += is_zero(value) ? 0 : 1;
        sums.exponents += std::bit_cast<std::uint64_t>(weight * value * value) >> 52U;
      }
    });
    FullSquares squares{Eigen::VectorXd::Zero(gram_.size()), Eigen::VectorXd::Zero(gram_.size())};
    for (Index j = 0; j < inputs_; ++j) {
      const Sums& sums = columns[static_cast<std::size_t>(j)];
      if (sums.entries > 0 && is_finite(gram_.unit(j, j))) {
        squares.by_mean[j] = gram_.unit(j, j) / sums.weight * columns.front().weight;
        const std::uint64_t typical = sums.exponents / sums.entries << 52U;
        squares.by_geometric_mean[j] = rows * std::bit_cast<double>(typical);
      }
    }
    return squares;
  }

  /// Puts the residuals in Y's place. Returns the mixture's squares, and sums its products.
  double replace_outputs(const Fit& fit, Eigen::VectorXd& mixture_products) {
    for (Index i = 0; i < gram_.size(); ++i) {
      std::fill_n(gram_.view().row(i) + inputs_, outputs_, 0.0);
    }
    double mixture_squares = 0;
    for_each_row([&](double weight) {
      const std::span<SparseRows::Entry> x(entries_.begin(), entries_.end() - outputs_);
      const auto fitted = [&](Index column) {
        double sum = 0;
        for (const auto& entry : x) {
          sum += entry.value * fit(entry.column, column);
        }
        return sum;
      };
      for (Index output = 0; output < outputs_; ++output) {
        (entries_.end() - outputs_ + output)->value -= fitted(output);
      }
      add_row(weight, x.size());
      const double mixture = fitted(outputs_);
      mixture_squares += weight * mixture * mixture;
      for (const auto& entry : x) {
        mixture_products[entry.column] += weight * mixture * entry.value;
      }
    });
    return mixture_squares;
  }

  const Rows& rows_;
  Index inputs_;
  Index outputs_;
  ShiftedRows shifted_;
  Factor<> gram_;
  Block block_;
  std::vector<SparseRows::Entry> entries_;
};

}  // namespace linbayes::detail
