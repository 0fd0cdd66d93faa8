#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/detail/typed/arguments.hpp"
#include "linbayes/detail/typed/output.hpp"
#include "linbayes/distributions/inverse_gamma.hpp"

namespace linbayes {

/// The distribution of the noise covariance S of m outputs, with density in proportion to
/// |S|^-((dof + m + 1) / 2) e^(-trace(scatter S^-1) / 2). For one output it is
/// InverseGamma(dof / 2, scatter / 2).
class InverseWishart {
 public:
  template <RealMatrix Scatter>
  InverseWishart(double dof, const Scatter& scatter)
      : dof_(dof), scatter_(detail::evaluated<Eigen::MatrixXd>(scatter.template cast<double>())) {
    if (size() == 0 || scatter_.cols() != size() ||
        !detail::all_finite(scatter_.data(), scatter_.size())) {
      detail::fail("scatter must be a finite square matrix; it is ", size(), " x ",
                   scatter_.cols());
    }
    if (!detail::is_positive(marginal_dof())) {
      detail::fail("an InverseWishart of ", size(), " outputs needs a finite dof above ",
                   size() - 1, ", but it is ", dof);
    }
  }

  [[nodiscard]] Index size() const { return scatter_.rows(); }
  [[nodiscard]] double dof() const { return dof_; }
  [[nodiscard]] const Eigen::MatrixXd& scatter() const& { return scatter_; }
  [[nodiscard]] Eigen::MatrixXd scatter() && { return std::move(scatter_); }
  [[nodiscard]] Eigen::MatrixXd mode() const {
    return scaled(1 / (dof_ + static_cast<double>(size()) + 1));
  }

  /// Infinite unless dof exceeds m + 1.
  [[nodiscard]] Eigen::MatrixXd mean() const {
    return scaled(marginal_dof() > 2 ? 1 / (marginal_dof() - 2) : detail::infinity);
  }

  /// The noise variance of one output.
  [[nodiscard]] InverseGamma marginal(Index output) const {
    detail::check_index("output", output, size());
    return {marginal_dof() / 2, scatter_.data()[output * (size() + 1)] / 2};
  }

 private:
  [[nodiscard]] Eigen::MatrixXd scaled(double ratio) const {
    return detail::tabulate<Eigen::MatrixXd>(size(), size(), [&](Index i, Index j) {
      return detail::stretch(scatter_.data()[j * size() + i], ratio);
    });
  }

  [[nodiscard]] double marginal_dof() const { return dof_ - static_cast<double>(size() - 1); }

  double dof_;
  Eigen::MatrixXd scatter_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
