#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <memory>

#include "linbayes/core/belief.hpp"
#include "linbayes/detail/output.hpp"
#include "linbayes/detail/projection.hpp"
#include "linbayes/detail/roots.hpp"
#include "linbayes/distributions/multivariate_t.hpp"

// Predictions at many rows, in units of the noise scale.
namespace linbayes::detail {

/// What is predicted: the noise-free value, or that plus noise.
enum class Target : bool { latent, observation };

inline double checked_prediction_weight(const double& weight, Index row) {
  if (!is_positive(weight) || weight < smallest_pivot) {
    fail("a new observation's weight must be positive and finite (at least ", smallest_pivot,
         "), but row ", row, " has ", weight);
  }
  return weight;
}

template <Real Scalar, int Outputs>
struct BatchPrediction {
  Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs> locations;
  Eigen::VectorX<Scalar> scales;
  Eigen::VectorX<Scalar> leverages;  ///< Relative to each row's own noise. Observations only.
};

template <Real Scalar, int Inputs, int Outputs>
BatchPrediction<Scalar, Outputs> predict_rows(const Belief<Scalar, Inputs, Outputs>& belief,
                                              const Rows& rows, Target target, double noise_scale) {
  const Index inputs = 1 + rows.inputs.count;
  BatchPrediction<Scalar, Outputs> result;
  allocate_output(result.locations, rows.size(), belief.outputs());
  allocate_output(result.scales, rows.size(), 1);
  allocate_output(result.leverages, target == Target::observation ? rows.size() : 0, 1);
  belief.project(rows, [&](const Projected& projected) {
    const auto& [first, block, leverage_data] = projected;
    const auto put = [&](auto&& column, const auto& values) {
      column.segment(projected.first, projected.block.rows) = values.template cast<Scalar>();
    };
    for (Index j = inputs; j < block.columns; ++j) {
      put(result.locations.col(j - inputs), ConstVectorMap(block.column(j), block.rows));
    }
    const Eigen::Map<const Eigen::ArrayXd> leverages(leverage_data, block.rows);
    if (target == Target::latent) {
      put(result.scales, noise_scale * leverages.sqrt());
    } else if (rows.weights == nullptr) {
      put(result.scales, noise_scale * (1 + leverages).sqrt());
      put(result.leverages, leverages);
    } else {
      Eigen::Map<Eigen::ArrayXd> weights(block.data, block.rows);
      rows.weights->copy_column(0, first, block.rows, weights.data());
      for (Index i = 0; i < block.rows; ++i) {
        checked_prediction_weight(weights[i], first + i);
      }
      put(result.scales, noise_scale * (weights.inverse() + leverages).sqrt());
      put(result.leverages, leverages * weights);
    }
  });
  return result;
}

/// Writes the fitted values of one output, and returns R such that R R' is their covariance.
template <Real Scalar, int Inputs>
Eigen::MatrixXd project_jointly(const Belief<Scalar, Inputs, 1>& belief, const Rows& rows,
                                double* fitted) {
  const Index inputs = 1 + rows.inputs.count;
  const Dual* const dual = belief.dual();
  Eigen::MatrixXd root(rows.size(), dual != nullptr ? dual->root_width() : inputs);
  const auto keep_fitted = [&](const Projected& projected) {
    std::copy_n(projected.block.column(inputs), projected.block.rows, fitted + projected.first);
  };
  if (dual != nullptr) {
    project_rows(inputs + 1, rows, DualProjector(*dual, rows, &root), keep_fitted);
    return root;
  }
  const Factor<>& factor = belief.state().factor;
  project_rows(inputs + 1, rows, SolvingProjector(factor, rows), [&](const Projected& projected) {
    keep_fitted(projected);
    const auto& [first, block, leverages] = projected;
    for (Index j = 0; j < inputs; ++j) {
      VectorMap(&root(first, j), block.rows) = std::sqrt(reciprocal_pivot(factor.view(), j)) *
                                               ConstVectorMap(block.column(j), block.rows);
    }
  });
  return root;
}

/// The scale matrix is a diagonal plus a term of rank d + 1, and is kept as that, so it or its root
/// costs O(n^2 d), and only when it is asked for.
template <Real Scalar, int Inputs>
MultivariateT<Scalar> predict_jointly(const Belief<Scalar, Inputs, 1>& belief, const Rows& rows,
                                      Target target, double noise_scale) {
  const Index size = checked_width("rows in a joint prediction", rows.size());
  Eigen::VectorXd locations(size);
  struct Parts {
    Eigen::MatrixXd shared;
    Eigen::VectorXd own;
  };
  const auto parts = std::make_shared<Parts>(
      Parts{project_jointly(belief, rows, locations.data()), Eigen::VectorXd::Zero(size)});
  for (Index i = 0; i < size && target == Target::observation; ++i) {
    parts->own[i] = 1 / checked_prediction_weight(rows.weight(i), i);
  }

  const auto root = std::make_shared<DeferredRoot>();
  root->marginal_scale = [parts, noise_scale](Index i) {
    return noise_scale * std::sqrt(parts->own[i] + parts->shared.row(i).squaredNorm());
  };
  root->make_matrix = [parts, noise_scale] {
    Eigen::MatrixXd matrix = times_transpose(noise_scale * parts->shared);
    for (Index i = 0; i < matrix.rows(); ++i) {
      matrix(i, i) += square(noise_scale) * parts->own[i];
    }
    return matrix;
  };
  root->make = [parts, noise_scale]() -> Eigen::MatrixXd {
    Factor<> covariance(parts->own.size(), Intercept::yes);
    VectorMap(covariance.view().pivots, covariance.size()) = parts->own;
    for (Index j = 0; j < parts->shared.cols(); ++j) {
      VectorMap(covariance.pending_row(), covariance.size()) = parts->shared.col(j);
      covariance.rotate_pending_row();
    }
    return lower_root(covariance, noise_scale);
  };
  return {Unchecked(), locations.cast<Scalar>(), root, belief.dof()};
}

}  // namespace linbayes::detail
