#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/wide/conversion.hpp"

namespace linbayes::detail {

/// The covariance of a wide posterior's coefficients as users see them, in units of the noise
/// variance. Only the matrix itself takes more than O(n d) memory.
class WideScale final : public ScaleMatrix {
 public:
  WideScale(const WideForm& form, SharedChange change)
      : prior_(form.prior), wide_(form.wide), reduced_(form.reduced), change_(std::move(change)) {}

  [[nodiscard]] Index width() const override { return terms().size(); }
  [[nodiscard]] double footprint() const override { return wide_->rows.peak().values; }

  [[nodiscard]] double marginal(Index j) const override {
    return marginals_.get([this] { return find_marginals(); })[j];
  }

  void write_matrix(double spread, double* matrix) const override {
    const SharedScale whole = scale_of(TallForm(to_tall(form())), change_);
    whole->write_matrix(spread, matrix);
  }

  void multiply(double* v, double* product) const override {
    form().solve(no_mean, v);
    write_visible(terms(), form().origin(), 0, v, product);
    if (change_) {
      change_->apply(product);
    }
  }

  [[nodiscard]] Distance distance(double* deviation) const override {
    const CoefficientPrior& prior = terms();
    double log_determinant = change_ ? change_->undo(deviation) : 0;
    Vector values(std::max(prior.size(), reduced_.first_output()));
    for (Index j = prior.first(); j < prior.size(); ++j) {
      values[j] = std::exchange(deviation[prior.coefficient_index(j)], 0);
    }
    if (prior.size() <= prior.inputs) {  // All the mass lies where pinned slopes are 0.
      return count_nonzero(deviation, prior.coefficient_count()) == 0 ? Distance{0, -infinity}
                                                                      : without_mass;
    }
    values[0] += dot(form().origin(), values.data(), prior.size());
    const double outside = form().reduce(no_mean, values.data());
    const Factor& factor = reduced_.factor();
    const Index size = reduced_.first_output();
    for (Index i = 0; i < size; ++i) {
      values[i] = std::sqrt(factor.pivot(i)) * unit_times(factor, i, values.data(), size);
    }
    log_determinant += log_positive_product(subspace().scales.data(), subspace().inputs()) -
                       log_positive_product(factor.pivots(), size) / 2;
    return {std::hypot(safe_norm(values.data(), size), outside), log_determinant};
  }

 private:
  [[nodiscard]] const CoefficientPrior& terms() const { return prior_->coefficients; }
  [[nodiscard]] const Subspace& subspace() const { return wide_->subspace; }
  [[nodiscard]] WideForm form() const { return {prior_, wide_, reduced_}; }
  [[nodiscard]] Index place_of(Index input) const { return terms().coefficient_index(1 + input); }

  /// How each slope that users see depends on the reduced slopes.
  [[nodiscard]] Matrix find_loadings() const {
    const Subspace& space = subspace();
    const Index own = std::ssize(space.own);
    Matrix loadings(terms().coefficient_count(), space.reduced_size() - 1);
    for (Index j = 0; j < own; ++j) {
      loadings(place_of(item(space.own, j)), j) = 1;
    }
    space.directions.for_each_panel([&](Index first, BlockView panel) {
      for (Index j = 0; j < panel.columns; ++j) {
        for (Index k = 0; k < panel.rows; ++k) {
          const Index input = item(space.spanned, k);
          loadings(place_of(input), own + first + j) = space.scales[input] * panel.column(j)[k];
        }
      }
    });
    for (Index j = 0; change_ && j < loadings.columns(); ++j) {
      change_->apply(loadings.column(j));
    }
    return loadings;
  }

  /// Coefficient i, as a combination of those of [1, kept inputs].
  [[nodiscard]] Vector combination(Index i) const {
    const Vector visible = change_ ? change_->row(i) : Vector();
    Vector weights(terms().size());
    for (Index j = terms().first(); j < terms().size(); ++j) {
      const Index place = terms().coefficient_index(j);
      weights[j] = change_ ? visible[place] : static_cast<double>(place == i);
    }
    return weights;
  }

  /// The variance of slope i that lies outside the span, with no cancellation, in O(n d).
  [[nodiscard]] double outside_variance(Index i) const {
    Vector weights = combination(i);
    double* const u = weights.data() + 1;
    for (Index j = 0; j < subspace().inputs(); ++j) {
      u[j] *= subspace().scales[j];
    }
    subspace().take_out(u, Vector(subspace().directions.size()).data());
    return squared_norm(u, subspace().inputs());
  }

  /// A slope's variance is its prior's, less the part of that inside the span, plus its leverage in
  /// the reduced factor. The intercept is the fitted value at one row.
  [[nodiscard]] Vector find_marginals() const {
    const Subspace& space = subspace();
    const Matrix loadings = find_loadings();
    const Index count = loadings.rows();
    Vector whole(count);
    for (Index j = 0; j < space.inputs(); ++j) {
      whole[place_of(j)] = square(space.scales[j]);
    }
    if (change_) {
      change_->apply_to_variances(whole.data());
    }
    Vector variances = whole;
    for (Index j = std::ssize(space.own); j < loadings.columns(); ++j) {
      add_squares(variances.data(), -1, loadings.column(j), count);
    }
    for (Index i = 0; i < count; ++i) {
      variances[i] = variances[i] < 1e-5 * whole[i] ? outside_variance(i) : variances[i];
    }

    const MemoryTable<double> table = table_of(loadings);
    const Rows rows{table, {loadings.columns()}, nullptr, nullptr, WeightKind::none};
    const Vector zeros(reduced_.factor().size());
    project_by(SolvingProjector(reduced_.factor(), rows, {zeros.data(), 0}), rows,
               [&](const Projected& block) {
                 add_multiple(&variances[block.first], 1, block.leverages, block.inputs.rows);
               });
    if (terms().intercept == Intercept::yes) {
      variances[0] = form().project_row(combination(0).data(), Vector(reduced_.outputs()).data());
    }
    take_roots(variances.data(), count);
    return variances;
  }

  SharedPrior prior_;
  SharedWideRows wide_;
  FactoredPosterior reduced_;
  SharedChange change_;
  Lazy<Vector> marginals_;
};

inline SharedScale scale_of(const WideForm& form, const SharedChange& change) {
  return std::make_shared<const WideScale>(form, change);
}

}  // namespace linbayes::detail
