#pragma once

#include "linbayes/detail/base/hide_macros.hpp"
#include "linbayes/detail/typed/short_calls.hpp"

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <random>
#include <type_traits>
#include <utility>

#include "linbayes/core/draw.hpp"
#include "linbayes/core/prior.hpp"
#include "linbayes/core/summary.hpp"
#include "linbayes/detail/typed/coefficients.hpp"
#include "linbayes/distributions/matrix_t.hpp"
#include "linbayes/distributions/multivariate_t_batch.hpp"
#include "linbayes/distributions/prediction.hpp"

namespace linbayes {

template <Real Scalar, int Outputs>
class Curve;

/// A prior and the rows seen so far. With no rows it is the prior. Const calls may run on several
/// threads at once, and a call that fails changes nothing.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Posterior {
  template <class One, class Many>
  using ByOutputs = detail::ByOutputs<Outputs, One, Many>;

 public:
  using Observation = ByOutputs<Prediction<Scalar>, MultivariateT<Scalar, Outputs>>;
  using ObservationBatch = ByOutputs<PredictionBatch<Scalar>, MultivariateTBatch<Scalar, Outputs>>;
  using Latent = ByOutputs<StudentT<Scalar>, MultivariateT<Scalar, Outputs>>;
  using LatentBatch = ByOutputs<StudentTBatch<Scalar>, MultivariateTBatch<Scalar, Outputs>>;
  using Coefficients = ByOutputs<MultivariateT<Scalar>, MatrixT<Scalar, Outputs>>;

  using PerOutput = ByOutputs<Scalar, Eigen::Matrix<Scalar, Outputs, 1>>;

  /// `outputs` is needed only where neither the type nor the prior gives their number.
  explicit Posterior(const Prior<Scalar, Inputs, Outputs>& prior, Index outputs = 0)
      : Posterior(prior, outputs, 0) {}

