#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include "linbayes/core/noise_prior.hpp"
#include "linbayes/core/summary.hpp"
#include "linbayes/detail/base/shared.hpp"
#include "linbayes/detail/prior/entry_points.hpp"
#include "linbayes/detail/typed/output.hpp"

namespace linbayes {

/// A conjugate prior. Given the noise variance s2, the coefficients are normal with covariance
/// s2 * precision^-1, so a precision is a ridge penalty; that holds for known noise too. Directions
/// of precision 0 are flat. `inputs` never counts the intercept.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Prior {
 public:
  /// Any mean and any symmetric, positive semidefinite precision, both over [intercept, slopes].
  /// With many outputs, the mean has a column for each.
  template <RealMatrix Mean, class Precision>
    requires Real<typename Precision::Scalar>
  Prior(const Mean& mean, const Eigen::EigenBase<Precision>& precision, const NoisePrior& noise,
        Intercept intercept = Intercept::yes)
      : Prior(6 * detail::Need::of(detail::size_of(mean),
                                   is_diagonal<Precision> ? 1 : detail::size_of(mean)),
              noise, [&] { return normal_terms(mean, precision.derived(), intercept); }) {}

  /// The same prior, for a model of another type.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  explicit Prior(const Prior<OtherScalar, OtherInputs, OtherOutputs>& other)
      : Prior(other.state_) {}

  /// The reference prior: least squares, with its exact t intervals.
  [[nodiscard]] static Prior flat(Index inputs, Intercept intercept = Intercept::yes) {
    return ridge(inputs, 0, intercept);
  }

  [[nodiscard]] static Prior flat(Index inputs, const NoisePrior& noise,
                                  Intercept intercept = Intercept::yes) {
    return ridge(inputs, 0, noise, intercept);
  }

  /// Slopes of mean 0 and one precision, under a flat intercept.
  [[nodiscard]] static Prior ridge(Index inputs, double precision,
                                   Intercept intercept = Intercept::yes) {
    return ridge(inputs, precision, UnknownNoise(), intercept);
  }

  [[nodiscard]] static Prior ridge(Index inputs, double precision, const NoisePrior& noise,
                                   Intercept intercept = Intercept::yes) {
    return {detail::Need::of(inputs, 2), noise,
            [=] { return ridge_terms(inputs, precision, intercept); }};
  }

  /// A ridge that covers the intercept too, so nothing is flat: it predicts before any row, and
  /// bounds all doubt under forgetting. Like the slopes, the intercept is drawn toward 0.
  [[nodiscard]] static Prior isotropic(Index inputs, double precision, const NoisePrior& noise) {
    return {detail::Need::of(inputs, 2), noise,
            [=] { return ridge_terms(inputs, precision, Intercept::yes, true); }};
  }

  /// Slopes of mean 0 and a precision each, under a flat intercept. An infinite precision pins its
  /// slope to 0: the model still takes full rows, but never reads that input.
  [[nodiscard]] static Prior diagonal(const Eigen::VectorXd& precisions,
                                      const NoisePrior& noise = {},
                                      Intercept intercept = Intercept::yes) {
    return {detail::Need::of(precisions.size(), 2), noise, [&] {
              return detail::independent_slopes(precisions.data(), precisions.size(), intercept);
            }};
  }

  /// Zellner's g-prior: slopes of mean 0 and precision X'X / g, with X centred under a flat
  /// intercept. It shrinks every least-squares slope by g / (1 + g).
  template <int SummaryInputs>
  [[nodiscard]] static Prior zellner(const Summary<Scalar, SummaryInputs, Outputs>& summary,
                                     double g, Intercept intercept = Intercept::yes) {
    if (!detail::is_positive(g)) {
      detail::fail("g must be positive and finite, but it is ", g);
    }
    return {3 * detail::Need::of(summary.inputs() + 8, summary.inputs() + 8), UnknownNoise(), [&] {
              return detail::zellner_coefficients(detail::Access::state(summary), g, intercept);
            }};
  }

  [[nodiscard]] Index inputs() const { return terms().inputs; }

