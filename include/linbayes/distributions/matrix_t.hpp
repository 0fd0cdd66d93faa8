#pragma once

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

  /// The triangular roots of the scale matrices among the rows and among the outputs.
  MatrixT(detail::Unchecked /*tag*/, Matrix location, Eigen::MatrixXd row_root,
          OutputRoot output_root, double dof)
      : location_(std::move(location)),
        row_root_(std::move(row_root)),
        output_root_(std::move(output_root)),
        dof_(dof) {}

  [[nodiscard]] const Matrix& location() const& { return location_; }
  [[nodiscard]] Matrix location() && { return std::move(location_); }

  /// The degrees of freedom of each row, column and entry.
  [[nodiscard]] double dof() const { return dof_; }

  /// All coefficients of one output.
  [[nodiscard]] MultivariateT<Scalar> column(Index output) const {
    detail::check_index("output", output, location_.cols());
    return detail::with_memory(detail::Need::of(row_root_.size()), [&]() -> MultivariateT<Scalar> {
      return {detail::Unchecked(), location_.col(output),
              row_root_ * detail::safe_norm(output_root_.row(output)), dof_};
    });
  }

  /// One coefficient, across the outputs.
  [[nodiscard]] MultivariateT<Scalar, Outputs> row(Index j) const {
    detail::check_index("the coefficient", j, location_.rows());
    return detail::with_memory(detail::Need::of(output_root_.size()),
                               [&]() -> MultivariateT<Scalar, Outputs> {
                                 return {detail::Unchecked(), location_.row(j).transpose(),
                                         output_root_ * detail::safe_norm(row_root_.row(j)), dof_};
                               });
  }

  [[nodiscard]] StudentT<Scalar> marginal(Index j, Index output) const {
    return row(j).marginal(output);
  }

 private:
  Matrix location_;
  Eigen::MatrixXd row_root_;
  OutputRoot output_root_;
  double dof_;
};

}  // namespace linbayes