  /// After the rows that a Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  Posterior(const Prior<Scalar, Inputs, Outputs>& prior,
            const Summary<OtherScalar, OtherInputs, OtherOutputs>& summary)
      : Posterior(prior, summary.outputs(), detail::Access::state(summary).most_rows()) {
    update(summary);
  }

  /// The same posterior, with its number of inputs fixed or not.
  template <int OtherInputs>
  explicit Posterior(const Posterior<Scalar, OtherInputs, Outputs>& other)
      : state_(other.state_->peak(), [&] {
          detail::checked_count("inputs", other.inputs(), 0, Inputs);
          detail::PosteriorState copy = *other.state_;
          copy.has_fixed_size = false;
          if constexpr (Inputs != Eigen::Dynamic) {
            detail::fix_size(copy);
          }
          return copy;
        }) {}

  [[nodiscard]] Prior<Scalar, Inputs, Outputs> prior() const {
    return detail::Access::make<Prior<Scalar, Inputs, Outputs>>(state_->prior);
  }
  [[nodiscard]] Index inputs() const { return state_->terms().inputs; }
  [[nodiscard]] Index outputs() const { return state_->outputs(); }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return state_->tally().count; }

  /// The degrees of freedom of predictions and coefficients. Infinite for known noise. A tuned
  /// prior takes off what it spent.
  [[nodiscard]] double dof() const { return state_->factored.predictive_dof(); }

  /// Whether the rows have settled all that the prior left open. Until then, asking for a
  /// distribution throws ImproperPosterior.
  [[nodiscard]] bool is_proper() const { return state_->factored.is_proper(); }

  /// Whether it is proper and has also seen some noise. Under unknown noise, rows that it fits
  /// exactly, such as a bandit's first tied rewards, give distributions of no width, whose draws
  /// never explore.
  [[nodiscard]] bool has_scale() const { return detail::has_scale(*state_); }

  /// Learns from a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    detail::with_memory(state_->peak(detail::rows_of(x)) + detail::copy_of(x), [&] {
      detail::with_observations(layout(), x, y, weights, [this](const detail::Rows& rows) {
        detail::add_to_posterior(*state_, rows);
      });
    });
  }

  /// Learns from the rows that a Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void update(const Summary<OtherScalar, OtherInputs, OtherOutputs>& summary) {
    detail::check_same_shape("the summary", summary.inputs(), summary.outputs(), layout());
    const detail::SummaryState& rows = detail::Access::state(summary);
    detail::with_memory(state_->peak(rows.most_rows()),
                        [&] { detail::add_to_posterior(*state_, rows); });
  }

  /// Learns from one observation, in O(d^2).
  template <detail::RowOf<Inputs> X = detail::Braces, detail::RowOf<Outputs> Y = detail::Braces,
            RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    const double weight = detail::checked_weight(weights);
    if (!try_short_update<W>(x, y, weight)) {
      detail::add_one(*state_, x, y, detail::notes_of<X, Y, W>(weight));
    }
  }

  template <class X, class Y>
  void update(const X&, const Y&, detail::BareWeights) = delete;
  template <class X, class Y>
  void update_one(const X&, const Y&, detail::BareWeights) = delete;

  /// The same, with a status in place of an exception.
  template <detail::RowOf<Inputs> X = detail::Braces, detail::RowOf<Outputs> Y = detail::Braces,
            RowWeights W = Unweighted>
  [[nodiscard]] Status try_update_one(const X& x, const Y& y, const W& weights = {}) noexcept {
    if (!state_.is_whole()) {
      return Status::moved_from;
    }
    return detail::try_with_memory(
        state_->pending_row() == nullptr ? state_->peak(1) : detail::Need(), [&] {
          double weight = 1;
          if (!detail::read_weight(weights, weight)) {
            return Status::wrong_size;
          }
          return try_short_update<W>(x, y, weight)
                     ? Status::ok
                     : detail::try_add_one(*state_, x, y, detail::notes_of<X, Y, W>(weight));
        });
  }

  /// Lets the coefficients drift, in O(d^3). It keeps the mean and the noise estimate, and moves
  /// the precision to g * precision + (1 - g) * the prior's. Calling it before each row remembers
  /// about 1 / (1 - g) rows, and when inputs stop varying, the prior still bounds the uncertainty.
  void forget(double g) {
    if (!detail::is_positive(g) || g > 1) {
      detail::fail("the forgetting factor must lie in (0, 1], but it is ", g);
    }
    // The squares of what a float can hold need less room than those of a double.
    constexpr double least_pivot =
        std::same_as<Scalar, float> ? 1e-60 : 2 * detail::square(detail::smallest_value);
    State& state = *state_;
    if (g < 1) {
      detail::with_memory([&] { return state.peak(); },
                          [&] { detail::forget(state, g, least_pivot); });
    }
  }

  /// The distribution of a new observation at x. Its weight is 1 unless it is given, which it must
  /// be if the geometric mean of the rows' precision weights is outside [0.01, 100].
  template <detail::RowOf<Inputs> X = detail::Braces, PredictionWeights W = Unweighted>
  [[nodiscard]] Observation predict_one(const X& x, const W& weights = {}) const {
    detail::check_weights_given<W>(state_->tally(), x);
    const double weight = detail::checked_prediction_weight(detail::checked_weight(weights), 0);
    const auto [distribution, leverage] = project_one(x, 1 / weight);
    if constexpr (Outputs == 1) {
      return {distribution, leverage * weight};
    } else {
      return distribution;
    }
  }

  /// The distribution of the noise-free value at x.
  template <detail::RowOf<Inputs> X = detail::Braces>
  [[nodiscard]] Latent latent_one(const X& x) const {
    return project_one(x, 0).first;
  }

  /// The distribution of a new observation at each row of X.
  template <detail::BatchOf<Inputs> X, PredictionWeights W = Unweighted>
  [[nodiscard]] ObservationBatch predict(const X& x, const W& weights = {}) const {
    detail::check_weights_given<W>(state_->tally(), x);
    auto batch = project(x, weights, detail::Target::observation);
    if constexpr (Outputs == 1) {
      return {distributions(batch), std::move(batch.leverages)};
    } else {
      return distributions(batch);
    }
  }

  /// The distribution of the noise-free value at each row of X.
  template <detail::BatchOf<Inputs> X, detail::NoWeights W = Unweighted>
  [[nodiscard]] LatentBatch latent(const X& x) const {
    auto batch = project(x, W(), detail::Target::latent);
    return distributions(batch);
  }

  /// The joint distribution of new observations at the rows of X.
  template <detail::BatchOf<Inputs> X, PredictionWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> predict_joint(const X& x, const W& weights = {}) const {
    detail::check_weights_given<W>(state_->tally(), x);
    return project_jointly(x, weights, detail::Target::observation);
  }

  /// The joint distribution of the noise-free values at the rows of X.
  template <detail::BatchOf<Inputs> X, detail::NoWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> latent_joint(const X& x) const {
    return project_jointly(x, W(), detail::Target::latent);
  }

  /// The joint distribution of [intercept, slopes], in O(d^3), or for a wide model O(n d).
  [[nodiscard]] Coefficients coefficients() const {
    return with_memory([this] {
      return detail::coefficients_of<Coefficients, Scalar, Outputs>(*state_, nullptr);
    });
  }

  /// The distribution of c' [intercept, slopes], such as a difference between two slopes.
  template <RealVector C = detail::Braces>
  [[nodiscard]] Latent contrast(const C& c) const {
    return contrast_of(c, nullptr);
  }

  /// The distribution of one output's noise variance.
  [[nodiscard]] InverseGamma noise_variance(Index output = 0) const {
    detail::check_index("output", output, outputs());
    detail::check_proper(*state_);
    const double estimate = state_->factored.noise_estimate(output);
    return state_->prior->noise.is_known() ? InverseGamma(KnownNoise(estimate))
                                           : InverseGamma(dof() / 2, estimate * dof() / 2);
  }

  /// The point estimate of the noise's standard deviation: sqrt(scale / shape).
  [[nodiscard]] PerOutput noise_stddev() const {
    detail::check_proper(*state_);
    return detail::tabulate<PerOutput>(outputs(), 1, [this](Index output, Index /*column*/) {
      return std::sqrt(state_->factored.noise_estimate(output));
    });
  }

  /// The distribution of the outputs' noise covariance, where that is not known.
  [[nodiscard]] InverseWishart noise_covariance() const {
    const auto root = detail::noise_root<Outputs>(*state_);
    if (state_->prior->noise.is_known()) {
      detail::fail("the noise is known, so its covariance has no inverse-Wishart distribution");
    }
    return {dof() + static_cast<double>(outputs() - 1), dof() * root.lazyProduct(root.transpose())};
  }

  /// Draws the coefficients and the noise variance together, in O(d^2), or for a wide model O(n d).
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Draw<Scalar, Inputs, Outputs> sample(Engine& engine) const {
    return with_memory([&] {
      return detail::sample_of<Draw<Scalar, Inputs, Outputs>, Outputs>(*state_, nullptr, engine);
    });
  }

  /// The same draw, as a function that can be evaluated anywhere.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnFunction<Scalar, Inputs, Outputs> sample_function(Engine& engine) const {
    return detail::Access::make<DrawnFunction<Scalar, Inputs, Outputs>>(*state_, engine);
  }

  /// The log density of all y seen, given X. It is double in every model, because its differences
  /// matter. An exact fit under unknown noise makes it infinite. With forgetting, it is still
  /// the sum of the one-step-ahead log densities.
  [[nodiscard]] double log_evidence() const {
    detail::check_proper(*state_);
    return with_memory([this] { return detail::log_evidence(*state_); });
  }

 private:
  friend detail::Access;
  template <Real, int, int>
  friend class Posterior;
  template <Real, int>
  friend class Curve;

  using State = detail::StateFor<detail::PosteriorState, Inputs, Outputs>;
  using Batch = detail::BatchPrediction<Scalar, Outputs>;

  /// About to be given this many rows, which helps it choose its form.
  Posterior(const Prior<Scalar, Inputs, Outputs>& prior, Index outputs, Index rows)
      : state_(detail::FactoredRows::peak(detail::Access::state(prior).coefficients.size()), [&] {
          return detail::make_state(std::type_identity<State>(), detail::Access::shared(prior),
                                    detail::checked_outputs(prior, outputs),
                                    Inputs != Eigen::Dynamic, rows);
        }) {}

  explicit Posterior(detail::PosteriorState&& state) : state_(std::move(state)) {}

  [[nodiscard]] detail::Layout layout() const { return state_->layout(); }

  /// Returns `call()`, which needs this much memory for its results.
  template <std::invocable Call>
  [[nodiscard]] auto with_memory(const Call& call, detail::Need results = {}) const {
    return detail::with_memory([&] { return state_->peak() + results; }, call);
  }

  [[nodiscard]] LINBAYES_INLINE std::pair<StudentT<Scalar>, double> student(
      double fitted, double leverage, double noise_variance) const {
    const detail::FactoredPosterior& factored = state_->factored;
    const double scale = std::sqrt(noise_variance + leverage) * factored.noise_root(0, 0);
    return {{detail::Unchecked(), fitted, scale, factored.predictive_dof()}, leverage};
  }

  /// `project` writes each output's mean, and returns a leverage. This is their distribution, with
  /// noise of this relative variance added, and that leverage.
  template <std::invocable<double*> Project>
  [[nodiscard]] std::pair<Latent, double> distribution_of(const Project& project,
                                                          double noise_variance) const {
    const State& state = *state_;
    detail::check_proper(state);
    if constexpr (Outputs == 1) {
      double fitted = 0;
      const double leverage = with_memory([&] { return project(&fitted); });
      return student(fitted, leverage, noise_variance);
    } else {
      return with_memory([&]() -> std::pair<Latent, double> {
        Eigen::Matrix<double, Outputs, 1> fitted;
        fitted.resize(outputs());
        const double leverage = project(fitted.data());
        const double spread = std::sqrt(noise_variance + leverage);
        return {{detail::Unchecked(), fitted.template cast<Scalar>(),
                 spread * detail::noise_root<Outputs>(state), dof()},
                leverage};
      });
    }
  }

  template <RowWeights W, RealVector X, RealVector Y>
  LINBAYES_INLINE bool try_short_update(const X& x, const Y& y, double weight) {
    if constexpr (detail::short_columns<State> > 0) {
      return detail::try_short_update<Inputs>(*state_, x, y, detail::notes_of<X, Y, W>(weight));
    } else {
      return false;
    }
  }

  template <RealVector X>
  [[nodiscard]] LINBAYES_INLINE std::pair<Latent, double> project_one(const X& x,
                                                                      double noise_variance) const {
    if constexpr (detail::short_columns<State> > 0 && Outputs == 1) {
      if (double fitted = 0, leverage = 0;
          detail::try_short_projection(*state_, x, &fitted, leverage)) {
        return student(fitted, leverage, noise_variance);
      }
    }
    return distribution_of([&](double* fitted) { return detail::project_one(*state_, x, fitted); },
                           noise_variance);
  }

  template <RealVector C>
  [[nodiscard]] Latent contrast_of(const C& c, const detail::SharedChange& change) const {
    const auto combine = [&](double* means) {
      return detail::combine_coefficients(
          *state_, detail::read_contrast(c, state_->terms(), change).data(), means);
    };
    return distribution_of(combine, 0).first;
  }

  template <class X, RowWeights W>
  [[nodiscard]] Batch project(const X& x, const W& weights, detail::Target target,
                              const detail::Centre* centre = nullptr) const {
    detail::check_proper(*state_);
    const auto use = [&](const detail::Rows& rows) { return Batch(*state_, rows, target, centre); };
    return with_memory([&] { return detail::with_rows(layout(), x, nullptr, weights, use); },
                       detail::Need::of(detail::rows_of(x), 2 + outputs()) + detail::copy_of(x));
  }

  /// Takes the batch's locations and scales.
  [[nodiscard]] LatentBatch distributions(Batch& batch) const {
    if constexpr (Outputs == 1) {
      return {detail::Unchecked(), std::move(batch.locations), std::move(batch.scales), dof()};
    } else {
      return {detail::Unchecked(), std::move(batch.locations), std::move(batch.scales),
              detail::noise_root<Outputs>(*state_), dof()};
    }
  }

  template <class X, RowWeights W>
  [[nodiscard]] MultivariateT<Scalar> project_jointly(const X& x, const W& weights,
                                                      detail::Target target) const {
    detail::check_proper(*state_);
    const auto use = [&](const detail::Rows& rows) -> MultivariateT<Scalar> {
      Eigen::VectorXd fitted(detail::checked_width("rows in a joint prediction", rows.size()));
      detail::SharedScale scale = detail::predict_jointly(*state_, rows, target, fitted.data());
      return {detail::Unchecked(), detail::narrowed<Scalar>(std::move(fitted)), std::move(scale),
              state_->factored.noise_root(0, 0), dof()};
    };
    return with_memory([&] { return detail::with_rows(layout(), x, nullptr, weights, use); },
                       detail::Need::of(detail::rows_of(x), 3 + inputs()) + detail::copy_of(x));
  }

  detail::Owned<State> state_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
