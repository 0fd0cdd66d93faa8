#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <cmath>
#include <concepts>
#include <random>
#include <utility>

#include "linbayes/detail/math/scale_matrix.hpp"
#include "linbayes/distributions/student_t_batch.hpp"

namespace linbayes {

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

  /// The scale matrix is spread^2 times this one.
  MultivariateT(detail::Unchecked /*tag*/, Vector location, detail::SharedScale scale,
                double spread, double dof)
    requires(Size == Eigen::Dynamic)
      : location_(std::move(location)), scale_(std::move(scale)), spread_(spread), dof_(dof) {}

  [[nodiscard]] Index size() const { return location_.size(); }
  [[nodiscard]] const Vector& location() const& { return location_; }
  [[nodiscard]] Vector location() && { return std::move(location_); }
  [[nodiscard]] double dof() const { return dof_; }
  [[nodiscard]] Matrix scale_matrix() const {
    return detail::with_memory(3 * detail::Need::of(size(), size()), [this]() -> Matrix {
      if constexpr (Size == Eigen::Dynamic) {
        if (scale_) {
          Root matrix(size(), size());
          scale_->write_matrix(spread_, matrix.data());
          return detail::narrowed<Scalar>(std::move(matrix));
        }
      }
      return root_.lazyProduct(root_.transpose()).template cast<Scalar>();
    });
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
    const double scale = with_memory(
        [&] { return scale_ ? spread_ * scale_->marginal(j) : detail::row_length(root_, j); });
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

    const auto [length, log_determinant] = with_memory([&] { return distance(z.data()); });
    return static_cast<Scalar>(detail::is_finite(length)
                                   ? detail::StandardT(dof_).log_pdf(length, size()) -
                                         log_determinant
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
    return with_memory([&] {
      detail::Scratch normals(scale_ ? scale_->width() : size());
      for (double& normal : normals) {
        normal = variates.normal() * spread_ / divisor;
      }
      Exact deviation = Exact::Zero(size());
      if (scale_) {
        scale_->multiply(normals.data(), deviation.data());
      }
      for (Index j = 0; !scale_ && j < size(); ++j) {
        deviation += normals[j] * root_.col(j);
      }
      return Vector((location_.template cast<double>() + deviation).template cast<Scalar>());
    });
  }

 private:
  using Exact = Eigen::Matrix<double, Size, 1>;

  template <std::invocable Call>
  [[nodiscard]] auto with_memory(const Call& call) const {
    return detail::with_memory(
        [this] {
          return detail::Need{scale_ ? scale_->footprint() : 0} + detail::Need::of(size(), 4);
        },
        call);
  }

  /// It uses up the deviation.
  [[nodiscard]] detail::Distance distance(double* deviation) const {
    if (!detail::all_finite(deviation, size())) {
      return detail::without_mass;
    }
    if (!scale_) {
      return detail::distance_by_triangle(root_.data(), size(), deviation);
    }
    if (spread_ == 0) {
      return detail::count_nonzero(deviation, size()) > 0 ? detail::without_mass
                                                          : detail::Distance{0, -detail::infinity};
    }
    const auto [length, log_determinant] = scale_->distance(deviation);
    return {length / spread_, log_determinant + static_cast<double>(size()) * std::log(spread_)};
  }

  Vector location_;
  Root root_;
  detail::SharedScale scale_;  ///< If set, it stands for the root.
  double spread_ = 1;
  double dof_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
