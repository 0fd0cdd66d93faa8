#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "linbayes/distributions/mixture_t_batch.hpp"
#include "linbayes/models/bases.hpp"
#include "linbayes/models/comparability.hpp"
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
    const double log_evidence =
        model.is_proper() || !model.prior().terms().has_proper_slopes() ? model.log_evidence() : 0;
    check_finite(log_evidence, size());
    if (!members_.empty()) {
      if (model.inputs() != inputs()) {
        detail::fail("all members must take the same ", inputs(), " inputs, but this one takes ",
                     model.inputs());
      }
      detail::EvidenceTerms(members_.front().posterior())
          .check_comparable(detail::EvidenceTerms(model.posterior()));
    }
    members_.push_back(std::move(model));
    log_prior_weights_.push_back(std::log(prior_weight));
    weigh();
  }

  /// A model of the raw inputs themselves.
  template <int Inputs>
  void add(const Posterior<Scalar, Inputs>& model, double prior_weight = 1) {
    add(Member(Polynomial(1, model.inputs()), model), prior_weight);
  }

  [[nodiscard]] Index size() const { return std::ssize(members_); }
  [[nodiscard]] Index inputs() const { return (*this)[0].inputs(); }

  [[nodiscard]] const Member& operator[](Index member) const {
    detail::check_index("the member", member, size());
    return members_[static_cast<std::size_t>(member)];
  }

  /// The members' posterior probabilities, in the order that they were added.
  [[nodiscard]] Eigen::VectorXd weights() const {
    check_weighed();
    return weights_;
  }

  /// The members' indices, from the most probable down.
  [[nodiscard]] std::vector<Index> ranking() const {
    check_weighed();
    std::vector<Index> order(members_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](Index k) { return std::pair(-log_weights_[k], k); });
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
    return log_sum(log_weights_) -
           log_sum(detail::ConstVectorMap(log_prior_weights_.data(), size()));
  }

  template <RealMatrix X, detail::BatchOf<1> Y, RowWeights W = Unweighted>
  void update(const X& x, const Y& y, const W& weights = {}) {
    change_all([&](Member& member) { member.update(x, y, weights); });
  }

  template <RealVector X, detail::RowOf<1> Y, RowWeights W = Unweighted>
  void update_one(const X& x, const Y& y, const W& weights = {}) {
    change_all([&](Member& member) { member.update_one(x, y, weights); });
  }

  /// Each member forgets. Their weights stay, since evidence still counts every row's density.
  void forget(double g) {
    change_all([g](Member& member) { member.forget(g); });
  }

  template <RealVector X, PredictionWeights W = Unweighted>
  [[nodiscard]] MixtureT<Scalar> predict_one(const X& x, const W& weights = {}) const {
    return mix<MixtureT<Scalar>>(
        [&](const Member& member) { return member.predict_one(x, weights); });
  }

  template <RealVector X>
  [[nodiscard]] MixtureT<Scalar> latent_one(const X& x) const {
    return mix<MixtureT<Scalar>>([&](const Member& member) { return member.latent_one(x); });
  }

  template <RealMatrix X, PredictionWeights W = Unweighted>
  [[nodiscard]] MixtureTBatch<Scalar> predict(const X& x, const W& weights = {}) const {
    return mix<MixtureTBatch<Scalar>>(
        [&](const Member& member) { return member.predict(x, weights); });
  }

  template <RealMatrix X>
  [[nodiscard]] MixtureTBatch<Scalar> latent(const X& x) const {
    return mix<MixtureTBatch<Scalar>>([&](const Member& member) { return member.latent(x); });
  }

  /// Draws a member by its weight, and then a function from it.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] DrawnCurve<Scalar> sample_function(Engine& engine) const {
    check_weighed();
    std::discrete_distribution<Index> pick(weights_.begin(), weights_.end());
    return (*this)[pick(engine)].sample_function(engine);
  }

 private:
  static double log_sum(const Eigen::VectorXd& logs) {
    return logs.maxCoeff() + std::log((logs.array() - logs.maxCoeff()).exp().sum());
  }

  static void check_finite(const double& log_evidence, Index member) {
    if (!detail::is_finite(log_evidence)) {
      detail::fail("the models' evidences cannot be compared: member ", member,
                   " fits exactly, so its own is infinite; give the noise a proper prior");
    }
  }

  /// Leaves the weights empty while some member has no finite evidence.
  void weigh() {
    log_weights_.resize(size());
    weights_.resize(0);
    for (Index k = 0; k < size(); ++k) {
      log_weights_[k] = (*this)[k].is_proper() ? (*this)[k].log_evidence() : detail::infinity;
    }
    if (size() > 0 && detail::all_finite(log_weights_)) {
      log_weights_ += detail::ConstVectorMap(log_prior_weights_.data(), size());
      weights_ = (log_weights_.array() - log_weights_.maxCoeff()).unaryExpr([](double log) {
        return std::exp(log);
      });
      weights_ /= weights_.sum();
    }
  }

  void check_weighed() const {
    if (members_.empty()) {
      detail::fail("the mixture has no members");
    }
    for (Index k = 0; k < size() && weights_.size() == 0; ++k) {
      check_finite((*this)[k].log_evidence(), k);
    }
  }

  template <std::invocable<Member&> Change>
  void change_all(Change change) {
    Mixture changed = *this;
    std::ranges::for_each(changed.members_, change);
    changed.weigh();
    *this = std::move(changed);
  }

  template <class Result, std::invocable<const Member&> Predict>
  [[nodiscard]] Result mix(Predict predict) const {
    check_weighed();
    std::vector<typename Result::Component> components;
    components.reserve(members_.size());
    for (Index k = 0; k < size(); ++k) {
      if (weights_[k] > 0) {
        components.push_back({weights_[k], predict((*this)[k])});
      }
    }
    return {detail::Unchecked(), std::move(components)};
  }

  std::vector<Member> members_;
  std::vector<double> log_prior_weights_;
  Eigen::VectorXd log_weights_;  ///< Before they are scaled to add up to 1.
  Eigen::VectorXd weights_;
};

}  // namespace linbayes
