#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/distributions/multivariate_t.hpp"

namespace linbayes {

/// One MultivariateT for each row: the predictions of a model with many outputs.
template <Real Scalar = double, int Outputs = Eigen::Dynamic>
class MultivariateTBatch {
 public:
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs>;
  using Root = typename MultivariateT<Scalar, Outputs>::Root;

  /// The root of row i's scale matrix is spreads[i] * root.
  MultivariateTBatch(detail::Unchecked /*tag*/, Matrix location, Eigen::VectorX<Scalar> spreads,
                     Root root, double dof)
      : location_(std::move(location)),
        spreads_(std::move(spreads)),
        root_(std::move(root)),
        dof_(dof) {}

  [[nodiscard]] Index size() const { return location_.rows(); }
  [[nodiscard]] const Matrix& location() const& { return location_; }
  [[nodiscard]] Matrix location() && { return std::move(location_); }
  [[nodiscard]] double dof() const { return dof_; }

  [[nodiscard]] MultivariateT<Scalar, Outputs> operator[](Index row) const {
    detail::check_index("row", row, size());
    return detail::with_memory(
        detail::Need::of(root_.size()), [&]() -> MultivariateT<Scalar, Outputs> {
          return {detail::Unchecked(), location_.row(row).transpose(), spreads_[row] * root_, dof_};
        });
  }

  /// One output, at every row.
  [[nodiscard]] StudentTBatch<Scalar> marginal(Index output) const {
    detail::check_index("output", output, location_.cols());
    const auto scale = static_cast<Scalar>(detail::row_length(root_, output));
    return detail::with_memory(detail::Need::of(size(), 2), [&]() -> StudentTBatch<Scalar> {
      return {detail::Unchecked(), location_.col(output), spreads_ * scale, dof_};
    });
  }

 private:
  Matrix location_;
  Eigen::VectorX<Scalar> spreads_;
  Root root_;
  double dof_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
