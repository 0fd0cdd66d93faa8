#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>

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
  LINBAYES_OUTLINE Trend(const Vector& key, bool has_powers) {
    const Index count = key.size();
    Indices order = first_indices(count);
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return key[a] < key[b]; });
    const double lower = key[order.front()];
    const double radius = (key[order.back()] - lower) / 2;
    const double gap = 1e-9 * radius + rounding_bound<> * std::abs(lower);
    Vector cosines(count);
    Index distinct = 0;
    for (Index first = 0, end = 0; first < count; first = end, ++distinct) {
      while (end < count && key[item(order, end)] - key[item(order, first)] <= gap) {
        ++end;
      }
      const double cosine =
          std::cos(pi * static_cast<double>(first + end) / static_cast<double>(2 * count));
      for (Index i = first; i < end; ++i) {
        cosines[item(order, i)] = cosine;
      }
    }
    table_ = Matrix(count, 2 + std::min({Index{has_powers ? 9 : 3}, distinct - 1,
                                         std::max<Index>(count / 5, 2)}));
    for (Index i = 0; i < count; ++i) {
      const double z = radius > 0 ? (key[i] - lower) / radius - 1 : 0;
      table_(i, 0) = 1;
      for (Index j = 1, last = 0; j < functions(); last = j++) {
        table_(i, j) = j > 1 ? 2 * cosines[i] * table_(i, last) - table_(i, j - 2) : cosines[i];
      }
      for (Index j = 1; has_powers && j < std::min<Index>(functions(), 4); ++j) {
        table_(i, j) = z * table_(i, j - 1);
      }
    }
  }

  /// The chance of so strong a trend in these values, beyond the first `given` functions. Only rows
  /// that are marked 1 count. It tries one function more, and two, and all.
  [[nodiscard]] LINBAYES_OUTLINE double chance(const Vector& values, const Vector& marks,
                                               Index given) {
    const Factor factor = factor_of(values, marks);
    const double rows = sum_of(marks.data(), marks.size());
    const Index last = 1 + functions();
    double left = factor.centred_squares()[last];
    double explained = 0;
    double least = 1;
    for (Index j = 0; j < functions(); ++j) {
      const double own = square(factor.root(1 + j, last));
      left -= own;
      explained += j >= given ? own : 0;
      const auto dof = static_cast<double>(j + 1 - given);
      const double residual_dof = rows - static_cast<double>(j + 1);
      if (dof >= 1 && (dof <= 2 || j + 1 == functions()) && residual_dof >= 1 && explained > 0) {
        least = std::min(
            least,
            2.5 * f_tail(explained / dof / (std::max(left, epsilon<> * explained) / residual_dof),
                         dof, residual_dof));
      }
    }
    return least;
  }

  /// The trend itself, at all rows, by at most this many functions.
  [[nodiscard]] Vector fitted(const Vector& values, Index most = 10) {
    const Index count = std::min(most, functions());
    const Factor factor = factor_of(values, Vector(values.size(), 1));
    Vector coefficients(1 + count);
    solve_coefficients(factor, 1 + count, 1 + functions(), coefficients.data());
    Vector sums(values.size());
    for (Index j = 0; j < count; ++j) {
      add_multiple(sums.data(), coefficients[1 + j], table_.column(j), sums.size());
    }
    return sums;
  }

 private:
  [[nodiscard]] Index functions() const { return table_.columns() - 1; }

  Factor factor_of(const Vector& values, const Vector& marks) {
    std::copy(values.begin(), values.end(), table_.column(functions()));
    const MemoryTable<double> table = table_of(table_);
    const MemoryTable<double> weights = table_of(marks.data(), marks.size());
    Factor factor(1 + table_.columns(), Intercept::no);
    const Tally tally =
        add_rows(factor, {table, {table.columns()}, nullptr, &weights, WeightKind::count});
    RankScan scan(factor.size());
    scan.take_all_errors(factor, tally.roundings, 1e6);
    scan.drop_all_lost(factor, factor.size() - 1);
    return factor;
  }

  Matrix table_;  ///< The functions, from the constant on, and then the values.
};

}  // namespace linbayes::detail
