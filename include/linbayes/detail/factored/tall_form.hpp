#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "linbayes/detail/factored/factored_posterior.hpp"
#include "linbayes/detail/factored/projection.hpp"
#include "linbayes/detail/factored/root_scale.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

namespace linbayes::detail {

/// What `solve` takes for an output, to leave out the mean.
inline constexpr Index no_mean = -1;

/// Reads a posterior whose factor is over the inputs themselves. WideForm has the same calls.
/// Coefficients are those of [1, kept inputs] about `origin()`.
class TallForm {
 public:
  explicit TallForm(const FactoredPosterior& posterior) : posterior_(posterior) {}

  [[nodiscard]] const FactoredPosterior& posterior() const { return posterior_; }

  /// Of [1 X Y].
  [[nodiscard]] const double* origin() const { return factor().origin(); }

  /// Replaces values v with an output's mean coefficients plus R v, where R R' is their covariance.
  void solve(Index output, double* values) const {
    const Index count = posterior_.first_output();
    for (Index i = 0; i < count; ++i) {
      values[i] = (output != no_mean ? factor().unit(i, count + output) : 0) +
                  std::sqrt(reciprocal_pivot(factor().view(), i)) * values[i];
    }
    back_substitute(factor(), count, values);
  }

  /// Uses up a row [1 X] about the origin, which has room to pad it. Writes each output's fitted
  /// value, and returns the leverage.
  double project_row(double* row, double* fitted) const {
    const Index count = posterior_.first_output();
    const double leverage = dispatch<SolveRow>(factor().view(), count, row);
    for (Index j = count; j < factor().size(); ++j) {
      fitted[j - count] = origin()[j] - row[j];
    }
    return leverage;
  }

  /// The variance of a sum of the coefficients, with these weights.
  [[nodiscard]] double variance_of(const Vector& weights) const {
    Vector row(factor().stride());
    std::copy(weights.begin(), weights.end(), row.begin());
    return dispatch<SolveRow>(factor().view(), posterior_.first_output(), row.data());
  }

  void project(const Rows& rows, Consumer consume) const {
    project_through(factor(), rows, consume);
  }

  /// Writes the first output's fitted values, and returns a root of their covariance.
  Matrix project_jointly(const Rows& rows, double* fitted) const {
    Matrix root(rows.size(), posterior_.first_output());
    fill_jointly(SolvingProjector(factor(), rows), rows, fitted, root);
    return root;
  }

  /// The same, into the first columns of a root, by a projector that substitutes through the
  /// factor.
  void fill_jointly(const Projector& projector, const Rows& rows, double* fitted,
                    Matrix& root) const {
    project_by(projector, rows, [&](const Projected& block) {
      for (Index i = 0; i < block.inputs.rows; ++i) {
        fitted[block.first + i] = *block.origins - block.shortfalls.data[i];
      }
      for (Index j = 0; j < block.inputs.columns; ++j) {
        copy_scaled(&root(block.first, j), std::sqrt(reciprocal_pivot(factor().view(), j)),
                    block.inputs.column(j), block.inputs.rows);
      }
    });
  }

 private:
  [[nodiscard]] const Factor& factor() const { return posterior_.factor(); }

  const FactoredPosterior& posterior_;
};

/// The covariance of the coefficients that users see, in units of the noise variance.
inline SharedScale scale_of(const TallForm& form, const SharedChange& change) {
  const CoefficientPrior& prior = form.posterior().terms();
  Matrix root;
  {
    Factor about_zero = form.posterior().factor();
    about_zero.move_origin(Vector(about_zero.size()).data());
    root = inverse_root(about_zero, prior.size());
  }
  if (prior.first() > 0 || prior.size() <= prior.inputs) {
    const Matrix kept =
        std::exchange(root, {prior.coefficient_count(), prior.size() - prior.first()});
    for (Index j = prior.first(); j < prior.size(); ++j) {
      for (Index i = prior.first(); i <= j; ++i) {
        root(prior.coefficient_index(i), j - prior.first()) = kept(i, j);
      }
    }
  }
  for (Index j = 0; change && j < root.columns(); ++j) {
    change->apply(root.column(j));
  }
  return std::make_shared<const RootScale>(std::move(root));
}

}  // namespace linbayes::detail
