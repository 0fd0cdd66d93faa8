#pragma once

#include <Eigen/Core>
#include <utility>

#include "linbayes/core/noise_prior.hpp"
#include "linbayes/core/summary.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/output.hpp"
#include "linbayes/detail/rank.hpp"
#include "linbayes/detail/shared.hpp"

namespace linbayes {

namespace detail {

struct PriorParts {
  CoefficientPrior coefficients;
  NoisePrior noise;
};

}  // namespace detail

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
      : Prior(6 * detail::Need::of(mean.size(), mean.size()), noise, [&] {
          return detail::normal_coefficients<Eigen::MatrixXd>(
              mean_columns(mean),
              Eigen::MatrixX<typename Precision::Scalar>(precision.derived())
                  .template cast<double>(),
              detail::epsilon<typename Precision::Scalar>, intercept);
        }) {}

  /// The same prior, for a model of another type.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  explicit Prior(const Prior<OtherScalar, OtherInputs, OtherOutputs>& other)
      : Prior(other.parts_) {}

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
    return {detail::Need::of(inputs, 2), noise, [=] {
              detail::CoefficientPrior terms = ridge_terms(inputs, precision, Intercept::yes);
              terms.pivots[0] = precision < detail::smallest_pivot ? 0 : precision;
              return terms;
            }};
  }

  /// Slopes of mean 0 and a precision each, under a flat intercept. An infinite precision pins its
  /// slope to 0: the model still takes full rows, but never reads that input.
  [[nodiscard]] static Prior diagonal(const Eigen::VectorXd& precisions,
                                      const NoisePrior& noise = {},
                                      Intercept intercept = Intercept::yes) {
    return {detail::Need::of(precisions.size(), 2), noise,
            [&] { return detail::independent_slopes(precisions, intercept); }};
  }

  /// Zellner's g-prior: slopes of mean 0 and precision X'X / g, with X centred under a flat
  /// intercept. It shrinks every least-squares slope by g / (1 + g).
  template <int SummaryInputs>
  [[nodiscard]] static Prior zellner(const Summary<Scalar, SummaryInputs, Outputs>& summary,
                                     double g, Intercept intercept = Intercept::yes) {
    if (!detail::is_positive(g)) {
      detail::fail("g must be positive and finite, but it is ", g);
    }
    return {3 * detail::Need::of(summary.inputs() + 8, summary.inputs() + 8), UnknownNoise(),
            [&] { return zellner_terms(summary, g, intercept); }};
  }

  [[nodiscard]] Index inputs() const { return terms().inputs; }

  /// 0 if the type leaves the number open and the prior suits any.
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] Intercept intercept() const { return terms().intercept; }
  [[nodiscard]] const NoisePrior& noise() const& { return parts_->noise; }
  [[nodiscard]] NoisePrior noise() const&& { return parts_->noise; }

  /// How many directions of the coefficients are flat. Each costs a degree of freedom.
  [[nodiscard]] Index flat_directions() const { return terms().flat_directions(); }

  /// The precision over [intercept, slopes], as a dense matrix.
  [[nodiscard]] Eigen::MatrixX<Scalar> precision() const {
    return detail::with_memory(detail::Need::of(1 + inputs(), 1 + inputs()),
                               [&] { return detail::narrowed<Scalar>(terms().dense_precision()); });
  }

  // For the library's own use.
  [[nodiscard]] const detail::CoefficientPrior& terms() const { return parts_->coefficients; }

  /// The degrees of freedom of a prediction before any row. They may be negative.
  [[nodiscard]] double dof(Index outputs) const {
    return noise().dof() - static_cast<double>(flat_directions() + outputs - 1);
  }

  /// A model's number of outputs, given that of its data or 0.
  [[nodiscard]] Index checked_outputs(Index outputs) const {
    if (outputs != 0 && outputs_ != 0 && outputs != outputs_) {
      detail::fail("the prior is for ", outputs_, " outputs, but there are ", outputs);
    }
    return detail::checked_dimension("outputs", outputs != 0 ? outputs : outputs_, 1, Outputs);
  }

  /// `make` returns the prior on the coefficients, in about this much memory.
  template <std::invocable Make>
  Prior(detail::Need need, const NoisePrior& noise, const Make& make)
      : Prior(Parts(need, [&] { return detail::PriorParts{make(), noise}; })) {}

 private:
  template <Real, int, int>
  friend class Prior;

  using Parts = detail::Shared<detail::PriorParts>;

  explicit Prior(const Parts& parts) : parts_(parts) {
    detail::checked_count("inputs", inputs(), 0, Inputs);
    for (const Index stated : {terms().mean.cols(), noise().scatter_root().cols()}) {
      if (stated > 0 && outputs_ > 0 && stated != outputs_) {
        detail::fail("the mean's columns, the noise prior and the type must agree on the number ",
                     "of outputs, but one has ", outputs_, " and another ", stated);
      }
      outputs_ = std::max(outputs_, stated);
    }
  }

  static detail::CoefficientPrior ridge_terms(Index inputs, double precision, Intercept intercept) {
    if (!detail::is_non_negative(precision)) {
      detail::fail("precision must be finite and not negative, but it is ", precision);
    }
    detail::checked_dimension("inputs", inputs, 0, Inputs);
    return detail::independent_slopes(Eigen::VectorXd::Constant(inputs, precision), intercept);
  }

  template <int SummaryInputs>
  static detail::CoefficientPrior zellner_terms(
      const Summary<Scalar, SummaryInputs, Outputs>& summary, double g, Intercept intercept) {
    const Index size = 1 + summary.inputs();
    detail::Factor<> factor(size + summary.outputs(), intercept);
    detail::merge(factor, summary.state().factor);
    if (const auto column =
            detail::first_dependent_column(factor, size, summary.tally().roundings)) {
      detail::fail(
          "Zellner's prior needs inputs of full rank, but ",
          *column == 0 ? "the summary is empty" : detail::describe_dependence(*column - 1));
    }
    detail::CoefficientPrior coefficients;
    coefficients.inputs = summary.inputs();
    coefficients.intercept = intercept;
    coefficients.read_precision(factor, size);
    coefficients.pivots /= g;
    coefficients.pivots[0] = 0;
    coefficients.unit.row(0).tail(size - 1).setZero();
    coefficients.mean.setZero(size, summary.outputs());
    return coefficients;
  }

  /// With one output, a row serves as well as a column.
  template <RealMatrix Mean>
  static Eigen::MatrixXd mean_columns(const Mean& mean) {
    Eigen::MatrixXd columns = mean.template cast<double>();
    if (Outputs == 1 && columns.rows() == 1) {
      columns.resize(columns.size(), 1);
    }
    return columns;
  }

  Parts parts_;
  Index outputs_ = Outputs == Eigen::Dynamic ? 0 : Outputs;
};

}  // namespace linbayes
