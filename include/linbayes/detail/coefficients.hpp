#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/roots.hpp"

// A posterior factor's coefficients as users see them: about 0 and not the origin, with no
// intercept unless the model has one, and with zeros for pinned slopes.
namespace linbayes::detail {

/// Writes one output's coefficients, given about the origin, into a column of zeros.
template <int Columns, Real Scalar>
void write_coefficients(const Factor<Columns>& factor, const CoefficientPrior& prior, Index output,
                        const double* solution, Scalar* target) {
  const Index count = prior.size();
  for (Index j = 1; j < count; ++j) {
    target[prior.coefficient_index(j)] = static_cast<Scalar>(solution[j]);
  }
  if (prior.intercept == Intercept::yes) {
    const double moved =
        ConstVectorMap(factor.origin(), count).dot(ConstVectorMap(solution, count));
    target[0] = static_cast<Scalar>(solution[0] + (factor.origin()[count + output] - moved));
  }
}

inline Eigen::MatrixXd coefficient_means(const Factor<>& factor, const CoefficientPrior& prior) {
  const Index count = prior.size();
  Eigen::MatrixXd means =
      Eigen::MatrixXd::Zero(1 + prior.inputs - prior.first(), factor.size() - count);
  Eigen::VectorXd solution(count);
  for (Index output = 0; output < means.cols(); ++output) {
    factor.solve_coefficients(count, count + output, solution.data());
    write_coefficients(factor, prior, output, solution.data(), means.col(output).data());
  }
  return means;
}

/// The same as coefficient_root, over the first `count` columns of the factor alone.
inline Eigen::MatrixXd kept_coefficient_root(Factor<> factor, Index count) {
  factor.move_origin(Eigen::VectorXd::Zero(factor.size()).eval().data());
  return inverse_root(factor, count);
}

/// The upper triangular R such that R R' is their covariance, in units of the noise variance.
inline Eigen::MatrixXd coefficient_root(const Factor<>& factor, const CoefficientPrior& prior) {
  const Index count = prior.size();
  const Index visible = 1 + prior.inputs - prior.first();
  Eigen::MatrixXd own = kept_coefficient_root(factor, count);
  if (visible == count && prior.first() == 0) {
    return own;
  }
  Eigen::MatrixXd root = Eigen::MatrixXd::Zero(visible, visible);
  for (Index j = prior.first(); j < count; ++j) {
    for (Index i = prior.first(); i <= j; ++i) {
      root(prior.coefficient_index(i), prior.coefficient_index(j)) = own(i, j);
    }
  }
  return root;
}

/// The means and a triangular root, both times `change` unless it is empty.
inline std::pair<Eigen::MatrixXd, Eigen::MatrixXd> coefficient_terms(
    const Factor<>& factor, const CoefficientPrior& prior, const Eigen::MatrixXd& change) {
  Eigen::MatrixXd means = coefficient_means(factor, prior);
  Eigen::MatrixXd root = coefficient_root(factor, prior);
  if (change.size() > 0) {
    means = change.lazyProduct(means).eval();
    root = change.lazyProduct(root).eval();
    if (!root.isUpperTriangular(0)) {
      root = lower_root(factor_of(root.transpose(), 0, Intercept::yes));
    }
  }
  return {std::move(means), std::move(root)};
}

}  // namespace linbayes::detail
