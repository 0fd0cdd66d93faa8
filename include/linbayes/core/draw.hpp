#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "linbayes/core/accumulator.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/projection.hpp"
#include "linbayes/detail/shared.hpp"
#include "linbayes/detail/variates.hpp"

namespace linbayes {

namespace detail {

/// Turns the root of the noise covariance's estimate into the root of a draw of that covariance,
/// by Bartlett's decomposition. `dof` is that of a prediction.
template <class Root, class Engine>
void draw_noise_root(Root& root, double dof, Variates<Engine>& variates) {
  // root T^-1, where T is lower triangular and T'T is Wishart, over dof.
  for (Index j = root.cols() - 1; j >= 0 && is_finite(dof); --j) {
    for (Index i = j + 1; i < root.cols(); ++i) {
      root.col(j) -= variates.normal() / std::sqrt(dof) * root.col(i);
    }
    const double own_dof = dof + static_cast<double>(j);
    root.col(j) /= variates.chi_ratio(own_dof) * std::sqrt(own_dof / dof);
  }
}

/// Draws coefficients about the factor's origin, given the noise: a column of `count` for each
/// output.
template <int Columns, class Root, class Engine>
void draw_coefficients(const Factor<Columns>& factor, Index count, const Root& noise_root,
                       Variates<Engine>& variates, double* coefficients) {
  for (Index i = 0; i < count; ++i) {
    const double spread = std::sqrt(reciprocal_pivot(factor.view(), i));
    for (Index output = noise_root.cols() - 1; output >= 0; --output) {
      const double z = spread * variates.normal();
      coefficients[output * count + i] = factor.unit(i, count + output);
      for (Index later = output; later < noise_root.cols(); ++later) {
        coefficients[later * count + i] += noise_root(later, output) * z;
      }
    }
  }
  for (Index output = 0; output < noise_root.cols(); ++output) {
    factor.back_substitute(count, coefficients + output * count);
  }
}

}  // namespace detail

/// One draw from a posterior. With fixed sizes it holds no heap memory.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
struct Draw {
  /// [intercept, slopes], with a column for each output.
  Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs, Eigen::ColMajor,
                Inputs == Eigen::Dynamic ? Eigen::Dynamic : std::max(1 + Inputs, 2), Outputs>
      coefficients;

  /// With many outputs, their covariance.
  detail::ByOutputs<Outputs, Scalar, Eigen::Matrix<Scalar, Outputs, Outputs>> noise_variance;
};

/// A whole noise-free function drawn from a posterior. It is held about the data's own origin, so
/// large offsets cost no digits.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class DrawnFunction {
 public:
  using Values = Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs>;
  using Value = detail::ByOutputs<Outputs, Scalar, Eigen::Matrix<Scalar, Outputs, 1>>;
  using NoiseRoot = Eigen::Matrix<double, Outputs, Outputs>;

  DrawnFunction(detail::Unchecked /*tag*/, const detail::CoefficientPrior& prior,
                const double* origin, Eigen::MatrixXd coefficients, NoiseRoot noise_root)
      : parts_(detail::Need::of(coefficients.size(), 3), [&] {
          const detail::ConstVectorMap all(origin, coefficients.rows() + coefficients.cols());
          return Parts{prior.inputs, prior.kept, all, std::move(coefficients),
                       std::move(noise_root)};
        }) {}

  /// The value at each row of X.
  template <detail::BatchOf<Inputs> X>
  [[nodiscard]] Values evaluate(const X& x) const {
    return detail::with_memory(
        detail::Need::of(x.rows(), layout().outputs) + detail::copy_of(x), [&] {
          return detail::with_rows(layout(), x, nullptr, Unweighted(),
                                   [this](const detail::Rows& rows) { return evaluate(rows); });
        });
  }

  template <detail::RowOf<Inputs> X>
  [[nodiscard]] Value evaluate_one(const X& x) const {
    detail::Scratch storage(count());
    detail::read_shifted_row(layout(), x, {parts_->origin.data(), 1}, storage.data());
    Eigen::Matrix<Scalar, Outputs, 1> values;
    detail::with_memory(detail::Need::of(layout().outputs),
                        [&] { values.resize(layout().outputs); });
    for (Index output = 0; output < values.size(); ++output) {
      values[output] = static_cast<Scalar>(
          parts_->origin[count() + output] +
          parts_->coefficients.col(output).dot(detail::ConstVectorMap(storage.data(), count())));
    }
    return detail::by_outputs<Outputs>(values);
  }

  /// The standard deviation of the noise that was drawn with it.
  [[nodiscard]] Value noise_stddev() const {
    return detail::by_outputs<Outputs>(parts_->noise_root.rowwise().norm().template cast<Scalar>());
  }

 private:
  struct Parts {
    Index inputs;
    std::vector<Index> kept;
    Eigen::VectorXd origin;        ///< Of [1 X Y].
    Eigen::MatrixXd coefficients;  ///< The first is 0 without an intercept.
    NoiseRoot noise_root;
  };

  [[nodiscard]] Index count() const { return parts_->coefficients.rows(); }
  [[nodiscard]] detail::Layout layout() const {
    return {parts_->inputs,
            parts_->coefficients.cols(),
            {count() - 1, parts_->kept.empty() ? nullptr : parts_->kept.data()}};
  }

  [[nodiscard]] Values evaluate(const detail::Rows& rows) const {
    Values values(rows.size(), parts_->coefficients.cols());
    detail::Block block(rows.size(), count());
    block.for_each_view(0, rows.size(), [&](Index first, detail::BlockView view) {
      rows.pack(first, {parts_->origin.data(), 1}, view, block.row_scales());
      for (Index output = 0; output < values.cols(); ++output) {
        std::fill_n(block.leverages(), block.capacity(), 0.0);
        detail::dispatch<detail::SubtractFit>(block.leverages(), view,
                                              &parts_->coefficients(0, output));
        const detail::ConstVectorMap negated(block.leverages(), view.rows);
        if (!detail::is_finite(negated.sum())) {
          detail::fail_prediction(rows);
        }
        values.col(output).segment(first, view.rows) =
            (parts_->origin[count() + output] - negated.array()).template cast<Scalar>();
      }
    });
    return values;
  }

  detail::Shared<Parts> parts_;
};

}  // namespace linbayes
