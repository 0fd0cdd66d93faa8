#pragma once

#include <cmath>

#include "linbayes/core/noise_prior.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/rows.hpp"

namespace linbayes::detail {

/// The log of the integral of |S|^-((dof + m + 1) / 2) e^(-trace(scatter S^-1) / 2), less
/// (dof m / 2) log 2. The scatter matrix is the last m rows of the factor.
inline double log_wishart_integral(const Factor<>& factor, Index outputs, double dof) {
  double log_determinant = 0;
  for (Index j = factor.size() - outputs; j < factor.size(); ++j) {
    log_determinant += std::log(factor.pivot(j));
  }
  return log_multivariate_gamma(dof / 2, outputs) - dof / 2 * log_determinant;
}

/// The log density of Y given X, from a proper posterior's factor. Flat parts have density 1.
/// `dof` is that of a prediction.
inline double log_evidence(const Factor<>& factor, const Tally& tally,
                           const CoefficientPrior& coefficients, const NoisePrior& noise,
                           double dof) {
  const Index inputs = coefficients.size();
  const Index outputs = factor.size() - inputs;
  const double half_outputs = static_cast<double>(outputs) / 2;
  const double rows = tally.count - static_cast<double>(coefficients.flat_directions());
  const double volume =
      half_outputs * (tally.log_weights + (coefficients.log_pseudo_determinant() -
                                           log_positive_product(factor.view().pivots, inputs)));
  if (noise.is_known()) {
    double misfit = 0;
    Eigen::VectorXd residual(outputs);
    for (Index i = 0; i < outputs; ++i) {
      for (Index j = 0; j < outputs; ++j) {
        residual[j] = factor.root(inputs + i, inputs + j);
        for (Index earlier = 0; earlier < j; ++earlier) {
          residual[j] -= residual[earlier] * noise.known_root(earlier, j);
        }
        residual[j] /= noise.known_root(j, j);
      }
      misfit += residual.squaredNorm() + 2 * rows * std::log(noise.known_root(i, i));
    }
    return volume - rows * half_outputs * std::log(2 * pi) - misfit / 2;
  }
  const double prior_integral =
      noise.dof() > 0 ? log_wishart_integral(factor_of(noise.scatter_root(), 0, Intercept::yes),
                                             outputs, noise.dof())
                      : 0;
  return volume - rows * half_outputs * std::log(pi) +
         (log_wishart_integral(factor, outputs, dof + static_cast<double>(outputs - 1)) -
          prior_integral);
}

}  // namespace linbayes::detail
