#pragma once

#include <cmath>

#include "linbayes/detail/base/shared.hpp"
#include "linbayes/detail/prior/coefficient_prior.hpp"

namespace linbayes::detail {

/// A prior on the noise covariance: inverse Wishart, or with infinite degrees of freedom known.
struct NoiseTerms {
  double dof = 0;           ///< 0 for the improper prior 1 / s2.
  double known_stddev = 0;  ///< For known noise that suits any number of outputs.

  /// R such that the scatter matrix, or a known covariance, is R'R. It is empty if the prior suits
  /// any number of outputs.
  Matrix root = {};

  [[nodiscard]] static NoiseTerms known(double variance) { return {infinity, std::sqrt(variance)}; }

  [[nodiscard]] Need footprint() const { return Need::of(root.size()); }
  [[nodiscard]] bool is_known() const { return !is_finite(dof); }

  /// Entry (i, j) of the upper triangular root of a known covariance.
  [[nodiscard]] double known_root(Index i, Index j) const {
    if (root.size() > 0) {
      return root(i, j);
    }
    return i == j ? known_stddev : 0;
  }
};

/// What a tuner spent of its rows' degrees of freedom.
struct SpentRows {
  double dof = 0;  ///< Distributions have this many fewer, with the same scales.

  /// Of those, the rows that only repeated others. The noise is estimated as if they had been
  /// weights, so that they do not narrow the coefficients' intervals.
  double copies = 0;
};

/// A Prior's state. It never changes, so models share it.
struct PriorState {
  CoefficientPrior coefficients;
  NoiseTerms noise;

  SpentRows spent = {};

  /// The degrees of freedom of a prediction before any row. They may be negative.
  [[nodiscard]] double dof(Index outputs) const {
    return noise.dof - static_cast<double>(coefficients.flat_directions() + outputs - 1);
  }
};

using SharedPrior = Shared<PriorState>;

}  // namespace linbayes::detail
