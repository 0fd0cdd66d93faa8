#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "linbayes/detail/base/sorting.hpp"
#include "linbayes/detail/ingest/tall_matrix.hpp"
#include "linbayes/detail/math/standard_t.hpp"

namespace linbayes::detail {

/// The chance that Fisher's F exceeds this. Its cube root is nearly a ratio of normals (Paulson
/// 1942).
inline double f_tail(double ratio, double dof, double residual_dof) {
  if (dof == 1) {
    return 2 * StandardT(residual_dof).cdf(-std::sqrt(ratio));
  }
  const double root = std::cbrt(ratio);
  const double first = 2 / (9 * dof);
  const double second = 2 / (9 * residual_dof);
  return StandardT(infinity).cdf(((1 - first) - (1 - second) * root) /
                                 std::sqrt(first + second * root * root));
}

/// Smooth functions of one key, simplest first: the key, its square and its cube, and then cosines
/// of its rank. Or for spreads, those cosines alone.
class Trend {
 public:
  /// cos(pi k / (2 count)) for each k, which all keys of this length share.
  static Vector half_wave(Index count) {
    Vector cosines(2 * count);
    for (Index k = 0; k < cosines.size(); ++k) {
      cosines[k] = std::cos(pi * static_cast<double>(k) / static_cast<double>(2 * count));
    }
    return cosines;
  }

  LINBAYES_OUTLINE Trend(const Vector& key, const Vector& wave)
      : scaled_(key.size()), cosines_(key.size()) {
    struct Entry {
      double value;
      Index row;

      explicit operator double() const { return value; }
    };
    const Index count = key.size();
    std::vector<Entry> order(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) {
      item(order, i) = {key[i], i};
    }
    sort_values(order.data(), count);
    const double lower = order.front().value;
    const double radius = (order.back().value - lower) / 2;
    const double gap = 1e-9 * radius + rounding_bound<> * std::abs(lower);
    for (Index first = 0, end = 1; first < count; first = end++, ++distinct_) {
      while (end < count && item(order, end).value - item(order, first).value <= gap) {
        ++end;
      }
      for (Index i = first; i < end; ++i) {
        cosines_[item(order, i).row] = wave[first + end];
      }
    }
    for (Index i = 0; i < count && radius > 0; ++i) {
      scaled_[i] = (key[i] - lower) / radius - 1;
    }
  }

  /// The chance of so strong a trend in these values, beyond a line, or for spreads beyond a
  /// constant. Only rows that are marked 1 count. It tries one function more, and two, and all.
  [[nodiscard]] LINBAYES_OUTLINE double chance(const Vector& values, const Vector& marks,
                                               bool has_powers) const {
    const Index given = has_powers ? 2 : 1;
    const Index functions = count_functions(has_powers);
    const Factor factor = factor_of(table_for(values, has_powers), marks);
    const double rows = sum_of(marks.data(), marks.size());
    const Index last = 1 + functions;
    double left = factor.centred_squares()[last];
    double explained = 0;
    double least = 1;
    for (Index j = 0; j < functions; ++j) {
      const double own = square(factor.root(1 + j, last));
      left -= own;
      explained += j >= given ? own : 0;
      const auto dof = static_cast<double>(j + 1 - given);
      const double residual_dof = rows - static_cast<double>(j + 1);
      if (dof >= 1 && (dof <= 2 || j + 1 == functions) && residual_dof >= 1 && explained > 0) {
        least = std::min(
            least,
            2.5 * f_tail(explained / dof / (std::max(left, epsilon<> * explained) / residual_dof),
                         dof, residual_dof));
      }
    }
    return least;
  }

  /// The trend itself, at all rows, by at most this many functions.
  [[nodiscard]] Vector fitted(const Vector& values, bool has_powers, Index most = 10) const {
    const Matrix table = table_for(values, has_powers);
    const Index count = std::min(most, count_functions(has_powers));
    Vector coefficients(1 + count);
    solve_coefficients(factor_of(table, Vector(values.size(), 1)), 1 + count, table.columns(),
                       coefficients.data());
    Vector sums(values.size());
    for (Index j = 0; j < count; ++j) {
      add_multiple(sums.data(), coefficients[1 + j], table.column(j), sums.size());
    }
    return sums;
  }

 private:
  [[nodiscard]] Index count_functions(bool has_powers) const {
    return 1 + std::min({Index{has_powers ? 9 : 3}, distinct_ - 1,
                         std::max<Index>(scaled_.size() / 5, 2)});
  }

  /// The functions, from the constant on, and then the values.
  [[nodiscard]] LINBAYES_OUTLINE Matrix table_for(const Vector& values, bool has_powers) const {
    const Index count = values.size();
    const Index functions = count_functions(has_powers);
    Matrix table(count, functions + 1);
    std::fill_n(table.data(), count, 1.0);
    std::copy_n(cosines_.data(), count, table.column(1));
    for (Index j = 2; j < functions; ++j) {
      transform(
          count, table.column(j),
          [](const auto& cosine, const auto& last, const auto& before) {
            return 2.0 * cosine * last - before;
          },
          cosines_.data(), table.column(j - 1), table.column(j - 2));
    }
    for (Index j = 1; has_powers && j < std::min<Index>(functions, 4); ++j) {
      transform(
          count, table.column(j), [](const auto& a, const auto& b) { return a * b; },
          scaled_.data(), table.column(j - 1));
    }
    std::copy_n(values.data(), count, table.column(functions));
    return table;
  }

  static Factor factor_of(const Matrix& columns, const Vector& marks) {
    const MemoryTable<double> table = table_of(columns);
    const MemoryTable<double> weights = table_of(marks.data(), marks.size());
    Factor factor(1 + table.columns(), Intercept::no);
    const Tally tally =
        add_rows(factor, {table, {table.columns()}, nullptr, &weights, WeightKind::count});
    RankScan scan(factor.size());
    scan.take_all_errors(factor, tally.roundings, 1e6);
    scan.drop_all_lost(factor, factor.size() - 1);
    return factor;
  }

  Vector scaled_;  ///< The key, from -1 to 1.
  Vector cosines_;
  Index distinct_ = 0;
};

}  // namespace linbayes::detail
