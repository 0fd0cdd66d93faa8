#pragma once

#include <Eigen/Core>
#include <cmath>
#include <optional>
#include <random>
#include <utility>

#include "linbayes/core/batch_prediction.hpp"
#include "linbayes/core/draw.hpp"
#include "linbayes/core/evidence.hpp"
#include "linbayes/core/forgetting.hpp"
#include "linbayes/core/prior.hpp"
#include "linbayes/core/summary.hpp"
#include "linbayes/detail/coefficients.hpp"
#include "linbayes/distributions/matrix_t.hpp"
#include "linbayes/distributions/prediction.hpp"

namespace linbayes {

/// A prior and the rows seen so far. With no rows it is the prior. Const calls may run on several
/// threads at once, and a call that fails changes nothing.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Posterior {
  template <class One, class Many>
  using ByOutputs = detail::ByOutputs<Outputs, One, Many>;

  static constexpr int columns = detail::column_count(Inputs, Outputs);

 public:
  using Observation = ByOutputs<Prediction<Scalar>, MultivariateT<Scalar, Outputs>>;
  using ObservationBatch = ByOutputs<PredictionBatch<Scalar>, MultivariateTBatch<Scalar, Outputs>>;
  using Latent = ByOutputs<StudentT<Scalar>, MultivariateT<Scalar, Outputs>>;
  using LatentBatch = ByOutputs<StudentTBatch<Scalar>, MultivariateTBatch<Scalar, Outputs>>;
  using Coefficients = ByOutputs<MultivariateT<Scalar>, MatrixT<Scalar, Outputs>>;
  using State = detail::Accumulator<columns>;
  using PerOutput = ByOutputs<Scalar, Eigen::Matrix<Scalar, Outputs, 1>>;

  /// `outputs` is needed only where neither the type nor the prior gives their number.
  explicit Posterior(Prior<Scalar, Inputs, Outputs> prior, Index outputs = 0)
      : prior_(std::move(prior)),
        state_{{terms().size() + prior_.checked_outputs(outputs), prior_.intercept()}, {}},
        prior_dof_(find_prior_dof()),
        past_(prior_dof_, state_.factor.size()) {
    terms().write_to(state_.factor);
    const Eigen::MatrixXd& scatter_root = prior_.noise().scatter_root();
    for (Index i = 0; i < scatter_root.rows() && !prior_.noise().is_known(); ++i) {
      detail::VectorMap(state_.factor.pending_row() + terms().size(), this->outputs()) =
          scatter_root.row(i);
      state_.factor.rotate_pending_row();
    }
    find_open_direction();
  }

  /// The same posterior, with its number of inputs fixed or not.
  template <int OtherInputs>
  explicit Posterior(const Posterior<Scalar, OtherInputs, Outputs>& other)
      : Posterior(Prior<Scalar, Inputs, Outputs>(other.prior()), other.state(), other.forgetting(),
                  other.has_open_direction()) {}

