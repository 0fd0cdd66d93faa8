#pragma once

#include <Eigen/Core>
#include <cmath>
#include <utility>

#include "linbayes/detail/roots.hpp"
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
  NoisePrior(KnownNoise noise)
      : dof_(detail::infinity), known_stddev_(std::sqrt(noise.variance())) {}

  NoisePrior(const InverseGamma& noise) : dof_(2 * noise.shape()) {
    if (is_known()) {
      known_stddev_ = std::sqrt(noise.estimate());
    } else if (noise.scale() > 0) {
      detail::with_memory({1},
                          [&] { scatter_root_.setConstant(1, 1, std::sqrt(2 * noise.scale())); });
    } else {
      detail::fail("the scale of an InverseGamma prior must be positive, but it is 0");
    }
  }

  template <std::same_as<InverseWishart> Noise>
  NoisePrior(const Noise& noise)
      : dof_(noise.dof()),
        scatter_root_(detail::with_memory(4 * detail::Need::of(noise.size(), noise.size()), [&] {
          return detail::semidefinite_root("scatter", noise.scatter(), detail::epsilon<>);
        })) {
    if (scatter_root_.rows() < noise.size()) {
      detail::fail("scatter must be positive definite, but it is singular");
    }
  }
  // NOLINTEND(google-explicit-constructor)

  /// For the library's own use.
  NoisePrior(detail::Unchecked /*tag*/, double dof, double known_stddev, Eigen::MatrixXd root)
      : dof_(dof), known_stddev_(known_stddev), scatter_root_(std::move(root)) {}

  /// Twice the shape: 0 for unknown noise, and infinite for known.
  [[nodiscard]] double dof() const { return dof_; }
  [[nodiscard]] bool is_known() const { return !detail::is_finite(dof_); }

  /// 0 unless the noise is known, and the same for any number of outputs.
  [[nodiscard]] double known_stddev() const { return known_stddev_; }

  /// Entry (i, j) of the upper triangular root R of a known covariance R'R.
  [[nodiscard]] double known_root(Index i, Index j) const {
    if (scatter_root_.size() > 0) {
      return scatter_root_(i, j);
    }
    return i == j ? known_stddev_ : 0;
  }

  /// R such that the scatter matrix, or a known covariance, is R'R. It is empty if the prior suits
  /// any number of outputs.
  [[nodiscard]] const Eigen::MatrixXd& scatter_root() const& { return scatter_root_; }
  [[nodiscard]] Eigen::MatrixXd scatter_root() const&& { return scatter_root_; }

  /// Of the scatter matrix.
  [[nodiscard]] double log_determinant() const {
    const detail::Factor<> factor = detail::factor_of(scatter_root_, 0, Intercept::yes);
    return detail::log_positive_product(factor.view().pivots, factor.size());
  }

 private:
  double dof_ = 0;
  double known_stddev_ = 0;
  Eigen::MatrixXd scatter_root_;
};

}  // namespace linbayes
