#pragma once

#include <Eigen/Core>
#include <cmath>
#include <memory>

#include "linbayes/core/belief.hpp"
#include "linbayes/detail/coefficients.hpp"
#include "linbayes/distributions/multivariate_t.hpp"

namespace linbayes::detail {

/// The coefficients of a wide or a pruned model, whose state is far smaller than their covariance.
/// Their means and marginals never form it.
template <Real Scalar, int Inputs>
MultivariateT<Scalar> deferred_coefficients(const Belief<Scalar, Inputs, 1>& belief, double noise) {
  const auto own = std::make_shared<const Belief<Scalar, Inputs, 1>>(belief);
  const auto root = std::make_shared<DeferredRoot>();
  root->make = [own, noise]() -> Eigen::MatrixXd {
    return noise * coefficient_root(own->state().factor, own->terms());
  };
  if (belief.dual() != nullptr) {
    root->marginal_scale = [own, noise](Index j) {
      return noise * std::sqrt(own->dual()->coefficient_variance(own->terms().first() + j));
    };
    return {Unchecked(), belief.dual()->coefficient_means().template cast<Scalar>(), root,
            belief.dof()};
  }
  const CoefficientPrior& prior = belief.terms();
  const Eigen::MatrixXd kept_root = kept_coefficient_root(belief.state().factor, prior.size());
  Eigen::VectorXd scales = Eigen::VectorXd::Zero(1 + prior.inputs - prior.first());
  for (Index j = prior.first(); j < prior.size(); ++j) {
    scales[prior.coefficient_index(j)] = noise * safe_norm(kept_root.row(j));
  }
  root->marginal_scale = [scales](Index j) { return scales[j]; };
  return {Unchecked(), coefficient_means(belief.state().factor, prior).template cast<Scalar>(),
          root, belief.dof()};
}

}  // namespace linbayes::detail
