#pragma once

#include "linbayes/detail/math/special_functions.hpp"

// The evidence of a linear model. Let P be the coefficients' precision and Q the scatter of the
// outputs' misfit, both with the prior's part. With m outputs and a noise covariance S, integrating
// the coefficients out leaves, up to constants,
//
//     (|P| / |P before the rows|)^(-m / 2)  |S|^(-rows / 2)  exp(-trace(Q S^-1) / 2).
//
// Integrating or maximising an unknown S then turns the last two factors into |Q|^(-rows / 2).
namespace linbayes::detail {

/// The part of the log evidence that the coefficients' prior changes.
struct EvidenceRule {
  double outputs;
  double rows;  ///< Less those that flat directions took, and with any that the noise prior adds.
  bool knows_noise;

  /// `log_growth` is the log of that ratio of determinants. `misfit` is trace(Q S^-1) if the noise
  /// is known, and otherwise log |Q|. The rule is linear, so it also takes their changes.
  [[nodiscard]] double operator()(double log_growth, double misfit) const {
    return -(outputs * log_growth + (knows_noise ? misfit : rows * misfit)) / 2;
  }
};

}  // namespace linbayes::detail
