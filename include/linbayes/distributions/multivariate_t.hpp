#pragma once

#include <Eigen/Core>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>

#include "linbayes/detail/lazy.hpp"
#include "linbayes/detail/products.hpp"
#include "linbayes/distributions/student_t_batch.hpp"

namespace linbayes {

namespace detail {

/// A root that is too large to form unless it is needed whole.
struct DeferredRoot {
  std::function<double(Index)> marginal_scale;
  std::function<Eigen::MatrixXd()> make;
  std::function<Eigen::MatrixXd()> make_matrix;  ///< If there is a faster way than by the root.
  Lazy<Eigen::MatrixXd> root;
};

}  // namespace detail

/// The multivariate t distribution. Infinite degrees of freedom make it a normal.
template <Real Scalar = double, int Size = Eigen::Dynamic>
class MultivariateT {
 public:
  using Vector = Eigen::Matrix<Scalar, Size, 1>;
  using Matrix = Eigen::Matrix<Scalar, Size, Size>;
  using Root = Eigen::Matrix<double, Size, Size>;

  /// The scale matrix is root * root', and `root` is upper or lower triangular. The root keeps the
  /// digits that the matrix would lose when components are strongly correlated.
  MultivariateT(detail::Unchecked /*tag*/, Vector location, Root root, double dof)
      : location_(std::move(location)), root_(std::move(root)), dof_(dof) {}

  MultivariateT(detail::Unchecked /*tag*/, Vector location,
                const std::shared_ptr<detail::DeferredRoot>& root, double dof)
    requires(Size == Eigen::Dynamic)
      : location_(std::move(location)), deferred_(root), dof_(dof) {}

  [[nodiscard]] Index size() const { return location_.size(); }
  [[nodiscard]] const Vector& location() const& { return location_; }
  [[nodiscard]] Vector location() && { return std::move(location_); }
  [[nodiscard]] double dof() const { return dof_; }
  [[nodiscard]] Matrix scale_matrix() const {
    if constexpr (Size != Eigen::Dynamic) {
      return root_.lazyProduct(root_.transpose()).template cast<Scalar>();
    } else {
      return detail::with_memory(2 * detail::Need::of(size(), size()), [this] {
        return detail::narrowed<Scalar>(deferred_ && deferred_->make_matrix
                                            ? deferred_->make_matrix()
                                            : detail::times_transpose(root()));
      });
    }
  }

  /// The location. With 1 degree of freedom or fewer, that is a mean only by symmetry.
  [[nodiscard]] Vector mean() const { return detail::evaluated<Vector>(location_); }

  /// Infinite with 2 degrees of freedom or fewer.
  [[nodiscard]] Matrix covariance() const {
    const double ratio = detail::StandardT::variance(dof_);
    Matrix result = scale_matrix();
    result = result.unaryExpr(
        [ratio](Scalar entry) { return static_cast<Scalar>(detail::stretch(entry, ratio)); });
    return result;
  }

  [[nodiscard]] StudentT<Scalar> marginal(Index j) const {
    detail::check_index("the component", j, size());
    const double scale = detail::with_memory(detail::Need::of(size(), 32), [&] {
      return deferred_ ? deferred_->marginal_scale(j) : detail::safe_norm(root_.row(j));
    });
    return {detail::Unchecked(), location_[j], scale, dof_};
  }

  [[nodiscard]] StudentTBatch<Scalar> marginals() const {
    auto scales = detail::evaluated<Eigen::VectorX<Scalar>>(location_);
    for (Index j = 0; j < size(); ++j) {
      scales[j] = marginal(j).scale();
    }
    return {detail::Unchecked(), detail::evaluated<Eigen::VectorX<Scalar>>(location_),
            std::move(scales), dof_};
  }

  /// If the scale matrix is singular, this is infinite where the mass lies and -infinity elsewhere.
  template <RealVector Value>
  [[nodiscard]] Scalar log_pdf(const Value& value) const {
    detail::check_size("value", value, size());
    auto z = detail::evaluated<Exact>(Exact::Zero(size()));
    detail::copy_values(value, detail::Selection{size()}, z.data());
    z -= location_.template cast<double>();
    for (const double& entry : z) {
      detail::check_not_nan("value", entry);
    }

    const Root& triangle = root();
    const bool lower = triangle.isLowerTriangular(0);
    double log_determinant = 0;
    bool has_mass = detail::all_finite(z);
    for (Index step = 0; step < size() && has_mass; ++step) {
      const Index j = lower ? step : size() - 1 - step;
      const Index rest = size() - 1 - step;
      const Index start = lower ? j + 1 : 0;
      const double diagonal = triangle(j, j);
      has_mass = diagonal != 0 || z[j] == 0;
      z[j] = diagonal != 0 ? z[j] / diagonal : 0;
      log_determinant += std::log(std::abs(diagonal));
      for (Index i = start; i < start + rest; ++i) {
        z[i] -= z[j] * triangle(i, j);
      }
    }
    return static_cast<Scalar>(
        has_mass ? detail::StandardT(dof_).log_pdf(detail::safe_norm(z), size()) - log_determinant
                 : -detail::infinity);
  }

  template <RealVector Value>
  [[nodiscard]] Scalar pdf(const Value& value) const {
    return std::exp(log_pdf(value));
  }

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Vector sample(Engine& engine) const {
    detail::Variates variates(engine);
    const double divisor = variates.chi_ratio(dof_);
    auto draw = detail::evaluated<Exact>(location_.template cast<double>());
    for (Index j = 0; j < size(); ++j) {
      draw += variates.normal() / divisor * root().col(j);
    }
    return detail::evaluated<Vector>(draw.template cast<Scalar>());
  }

 private:
  using Exact = Eigen::Matrix<double, Size, 1>;

  [[nodiscard]] const Root& root() const {
    if constexpr (Size == Eigen::Dynamic) {
      return detail::with_memory(3 * detail::Need::of(size(), size()), [this]() -> const Root& {
        return deferred_ ? deferred_->root.get(deferred_->make) : root_;
      });
    } else {
      return root_;
    }
  }

  Vector location_;
  Root root_;
  std::shared_ptr<const detail::DeferredRoot> deferred_;  ///< If set, it stands for the root.
  double dof_;
};

}  // namespace linbayes
