#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/ingest/held_rows.hpp"
#include "linbayes/detail/linalg/directions.hpp"
#include "linbayes/detail/prior/prior_state.hpp"

// The wide form. Under a diagonal prior, scale each input so that its slope has prior variance 1,
// and let the orthonormal columns of Q span the n scaled rows z. The rows then depend on the slopes
// u only through Q'u, whose prior is again independent with variance 1. So the posterior is an
// ordinary one over the n coordinates Q'z, and outside that span it is still the prior. A new row
// adds to its leverage the squared length of its part outside.
//
// An input that does not fit this scheme keeps a column of its own, beside the coordinates: one
// whose slope is flat, or that is so large that it would take the others' digits.
namespace linbayes::detail {

/// The coordinates of a wide posterior. Inputs are counted among those that its prior keeps.
struct Subspace {
  Vector origin;    ///< Of [1 X Y]. It is 0 unless a flat intercept absorbs the shift.
  Vector scales;    ///< Each slope's prior standard deviation, or 0 if it has its own column.
  Indices own;      ///< In rising order.
  Indices spanned;  ///< The input for each entry of Q. No row has touched the others.
  Directions directions;

  [[nodiscard]] Index inputs() const { return scales.size(); }

  /// How many columns of the reduced [1 X] come before the coordinates.
  [[nodiscard]] Index first_coordinate() const { return 1 + std::ssize(own); }
  [[nodiscard]] Index reduced_size() const { return first_coordinate() + directions.size(); }

  /// Writes z.
  LINBAYES_OUTLINE void scale(const double* x, double* z) const {
    transform(
        inputs(), z,
        [](const auto& value, const auto& shift, const auto& unit) {
          return (value - shift) * unit;
        },
        x, origin.data() + 1, scales.data());
  }

  /// Moves the spanned entries out of a vector over all inputs, and back.
  void gather(double* all, double* entries) const {
    for (const Index input : spanned) {
      *entries++ = std::exchange(all[input], 0);
    }
  }
  void scatter(const double* entries, double* all) const {
    for (const Index input : spanned) {
      all[input] = *entries++;
    }
  }

  /// Whether Q has an entry for every input, in their own order.
  [[nodiscard]] bool spans_in_order() const {
    return std::ssize(spanned) == inputs() && std::is_sorted(spanned.begin(), spanned.end());
  }

  /// Takes Q Q'u out of u, and writes Q'u.
  LINBAYES_COLD void take_out(double* u, double* coordinates) const {
    LongVectors entries(std::ssize(spanned), 1);
    gather(u, entries[0]);
    const Matrix found = directions.coordinates(entries.view());
    directions.subtract(entries.view(), found);
    scatter(entries[0], u);
    std::copy_n(found.data(), directions.size(), coordinates);
  }

  /// A row [0 x] that has no origin and lies in the span, over the reduced columns; and back.
  [[nodiscard]] LINBAYES_COLD Vector reduce_row(const double* row) const {
    Vector reduced(reduced_size());
    for (Index j = 1; j < first_coordinate(); ++j) {
      reduced[j] = row[1 + item(own, j - 1)];
    }
    take_out(scaled_row(row).data(), reduced.data() + first_coordinate());
    return reduced;
  }
  [[nodiscard]] LINBAYES_COLD Vector expand_row(const Vector& reduced) const {
    Vector row(1 + inputs());
    put_back(reduced.data() + first_coordinate(), row.data() + 1);
    for (Index j = 0; j < inputs(); ++j) {
      row[1 + j] = scales[j] > 0 ? row[1 + j] / scales[j] : 0;
    }
    for (Index j = 1; j < first_coordinate(); ++j) {
      row[1 + item(own, j - 1)] = reduced[j];
    }
    return row;
  }
  [[nodiscard]] Vector scaled_row(const double* row) const {
    Vector z(inputs());
    for (Index j = 0; j < inputs(); ++j) {
      z[j] = row[1 + j] * scales[j];
    }
    return z;
  }

  /// u += Q coordinates
  LINBAYES_COLD void put_back(const double* coordinates, double* u) const {
    LongVectors entries(std::ssize(spanned), 1);
    gather(u, entries[0]);
    Matrix negated(directions.size(), 1);
    copy_scaled(negated.data(), -1, coordinates, directions.size());
    directions.subtract(entries.view(), negated);
    scatter(entries[0], u);
  }
};

/// All that a wide posterior holds, besides its reduced factor.
struct WideRows {
  HeldRows rows;  ///< So that the coordinates can be chosen again, or given up.
  Subspace subspace = {};
  Vector reach = {};  ///< Each input's weighted sum of z^2.

  /// For each output, the part of the slopes' scaled prior mean that is outside the span. It is
  /// empty for a mean of 0.
  Matrix outside_means = {};

  /// Whether one batch of these rows would give the same bits.
  bool is_one_batch = true;
};

using SharedWideRows = std::shared_ptr<const WideRows>;

/// The prior over the reduced columns. It also sets the outside means.
LINBAYES_COLD inline SharedPrior reduce_prior(const PriorState& whole, WideRows& wide) {
  const CoefficientPrior& prior = whole.coefficients;
  const Subspace& subspace = wide.subspace;
  const Index size = subspace.reduced_size();
  const Index outputs = prior.mean.columns();
  CoefficientPrior reduced{size - 1, prior.intercept, Vector(size, 1)};
  reduced.mean = Matrix(size, outputs);
  for (Index j = 0; j < subspace.first_coordinate(); ++j) {
    const Index column = j > 0 ? 1 + item(subspace.own, j - 1) : 0;
    reduced.pivots[j] = prior.pivots[column];
    if (is_among(column, prior.dormant)) {
      reduced.dormant.push_back(j);
    }
    for (Index output = 0; output < outputs; ++output) {
      reduced.mean(j, output) = prior.mean(column, output);
    }
  }
  wide.outside_means = Matrix(subspace.inputs(), outputs);
  for (Index output = 0; output < outputs; ++output) {
    double* const u = wide.outside_means.column(output);
    for (Index j = 0; j < subspace.inputs(); ++j) {
      u[j] = subspace.scales[j] > 0 ? prior.mean(1 + j, output) / subspace.scales[j] : 0;
    }
    subspace.take_out(u, reduced.mean.column(output) + subspace.first_coordinate());
  }
  return SharedPrior(PriorState{std::move(reduced), whole.noise, whole.spent});
}

}  // namespace linbayes::detail
