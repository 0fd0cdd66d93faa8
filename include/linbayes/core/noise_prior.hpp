#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <cmath>
#include <concepts>

#include "linbayes/detail/base/owned.hpp"
#include "linbayes/detail/prior/entry_points.hpp"
#include "linbayes/detail/typed/access.hpp"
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
  NoisePrior(KnownNoise noise) : state_(detail::NoiseTerms::known(noise.variance())) {}

  NoisePrior(const InverseGamma& noise) : state_(detail::NoiseTerms{2 * noise.shape()}) {
    if (is_known()) {
      *state_ = detail::NoiseTerms::known(noise.estimate());
    } else if (noise.scale() > 0) {
      state_->root = detail::Matrix(1, 1);
      state_->root(0, 0) = std::sqrt(2 * noise.scale());
    } else {
      detail::fail("the scale of an InverseGamma prior must be positive, but it is 0");
    }
  }

  template <std::same_as<InverseWishart> Noise>
  NoisePrior(const Noise& noise)
      : state_(6 * detail::Need::of(noise.size(), noise.size()), [&] {
          return detail::NoiseTerms{noise.dof(), 0,
                                    detail::scatter_root(detail::matrix_of(noise.scatter()))};
        }) {}
  // NOLINTEND(google-explicit-constructor)

  /// Twice the shape: 0 for unknown noise, and infinite for known.
  [[nodiscard]] double dof() const { return state_->dof; }
  [[nodiscard]] bool is_known() const { return state_->is_known(); }

  /// 0 unless the noise is known, and the same for any number of outputs.
  [[nodiscard]] double known_stddev() const { return state_->known_stddev; }

  /// R such that the scatter matrix, or a known covariance, is R'R. It is empty if the prior suits
  /// any number of outputs.
  [[nodiscard]] Eigen::MatrixXd scatter_root() const {
    const detail::Matrix& root = state_->root;
    return detail::tabulate<Eigen::MatrixXd>(root.rows(), root.columns(),
                                             [&](Index i, Index j) { return root(i, j); });
  }

 private:
  friend detail::Access;

  explicit NoisePrior(const detail::NoiseTerms& terms)
      : state_(terms.footprint(), [&] { return terms; }) {}

  detail::Owned<detail::NoiseTerms> state_{detail::NoiseTerms()};
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
