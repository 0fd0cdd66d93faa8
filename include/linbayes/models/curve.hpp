#pragma once

#include <Eigen/Core>
#include <random>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/detail/lazy.hpp"
#include "linbayes/models/adapt_basis.hpp"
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
    return detail::with_expanded(x, basis_,
                                 [this](const auto& rows) { return linear_.evaluate(rows); });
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
      : linear_(std::move(posterior)), basis_(std::move(basis)) {
    basis_.check_has_range();
    if (linear_.inputs() != basis_.size()) {
      detail::fail("the prior must have an input for each of the basis's ", basis_.size(),
                   " functions (the constant is not one), but it has ", linear_.inputs());
    }
    if (linear_.belief().is_over_stand_ins() && !basis_.has_stand_ins()) {
      detail::fail(
          "this posterior is over the functions that its curve was fitted as, so it needs "
          "that curve's basis()");
    }
    linear_.belief().set_over_stand_ins(basis_.has_stand_ins());
  }

  /// Before any row.
  template <int Inputs>
  Curve(const Basis& basis, const Prior<Scalar, Inputs, Outputs>& prior, Index outputs = 0)
      : Curve(basis, Posterior<Scalar, Inputs, Outputs>(prior, outputs)) {}

  /// The functions that the posterior is over. Under a tuned or a flat prior they may stand in for
  /// the ones that were asked for, with the same span.
  [[nodiscard]] const Basis& basis() const& { return basis_; }
  [[nodiscard]] Basis basis() const&& { return basis_; }
  [[nodiscard]] const Linear& posterior() const& { return linear_; }
  [[nodiscard]] Linear posterior() const&& { return linear_; }
  [[nodiscard]] const Prior<Scalar, Eigen::Dynamic, Outputs>& prior() const& {
    return linear_.prior();
  }
  [[nodiscard]] Prior<Scalar, Eigen::Dynamic, Outputs> prior() const&& { return linear_.prior(); }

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
    learn([&] { return detail::with_raw_rows(basis_, x, weights, detail::find_typical); },
          [&](const Basis& basis) {
            detail::with_expanded(x, basis,
                                  [&](const auto& rows) { linear_.update(rows, y, weights); });
          });
  }

  template <RealVector X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    detail::RowNotes notes = detail::checked_notes<double, Y>(weights);
    if (detail::is_zero(notes.weight)) {
      return;
    }
    learn(
        [&] {
          return Eigen::VectorXd(
              detail::ConstVectorMap(detail::ExpandedRow(x, basis_).inputs(), inputs()));
        },
        [&](const Basis& basis) {
          detail::ExpandedRow row(x, basis);
          if (const auto& open = linear_.belief().unsettled();
              open.has_flat || !open.asleep.empty()) {
            notes.errors.blur = row.find_blur(basis, detail::extra_rounding<X>());
          }
          linear_.update_noted(row.values(), y, notes);
        });
  }

  /// Powers under a flat prior follow the rows that are remembered, so they keep their digits.
  void forget(double g) {
    bool has_left = false;
    detail::for_each_flat_powers(
        basis_.parts(), prior().terms(), [&](const detail::BasisPart& part, Index first) {
          has_left =
              has_left || detail::has_left_centre(part, first, linear_.belief().state().factor);
        });
    if (has_left && g < 1) {
      Curve moved = detail::with_memory(linear_.belief().peak(), [this] { return recentred(); });
      moved.linear_.forget(g);
      *this = std::move(moved);
    } else {
      linear_.forget(g);
    }
  }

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
    return detail::with_expanded(x, basis_,
                                 [&](const auto& rows) { return linear_.predict(rows, weights); });
  }

  template <RealMatrix X, detail::NoWeights W = Unweighted>
  [[nodiscard]] typename Linear::LatentBatch latent(const X& x) const {
    return detail::with_expanded(x, basis_, [&](const auto& rows) { return linear_.latent(rows); });
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> predict_joint(const X& x, const W& weights = {}) const {
    return detail::with_expanded(
        x, basis_, [&](const auto& rows) { return linear_.predict_joint(rows, weights); });
  }

  template <RealMatrix X, detail::NoWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> latent_joint(const X& x) const {
    return detail::with_expanded(x, basis_,
                                 [&](const auto& rows) { return linear_.latent_joint(rows); });
  }

  /// Over the intercept and the functions that were asked for: 1, x, x^2 for any Polynomial(2).
  [[nodiscard]] typename Linear::Coefficients coefficients() const {
    return detail::with_memory(linear_.belief().peak(),
                               [this] { return linear_.coefficients(to_asked_functions()); });
  }

  /// Its coefficients are over the same functions.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Draw<Scalar, Eigen::Dynamic, Outputs> sample(Engine& engine) const {
    return detail::with_memory(linear_.belief().peak(), [&] {
      auto draw = linear_.sample(engine);
      if (const Eigen::MatrixXd& change = to_asked_functions(); change.size() > 0) {
        const Eigen::MatrixXd drawn = draw.coefficients.template cast<double>();
        for (Index output = 0; output < drawn.cols(); ++output) {
          draw.coefficients.col(output) = (change * drawn.col(output)).template cast<Scalar>();
        }
      }
      return draw;
    });
  }

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnCurve<Scalar, Outputs> sample_function(Engine& engine) const {
    return {basis_, linear_.sample_function(engine)};
  }

 private:
  /// Calls `add` with the basis. With the first rows, powers under a flat prior are centred on the
  /// raw row `typical()`.
  template <std::invocable Typical, std::invocable<const Basis&> Add>
  void learn(const Typical& typical, const Add& add) {
    bool wants_centre = false;
    if (count() == 0) {
      detail::for_each_flat_powers(
          basis_.parts(), prior().terms(),
          [&](const detail::BasisPart& /*part*/, Index /*first*/) { wants_centre = true; });
    }
    if (!wants_centre) {
      add(basis_);
      return;
    }
    const Basis centred = detail::with_memory(basis_.footprint(), [&] {
      return detail::centre_flat_powers(basis_, prior().terms(), typical());
    });
    add(centred);
    basis_ = centred;
    linear_.belief().set_over_stand_ins(true);
    change_.clear();
  }

  [[nodiscard]] Curve recentred() const {
    Linear linear = linear_;
    std::vector<detail::BasisPart> parts = basis_.parts();
    detail::for_each_flat_powers(parts, prior().terms(), [&](detail::BasisPart& part, Index first) {
      linear.belief().recombine(first,
                                detail::follow_rows(part, first, linear.belief().state().factor));
    });
    return {Basis(std::move(parts)), std::move(linear)};
  }

  [[nodiscard]] const Eigen::MatrixXd& to_asked_functions() const {
    return change_.get([this]() -> Eigen::MatrixXd {
      const Eigen::MatrixXd change = basis_.to_asked_functions();
      const Index count = std::max<Index>(change.rows() - prior().terms().first(), 0);
      return change.bottomRightCorner(count, count);
    });
  }

  Linear linear_;  ///< First, since only its assignment can fail.
  Basis basis_;
  detail::Lazy<Eigen::MatrixXd> change_;
};

}  // namespace linbayes
