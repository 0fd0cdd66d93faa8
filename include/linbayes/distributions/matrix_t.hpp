#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/distributions/multivariate_t.hpp"

namespace linbayes {

/// The matrix t distribution: the coefficients of a model with many outputs, a column for each.
template <Real Scalar = double, int Outputs = Eigen::Dynamic>
class MatrixT {
 public:
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs>;
  using OutputRoot = typename MultivariateT<Scalar, Outputs>::Root;

  /// The scale matrix among the rows, and the triangular root of that among the outputs.
  MatrixT(detail::Unchecked /*tag*/, Matrix location, detail::SharedScale row_scale,
          OutputRoot output_root, double dof)
      : location_(std::move(location)),
        row_scale_(std::move(row_scale)),
        output_root_(std::move(output_root)),
        dof_(dof) {}

  [[nodiscard]] const Matrix& location() const& { return location_; }
  [[nodiscard]] Matrix location() && { return std::move(location_); }

  /// The degrees of freedom of each row, column and entry.
  [[nodiscard]] double dof() const { return dof_; }

  /// All coefficients of one output.
  [[nodiscard]] MultivariateT<Scalar> column(Index output) const {
    detail::check_index("output", output, location_.cols());
    return detail::with_memory(detail::Need::of(location_.rows()), [&]() -> MultivariateT<Scalar> {
      return {detail::Unchecked(), location_.col(output), row_scale_,
              detail::row_length(output_root_, output), dof_};
    });
  }

  /// One coefficient, across the outputs.
  [[nodiscard]] MultivariateT<Scalar, Outputs> row(Index j) const {
    detail::check_index("the coefficient", j, location_.rows());
    return detail::with_memory(detail::Need{row_scale_->footprint()},
                               [&]() -> MultivariateT<Scalar, Outputs> {
                                 return {detail::Unchecked(), location_.row(j).transpose(),
                                         output_root_ * row_scale_->marginal(j), dof_};
                               });
  }

  [[nodiscard]] StudentT<Scalar> marginal(Index j, Index output) const {
    return row(j).marginal(output);
  }

 private:
  Matrix location_;
  detail::SharedScale row_scale_;
  OutputRoot output_root_;
  double dof_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
