#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/base/sorting.hpp"
#include "linbayes/detail/diagnostics/refit.hpp"
#include "linbayes/detail/factored/projection.hpp"

namespace linbayes::detail {

/// The value that this share of them do not exceed.
inline double order_statistic(Vector values, double share) {
  double* const place =
      values.data() +
      std::clamp<Index>(
          static_cast<Index>(std::ceil(share * static_cast<double>(values.size()))) - 1, 0,
          values.size() - 1);
  select_value(values.begin(), place, values.end());
  return *place;
}

/// Some values' median, and the distance from it that 65% lie within.
struct Bulk {
  double middle;
  double radius;

  explicit Bulk(Vector values) {
    double* const lower = &values[(values.size() - 1) / 2];
    select_value(values.begin(), lower, values.end());
    middle =
        values.size() % 2 == 1 ? *lower : (*lower + *std::min_element(lower + 1, values.end())) / 2;
    for (double& value : values) {
      value = std::abs(value - middle);
    }
    radius = order_statistic(std::move(values), 0.65);
  }

  /// In radii. It is 0 for all if most values are the same.
  [[nodiscard]] double distance(double value) const {
    return radius > smallest_value ? std::abs(value - middle) / radius : 0;
  }
};

/// Finds the rows that agree best, by trimmed least squares (Rousseeuw and Van Driessen 2006). Its
/// starts are the rows that are central in various ways, so it draws nothing at random.
class Trimming {
 public:
  static constexpr double kept_share = 0.65;

  /// `table` is [X y weight], with rows of positive weight.
  Trimming(const Matrix& table, Intercept intercept, const UnitGroups& groups)
      : table_(table),
        inputs_(table.columns() - 2),
        x_(table.rows(), inputs_, {table.data(), 1, table.rows()}),
        y_(table_of(table.column(inputs_), table.rows())),
        weights_(table_of(table.column(inputs_ + 1), table.rows())),
        rows_{x_, {inputs_}, &y_, &weights_, WeightKind::precision},
        refit_(rows_, intercept, groups) {}

  /// 1 for each such row, and 0 for the others.
  LINBAYES_COLD Vector run() {
    const Index count = table_.rows();
    refit_.under(Vector(count, 1));
    Vector fitted(count);
    for (Index i = 0; i < count; ++i) {
      fitted[i] = table_(i, inputs_) - refit_.errors[i] / std::sqrt(refit_.given[i]);
    }
    offer(least(sizes()), 2);
    Vector both = distances(inputs_, inputs_ + 1);
    const Vector in_x = distances(0, inputs_);
    offer(least(both), 2);
    offer(least(in_x), 2);
    add_multiple(both.data(), 1, in_x.data(), count);
    offer(concentrated(least(both)), 2);
    offer(least(fitted), 2);
    copy_scaled(fitted.data(), -1, fitted.data(), count);
    offer(least(fitted), 2);
    offer(best_, 10);
    return best_;
  }

 private:
  /// With few rows, a fit could pass through too many.
  [[nodiscard]] double share() const {
    const double spare = std::min(refit_.dof, static_cast<double>(table_.rows()));
    return std::max(kept_share, 1 - spare / 2 / static_cast<double>(table_.rows()));
  }

  [[nodiscard]] Vector least(Vector values) {
    share_ = share_ > 0 ? share_ : share();
    const double bound = order_statistic(values, share_);
    // Ties stay ties, whatever the units.
    for (double& value : values) {
      value = value <= bound + 1e-9 * std::abs(bound) ? 1 : 0;
    }
    return values;
  }

  [[nodiscard]] Vector sizes() const {
    Vector values = refit_.errors;
    for (double& value : values) {
      value = std::max(std::abs(value), refit_.rounding);
    }
    return values;
  }

  [[nodiscard]] Vector distances(Index first, Index end) const {
    Vector sums(table_.rows());
    for (Index j = first; j < end; ++j) {
      const Bulk bulk(Vector::copy_of(table_.column(j), sums.size()));
      for (Index i = 0; i < sums.size(); ++i) {
        sums[i] += square(bulk.distance(table_(i, j)));
      }
    }
    return sums;
  }

  /// A few steps toward the rows of [X y] in the smallest ellipsoid, which leaves out those that
  /// are far only in a combination of the columns.
  [[nodiscard]] Vector concentrated(Vector chosen) {
    const MemoryTable<double> both(table_.rows(), inputs_ + 1, {table_.data(), 1, table_.rows()});
    for (int step = 0; step < 4 && table_.rows() > 3 * (inputs_ + 2); ++step) {
      const MemoryTable<double> marks = table_of(chosen.data(), chosen.size());
      const Rows rows{both, {inputs_ + 1}, &y_, &marks, WeightKind::precision};
      Factor factor(inputs_ + 3, Intercept::yes);
      add_rows(factor, rows);
      const Vector squares = factor.centred_squares();
      for (Index j = 1; j <= inputs_ + 1; ++j) {
        factor.pivots()[j] = std::max(factor.pivot(j), 1e-12 * squares[j]);
      }
      Vector leverages(table_.rows());
      project_through(factor, rows, [&](const Projected& block) {
        std::copy_n(block.leverages, block.inputs.rows, &leverages[block.first]);
      });
      chosen = least(std::move(leverages));
    }
    return chosen;
  }

  void offer(Vector chosen, int steps) {
    for (int step = 0; step < steps; ++step) {
      refit_.under(chosen);
      const Vector errors = sizes();
      const double bound = order_statistic(errors, share_);
      double squares = 0;
      for (const double error : errors) {
        squares += square(std::min(error, bound));
      }
      if (squares < (1 - 1e-9) * best_squares_) {
        best_squares_ = squares;
        best_ = chosen;
      }
      Vector next = least(errors);
      if (next == chosen) {
        return;
      }
      chosen = std::move(next);
    }
  }

  const Matrix& table_;
  Index inputs_;
  MemoryTable<double> x_;
  MemoryTable<double> y_;
  MemoryTable<double> weights_;
  Rows rows_;
  Refit refit_;
  double share_ = 0;
  Vector best_;
  double best_squares_ = infinity;
};

}  // namespace linbayes::detail
