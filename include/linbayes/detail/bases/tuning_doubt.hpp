#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "linbayes/detail/bases/terms.hpp"
#include "linbayes/detail/input/memory_table.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"

// A tuned precision is only an estimate, and for a faint effect a poor one: the curve is smoothed
// nearly flat, and its band with it. So an effect's variance is its mean square error under the
// loosest prior for its part that the evidence still allows.
namespace linbayes::detail {

/// The posterior covariance of the slopes of inputs [first, end), in units of the noise variance.
/// Fitted values a step away from the centre have that covariance, plus the centre's variance.
inline Matrix slope_covariance(const PosteriorState& state, const Vector& means, double centre,
                               Index first, Index end) {
  const Index size = end - first;
  const SharedScale all = coefficient_scale(state, nullptr);
  Vector steps(size);
  Matrix points(size, means.size());
  for (Index j = 0; j < means.size(); ++j) {
    std::fill_n(points.column(j), size, means[j]);
  }
  for (Index i = 0; i < size; ++i) {
    steps[i] = std::sqrt(centre > 0 ? centre : 1) /
               all->marginal(state.terms().coefficient_index(1 + first + i));
    points(i, first + i) += steps[i];
  }
  const MemoryTable<double> table = table_of(points);
  Matrix covariance(size, size);
  project_jointly(state, {table, {means.size()}, nullptr, nullptr, WeightKind::none}, {},
                  Vector(size).data())
      ->write_matrix(1, covariance.data());
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < size; ++i) {
      covariance(i, j) = (covariance(i, j) - centre) / steps[i] / steps[j];
    }
  }
  return covariance;
}

/// What follows when some slopes' prior variances are multiplied by f. Let those slopes be in units
/// of their prior's deviation, with posterior means z and covariance M, and let C be their
/// covariance with the whole part. With N = f / (f - 1) I - M, the part's covariance gains
/// C' N^-1 C, and its means C' N^-1 z.
class Loosening {
 public:
  /// `covariance` is the part's, whose first input is `first`.
  Loosening(const PosteriorState& state, const Indices& inputs, const Matrix& covariance,
            Index first)
      : count_(std::ssize(inputs)),
        outputs_(state.outputs()),
        rows_(count_ + outputs_ + covariance.rows(), count_) {
    const auto root = [&](Index i) { return std::sqrt(state.terms().pivots[1 + item(inputs, i)]); };
    for (Index i = 0; i < count_; ++i) {
      double* const with_part = &rows_(count_ + outputs_, i);
      copy_scaled(with_part, root(i), covariance.column(item(inputs, i) - first),
                  covariance.rows());
      for (Index j = 0; j < count_; ++j) {
        rows_(j, i) = -with_part[item(inputs, j) - first] * root(j);
      }
    }
    for (Index output = 0; output < outputs_; ++output) {
      Vector means(state.terms().size());
      mean_coefficients(state, output, means.data());
      const double noise = std::sqrt(state.factored.noise_estimate(output));
      for (Index i = 0; i < count_ && noise > 0; ++i) {
        rows_(count_ + output, i) = means[1 + item(inputs, i)] / noise * root(i);
      }
    }
  }

  /// The change in the log evidence, at the same noise.
  [[nodiscard]] double gain(double f) const {
    const Matrix solved = solve(f, count_ + outputs_);
    double sum = 0;
    for (Index i = 0; i < count_; ++i) {
      sum += squared_norm(&solved(count_, i), outputs_) -
             static_cast<double>(outputs_) * std::log((f - 1) * square(solved(i, i)));
    }
    return is_finite(sum) ? sum / 2 : -infinity;
  }

  /// Writes a root of what the part's mean square error gains, with the outputs' shifts averaged,
  /// into zeros: a column for each loosened slope and each output, from row `first` on.
  void write_root(double f, Matrix& root, Index first) const {
    const Matrix solved = solve(f, rows_.rows());
    const Index size = rows_.rows() - count_ - outputs_;
    for (Index i = 0; i < count_; ++i) {
      const double* const with_part = &solved(count_ + outputs_, i);
      std::copy_n(with_part, size, &root(first, i));
      for (Index output = 0; output < outputs_; ++output) {
        add_multiple(&root(first, count_ + output),
                     solved(count_ + output, i) / std::sqrt(static_cast<double>(outputs_)),
                     with_part, size);
      }
    }
  }

 private:
  /// L^-1 [N z C], transposed, as far as `length`. N is L L'.
  [[nodiscard]] Matrix solve(double f, Index length) const {
    Matrix rows = rows_;
    for (Index i = 0; i < count_; ++i) {
      rows(i, i) += f / (f - 1);
      for (Index k = 0; k < i; ++k) {
        add_multiple(&rows(i, i), -rows(i, k), &rows(i, k), length - i);
      }
      const double root = std::sqrt(std::max(rows(i, i), 0.0));
      copy_scaled(&rows(i, i), root > 0 ? 1 / root : 0, &rows(i, i), length - i);
    }
    return rows;
  }

  Index count_;
  Index outputs_;
  Matrix rows_;  ///< [-M z C], transposed.
};

/// The inputs of part k that share a tuned precision with others.
inline Indices pooled_inputs(const BasisState& basis, Index k, const CoefficientPrior& prior) {
  Indices inputs;
  for (const Indices& term : terms_of(basis, k)) {
    std::copy_if(term.begin(), term.end(), std::back_inserter(inputs),
                 [&](Index j) { return term.size() > 1 && prior.lasting_pivot(1 + j) > 0; });
  }
  return inputs;
}

LINBAYES_ENTRY Vector tuning_doubt(const BasisState& basis, Index k, const PosteriorState& state,
                                   const Vector& means, double centre, const Rows& rows) {
  constexpr Index most_functions = 500;  // The work grows with the cube.
  constexpr double allowed_loss = 0.75;
  const Index first = item(basis.starts, k);
  const Index end = item(basis.starts, k + 1);
  Vector doubt(rows.size());
  // Forgetting moves the prior to the mean, which is then no longer drawn toward 0.
  if (!has_tuned_terms(basis, state) || state.factored.has_history() ||
      end - first > most_functions) {
    return doubt;
  }
  const Indices inputs = pooled_inputs(basis, k, state.terms());
  if (inputs.empty()) {
    return doubt;
  }
  const Loosening loosening(state, inputs, slope_covariance(state, means, centre, first, end),
                            first);
  double doublings = 0;  // Of the prior variance, by bisection. Under 8, in case no row informs it.
  for (const double step : {4.0, 2.0, 1.0, 0.5, 0.25, 0.125}) {
    doublings += loosening.gain(std::exp2(doublings + step)) > -allowed_loss ? step : 0;
  }
  if (doublings == 0) {
    return doubt;
  }
  Matrix root(1 + basis.size, std::ssize(inputs) + state.outputs());
  loosening.write_root(std::exp2(doublings), root, 1 + first);
  Vector origin(root.rows() + root.columns());
  std::copy(means.begin(), means.end(), &origin[1]);
  evaluate_rows(root, origin.data(), rows, [&](const Projected& block) {
    for (Index j = 0; j < root.columns(); ++j) {
      add_squares(&doubt[block.first], 1, block.shortfalls.column(j), block.shortfalls.rows);
    }
  });
  return doubt;
}

}  // namespace linbayes::detail
