#pragma once

#include <Eigen/Core>
#include <concepts>
#include <random>
#include <utility>

#include "linbayes/core/posterior.hpp"
#include "linbayes/detail/base/lazy.hpp"
#include "linbayes/detail/models/expanded.hpp"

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
    functions().check_has_range();
    if (linear_.inputs() != basis_.size()) {
      detail::fail("the prior must have an input for each of the basis's ", basis_.size(),
                   " functions (the constant is not one), but it has ", linear_.inputs());
    }
    if (state().is_over_stand_ins && !functions().has_stand_ins()) {
      detail::fail(
          "this posterior is over the functions that its curve was fitted as, so it needs "
          "that curve's basis()");
    }
    state().is_over_stand_ins = functions().has_stand_ins();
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
  [[nodiscard]] Prior<Scalar, Eigen::Dynamic, Outputs> prior() const { return linear_.prior(); }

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
    detail::RowNotes notes = detail::notes_of<double, Y, W>(detail::checked_weight(weights));
    if (detail::is_zero(notes.weight)) {
      return;
    }
    learn(
        [&] { return detail::Vector::copy_of(detail::ExpandedRow(x, basis_).inputs(), inputs()); },
        [&](const Basis& basis) {
          detail::ExpandedRow row(x, basis);
          if (state().may_have_open_directions()) {
            notes.errors.blur = row.find_blur(basis, detail::extra_rounding<X>());
          }
          detail::add_one(state(), row.values(), y, notes);
        });
  }

  /// Powers under a flat prior follow the rows that are remembered, so they keep their digits.
  void forget(double g) {
    if (g < 1 && detail::have_left_centre(functions(), state())) {
      Curve moved = detail::with_memory(state().peak(), [this] { return recentred(); });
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
    return detail::with_memory(state().peak(), [this] {
      return detail::coefficients_of<typename Linear::Coefficients, Scalar, Outputs>(
          state(), to_asked_functions());
    });
  }

  /// Its coefficients are over the same functions.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Draw<Scalar, Eigen::Dynamic, Outputs> sample(Engine& engine) const {
    return detail::with_memory(state().peak(), [&] {
      return detail::sample_of<Draw<Scalar, Eigen::Dynamic, Outputs>, Outputs>(
          state(), to_asked_functions(), engine);
    });
  }

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnCurve<Scalar, Outputs> sample_function(Engine& engine) const {
    return {basis_, linear_.sample_function(engine)};
  }

 private:
  [[nodiscard]] detail::PosteriorState& state() { return detail::Access::state(linear_); }
  [[nodiscard]] const detail::PosteriorState& state() const {
    return detail::Access::state(linear_);
  }
  [[nodiscard]] const detail::BasisState& functions() const {
    return detail::Access::state(basis_);
  }

  /// Calls `add` with the basis. With the first rows, powers under a flat prior are centred on the
  /// raw row `typical()`.
  template <std::invocable Typical, std::invocable<const Basis&> Add>
  void learn(const Typical& typical, const Add& add) {
    if (count() > 0 || !detail::has_flat_powers(functions(), state().terms())) {
      add(basis_);
      return;
    }
    const Basis centred = detail::with_memory(functions().footprint(), [&] {
      detail::BasisState moved = functions();
      detail::centre_flat_powers(moved, state().terms(), typical().data());
      return detail::Access::make<Basis>(std::move(moved));
    });
    add(centred);
    basis_ = centred;
    state().is_over_stand_ins = true;
    change_.clear();
  }

  [[nodiscard]] Curve recentred() const {
    Linear linear = linear_;
    detail::BasisState moved = functions();
    detail::follow_rows(moved, detail::Access::state(linear));
    return {detail::Access::make<Basis>(std::move(moved)), std::move(linear)};
  }

  [[nodiscard]] const detail::SharedChange& to_asked_functions() const {
    return change_.get(
        [this] { return detail::to_asked_functions(functions(), state().terms().intercept); });
  }

  Linear linear_;  ///< First, since only its assignment can fail.
  Basis basis_;
  detail::Lazy<detail::SharedChange> change_;
};

}  // namespace linbayes
