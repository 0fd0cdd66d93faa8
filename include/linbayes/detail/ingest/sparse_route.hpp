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
/// such pivots to 0 and fits Y. The second takes Y's residuals from the rows themselves, and with
/// them a mixture of the combinations that were taken to vanish, to confirm that they do.
/// What is left of that mixture is this route's error.
class SparseRoute {
 public:
  /// A rare category grows the errors by about the number of rows, and that must not cost the fast
  /// route. Only the variance along such a direction is affected.
  static constexpr double largest_error_growth = 1e8;

  SparseRoute(const SparseTable& x, const Rows& rows, Intercept intercept, Vector origin)
      : rows_(rows),
        inputs_(1 + rows.inputs.count),
        outputs_(origin.size() - inputs_),
        shifted_(x, rows.inputs, intercept == Intercept::yes ? 1 : 0, origin.data()),
        gram_(origin.size(), intercept, origin.data()),
        room_(shifted_.make_room(outputs_)) {}

  /// Nothing, if this route cannot give the factor accurately.
  std::optional<BatchFactor> factor() && {
    const Index size = gram_.size();
    const auto [full_squares, typical_squares] = add_products();
    Vector least_pivots(size);
    copy_scaled(least_pivots.data(), 1e-11, full_squares.data(), size);
    const Factor first = Gram(gram_).factored(least_pivots.data());

    // A column of coefficients on [1 X] for each output, and then the mixture.
    Matrix fit(inputs_, outputs_ + 1);
    double* const mixture = fit.column(outputs_);
    RankScan scan(size);
    double* const errors = scan.errors();
    for (Index j = 0; j < inputs_; ++j) {
      if (first.pivot(j) > 0) {
        errors[j] = gram_.squares(j) / largest_error_growth;
      } else if (full_squares[j] > 0) {
        mixture[j] = (2 + std::sin(static_cast<double>(j))) / std::sqrt(typical_squares[j]);
      }
    }
    const auto vanishing = static_cast<double>(count_nonzero(mixture, inputs_));
    back_substitute(first, inputs_, mixture);
    for (Index j = inputs_; j < size; ++j) {
      solve_coefficients(first, inputs_, j, fit.column(j - inputs_));
      errors[j] = 1e-20 * gram_.squares(j);
    }

    Vector mixture_products(first.stride());
    const double mixture_squares = replace_outputs(fit, mixture_products);
    const double unexplained =
        mixture_squares - dispatch<SolveRow>(first.view(), inputs_, mixture_products.data());
    bool is_in_range = true;
    for (Index j = 0; j < size; ++j) {
      const double squares = gram_.squares(j);
      is_in_range = is_in_range && is_finite(squares);
      if (j >= inputs_) {
        // The residuals of an exact fit are rounding errors, with no digits to keep.
        errors[j] = squares > errors[j] ? squares / largest_gram_error_growth : 0;
      }
    }
    // The combinations have the errors of a Gram matrix, which the columns can explain. But so can
    // they explain a real direction that was taken to vanish in place of a later one.
    if (!is_in_range || !is_below(mixture_squares, 1e-20 * vanishing + smallest_pivot) ||
        !(unexplained <= square(rounding_bound<>) * vanishing)) {
      return std::nullopt;
    }
    Factor factor = std::move(gram_).factored(least_pivots.data());
    if (!kept_digits(scan, factor, size)) {
      return std::nullopt;
    }
    restore_outputs(factor, fit);
    return BatchFactor{std::move(factor), mixture_squares / square(epsilon<>)};
  }

 private:
  /// Calls `use` with the weight of each row that has one, once `entries_` holds its [1 X Y].
  template <std::invocable<double> Use>
  void for_each_row(Use use) {
    for (Index row = 0; row < rows_.size(); ++row) {
      if (const double weight = rows_.weight(row); weight > 0) {
        SparseEntry* end = shifted_.read(row, room_.data());
        for (Index j = inputs_; j < gram_.size(); ++j) {
          *end++ = {j, rows_.at(row, j) - gram_.frame().origin[j]};
        }
        entries_ = {room_.data(), end};
        use(weight);
      }
    }
  }

  /// Adds the products of the row's entries with those from the `first` on.
  void add_row(double weight, std::size_t first) {
    for (std::size_t a = 0; a < entries_.size(); ++a) {
      double* const row = gram_.row(entries_[a].column);
      const double value = weight * entries_[a].value;
      for (std::size_t b = std::max(a, first); b < entries_.size(); ++b) {
        row[entries_[b].column] += value * entries_[b].value;
      }
    }
  }

  /// The squares that each column of [1 X] would have with an entry in every row. Rounding in a
  /// rare column's pivot is relative to those, since it comes from the other columns.
  struct FullSquares {
    Vector by_mean;
    Vector by_geometric_mean;  ///< To a factor of 4. No spike inflates these.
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
    FullSquares squares{Vector(gram_.size()), Vector(gram_.size())};
    for (Index j = 0; j < inputs_; ++j) {
      const Sums& sums = columns[static_cast<std::size_t>(j)];
      if (sums.entries > 0 && is_finite(gram_.squares(j))) {
        squares.by_mean[j] = gram_.squares(j) / sums.weight * columns.front().weight;
        const std::uint64_t typical = sums.exponents / sums.entries << 52U;
        squares.by_geometric_mean[j] = rows * std::bit_cast<double>(typical);
      }
    }
    return squares;
  }

  /// Puts the residuals in Y's place. Returns the mixture's squares, and sums its products.
  double replace_outputs(const Matrix& fit, Vector& mixture_products) {
    for (Index i = 0; i < gram_.size(); ++i) {
      std::fill_n(gram_.row(i) + inputs_, outputs_, 0.0);
    }
    double mixture_squares = 0;
    for_each_row([&](double weight) {
      const std::span<SparseEntry> x(entries_.begin(), entries_.end() - outputs_);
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
  Gram gram_;
  std::vector<SparseEntry> room_;
  std::span<SparseEntry> entries_;
};

}  // namespace linbayes::detail
