#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <concepts>
#include <cstdlib>
#include <tuple>
#include <type_traits>

#include "linbayes/core/posterior.hpp"
#include "linbayes/tuning/ard.hpp"
#include "linbayes/tuning/tune.hpp"

namespace linbayes {

namespace detail {

/// A y that is a vector at compile time is one output.
template <RealMatrix Y>
inline constexpr int outputs_of =
    EigenOf<Y>::RowsAtCompileTime == 1 ? 1 : EigenOf<Y>::ColsAtCompileTime;

template <RealMatrix Y>
Index count_outputs(const Y& y) {
  return outputs_of<Y> == 1 ? 1 : as_eigen(y).cols();
}

/// A row vector is one input, unless there is only one observation.
template <RealMatrix X, RealMatrix Y>
Index count_inputs(const X& x, const Y& y) {
  return EigenOf<X>::RowsAtCompileTime == 1 && size_of(y) > count_outputs(y) ? 1
                                                                             : as_eigen(x).cols();
}

/// float if X and y both are, and otherwise double.
template <RealMatrix X, RealMatrix Y>
using ScalarOf = std::conditional_t<std::same_as<typename EigenOf<X>::Scalar, float> &&
                                        std::same_as<typename EigenOf<Y>::Scalar, float>,
                                    float, double>;

template <RealMatrix X, RealMatrix Y>
using PosteriorOf = Posterior<ScalarOf<X, Y>, Eigen::Dynamic, outputs_of<Y>>;

template <class T>
inline constexpr bool is_prior = false;
template <Real Scalar, int Inputs, int Outputs>
inline constexpr bool is_prior<Prior<Scalar, Inputs, Outputs>> = true;

/// What may follow y, to say how it is fitted.
template <class T>
concept WayToFit = is_prior<T> || std::same_as<T, FitOptions> || std::same_as<T, Intercept>;

template <WayToFit How>
Intercept intercept_of(const How& how) {
  if constexpr (is_prior<How>) {
    return how.intercept();
  } else if constexpr (std::same_as<How, FitOptions>) {
    return how.intercept;
  } else {
    return how;
  }
}

template <class... Arguments>
using LastOf = std::tuple_element_t<sizeof...(Arguments) - 1, std::tuple<Arguments...>>;

/// After x and y comes a third vector.
template <class... Arguments>
concept EndsInBareWeights =
    (static_cast<int>(RealVector<Arguments>) + ...) == 3 && RealVector<LastOf<Arguments...>>;

template <class... Arguments>
[[noreturn]] Posterior<> refuse_bare_weights() {
  static_assert(!EndsInBareWeights<Arguments...>,
                "say what the weights mean: pass precision_weights(w) or count_weights(w)");
  std::abort();
}

}  // namespace detail

// These say in one line what is wrong, where the compiler would list every overload.
template <class... Arguments>
  requires detail::EndsInBareWeights<Arguments...>
Posterior<> fit(const Arguments&... /*arguments*/) {
  return detail::refuse_bare_weights<Arguments...>();
}

template <class... Arguments>
  requires detail::EndsInBareWeights<Arguments...>
Posterior<> fit_ard(const Arguments&... /*arguments*/) {
  return detail::refuse_bare_weights<Arguments...>();
}

/// The Summary of these rows.
template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] Summary<detail::ScalarOf<X, Y>, Eigen::Dynamic, detail::outputs_of<Y>> summarize(
    const X& x, const Y& y, const W& weights = {}) {
  Summary<detail::ScalarOf<X, Y>, Eigen::Dynamic, detail::outputs_of<Y>> summary(
      detail::count_inputs(x, y), detail::count_outputs(y));
  summary.add(x, y, weights);
  return summary;
}

/// The posterior under a given prior, whose type it takes.
template <RealMatrix X, RealMatrix Y, Real Scalar, int Inputs, int Outputs,
          RowWeights W = Unweighted>
[[nodiscard]] Posterior<Scalar, Inputs, Outputs> fit(const X& x, const Y& y,
                                                     const Prior<Scalar, Inputs, Outputs>& prior,
                                                     const W& weights = {}) {
  const Index outputs = prior.outputs() > 0 ? prior.outputs() : detail::count_outputs(y);
  auto model =
      detail::Access::make<Posterior<Scalar, Inputs, Outputs>>(prior, outputs, detail::rows_of(x));
  model.update(x, y, weights);
  return model;
}

template <Real SummaryScalar, int SummaryInputs, int SummaryOutputs, Real Scalar, int Inputs,
          int Outputs>
[[nodiscard]] Posterior<Scalar, Inputs, Outputs> fit(
    const Summary<SummaryScalar, SummaryInputs, SummaryOutputs>& summary,
    const Prior<Scalar, Inputs, Outputs>& prior) {
  return {prior, summary};
}

/// The self-tuned fit: the posterior under the prior that `tune` chooses. Its predictions do not
/// depend on the units or origins of the columns or of y. Later updates keep that prior.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Posterior<Scalar, Inputs, Outputs> fit(
    const Summary<Scalar, Inputs, Outputs>& summary, const FitOptions& options = {}) {
  return fit(summary, tune(summary, options).prior);
}

template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Posterior<Scalar, Inputs, Outputs> fit(
    const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept) {
  return fit(summary, FitOptions{.intercept = intercept});
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::PosteriorOf<X, Y> fit(const X& x, const Y& y, const W& weights = {}) {
  return fit(summarize(x, y, weights));
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::PosteriorOf<X, Y> fit(const X& x, const Y& y, const FitOptions& options,
                                            const W& weights = {}) {
  return fit(summarize(x, y, weights), options);
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::PosteriorOf<X, Y> fit(const X& x, const Y& y, Intercept intercept,
                                            const W& weights = {}) {
  return fit(summarize(x, y, weights), intercept);
}

/// The means of the model that `ard` chooses, in which a pruned coefficient is exactly 0. Its
/// covariance allows for that choice: it is the default fit's, plus the square of the step between
/// the two means.
template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Posterior<Scalar, Inputs, Outputs> fit_ard(
    const Summary<Scalar, Inputs, Outputs>& summary, const ArdOptions& options = {}) {
  return detail::fit_relevant(summary, options);
}

template <Real Scalar, int Inputs, int Outputs>
[[nodiscard]] Posterior<Scalar, Inputs, Outputs> fit_ard(
    const Summary<Scalar, Inputs, Outputs>& summary, Intercept intercept) {
  return fit_ard(summary, ArdOptions{.intercept = intercept});
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::PosteriorOf<X, Y> fit_ard(const X& x, const Y& y, const W& weights = {}) {
  return fit_ard(summarize(x, y, weights));
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::PosteriorOf<X, Y> fit_ard(const X& x, const Y& y, const ArdOptions& options,
                                                const W& weights = {}) {
  return fit_ard(summarize(x, y, weights), options);
}

template <RealMatrix X, RealMatrix Y, RowWeights W = Unweighted>
[[nodiscard]] detail::PosteriorOf<X, Y> fit_ard(const X& x, const Y& y, Intercept intercept,
                                                const W& weights = {}) {
  return fit_ard(summarize(x, y, weights), intercept);
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
