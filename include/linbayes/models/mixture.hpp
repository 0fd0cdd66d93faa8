#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "linbayes/detail/diagnostics/entry_points.hpp"
#include "linbayes/distributions/mixture_t_batch.hpp"
#include "linbayes/models/bases.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

/// Bayesian model averaging over models of one output that have seen the same y. Each member's
/// weight is its prior weight times its evidence. A call that fails changes nothing.
template <Real Scalar = double>
class Mixture {
 public:
  using Member = Curve<Scalar>;

  /// Refuses a model whose evidence is infinite, or cannot be compared with the others': one that
  /// has seen other data, or whose prior is flat in other directions.
  void add(Member model, double prior_weight = 1) {
    if (!detail::is_positive(prior_weight)) {
      detail::fail("a prior weight must be positive and finite, but it is ", prior_weight);
    }
    // Flat slopes can be told apart only once rows have settled them.
    const double log_evidence = model.is_proper() || !state_of(model).terms().has_proper_slopes()
                                    ? model.log_evidence()
                                    : 0;
    check_finite(log_evidence, size());
    detail::with_memory(state_of(model).peak(), [&] {
      if (size() > 0) {
        check_comparable(model);
      }
      members_->append(std::move(model), std::log(prior_weight));
    });
  }

  /// A model of the raw inputs themselves.
  template <int Inputs>
  void add(const Posterior<Scalar, Inputs>& model, double prior_weight = 1) {
    Posterior<Scalar> own(model);
    detail::Access::state(own).is_over_stand_ins = false;
    add(Member(Polynomial(1, model.inputs()), std::move(own)), prior_weight);
  }

  [[nodiscard]] Index size() const { return std::ssize(members_->models); }
  [[nodiscard]] Index inputs() const { return (*this)[0].inputs(); }

  [[nodiscard]] const Member& operator[](Index member) const& {
    detail::check_index("the member", member, size());
    return members_->models[static_cast<std::size_t>(member)];
  }
  [[nodiscard]] Member operator[](Index member) const&& { return (*this)[member]; }

  /// The members' posterior probabilities, in the order that they were added.
  [[nodiscard]] Eigen::VectorXd weights() const {
    check_weighed();
    return detail::evaluated<Eigen::VectorXd>(members_->weights);
  }

