#pragma once

#include <cmath>

#include "linbayes/detail/factored/factored_posterior.hpp"
#include "linbayes/detail/linalg/roots.hpp"
#include "linbayes/detail/math/evidence.hpp"

// The log evidence of a posterior: EvidenceRule, and the constants that it leaves out.
namespace linbayes::detail {

/// The `log_growth` of EvidenceRule.
inline double log_growth(const FactoredPosterior& posterior) {
  return log_positive_product(posterior.factor().pivots(), posterior.first_output()) -
         posterior.terms().log_pseudo_determinant();
}

/// trace(Q S^-1), for a scatter matrix Q and a known noise covariance S.
inline double known_misfit(TriangleView<const double> scatter, const NoiseTerms& noise) {
  double misfit = 0;
  Scratch residual(scatter.size);
  for (Index i = 0; i < scatter.size; ++i) {
    for (Index j = 0; j < scatter.size; ++j) {
      residual[j] = std::sqrt(scatter.pivots[i]) * scatter.row(i)[j];
      for (Index earlier = 0; earlier < j; ++earlier) {
        residual[j] -= residual[earlier] * noise.known_root(earlier, j);
      }
      residual[j] /= noise.known_root(j, j);
      misfit += square(residual[j]);
    }
  }
  return misfit;
}

/// The log of the integral of |S|^-((dof + m + 1) / 2) e^(-trace(Q S^-1) / 2), less
/// (dof m / 2) log 2, given log |Q|.
inline double log_wishart_integral(double log_determinant, Index outputs, double dof) {
  return log_multivariate_gamma(dof / 2, outputs) - dof / 2 * log_determinant;
}

inline double factored_log_evidence(const FactoredPosterior& posterior) {
  const NoiseTerms& noise = posterior.prior->noise;
  const Tally& tally = posterior.rows.tally;
  const Index outputs = posterior.outputs();
  const auto m = static_cast<double>(outputs);
  const TriangleView<const double> scatter =
      posterior.factor().view().from(posterior.first_output());
  const auto woken =
      static_cast<double>(posterior.terms().dormant.size() - posterior.unsettled.asleep.size());
  const double rows =
      tally.count - static_cast<double>(posterior.terms().flat_directions()) - woken;

  double log_noise = 0;  // The log determinant of the root of its covariance.
  for (Index j = 0; j < outputs; ++j) {
    log_noise += std::log(posterior.noise_root(j, j));
  }
  double constants = (m * tally.log_weights + posterior.past.lost_evidence.value()) / 2;
  if (woken > 0) {
    // A woken slope is flat at the height of its stand-in's density, so that it has y's unit.
    constants -= woken * (m * std::log(2 * pi) / 2 + log_noise);
  }
  if (noise.is_known()) {
    return EvidenceRule{m, rows, true}(log_growth(posterior), known_misfit(scatter, noise)) +
           constants - rows * (m * std::log(2 * pi) / 2 + log_noise);
  }
  if (noise.dof > 0) {
    const double log_scatter = log_positive_product(triangle_of_rows(noise.root).pivots(), outputs);
    constants -= log_wishart_integral(log_scatter, outputs, noise.dof);
  }
  double log_misfit = 0;
  for (Index j = 0; j < outputs; ++j) {
    log_misfit += std::log(scatter.pivots[j]);
  }
  const double dof = posterior.dof + m - 1;
  return EvidenceRule{m, dof, false}(log_growth(posterior), log_misfit) + constants +
         log_wishart_integral(0, outputs, dof) - rows * m * std::log(pi) / 2;
}

}  // namespace linbayes::detail
