#pragma once

#include <Eigen/Core>
#include <cmath>
#include <random>
#include <utility>

#include "linbayes/core/batch_prediction.hpp"
#include "linbayes/core/deferred_coefficients.hpp"
#include "linbayes/core/draw.hpp"
#include "linbayes/core/summary.hpp"
#include "linbayes/detail/owned.hpp"
#include "linbayes/distributions/matrix_t.hpp"
#include "linbayes/distributions/multivariate_t_batch.hpp"
#include "linbayes/distributions/prediction.hpp"

namespace linbayes {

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
  using Belief = detail::Belief<Scalar, Inputs, Outputs>;
  using PerOutput = ByOutputs<Scalar, Eigen::Matrix<Scalar, Outputs, 1>>;

  /// `outputs` is needed only where neither the type nor the prior gives their number.
  explicit Posterior(const Prior<Scalar, Inputs, Outputs>& prior, Index outputs = 0)
      : belief_(State::peak(prior.terms().size()), [&] { return Belief(prior, outputs); }) {}

  /// After the rows that a Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  Posterior(const Prior<Scalar, Inputs, Outputs>& prior,
            const Summary<OtherScalar, OtherInputs, OtherOutputs>& summary)
      : belief_(summary.peak(),
                [&] { return Belief(prior, summary.outputs(), summary.held_rows()); }) {
    if (belief_->dual() == nullptr) {
      update(summary);
    }
  }

  /// The same posterior, with its number of inputs fixed or not.
  template <int OtherInputs>
  explicit Posterior(const Posterior<Scalar, OtherInputs, Outputs>& other)
      : belief_(other.belief().peak(), [&] {
          return Belief(Prior<Scalar, Inputs, Outputs>(other.prior()), other.belief().state(),
                        other.belief().forgetting(), other.belief().unsettled());
        }) {
    belief_->set_over_stand_ins(other.belief().is_over_stand_ins());
  }

  [[nodiscard]] const Prior<Scalar, Inputs, Outputs>& prior() const& { return belief_->prior(); }
  [[nodiscard]] Prior<Scalar, Inputs, Outputs> prior() const&& { return belief_->prior(); }
  [[nodiscard]] Index inputs() const { return belief_->inputs(); }
  [[nodiscard]] Index outputs() const { return belief_->outputs(); }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return belief_->count(); }

  /// The degrees of freedom of predictions and coefficients. Infinite for known noise.
  [[nodiscard]] double dof() const { return belief_->dof(); }

  /// Whether the rows have settled all that the prior left open. Until then, asking for a
  /// distribution throws ImproperPosterior.
  [[nodiscard]] bool is_proper() const { return belief_->is_proper(); }

  /// Learns from a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    detail::with_memory(belief_->peak() + detail::copy_of(x), [&] {
      detail::with_observations(layout(), x, y, weights,
                                [this](const detail::Rows& rows) { update(rows); });
    });
  }

  /// Learns from the rows that a Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void update(const Summary<OtherScalar, OtherInputs, OtherOutputs>& summary) {
    detail::check_same_shape("the summary", summary.inputs(), summary.outputs(), layout());
    detail::with_memory(belief_->peak(), [&] { belief_->add(summary); });
  }

  /// Learns from one observation, in O(d^2).
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    update_noted(x, y, detail::checked_notes<X, Y>(weights));
  }

  /// The same, with a status in place of an exception.
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  [[nodiscard]] Status try_update_one(const X& x, const Y& y, const W& weights = {}) noexcept {
    if (!belief_.is_whole()) {
      return Status::moved_from;
    }
    return detail::try_with_memory(
        belief_->dual() != nullptr ? belief_->peak() : detail::Need(), [&] {
          detail::RowNotes notes{1, W::kind, detail::RowErrors::of<X, Y>()};
          return detail::read_weight(weights, notes.weight) ? belief_->try_add_one(x, y, notes)
                                                            : Status::wrong_size;
        });
  }

  /// Lets the coefficients drift, in O(d^3). It keeps the mean and the noise estimate, and moves
  /// the precision to g * precision + (1 - g) * the prior's. Calling it before each row remembers
  /// about 1 / (1 - g) rows, and when inputs stop varying, the prior still bounds the uncertainty.
  void forget(double g) {
    if (!detail::is_positive(g) || g > 1) {
      detail::fail("the forgetting factor must lie in (0, 1], but it is ", g);
    }
    detail::with_memory(belief_->peak(), [&] {
      if (g < 1) {
        belief_->forget(g);
      }
    });
  }

  /// The distribution of a new observation at x. Its weight is 1 unless it is given, which it must
  /// be if the geometric mean of the rows' precision weights is outside [0.01, 100].
  template <detail::RowOf<Inputs> X, PredictionWeights W = Unweighted>
  [[nodiscard]] Observation predict_one(const X& x, const W& weights = {}) const {
    check_weights_given<W>();
    const double weight = detail::checked_prediction_weight(detail::checked_weight(weights), 0);
    const auto [distribution, leverage] = project_one(x, 1 / weight);
    if constexpr (Outputs == 1) {
      return {distribution, leverage * weight};
    } else {
      return distribution;
    }
  }

  /// The distribution of the noise-free value at x.
  template <detail::RowOf<Inputs> X>
  [[nodiscard]] Latent latent_one(const X& x) const {
    return project_one(x, 0).first;
  }

  /// The distribution of a new observation at each row of X.
  template <detail::BatchOf<Inputs> X, PredictionWeights W = Unweighted>
  [[nodiscard]] ObservationBatch predict(const X& x, const W& weights = {}) const {
    check_weights_given<W>();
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
    check_weights_given<W>();
    return project_jointly(x, weights, detail::Target::observation);
  }

  /// The joint distribution of the noise-free values at the rows of X.
  template <detail::BatchOf<Inputs> X, detail::NoWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> latent_joint(const X& x) const {
    return project_jointly(x, W(), detail::Target::latent);
  }

  /// The joint distribution of [intercept, slopes], in O(d^3).
  [[nodiscard]] Coefficients coefficients() const { return coefficients(Eigen::MatrixXd()); }

  /// The distribution of one output's noise variance.
  [[nodiscard]] InverseGamma noise_variance(Index output = 0) const {
    detail::check_index("output", output, outputs());
    const double estimate = noise_root().row(output).squaredNorm();
    return prior().noise().is_known() ? InverseGamma(KnownNoise(estimate))
                                      : InverseGamma(dof() / 2, estimate * dof() / 2);
  }

  /// The point estimate of the noise's standard deviation: sqrt(scale / shape).
  [[nodiscard]] PerOutput noise_stddev() const {
    return reading([&] {
      return detail::by_outputs<Outputs>(noise_root().rowwise().norm().template cast<Scalar>());
    });
  }

  /// The distribution of the outputs' noise covariance, where that is not known.
  [[nodiscard]] InverseWishart noise_covariance() const {
    const NoiseRoot root = noise_root();
    if (prior().noise().is_known()) {
      detail::fail("the noise is known, so its covariance has no inverse-Wishart distribution");
    }
    return {dof() + static_cast<double>(outputs() - 1), dof() * root.lazyProduct(root.transpose())};
  }

  /// Draws the coefficients and the noise variance together, in O(d^2).
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Draw<Scalar, Inputs, Outputs> sample(Engine& engine) const {
    return detail::with_memory(belief_->peak(), [&] {
      detail::Scratch solution(terms().size() * outputs());
      const NoiseRoot noise = draw(engine, solution.data());
      Draw<Scalar, Inputs, Outputs> result{
          {},
          detail::by_outputs<Outputs>(
              noise.lazyProduct(noise.transpose()).template cast<Scalar>())};
      result.coefficients.setZero(1 + inputs() - terms().first(), outputs());
      for (Index output = 0; output < outputs(); ++output) {
        detail::write_coefficients(factor(), terms(), output,
                                   solution.data() + output * terms().size(),
                                   result.coefficients.col(output).data());
      }
      return result;
    });
  }

  /// The same draw, as a function that can be evaluated anywhere.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnFunction<Scalar, Inputs, Outputs> sample_function(Engine& engine) const {
    return detail::with_memory(belief_->peak(), [&]() -> DrawnFunction<Scalar, Inputs, Outputs> {
      Eigen::MatrixXd solution(terms().size(), outputs());
      const NoiseRoot noise = draw(engine, solution.data());
      return {detail::Unchecked(), terms(), factor().origin(), std::move(solution), noise};
    });
  }

  /// The log density of all y seen, given X. It is double in every model, because its differences
  /// matter. An exact fit under unknown noise makes it infinite. With forgetting, it is still
  /// the sum of the one-step-ahead log densities.
  [[nodiscard]] double log_evidence() const {
    return reading([&] { return belief_->log_evidence(); });
  }

  // For the library's own use.
  explicit Posterior(Belief belief) : belief_(std::move(belief)) {}
  [[nodiscard]] const Belief& belief() const { return *belief_; }
  [[nodiscard]] Belief& belief() { return *belief_; }
  void update(const detail::Rows& rows) { belief_->add(rows); }

  template <RealVector X, RealVector Y>
  LINBAYES_INLINE void update_noted(const X& x, const Y& y, const detail::RowNotes& notes) {
    Belief& belief = *belief_;
    if (belief.try_add_one(x, y, notes) != Status::ok) {
      detail::fail_row(layout(), x, y, notes.weight);
    }
  }

  /// Fails if these weights leave a new observation's at 1, and that cannot be meant.
  template <RowWeights W>
  void check_weights_given() const {
    if constexpr (detail::NoWeights<W>) {
      belief_->check_unit_weight();
    }
  }

  /// The distribution of change * coefficients. An empty matrix changes nothing.
  [[nodiscard]] Coefficients coefficients(const Eigen::MatrixXd& change) const {
    const bool is_deferred = Outputs == 1 && change.size() == 0;
    return detail::with_memory(is_deferred ? belief_->reading_peak() : belief_->peak(),
                               [&] { return changed_coefficients(change); });
  }

 private:
  using State = typename Belief::State;
  using NoiseRoot = typename Belief::NoiseRoot;
  using Batch = detail::BatchPrediction<Scalar, Outputs>;

  [[nodiscard]] Coefficients changed_coefficients(const Eigen::MatrixXd& change) const {
    const NoiseRoot noise = noise_root();
    if constexpr (Outputs == 1) {
      if (change.size() == 0 && (belief_->dual() != nullptr || terms().size() <= inputs())) {
        return detail::deferred_coefficients(*belief_, noise.value());
      }
    }
    auto [means, root] = detail::coefficient_terms(factor(), terms(), change);
    if constexpr (Outputs == 1) {
      root *= noise.value();
      return {detail::Unchecked(), means.template cast<Scalar>(), std::move(root), dof()};
    } else {
      return {detail::Unchecked(), means.template cast<Scalar>(), std::move(root), noise, dof()};
    }
  }

  /// Returns `call()`, which needs this much memory for its results.
  template <std::invocable Call>
  [[nodiscard]] auto reading(const Call& call, detail::Need results = {}) const {
    return detail::with_memory([&] { return belief_->reading_peak() + results; }, call);
  }

  [[nodiscard]] const detail::CoefficientPrior& terms() const { return belief_->terms(); }
  [[nodiscard]] const detail::Factor<Belief::columns>& factor() const {
    return belief_->state().factor;
  }
  [[nodiscard]] detail::Layout layout() const { return belief_->layout(); }
  [[nodiscard]] NoiseRoot noise_root() const {
    return reading([&] { return belief_->noise_root(); });
  }

  /// Writes drawn coefficients about the origin, and returns the root of the drawn noise.
  template <std::uniform_random_bit_generator Engine>
  NoiseRoot draw(Engine& engine, double* solution) const {
    NoiseRoot noise = noise_root();
    detail::Variates variates(engine);
    detail::draw_noise_root(noise, dof(), variates);
    detail::draw_coefficients(factor(), terms().size(), noise, variates, solution);
    return noise;
  }

  /// The noise-free value plus noise of this relative variance, and the leverage.
  template <RealVector X>
  [[nodiscard]] std::pair<Latent, double> project_one(const X& x, double noise_variance) const {
    const Belief& belief = *belief_;
    const auto find = [&]() -> std::pair<Latent, double> {
      const NoiseRoot noise = belief.noise_root();
      Eigen::Matrix<double, Outputs, 1> fitted;
      fitted.resize(outputs());
      const double leverage = belief.project_one(x, fitted.data());
      const double spread = std::sqrt(noise_variance + leverage);
      if constexpr (Outputs == 1) {
        return {{detail::Unchecked(), fitted.value(), spread * noise.value(), belief.dof()},
                leverage};
      } else {
        return {{detail::Unchecked(), fitted.template cast<Scalar>(), spread * noise, dof()},
                leverage};
      }
    };
    // Otherwise only a Buffer allocates, and that reports for itself.
    return Outputs == Eigen::Dynamic || belief.dual() != nullptr ? reading(find) : find();
  }

  template <class X, RowWeights W>
  [[nodiscard]] Batch project(const X& x, const W& weights, detail::Target target) const {
    const NoiseRoot noise = noise_root();
    const auto use = [&](const detail::Rows& rows) {
      return detail::predict_rows(*belief_, rows, target, Outputs == 1 ? noise(0, 0) : 1);
    };
    return reading([&] { return detail::with_rows(layout(), x, nullptr, weights, use); },
                   detail::Need::of(x.rows(), 2 + outputs()) + detail::copy_of(x));
  }

  /// Takes the batch's locations and scales.
  [[nodiscard]] LatentBatch distributions(Batch& batch) const {
    if constexpr (Outputs == 1) {
      return {detail::Unchecked(), std::move(batch.locations), std::move(batch.scales), dof()};
    } else {
      return {detail::Unchecked(), std::move(batch.locations), std::move(batch.scales),
              noise_root(), dof()};
    }
  }

  template <class X, RowWeights W>
  [[nodiscard]] MultivariateT<Scalar> project_jointly(const X& x, const W& weights,
                                                      detail::Target target) const {
    const double noise = noise_root().value();
    const auto use = [&](const detail::Rows& rows) {
      return detail::predict_jointly(*belief_, rows, target, noise);
    };
    return reading([&] { return detail::with_rows(layout(), x, nullptr, weights, use); },
                   detail::Need::of(x.rows(), 3 + inputs()) + detail::copy_of(x));
  }

  detail::Owned<Belief> belief_;
};

}  // namespace linbayes
