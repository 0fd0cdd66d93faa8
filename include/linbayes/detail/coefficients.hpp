#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/coefficient_prior.hpp"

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

/// The upper triangular R such that R R' is their covariance, in units of the noise variance.
inline Eigen::MatrixXd coefficient_root(const Factor<>& factor, const CoefficientPrior& prior) {
  const Index count = prior.size();
  const Index visible = 1 + prior.inputs - prior.first();
  Eigen::MatrixXd root = Eigen::MatrixXd::Zero(visible, visible);
  Block block(count, factor.size());
  for (Index first = prior.first(); first < count; first += block.capacity()) {
    // A slope is the fitted value at a unit row, and the intercept that at x = 0.
    const BlockView rows = block.view(std::min(block.capacity(), count - first));
    for (Index j = 0; j < factor.size(); ++j) {
      for (Index i = 0; i < rows.rows; ++i) {
        const double shift = first + i == 0 && j < count ? factor.origin()[j] : 0;
        rows.column(j)[i] = (first + i == j ? 1 : 0) - shift;
      }
    }
    dispatch<SolveBlock>(factor.view(), count, rows, block.leverages(), block.multipliers());
    for (Index j = first; j < count; ++j) {
      const double scale = 1 / std::sqrt(factor.pivot(j));
      for (Index i = 0; i < rows.rows; ++i) {
        root(prior.coefficient_index(first + i), prior.coefficient_index(j)) =
            rows.column(j)[i] * scale;
      }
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
