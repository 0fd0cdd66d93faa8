#pragma once

#include <cmath>

#include "linbayes/core/noise_prior.hpp"

namespace linbayes::detail {

/// The log of the integral of |S|^-((dof + m + 1) / 2) e^(-trace(scatter S^-1) / 2), less
/// (dof m / 2) log 2.
inline double log_wishart_integral(double log_determinant, Index outputs, double dof) {
  return log_multivariate_gamma(dof / 2, outputs) - dof / 2 * log_determinant;
}

/// The part of the log evidence that depends on the posterior's scatter matrix. `rows` leaves out
/// those that flat directions took, and `dof` is that of a prediction.
inline double log_misfit_density(TriangleView<const double> scatter, double rows, double dof,
                                 const NoisePrior& noise) {
  const Index outputs = scatter.size;
  const double half_values = rows * static_cast<double>(outputs) / 2;
  if (noise.is_known()) {
    double misfit = 0;
    Eigen::VectorXd residual(outputs);
    for (Index i = 0; i < outputs; ++i) {
      for (Index j = 0; j < outputs; ++j) {
        residual[j] = std::sqrt(scatter.pivots[i]) * scatter.row(i)[j];
        for (Index earlier = 0; earlier < j; ++earlier) {
          residual[j] -= residual[earlier] * noise.known_root(earlier, j);
        }
        residual[j] /= noise.known_root(j, j);
      }
      misfit += residual.squaredNorm() + 2 * rows * std::log(noise.known_root(i, i));
    }
    return -half_values * std::log(2 * pi) - misfit / 2;
  }
  double log_determinant = 0;
  for (Index j = 0; j < outputs; ++j) {
    log_determinant += std::log(scatter.pivots[j]);
  }
  const double before =
      noise.dof() > 0 ? log_wishart_integral(noise.log_determinant(), outputs, noise.dof()) : 0;
  const double after =
      log_wishart_integral(log_determinant, outputs, dof + static_cast<double>(outputs - 1));
  return -half_values * std::log(pi) + (after - before);
}

}  // namespace linbayes::detail
