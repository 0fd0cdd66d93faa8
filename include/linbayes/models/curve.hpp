#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <memory>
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

  template <RealVector X = detail::Braces>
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
  /// the ones that were asked for. A self-tuned spline has more, which are 0 over its first rows.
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
  [[nodiscard]] bool has_scale() const { return linear_.has_scale(); }
  [[nodiscard]] double log_evidence() const { return linear_.log_evidence(); }
  [[nodiscard]] typename Linear::PerOutput noise_stddev() const { return linear_.noise_stddev(); }
  [[nodiscard]] InverseWishart noise_covariance() const { return linear_.noise_covariance(); }
  [[nodiscard]] InverseGamma noise_variance(Index output = 0) const {
    return linear_.noise_variance(output);
  }

  /// Rows beyond a self-tuned spline's range extend it. Those beyond any other range that splines
  /// or bumps took from the data are refused.
  template <RealMatrix X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    const auto survey = [&](auto find) {
      return detail::with_memory(detail::Need::of(inputs(), 2) + detail::copy_of(x),
                                 [&] { return detail::with_raw_rows(basis_, x, weights, find); });
    };
    const detail::InputRange range =
        functions().has_ends ? survey(detail::find_range) : detail::InputRange();
    learn(
        range.lower.data(), range.upper.data(), [&] { return survey(detail::find_typical); },
        [&](const Basis& basis, Linear& linear) {
          detail::with_expanded(
              x, basis, [&](const auto& rows) { linear.update(rows, y, weights); }, noise_.get());
        });
  }

  template <RealVector X = detail::Braces, detail::RowOf<Outputs> Y = detail::Braces,
            RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    detail::RowNotes notes = detail::notes_of<double, Y, W>(detail::checked_weight(weights));
    if (detail::is_zero(notes.weight)) {
      return;
    }
    const detail::RawRow raw(x, basis_);
    if (noise_) {
      notes.weight = weigh(raw, weights);
      notes.kind = detail::WeightKind::precision;
    }
    learn(
        raw.data(), raw.data(), [&] { return detail::Vector::copy_of(raw.data(), inputs()); },
        [&](const Basis& basis, Linear& linear) {
          detail::ExpandedRow row(raw, basis);
          detail::PosteriorState& target = detail::Access::state(linear);
          if (target.may_have_open_directions()) {
            notes.errors.blur = row.find_blur(raw, basis, detail::extra_rounding<X>());
          }
          detail::add_one(target, row.values(), y, notes);
        });
  }

  template <class X, class Y>
  void update(const X&, const Y&, detail::BareWeights) = delete;
  template <class X, class Y>
  void update_one(const X&, const Y&, detail::BareWeights) = delete;

  /// Powers under a flat prior follow the rows that are remembered, so they keep their digits.
  void forget(double g) {
    if (g < 1 && detail::have_left_centre(functions(), state())) {
      Curve moved = detail::with_memory(state().peak(), [this] {
        return changed(
            [this](detail::PosteriorState& own) { return detail::follow_rows(functions(), own); });
      });
      moved.linear_.forget(g);
      *this = std::move(moved);
    } else {
      linear_.forget(g);
    }
  }

  template <RealVector X = detail::Braces, PredictionWeights W = Unweighted>
  [[nodiscard]] typename Linear::Observation predict_one(const X& x, const W& weights = {}) const {
    const detail::RawRow raw(x, basis_);
    const detail::ExpandedRow row(raw, basis_);
    return noise_ ? linear_.predict_one(row.values(), precision_weights(weigh(raw, weights)))
                  : linear_.predict_one(row.values(), weights);
  }

  template <RealVector X = detail::Braces>
  [[nodiscard]] typename Linear::Latent latent_one(const X& x) const {
    return linear_.latent_one(detail::ExpandedRow(x, basis_).values());
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
  [[nodiscard]] typename Linear::ObservationBatch predict(const X& x, const W& weights = {}) const {
    return detail::with_expanded(
        x, basis_, [&](const auto& rows) { return linear_.predict(rows, weights); }, noise_.get());
  }

  template <RealMatrix X, detail::NoWeights W = Unweighted>
  [[nodiscard]] typename Linear::LatentBatch latent(const X& x) const {
    return detail::with_expanded(x, basis_, [&](const auto& rows) { return linear_.latent(rows); });
  }

  /// What one part of the basis's sum adds at each row of x, less its mean over the rows seen.
  /// Without an intercept nothing is taken off. x has all the columns, but only the part's own
  /// matter. A self-tuned part's band allows for the doubt in its precisions.

  template <RealMatrix X, detail::NoWeights W = Unweighted>
  [[nodiscard]] typename Linear::LatentBatch effect(Index part, const X& x) const {
    detail::check_index("the part", part, basis_.parts());
    detail::check_proper(state());
    return detail::with_memory(state().peak() + detail::Need::of(detail::rows_of(x)), [&] {
      const detail::Vector means = detail::input_means(state());
      detail::Centre centre(state(), means);
      const auto alone =
          detail::Access::make<Basis>(detail::isolate_part(functions(), part, means));
      return detail::with_expanded(x, alone, [&](const auto& rows) {
        centre.doubt =
            detail::with_rows(linear_.layout(), rows, nullptr, W(), [&](const detail::Rows& own) {
              return detail::tuning_doubt(functions(), part, state(), means, centre.leverage, own);
            });
        auto batch = linear_.project(rows, W(), detail::Target::latent, &centre);
        return linear_.distributions(batch);
      });
    });
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> predict_joint(const X& x, const W& weights = {}) const {
    return detail::with_expanded(
        x, basis_, [&](const auto& rows) { return linear_.predict_joint(rows, weights); },
        noise_.get());
  }

  template <RealMatrix X, detail::NoWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> latent_joint(const X& x) const {
    return detail::with_expanded(x, basis_,
                                 [&](const auto& rows) { return linear_.latent_joint(rows); });
  }

  /// Over the intercept and the functions that were asked for: 1, x, x^2 for any Polynomial(2). A
  /// spline's describe it over the range that it was first fitted to.
  [[nodiscard]] typename Linear::Coefficients coefficients() const {
    return detail::with_memory(state().peak(), [this] {
      return detail::coefficients_of<typename Linear::Coefficients, Scalar, Outputs>(
          state(), to_asked_functions());
    });
  }

  /// The distribution of c' times those coefficients.
  template <RealVector C = detail::Braces>
  [[nodiscard]] typename Linear::Latent contrast(const C& c) const {
    return detail::with_memory(state().peak(),
                               [&] { return linear_.contrast_of(c, to_asked_functions()); });
  }

  /// The noise's standard deviation at each row of x, over `noise_stddev()`. It is 1 unless the
  /// curve was fitted with VaryingNoise.
  template <RealMatrix X>
  [[nodiscard]] Eigen::VectorXd relative_noise(const X& x) const {
    return detail::with_memory(detail::Need::of(detail::rows_of(x), 2) + detail::copy_of(x), [&] {
      return detail::with_raw_rows(basis_, x, Unweighted(), [this](const detail::Rows& raw) {
        const detail::Vector precisions =
            noise_ ? noise_->weigh(raw) : detail::Vector(raw.size(), 1);
        return detail::tabulate<Eigen::VectorXd>(raw.size(), 1, [&](Index row, Index /*column*/) {
          return 1 / std::sqrt(precisions[row]);
        });
      });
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
  friend detail::Access;

  /// A row's precision weight, under varying noise.
  template <RowWeights W>
  [[nodiscard]] double weigh(const detail::RawRow& raw, const W& weights) const {
    detail::NoiseCurve::check_kind(W::kind);
    return detail::checked_weight(weights) *
           detail::with_memory(detail::Need::of(noise_->basis.size),
                               [&] { return noise_->precision_at(raw.data()); });
  }

  [[nodiscard]] detail::PosteriorState& state() { return detail::Access::state(linear_); }
  [[nodiscard]] const detail::PosteriorState& state() const {
    return detail::Access::state(linear_);
  }
  [[nodiscard]] const detail::BasisState& functions() const {
    return detail::Access::state(basis_);
  }

  /// Calls `add` with a basis and a posterior that suit rows between these raw bounds. With the
  /// first rows, powers under a flat prior are centred on the raw row `typical()`.
  template <std::invocable Typical, std::invocable<const Basis&, Linear&> Add>
  void learn(const double* lower, const double* upper, const Typical& typical, const Add& add) {
    if (functions().has_ends && !detail::covers(functions(), lower, upper)) {
      Curve next = detail::with_memory(state().peak(), [&] {
        return changed([&](detail::PosteriorState& own) {
          return detail::extend(functions(), lower, upper, &own);
        });
      });
      add(next.basis_, next.linear_);
      *this = std::move(next);
      return;
    }
    if (count() > 0 || !detail::has_flat_powers(functions(), state().terms())) {
      add(basis_, linear_);
      return;
    }
    const Basis centred = detail::with_memory(functions().footprint(), [&] {
      detail::BasisState moved = functions();
      detail::centre_flat_powers(moved, state().terms(), typical().data());
      return detail::Access::make<Basis>(std::move(moved));
    });
    add(centred, linear_);
    basis_ = centred;
    state().is_over_stand_ins = true;
    change_.clear();
  }

  /// A copy, whose posterior `change` is given. That returns its new basis.
  template <std::invocable<detail::PosteriorState&> Change>
  [[nodiscard]] Curve changed(const Change& change) const {
    Linear linear = linear_;
    auto basis = detail::Access::make<Basis>(change(detail::Access::state(linear)));
    Curve next(std::move(basis), std::move(linear));
    next.noise_ = noise_;
    return next;
  }

  [[nodiscard]] const detail::SharedChange& to_asked_functions() const {
    return change_.get([this] {
      return std::make_shared<const detail::CoefficientChange>(
          detail::to_asked_functions(functions(), state().terms().intercept));
    });
  }

  Linear linear_;  ///< First, since only its assignment can fail.
  Basis basis_;
  detail::SharedNoise noise_;
  detail::Lazy<detail::SharedChange> change_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
