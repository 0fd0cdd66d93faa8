#pragma once

#include <algorithm>
#include <utility>

#include "linbayes/detail/factored/tall_form.hpp"
#include "linbayes/detail/wide/reduced_rows.hpp"

namespace linbayes::detail {

/// Reads a wide posterior, with the calls of TallForm. Each takes O(n d) memory.
class WideForm {
 public:
  WideForm(const SharedPrior& whole_prior, const SharedWideRows& wide_rows,
           const FactoredPosterior& factored)
      : prior(whole_prior), wide(wide_rows), reduced(factored) {}

  [[nodiscard]] const double* origin() const { return subspace().origin.data(); }

  /// Independent normals have independent parts inside and outside the span.
  LINBAYES_COLD void solve(Index output, double* values) const {
    const Subspace& space = subspace();
    double* const u = values + 1;
    Vector own = take_own(values);
    space.take_out(u, own.data() + space.first_coordinate());
    TallForm(reduced).solve(output, own.data());
    space.put_back(own.data() + space.first_coordinate(), u);
    if (output != no_mean && wide->outside_means.size() > 0) {
      add_multiple(u, 1, wide->outside_means.column(output), space.inputs());
    }
    transform(
        space.inputs(), u, [](const auto& value, const auto& unit) { return value * unit; }, u,
        space.scales.data());
    values[0] = own[0] + shift(output, own);
    for (Index j = 1; j < space.first_coordinate(); ++j) {
      u[item(space.own, j - 1)] = own[j];
    }
  }

  /// Replaces coefficients with those of the reduced factor. Returns the length of the scaled
  /// slopes' part outside the span.
  LINBAYES_COLD double reduce(Index output, double* values) const {
    const Subspace& space = subspace();
    double* const u = values + 1;
    Vector own = take_own(values);
    for (Index j = 0; j < space.inputs(); ++j) {
      u[j] = space.scales[j] > 0 ? u[j] / space.scales[j] : 0;
    }
    space.take_out(u, own.data() + space.first_coordinate());
    const double outside = safe_norm(u, space.inputs());
    own[0] -= shift(output, own);
    std::copy(own.begin(), own.end(), values);
    return outside;
  }

  /// Here the row is raw.
  LINBAYES_COLD double project_row(const double* row, double* fitted) const {
    const Index inputs = subspace().inputs();
    const ReducedRows one = reduce_rows(
        *wide, {table_of(row + 1, 1, inputs), {inputs}, nullptr, nullptr, WeightKind::none}, 0, 1);
    const Factor& factor = reduced.factor();
    Vector shifted(factor.stride());
    shifted[0] = factor.constant();
    std::copy_n(one.values.data(), one.values.size(), &shifted[1]);
    add_multiple(&shifted[1], -1, factor.origin() + 1, one.values.size());
    const double leverage = TallForm(reduced).project_row(shifted.data(), fitted);
    add_multiple(fitted, 1, one.outside_fits.data(), one.outside_fits.size());
    return leverage + one.outside[0];
  }

  [[nodiscard]] LINBAYES_COLD double variance_of(Vector weights) const {
    const Subspace& space = subspace();
    Vector outside = space.scaled_row(weights.data());
    Vector own = take_own(weights.data());
    space.take_out(outside.data(), own.data() + space.first_coordinate());
    for (Index j = 1; j < own.size(); ++j) {
      own[j] += own[0] * origin_step(j);
    }
    return TallForm(reduced).variance_of(own) + squared_norm(outside.data(), outside.size());
  }

  void project(const Rows& rows, Consumer consume) const {
    project_by(WideProjector(*wide, reduced.factor(), rows), rows, consume);
  }

  Matrix project_jointly(const Rows& rows, double* fitted) const {
    Matrix root(rows.size(), subspace().reduced_size() + subspace().inputs());
    TallForm(reduced).fill_jointly(WideProjector(*wide, reduced.factor(), rows, &root), rows,
                                   fitted, root);
    return root;
  }

  [[nodiscard]] const Subspace& subspace() const { return wide->subspace; }

  const SharedPrior& prior;
  const SharedWideRows& wide;
  const FactoredPosterior& reduced;

 private:
  /// Moves the values for the intercept and the own columns into a reduced vector.
  [[nodiscard]] Vector take_own(double* values) const {
    Vector own(subspace().reduced_size());
    own[0] = values[0];
    for (Index j = 1; j < subspace().first_coordinate(); ++j) {
      own[j] = std::exchange(values[1 + item(subspace().own, j - 1)], 0);
    }
    return own;
  }

  /// How much larger the intercept is about `origin()` than about the reduced factor's own.
  [[nodiscard]] double shift(Index output, const Vector& coefficients) const {
    const Subspace& space = subspace();
    const double* const from = reduced.factor().origin();
    double sum = output != no_mean
                     ? from[coefficients.size() + output] - origin()[1 + space.inputs() + output]
                     : 0;
    for (Index j = 1; j < coefficients.size(); ++j) {
      sum += origin_step(j) * coefficients[j];
    }
    return sum;
  }

  /// From the reduced factor's origin to `origin()`, in its column j.
  [[nodiscard]] double origin_step(Index j) const {
    const Subspace& space = subspace();
    return (j < space.first_coordinate() ? origin()[1 + item(space.own, j - 1)] : 0) -
           reduced.factor().origin()[j];
  }
};

}  // namespace linbayes::detail
