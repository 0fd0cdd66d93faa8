#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <cmath>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/math/standard_gamma.hpp"
#include "linbayes/distributions/interval.hpp"
#include "linbayes/distributions/known_noise.hpp"

namespace linbayes {

/// The distribution of a noise variance, with density in proportion to s2^-(shape + 1) e^(-scale /
/// s2). Known noise is its limit of infinite shape, and an exact fit its limit of scale 0. Both are
/// point masses.
class InverseGamma {
 public:
  InverseGamma(double shape, double scale)
      : shape_(shape), scale_(scale), estimate_(scale / shape) {
    if (!detail::is_positive(shape) || !detail::is_non_negative(scale)) {
      detail::fail("InverseGamma needs a positive shape and a scale that is not negative, both ",
                   "finite, but they are ", shape, " and ", scale,
                   "; for the prior 1 / s2, use UnknownNoise()");
    }
  }

  explicit InverseGamma(KnownNoise noise)
      : shape_(detail::infinity), scale_(detail::infinity), estimate_(noise.variance()) {}

  [[nodiscard]] double shape() const { return shape_; }
  [[nodiscard]] double scale() const { return scale_; }

  /// scale / shape: the point estimate that predictions use. It lies between mode and mean.
  [[nodiscard]] double estimate() const { return estimate_; }
  [[nodiscard]] double mode() const { return estimate_ / (1 + 1 / shape_); }

  /// Infinite for a shape of 1 or less.
  [[nodiscard]] double mean() const {
    if (is_point()) {
      return estimate_;
    }
    return shape_ > 1 ? scale_ / (shape_ - 1) : detail::infinity;
  }

  /// Infinite for a shape of 2 or less.
  [[nodiscard]] double stddev() const {
    if (is_point()) {
      return 0;
    }
    return shape_ > 2 ? mean() / std::sqrt(shape_ - 2) : detail::infinity;
  }
  [[nodiscard]] double variance() const { return detail::square(stddev()); }

  [[nodiscard]] double log_pdf(double value) const {
    detail::check_not_nan("value", value);
    if (is_point()) {
      return value == estimate_ ? detail::infinity : -detail::infinity;
    }
    const double ratio = scale_ / value;
    if (!detail::is_positive(ratio)) {
      return -detail::infinity;
    }
    return standard().log_pdf(ratio) + std::log(ratio) - std::log(value);
  }

  [[nodiscard]] double pdf(double value) const { return std::exp(log_pdf(value)); }

  [[nodiscard]] double cdf(double value) const {
    detail::check_not_nan("value", value);
    if (is_point()) {
      return value < estimate_ ? 0 : 1;
    }
    const double ratio = scale_ / value;
    return value > 0 && detail::is_finite(ratio) ? standard().upper_tail(ratio) : 0;
  }

  [[nodiscard]] double quantile(double p) const {
    detail::check_probability("p", p);
    if (is_point()) {
      return estimate_;
    }
    if (p == 0 || p == 1) {
      return p == 0 ? 0 : detail::infinity;
    }
    return scale_ / standard().upper_quantile(p);
  }

  /// The interval that holds probability `level` and leaves equal tails.
  [[nodiscard]] Interval<double> interval(double level) const {
    detail::check_probability("level", level);
    return {quantile((1 - level) / 2), quantile((1 + level) / 2)};
  }

 private:
  [[nodiscard]] detail::StandardGamma standard() const { return detail::StandardGamma(shape_); }
  [[nodiscard]] bool is_point() const { return !detail::is_finite(shape_) || scale_ == 0; }

  double shape_;
  double scale_;
  double estimate_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
