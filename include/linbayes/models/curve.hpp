#pragma once

#include <Eigen/Core>
#include <random>
#include <utility>

#include "linbayes/core/posterior.hpp"
#include "linbayes/detail/lazy.hpp"
#include "linbayes/models/expanded_table.hpp"

namespace linbayes {

/// A whole noise-free function of raw inputs, drawn from a Curve.
template <Real Scalar = double, int Outputs = 1>
class DrawnCurve {
 public:
  using Linear = DrawnFunction<Scalar, Eigen::Dynamic, Outputs>;

  DrawnCurve(Basis basis, Linear linear) : basis_(std::move(basis)), linear_(std::move(linear)) {}

  template <RealMatrix X>
  [[nodiscard]] typename Linear::Values evaluate(const X& x) const {
    return linear_.evaluate(detail::Expanded(x, basis_));
  }

  template <RealVector X>
  [[nodiscard]] typename Linear::Value evaluate_one(const X& x) const {
    return linear_.evaluate_one(detail::ExpandedRow(x, basis_).values());
  }

  [[nodiscard]] typename Linear::Value noise_stddev() const { return linear_.noise_stddev(); }

 private:
  Basis basis_;
  Linear linear_;
};

/// A Posterior bound to its basis. It has the same calls, and they take raw x.
template <Real Scalar = double, int Outputs = 1>
class Curve {
 public:
  using Linear = Posterior<Scalar, Eigen::Dynamic, Outputs>;

  /// The posterior is over the basis's functions.
  template <int Inputs>
  Curve(Basis basis, Posterior<Scalar, Inputs, Outputs> posterior)
      : basis_(std::move(basis)), linear_(std::move(posterior)) {
    basis_.check_has_range();
    if (linear_.inputs() != basis_.size()) {
      detail::fail("the prior must have an input for each of the basis's ", basis_.size(),
                   " functions (the constant is not one), but it has ", linear_.inputs());
    }
  }

  /// Before any row.
  template <int Inputs>
  Curve(Basis basis, Prior<Scalar, Inputs, Outputs> prior, Index outputs = 0)
      : Curve(std::move(basis), Posterior<Scalar, Inputs, Outputs>(std::move(prior), outputs)) {}

  /// The functions that the posterior is over. In a self-tuned fit they may stand in for the ones
  /// that were asked for, with the same span.
  [[nodiscard]] const Basis& basis() const { return basis_; }
  [[nodiscard]] const Linear& posterior() const { return linear_; }
  [[nodiscard]] const Prior<Scalar, Eigen::Dynamic, Outputs>& prior() const {
    return linear_.prior();
  }

  [[nodiscard]] Index inputs() const { return basis_.inputs(); }
  [[nodiscard]] Index outputs() const { return linear_.outputs(); }
  [[nodiscard]] double count() const { return linear_.count(); }
  [[nodiscard]] double dof() const { return linear_.dof(); }
  [[nodiscard]] bool is_proper() const { return linear_.is_proper(); }
  [[nodiscard]] double log_evidence() const { return linear_.log_evidence(); }
  [[nodiscard]] typename Linear::PerOutput noise_stddev() const { return linear_.noise_stddev(); }
  [[nodiscard]] InverseWishart noise_covariance() const { return linear_.noise_covariance(); }
  [[nodiscard]] InverseGamma noise_variance(Index output = 0) const {
    return linear_.noise_variance(output);
  }

  template <RealMatrix X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    linear_.update(detail::Expanded(x, basis_), y, weights);
  }

  template <RealVector X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    if (!detail::is_zero(detail::checked_weight(weights))) {
      linear_.update_one(detail::ExpandedRow(x, basis_).values(), y, weights);
    }
  }

  void forget(double g) { linear_.forget(g); }

  template <RealVector X, PredictionWeights W = Unweighted>
  [[nodiscard]] typename Linear::Observation predict_one(const X& x, const W& weights = {}) const {
    return linear_.predict_one(detail::ExpandedRow(x, basis_).values(), weights);
  }

  template <RealVector X>
  [[nodiscard]] typename Linear::Latent latent_one(const X& x) const {
    return linear_.latent_one(detail::ExpandedRow(x, basis_).values());
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
  [[nodiscard]] typename Linear::ObservationBatch predict(const X& x, const W& weights = {}) const {
    return linear_.predict(detail::Expanded(x, basis_), weights);
  }

  template <RealMatrix X>
  [[nodiscard]] typename Linear::LatentBatch latent(const X& x) const {
    return linear_.latent(detail::Expanded(x, basis_));
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> predict_joint(const X& x, const W& weights = {}) const {
    return linear_.predict_joint(detail::Expanded(x, basis_), weights);
  }

  template <RealMatrix X>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> latent_joint(const X& x) const {
    return linear_.latent_joint(detail::Expanded(x, basis_));
  }

  /// Over the intercept and the functions that were asked for: 1, x, x^2 for any Polynomial(2).
  [[nodiscard]] typename Linear::Coefficients coefficients() const {
    return linear_.coefficients(to_asked_functions());
  }

  /// Its coefficients are over the same functions.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Draw<Scalar, Eigen::Dynamic, Outputs> sample(Engine& engine) const {
    auto draw = linear_.sample(engine);
    if (const Eigen::MatrixXd& change = to_asked_functions(); change.size() > 0) {
      const Eigen::MatrixXd drawn = draw.coefficients.template cast<double>();
      for (Index output = 0; output < drawn.cols(); ++output) {
        draw.coefficients.col(output) = (change * drawn.col(output)).template cast<Scalar>();
      }
    }
    return draw;
  }

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnCurve<Scalar, Outputs> sample_function(Engine& engine) const {
    return {basis_, linear_.sample_function(engine)};
  }

 private:
  [[nodiscard]] const Eigen::MatrixXd& to_asked_functions() const {
    return change_.get([this]() -> Eigen::MatrixXd {
      const Eigen::MatrixXd change = basis_.to_asked_functions();
      const Index count = std::max<Index>(change.rows() - prior().terms().first(), 0);
      return change.bottomRightCorner(count, count);
    });
  }

  Basis basis_;
  Linear linear_;
  detail::Lazy<Eigen::MatrixXd> change_;
};

}  // namespace linbayes