  /// 0 if the type leaves the number open and the prior suits any.
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] Intercept intercept() const { return terms().intercept; }
  [[nodiscard]] NoisePrior noise() const { return detail::Access::make<NoisePrior>(state_->noise); }

  /// How many directions of the coefficients are flat. Each costs a degree of freedom.
  [[nodiscard]] Index flat_directions() const { return terms().flat_directions(); }

  /// The precision over [intercept, slopes], as a dense matrix.
  [[nodiscard]] Eigen::MatrixX<Scalar> precision() const {
    return detail::with_memory(detail::Need::of(1 + inputs(), 1 + inputs()), [&] {
      const Index count = terms().coefficient_count();
      Eigen::MatrixX<std::common_type_t<Scalar, double>> dense;
      dense.setZero(count, count);
      detail::write_precision(terms(), dense.data());
      return detail::narrowed<Scalar>(std::move(dense));
    });
  }

 private:
  friend detail::Access;
  template <Real, int, int>
  friend class Prior;

  using State = detail::Shared<detail::PriorState>;

  template <class Precision>
  static constexpr bool is_diagonal = std::derived_from<Precision, Eigen::DiagonalBase<Precision>>;

  /// `make` returns the prior on the coefficients, in about this much memory.
  template <std::invocable Make>
  Prior(detail::Need need, const NoisePrior& noise, const Make& make)
      : Prior(State(need,
                    [&] { return detail::PriorState{make(), detail::Access::state(noise)}; })) {}

  explicit Prior(detail::PriorState&& state) : Prior(State(std::move(state))) {}

  explicit Prior(const State& state) : state_(state) {
    detail::checked_count("inputs", inputs(), 0, Inputs);
    for (const Index stated : {terms().mean.columns(), state_->noise.root.columns()}) {
      if (stated > 0 && outputs_ > 0 && stated != outputs_) {
        detail::fail("the mean's columns, the noise prior and the type must agree on the number ",
                     "of outputs, but one has ", outputs_, " and another ", stated);
      }
      outputs_ = std::max(outputs_, stated);
    }
  }

  [[nodiscard]] const detail::CoefficientPrior& terms() const { return state_->coefficients; }

  static detail::CoefficientPrior ridge_terms(Index inputs, double precision, Intercept intercept,
                                              bool covers_intercept = false) {
    if (!detail::is_non_negative(precision)) {
      detail::fail("precision must be finite and not negative, but it is ", precision);
    }
    detail::checked_dimension("inputs", inputs, 0, Inputs);
    detail::CoefficientPrior terms{inputs, intercept,
                                   detail::Vector(1 + inputs, detail::pivot_for(precision))};
    terms.pivots[0] *= covers_intercept ? 1 : 0;
    return terms;
  }

  /// With one output, a row of means serves as well as a column.
  template <RealMatrix Mean, class Precision>
  static detail::CoefficientPrior normal_terms(const Mean& mean, const Precision& precision,
                                               Intercept intercept) {
    const detail::Matrix columns =
        detail::matrix_of(mean, Outputs == 1 && detail::rows_of(mean) == 1);
    const Index count = columns.rows();
    // NOLINTNEXTLINE(misc-redundant-expression): only for a square of fixed size.
    if (precision.rows() != count || precision.cols() != count ||
        (count == 0 && intercept == Intercept::yes)) {
      detail::fail("precision must be square, with a row for each of the mean's ", count,
                   " coefficients (the intercept first, if any), but it is ", precision.rows(),
                   " x ", precision.cols());
    }
    using Value = typename Precision::Scalar;
    detail::Matrix entries;
    if constexpr (is_diagonal<Precision>) {
      entries = detail::matrix_of(precision.diagonal(), precision.diagonal().rows() == 1);
    } else {
      entries = detail::matrix_of(Eigen::MatrixX<Value>(precision));
    }
    return detail::normal_coefficients(columns, entries, detail::epsilon<Value>, intercept);
  }

  State state_;
  Index outputs_ = Outputs == Eigen::Dynamic ? 0 : Outputs;
};

namespace detail {

/// A model's number of outputs, given that of its data or 0.
template <Real Scalar, int Inputs, int Outputs>
Index checked_outputs(const Prior<Scalar, Inputs, Outputs>& prior, Index outputs) {
  if (outputs != 0 && prior.outputs() != 0 && outputs != prior.outputs()) {
    fail("the prior is for ", prior.outputs(), " outputs, but there are ", outputs);
  }
  return checked_dimension("outputs", outputs != 0 ? outputs : prior.outputs(), 1, Outputs);
}

}  // namespace detail
}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
