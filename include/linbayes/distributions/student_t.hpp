#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <cmath>
#include <random>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/math/standard_t.hpp"
#include "linbayes/detail/math/variates.hpp"
#include "linbayes/distributions/interval.hpp"

namespace linbayes {

/// Student's t distribution. Infinite degrees of freedom make it a normal, and scale 0 a point
/// mass.
template <Real Scalar = double>
class StudentT {
 public:
  StudentT(Scalar location, Scalar scale, double dof)
      : StudentT(detail::Unchecked(), location, scale, dof) {
    if (!detail::is_finite(location) || !detail::is_non_negative(scale)) {
      detail::fail("location must be finite, and scale finite and not negative, but they are ",
                   location, " and ", scale);
    }
    detail::StandardT::check_dof(dof);
  }

  StudentT(detail::Unchecked /*tag*/, double location, double scale, double dof)
      : location_(narrow(location)), scale_(narrow(scale)), dof_(dof) {}

  [[nodiscard]] Scalar location() const { return location_; }

  /// The width parameter. It is less than the standard deviation.
  [[nodiscard]] Scalar scale() const { return scale_; }
  [[nodiscard]] double dof() const { return dof_; }

  /// The location. With 1 degree of freedom or fewer, that is a mean only by symmetry.
  [[nodiscard]] Scalar mean() const { return location_; }

  /// Infinite with 2 degrees of freedom or fewer. Intervals are finite all the same.
  [[nodiscard]] Scalar variance() const { return narrow(detail::square(stddev())); }
  [[nodiscard]] Scalar stddev() const {
    return narrow(detail::stretch(scale_, std::sqrt(detail::StandardT::variance(dof_))));
  }

  [[nodiscard]] Scalar pdf(double value) const {
    return narrow(std::exp(log_density(value, standard())));
  }
  [[nodiscard]] Scalar log_pdf(double value) const {
    return narrow(log_density(value, standard()));
  }

  [[nodiscard]] Scalar cdf(double value) const { return narrow(probability(value, standard())); }

  [[nodiscard]] Scalar quantile(double p) const {
    detail::check_probability("p", p);
    return at(standard().quantile(p));
  }

  /// The central interval that holds probability `level`.
  [[nodiscard]] Interval<Scalar> interval(double level) const {
    detail::check_probability("level", level);
    const double half_width = standard().half_width(level);
    return {at(-half_width), at(half_width)};
  }

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Scalar sample(Engine& engine) const {
    return at(detail::Variates(engine).student_t(dof_));
  }

 private:
  template <Real>
  friend class StudentTBatch;
  template <Real>
  friend class MixtureT;

  static Scalar narrow(double value) { return static_cast<Scalar>(value); }
  [[nodiscard]] detail::StandardT standard() const { return detail::StandardT(dof_); }

  /// The value z scales from the location.
  [[nodiscard]] Scalar at(double z) const { return narrow(location_ + detail::stretch(scale_, z)); }

  [[nodiscard]] double log_density(double value, const detail::StandardT& shape) const {
    detail::check_not_nan("value", value);
    if (scale_ == 0) {
      return value == location_ ? detail::infinity : -detail::infinity;
    }
    const double scale = scale_;
    return shape.log_pdf((value - location_) / scale) - std::log(scale);
  }

  [[nodiscard]] double probability(double value, const detail::StandardT& shape) const {
    detail::check_not_nan("value", value);
    if (scale_ == 0) {
      return value < location_ ? 0 : 1;
    }
    return shape.cdf((value - location_) / scale_);
  }

  Scalar location_;
  Scalar scale_;
  double dof_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
