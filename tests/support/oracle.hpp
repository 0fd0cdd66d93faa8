#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <cmath>
#include <numbers>

#include "support/checks.hpp"

/// The textbook Normal-Inverse-Gamma formulas in long double, sharing no code with the library.
/// The design matrix holds its own column of ones.
struct Oracle {
  using Real = long double;
  using Matrix = Eigen::MatrixX<Real>;
  using Vector = Eigen::VectorX<Real>;

  struct Prior {
    VectorXd mean;
    MatrixXd precision;
    double shape = 0;  ///< With scale 0, the prior 1 / s2.
    double scale = 0;
    double flat_directions = 0;
  };

  Oracle(const MatrixXd& design, const VectorXd& y, const VectorXd& weights, const Prior& prior) {
    const Matrix x = design.cast<Real>();
    const Matrix weighted = weights.cast<Real>().asDiagonal() * x;
    const Matrix prior_precision = prior.precision.cast<Real>();
    const Eigen::LLT<Matrix> cholesky(prior_precision + x.transpose() * weighted);
    inverse = cholesky.solve(Matrix::Identity(x.cols(), x.cols()));
    mean = inverse *
           (prior_precision * prior.mean.cast<Real>() + weighted.transpose() * y.cast<Real>());
    const Vector residuals = y.cast<Real>() - x * mean;
    const Vector moved = mean - prior.mean.cast<Real>();
    const Real rows = static_cast<Real>(x.rows()) - prior.flat_directions;
    shape = prior.shape + rows / 2;
    scale =
        prior.scale +
        (residuals.cwiseAbs2().dot(weights.cast<Real>()) + moved.dot(prior_precision * moved)) / 2;
    evidence_less_prior_constants =
        static_cast<double>(weights.cast<Real>().array().log().sum() / 2 -
                            cholesky.matrixLLT().diagonal().array().log().sum() -
                            rows / 2 * std::log(2 * std::numbers::pi_v<Real>) + std::lgamma(shape) -
                            shape * std::log(scale));
  }

  [[nodiscard]] VectorXd coefficients() const { return mean.cast<double>(); }
  [[nodiscard]] MatrixXd scale_matrix() const { return (scale / shape * inverse).cast<double>(); }
  [[nodiscard]] double noise_variance() const { return static_cast<double>(scale / shape); }

  [[nodiscard]] VectorXd locations(const MatrixXd& design) const {
    return (design.cast<Real>() * mean).cast<double>();
  }

  /// `noise` is 1 for a new observation and 0 for the noise-free value.
  [[nodiscard]] VectorXd scales(const MatrixXd& design, Real noise = 1) const {
    const Matrix x = design.cast<Real>();
    const Vector leverages = Matrix(x * inverse).cwiseProduct(x).rowwise().sum();
    return (scale / shape * (noise + leverages.array())).sqrt().cast<double>();
  }

  Matrix inverse;
  Vector mean;
  Real shape;
  Real scale;
  double evidence_less_prior_constants;
};

/// Slopes of mean 0 and these precisions, under a flat intercept and the noise prior 1 / s2.
inline Oracle::Prior oracle_ridge(const VectorXd& precisions) {
  Oracle::Prior prior{VectorXd::Zero(1 + precisions.size()),
                      MatrixXd::Zero(1 + precisions.size(), 1 + precisions.size())};
  prior.precision.diagonal().tail(precisions.size()) = precisions;
  prior.flat_directions = static_cast<double>(1 + (precisions.array() == 0).count());
  return prior;
}