  /// The members' indices, from the most probable down.
  [[nodiscard]] std::vector<Index> ranking() const {
    check_weighed();
    auto order = detail::with_memory(
        detail::Need::of(size()), [this] { return std::vector<Index>(members_->models.size()); });
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index k) { return std::pair(-members_->log_weights[k], k); });
    return order;
  }

  /// How much more probable the data are under the first member than under the second.
  [[nodiscard]] double bayes_factor(Index first, Index second) const {
    return std::exp(log_bayes_factor(first, second));
  }
  [[nodiscard]] double log_bayes_factor(Index first, Index second) const {
    check_weighed();
    return (*this)[first].log_evidence() - (*this)[second].log_evidence();
  }

  /// The log density of all y seen, under the mixture.
  [[nodiscard]] double log_evidence() const {
    check_weighed();
    return log_sum(members_->log_weights) -
           log_sum(Eigen::VectorXd::Map(members_->log_prior_weights.data(), size()));
  }

  template <RealMatrix X, detail::BatchOf<1> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    change_all([&](Member& member) { member.update(x, y, weights); });
  }

  template <RealVector X = detail::Braces, detail::RowOf<1> Y = detail::Braces,
            RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    change_all([&](Member& member) { member.update_one(x, y, weights); });
  }

  /// Each member forgets. Their weights stay, since evidence still counts every row's density.
  void forget(double g) {
    change_all([g](Member& member) { member.forget(g); });
  }

  template <RealVector X = detail::Braces, PredictionWeights W = Unweighted>
  [[nodiscard]] MixtureT<Scalar> predict_one(const X& x, const W& weights = {}) const {
    return mix<MixtureT<Scalar>>(
        [&](const Member& member) { return member.predict_one(x, weights); });
  }

  template <RealVector X = detail::Braces>
  [[nodiscard]] MixtureT<Scalar> latent_one(const X& x) const {
    return mix<MixtureT<Scalar>>([&](const Member& member) { return member.latent_one(x); });
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
  [[nodiscard]] MixtureTBatch<Scalar> predict(const X& x, const W& weights = {}) const {
    return mix<MixtureTBatch<Scalar>>(
        [&](const Member& member) { return member.predict(x, weights); });
  }

  template <RealMatrix X, detail::NoWeights W = Unweighted>
  [[nodiscard]] MixtureTBatch<Scalar> latent(const X& x) const {
    return mix<MixtureTBatch<Scalar>>([&](const Member& member) { return member.latent(x); });
  }

  /// Draws a member by its weight, and then a function from it.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnCurve<Scalar> sample_function(Engine& engine) const {
    check_weighed();
    const Index member =
        detail::Variates(engine).choice(size(), [this](Index k) { return members_->weights[k]; });
    return (*this)[member].sample_function(engine);
  }

 private:
  static const detail::PosteriorState& state_of(const Member& model) {
    return detail::Access::state(model.posterior());
  }

  struct Members {
    std::vector<Member> models;
    std::vector<double> log_prior_weights;
    Eigen::VectorXd log_weights;  ///< Before they are scaled to add up to 1.
    Eigen::VectorXd weights;      ///< Empty while some member has no finite evidence.

    [[nodiscard]] detail::Need footprint() const {
      detail::Need total;
      for (const Member& model : models) {
        total = total + state_of(model).footprint();
      }
      return total;
    }

    void weigh() {
      for (Index k = 0; k < log_weights.size(); ++k) {
        log_weights[k] =
            log_evidence_of(detail::item(models, k)) + detail::item(log_prior_weights, k);
      }
      weights = scaled(log_weights);
    }

    /// All that can fail comes before the first change.
    void append(Member&& model, double log_prior_weight) {
      Eigen::VectorXd logs(log_weights.size() + 1);
      *std::copy_n(log_weights.data(), log_weights.size(), logs.data()) =
          log_evidence_of(model) + log_prior_weight;
      Eigen::VectorXd shares = scaled(logs);
      log_prior_weights.reserve(models.size() + 1);
      models.push_back(std::move(model));
      log_prior_weights.push_back(log_prior_weight);
      log_weights.swap(logs);
      weights.swap(shares);
    }
  };

  static double log_evidence_of(const Member& model) {
    return model.is_proper() ? model.log_evidence() : detail::infinity;
  }

  /// Weights that add up to 1, or none unless all their logs are finite.
  static Eigen::VectorXd scaled(const Eigen::VectorXd& logs) {
    if (logs.size() == 0 || !detail::all_finite(logs.data(), logs.size())) {
      return {};
    }
    Eigen::VectorXd weights =
        (logs.array() - logs.maxCoeff()).unaryExpr([](double log) { return std::exp(log); });
    weights /= weights.sum();
    return weights;
  }

  static double log_sum(const Eigen::Ref<const Eigen::VectorXd>& logs) {
    return logs.maxCoeff() + std::log((logs.array() - logs.maxCoeff()).exp().sum());
  }

  static void check_finite(const double& log_evidence, Index member) {
    if (!detail::is_finite(log_evidence)) {
      detail::fail("the models' evidences cannot be compared: member ", member,
                   " fits exactly, so its own is infinite; give the noise a proper prior");
    }
  }

  void check_comparable(const Member& model) const {
    if (model.inputs() != inputs()) {
      detail::fail("all members must take the same ", inputs(), " inputs, but this one takes ",
                   model.inputs());
    }
    detail::check_comparable(state_of((*this)[0]), state_of(model), detail::rounding_bound<Scalar>);
  }

  void check_weighed() const {
    if (size() == 0) {
      detail::fail("the mixture has no members");
    }
    for (Index k = 0; k < size() && members_->weights.size() == 0; ++k) {
      check_finite((*this)[k].log_evidence(), k);
    }
  }

  /// Changes a copy of the members, weighs it, and only then keeps it.
  template <std::invocable<Member&> Change>
  void change_all(const Change& change_member) {
    detail::with_memory(members_->footprint(), [&] {
      detail::change_whole(*members_, [&](Members& next) {
        std::ranges::for_each(next.models, change_member);
        next.weigh();
      });
    });
  }

  template <class Result, std::invocable<const Member&> Predict>
  [[nodiscard]] Result mix(Predict predict) const {
    check_weighed();
    std::vector<typename Result::Component> components;
    detail::with_memory(detail::Need::of(size(), 8),
                        [&] { components.reserve(members_->models.size()); });
    for (Index k = 0; k < size(); ++k) {
      if (const double weight = members_->weights[k]; weight > 0) {
        components.push_back({weight, predict((*this)[k])});
      }
    }
    return {detail::Unchecked(), std::move(components)};
  }

  detail::Owned<Members> members_{Members()};
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
