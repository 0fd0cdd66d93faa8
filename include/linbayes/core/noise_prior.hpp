#pragma once

#include <Eigen/Core>
#include <cmath>

#include "linbayes/detail/semidefinite.hpp"
#include "linbayes/distributions/inverse_gamma.hpp"
#include "linbayes/distributions/inverse_wishart.hpp"

namespace linbayes {

/// What a prior believes of the noise. Pass UnknownNoise, InverseGamma, InverseWishart or
/// KnownNoise wherever one is asked for.
class NoisePrior {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  NoisePrior(UnknownNoise /*noise*/ = {}) {}

  /// With many outputs, their noises are independent and share this variance.
  NoisePrior(KnownNoise noise) : dof_(detail::infinity), known_variance_(noise.variance()) {}

  NoisePrior(const InverseGamma& noise) : dof_(2 * noise.shape()) {
    if (is_known()) {
      known_variance_ = noise.estimate();
    } else if (noise.scale() > 0) {
      scatter_root_.setConstant(1, 1, std::sqrt(2 * noise.scale()));
    } else {
      detail::fail("the scale of an InverseGamma prior must be positive, but it is 0");
    }
  }

  template <std::same_as<InverseWishart> Noise>
  NoisePrior(const Noise& noise)
      : dof_(noise.dof()),
        scatter_root_(detail::semidefinite_root("scatter", noise.scatter(), detail::epsilon<>)) {
    if (scatter_root_.rows() < noise.size()) {
      detail::fail("scatter must be positive definite, but it is singular");
    }
  }
  // NOLINTEND(google-explicit-constructor)

  /// Twice the shape: 0 for unknown noise, and infinite for known.
  [[nodiscard]] double dof() const { return dof_; }
  [[nodiscard]] bool is_known() const { return !detail::is_finite(dof_); }
  [[nodiscard]] double known_variance() const { return known_variance_; }

  /// R such that the scatter matrix is R'R. It is empty for unknown and for known noise.
  [[nodiscard]] const Eigen::MatrixXd& scatter_root() const { return scatter_root_; }

 private:
  double dof_ = 0;
  double known_variance_ = 0;
  Eigen::MatrixXd scatter_root_;
};

}  // namespace linbayes