  [[nodiscard]] const Prior<Scalar, Inputs, Outputs>& prior() const { return prior_; }
  [[nodiscard]] Index inputs() const { return Inputs == Eigen::Dynamic ? prior_.inputs() : Inputs; }
  [[nodiscard]] Index outputs() const {
    return Outputs == Eigen::Dynamic ? state_.factor.size() - terms().size() : Outputs;
  }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return state_.tally.count; }

  /// The degrees of freedom of predictions and coefficients. Infinite for known noise.
  [[nodiscard]] double dof() const { return past_.dof_at(count()); }

  /// Whether the rows have settled all that the prior left open. Until then, asking for a
  /// distribution throws ImproperPosterior.
  [[nodiscard]] bool is_proper() const { return !has_open_direction_ && dof() > 0; }

  /// Learns from a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    state_.add(layout(), x, y, weights);
    find_open_direction();
  }

  /// Learns from the rows that a Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void update(const Summary<OtherScalar, OtherInputs, OtherOutputs>& summary) {
    detail::check_same_shape("the summary", summary.inputs(), summary.outputs(), layout());
    state_.merge(layout(), summary.state());
    find_open_direction();
  }

  /// Learns from one observation, in O(d^2).
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    state_.add_one(layout(), x, y, weights);
    find_open_direction();
  }

  /// The same, with a status in place of an exception.
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  [[nodiscard]] Status try_update_one(const X& x, const Y& y, const W& weights = {}) noexcept {
    const Status status = state_.try_add_one(layout(), x, y, weights);
    find_open_direction();
    return status;
  }

  /// Lets the coefficients drift, in O(d^3). It keeps the mean and the noise estimate, and moves
  /// the precision to g * precision + (1 - g) * the prior's. Calling it before each row remembers
  /// about 1 / (1 - g) rows, and when inputs stop varying, the prior still bounds the uncertainty.
  void forget(double g) {
    if (!detail::is_positive(g) || g > 1) {
      detail::fail("the forgetting factor must lie in (0, 1], but it is ", g);
    }
    if (g < 1) {
      past_.forget(state_.factor, terms(), g, prior_dof_, count());
    }
  }

  /// The distribution of a new observation at x.
  template <detail::RowOf<Inputs> X, PredictionWeights W = Unweighted>
  [[nodiscard]] Observation predict_one(const X& x, const W& weights = {}) const {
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
    auto batch = project(x, weights, detail::Target::observation);
    if constexpr (Outputs == 1) {
      return {distributions(batch), std::move(batch.leverages)};
    } else {
      return distributions(batch);
    }
  }

  /// The distribution of the noise-free value at each row of X.
  template <detail::BatchOf<Inputs> X>
  [[nodiscard]] LatentBatch latent(const X& x) const {
    auto batch = project(x, Unweighted(), detail::Target::latent);
    return distributions(batch);
  }

  /// The joint distribution of new observations at the rows of X.
  template <detail::BatchOf<Inputs> X, PredictionWeights W = Unweighted>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> predict_joint(const X& x, const W& weights = {}) const {
    return project_jointly(x, weights, detail::Target::observation);
  }

  /// The joint distribution of the noise-free values at the rows of X.
  template <detail::BatchOf<Inputs> X>
    requires(Outputs == 1)
  [[nodiscard]] MultivariateT<Scalar> latent_joint(const X& x) const {
    return project_jointly(x, Unweighted(), detail::Target::latent);
  }

  /// The joint distribution of [intercept, slopes], in O(d^3).
  [[nodiscard]] Coefficients coefficients() const { return coefficients(Eigen::MatrixXd()); }

  /// The distribution of one output's noise variance.
  [[nodiscard]] InverseGamma noise_variance(Index output = 0) const {
    detail::check_index("output", output, outputs());
    const double estimate = noise_root().row(output).squaredNorm();
    return prior_.noise().is_known() ? InverseGamma(KnownNoise(estimate))
                                     : InverseGamma(dof() / 2, estimate * dof() / 2);
  }

  /// The point estimate of the noise's standard deviation: sqrt(scale / shape).
  [[nodiscard]] PerOutput noise_stddev() const {
    return detail::by_outputs<Outputs>(noise_root().rowwise().norm().template cast<Scalar>());
  }

  /// The distribution of the outputs' noise covariance, where that is not known.
  [[nodiscard]] InverseWishart noise_covariance() const {
    const NoiseRoot root = noise_root();
    if (prior_.noise().is_known()) {
      detail::fail("the noise is known, so its covariance has no inverse-Wishart distribution");
    }
    return {dof() + static_cast<double>(outputs() - 1), dof() * root.lazyProduct(root.transpose())};
  }

  /// Draws the coefficients and the noise variance together, in O(d^2).
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Draw<Scalar, Inputs, Outputs> sample(Engine& engine) const {
    detail::Scratch solution(terms().size() * outputs());
    const NoiseRoot noise = draw(engine, solution.data());
    Draw<Scalar, Inputs, Outputs> result{
        {},
        detail::by_outputs<Outputs>(noise.lazyProduct(noise.transpose()).template cast<Scalar>())};
    result.coefficients.setZero(1 + inputs() - terms().first(), outputs());
    for (Index output = 0; output < outputs(); ++output) {
      detail::write_coefficients(state_.factor, terms(), output,
                                 solution.data() + output * terms().size(),
                                 result.coefficients.col(output).data());
    }
    return result;
  }

  /// The same draw, as a function that can be evaluated anywhere.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnFunction<Scalar, Inputs, Outputs> sample_function(Engine& engine) const {
    Eigen::MatrixXd solution(terms().size(), outputs());
    const NoiseRoot noise = draw(engine, solution.data());
    return {detail::Unchecked(), terms(), state_.factor.origin(), std::move(solution), noise};
  }

  /// The log density of all y seen, given X. It is double in every model, because its differences
  /// matter. An exact fit under unknown noise makes it infinite. With forgetting, it is still
  /// the sum of the one-step-ahead log densities.
  [[nodiscard]] double log_evidence() const {
    check_proper();
    return detail::log_evidence(state_.factor, state_.tally, terms(), prior_.noise(), dof()) +
           past_.lost_evidence.value() / 2;
  }

  // For the library's own use.
  template <int Columns>
  Posterior(Prior<Scalar, Inputs, Outputs> prior, const detail::Accumulator<Columns>& state,
            const detail::Forgetting<Columns>& past, bool has_open_direction)
      : prior_(std::move(prior)),
        state_{state.factor, state.tally},
        prior_dof_(find_prior_dof()),
        past_(past, state.factor.size()),
        has_open_direction_(has_open_direction) {}

  [[nodiscard]] const detail::Forgetting<columns>& forgetting() const { return past_; }
  [[nodiscard]] bool has_open_direction() const { return has_open_direction_; }
  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] detail::Layout layout() const { return {inputs(), outputs(), terms().selection()}; }
  void update(const detail::Rows& rows) {
    state_.add(rows);
    find_open_direction();
  }

  /// The distribution of change * coefficients. An empty matrix changes nothing.
  [[nodiscard]] Coefficients coefficients(const Eigen::MatrixXd& change) const {
    const NoiseRoot noise = noise_root();
    auto [means, root] = detail::coefficient_terms(state_.factor, terms(), change);
    if constexpr (Outputs == 1) {
      root *= noise.value();
      return {detail::Unchecked(), means.template cast<Scalar>(), std::move(root), dof()};
    } else {
      return {detail::Unchecked(), means.template cast<Scalar>(), std::move(root), noise, dof()};
    }
  }

 private:
  using NoiseRoot = Eigen::Matrix<double, Outputs, Outputs>;
  using Batch = detail::BatchPrediction<Scalar, Outputs>;

  [[nodiscard]] const detail::CoefficientPrior& terms() const { return prior_.terms(); }

  [[nodiscard]] double find_prior_dof() const {
    return prior_.noise().dof() - static_cast<double>(prior_.flat_directions() + outputs() - 1);
  }

  /// The first column of [1 X] whose coefficient is still open.
  [[nodiscard]] std::optional<Index> first_open_column() const {
    if (!terms().has_proper_slopes()) {
      return detail::first_dependent_column(state_.factor, terms().size(), count(),
                                            detail::epsilon<Scalar>);
    }
    const bool lacks_intercept =
        prior_.intercept() == Intercept::yes && state_.factor.total_weight() == 0;
    return lacks_intercept ? std::optional<Index>(0) : std::nullopt;
  }

  /// Rows only add knowledge, so once no direction is open this costs nothing.
  void find_open_direction() { has_open_direction_ = has_open_direction_ && first_open_column(); }

  void check_proper() const {
    if (!is_proper()) {
      fail_improper();
    }
    for (Index output = 0; output < outputs(); ++output) {
      if (detail::has_underflowed(state_.factor, terms().size() + output)) {
        detail::fail_underflow("y", output);
      }
    }
  }

  [[noreturn]] void fail_improper() const {
    const auto flat = static_cast<double>(prior_.flat_directions());
    const Index column = has_open_direction_ ? first_open_column().value_or(0) : 0;
    if (count() < flat || column == 0) {
      const double for_noise = prior_.noise().dof() > 0 ? 0 : static_cast<double>(outputs());
      detail::fail<ImproperPosterior>("too few rows: this prior needs at least ", flat + for_noise,
                                      ", but the model has seen ", count());
    }
    const Index input = terms().selection()[column - 1];
    if (detail::has_underflowed(state_.factor, column)) {
      detail::fail_underflow("X", input);
    }
    detail::fail<ImproperPosterior>(detail::describe_dependence(input),
                                    ", and the prior is flat there; drop it, or use a ridge prior");
  }

  /// The lower triangular root of the noise covariance's point estimate.
  [[nodiscard]] NoiseRoot noise_root() const {
    check_proper();
    NoiseRoot root = NoiseRoot::Identity(outputs(), outputs());
    const NoisePrior& noise = prior_.noise();
    const Index first = terms().size();
    for (Index j = 0; j < outputs(); ++j) {
      const double scale = std::sqrt(state_.factor.pivot(first + j) / dof());
      for (Index i = j; i < outputs(); ++i) {
        root(i, j) = noise.is_known() ? noise.known_root(j, i)
                                      : scale * state_.factor.unit(first + j, first + i);
      }
    }
    return root;
  }

  /// Writes drawn coefficients about the origin, and returns the root of the drawn noise.
  template <std::uniform_random_bit_generator Engine>
  NoiseRoot draw(Engine& engine, double* solution) const {
    NoiseRoot noise = noise_root();
    detail::Variates variates(engine);
    detail::draw_noise_root(noise, dof(), variates);
    detail::draw_coefficients(state_.factor, terms().size(), noise, variates, solution);
    return noise;
  }

  /// The noise-free value plus noise of this relative variance, and the leverage.
  template <RealVector X>
  [[nodiscard]] std::pair<Latent, double> project_one(const X& x, double noise_variance) const {
    const NoiseRoot noise = noise_root();
    Eigen::Matrix<double, Outputs, 1> fitted;
    fitted.resize(outputs());
    const double leverage = detail::project_row(state_.factor, layout(), x, fitted.data());
    const double spread = std::sqrt(noise_variance + leverage);
    if constexpr (Outputs == 1) {
      return {{detail::Unchecked(), fitted.value(), spread * noise.value(), dof()}, leverage};
    } else {
      return {{detail::Unchecked(), fitted.template cast<Scalar>(), spread * noise, dof()},
              leverage};
    }
  }

  template <class X, RowWeights W>
  [[nodiscard]] Batch project(const X& x, const W& weights, detail::Target target) const {
    const NoiseRoot noise = noise_root();
    return detail::with_rows(layout(), x, nullptr, weights, [&](const detail::Rows& rows) {
      return detail::predict_rows<Scalar, Outputs>(state_.factor, rows, target,
                                                   Outputs == 1 ? noise(0, 0) : 1);
    });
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
    detail::JointPrediction joint =
        detail::with_rows(layout(), x, nullptr, weights, [&](const detail::Rows& rows) {
          return detail::predict_jointly(state_.factor, rows, target);
        });
    joint.root *= noise;
    return {detail::Unchecked(), joint.locations.cast<Scalar>(), std::move(joint.root), dof()};
  }

  Prior<Scalar, Inputs, Outputs> prior_;
  State state_;
  double prior_dof_;
  detail::Forgetting<columns> past_;
  bool has_open_direction_ = true;
};

}  // namespace linbayes
