#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <random>

#include "linbayes/detail/base/shared.hpp"
#include "linbayes/detail/typed/access.hpp"
#include "linbayes/detail/typed/draws.hpp"
#include "linbayes/detail/typed/predictions.hpp"

namespace linbayes {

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

  /// The value at each row of X.
  template <detail::BatchOf<Inputs> X>
  [[nodiscard]] Values evaluate(const X& x) const {
    const auto find = [this](const detail::Rows& rows) {
      Values values;
      detail::allocate_output(values, rows.size(), outputs());
      detail::evaluate_rows(state_->coefficients, state_->origin.data(), rows,
                            [&](const detail::Projected& block) {
                              detail::write_fitted(block, values.data(), rows.size());
                            });
      return values;
    };
    return detail::with_memory(
        detail::Need::of(detail::rows_of(x), outputs()) + detail::copy_of(x),
        [&] { return detail::with_rows(layout(), x, nullptr, Unweighted(), find); });
  }

  template <detail::RowOf<Inputs> X = detail::Braces>
  [[nodiscard]] Value evaluate_one(const X& x) const {
    const Index count = state_->coefficients.rows();
    detail::Scratch row(count);
    detail::read_shifted_row(layout(), x, {state_->origin.data(), 1}, row.data());
    return detail::tabulate<Value>(outputs(), 1, [&](Index output, Index /*column*/) {
      return state_->origin[count + output] +
             detail::dot(state_->coefficients.column(output), row.data(), count);
    });
  }

  /// The standard deviation of the noise that was drawn with it.
  [[nodiscard]] Value noise_stddev() const {
    return detail::tabulate<Value>(outputs(), 1, [&](Index output, Index /*column*/) {
      return detail::safe_norm(&state_->noise_root(output, 0), outputs(), outputs());
    });
  }

 private:
  friend detail::Access;

  struct State {
    detail::SharedPrior prior;
    detail::Vector origin;        ///< Of [1 X Y].
    detail::Matrix coefficients;  ///< The first is 0 without an intercept.
    detail::Matrix noise_root;
  };

  template <std::uniform_random_bit_generator Engine>
  DrawnFunction(const detail::PosteriorState& posterior, Engine& engine)
      : state_(posterior.peak(), [&] {
          const Index count = posterior.terms().size();
          const Index columns = posterior.outputs();
          State drawn{
              posterior.prior,
              detail::Vector::copy_of(detail::coefficient_origin(posterior), count + columns),
              {count, columns},
              {columns, columns}};
          detail::draw_from(posterior, engine, drawn.noise_root.data(), drawn.coefficients.data());
          return drawn;
        }) {}

  [[nodiscard]] Index outputs() const { return state_->coefficients.columns(); }
  [[nodiscard]] detail::Layout layout() const {
    return {state_->prior->coefficients.inputs, outputs(), state_->prior->coefficients.selection()};
  }

  detail::Shared<State> state_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
