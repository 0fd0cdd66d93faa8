#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/base/owned.hpp"
#include "linbayes/distributions/student_t.hpp"

namespace linbayes {

/// A weighted mixture of Student-t distributions.
template <Real Scalar = double>
class MixtureT {
 public:
  struct Component {
    double weight;
    StudentT<Scalar> distribution;
  };

  /// The weights are positive, and add up to 1.
  MixtureT(detail::Unchecked /*tag*/, std::vector<Component> components)
      : components_(std::move(components)) {}

  [[nodiscard]] const std::vector<Component>& components() const& { return components_; }
  [[nodiscard]] std::vector<Component> components() && { return std::move(components_); }

  [[nodiscard]] Scalar mean() const { return static_cast<Scalar>(exact_mean()); }

  /// The components' variances, plus their disagreement.
  [[nodiscard]] Scalar variance() const { return static_cast<Scalar>(exact_variance()); }
  [[nodiscard]] Scalar stddev() const { return static_cast<Scalar>(std::sqrt(exact_variance())); }

  [[nodiscard]] Scalar pdf(double value) const { return std::exp(log_pdf(value)); }
  [[nodiscard]] Scalar log_pdf(double value) const {
    check_has_components();
    double largest = -detail::infinity;
    double sum = 0;
    for (const auto& [weight, t] : components_) {
      const double term = std::log(weight) + widen(t).log_pdf(value);
      if (detail::is_finite(term)) {
        sum =
            sum * std::exp(std::min(largest - term, 0.0)) + std::exp(std::min(term - largest, 0.0));
        largest = std::max(largest, term);
      } else if (term > 0) {
        return static_cast<Scalar>(term);
      }
    }
    return static_cast<Scalar>(largest + std::log(sum));
  }

  [[nodiscard]] Scalar cdf(double value) const {
    return static_cast<Scalar>(
        std::min(average([&](const StudentT<>& t) { return t.cdf(value); }), 1.0));
  }

  [[nodiscard]] Scalar quantile(double p) const {
    detail::check_probability("p", p);
    const double tail = std::min(p, 1 - p);
    return solve_tail(tail, p > 0.5 ? -1 : 1, shapes_at(tail));
  }

  /// The central interval that holds probability `level`.
  [[nodiscard]] Interval<Scalar> interval(double level) const {
    detail::check_probability("level", level);
    const double tail = (1 - level) / 2;
    const std::vector<Shape> shapes = shapes_at(tail);
    return {solve_tail(tail, 1, shapes), solve_tail(tail, -1, shapes)};
  }

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Scalar sample(Engine& engine) const {
    check_has_components();
    const Index chosen = detail::Variates(engine).choice(
        std::ssize(components_), [this](Index k) { return detail::item(components_, k).weight; });
    return detail::item(components_, chosen).distribution.sample(engine);
  }

 private:
  template <Real>
  friend class MixtureTBatch;

  void check_has_components() const {
    if (components_.empty()) {
      detail::fail_moved_from();
    }
  }

  /// In double, and mirrored if `side` is -1.
  static StudentT<> widen(const StudentT<Scalar>& t, double side = 1) {
    return {detail::Unchecked(), side * t.location(), t.scale(), t.dof()};
  }

  template <std::invocable<const StudentT<>&> Function>
  [[nodiscard]] double average(Function function) const {
    check_has_components();
    double sum = 0;
    for (const auto& [weight, t] : components_) {
      sum += weight * function(widen(t));
    }
    return sum;
  }

  [[nodiscard]] double exact_mean() const {
    check_has_components();
    const double first = components_.front().distribution.location();
    return first + average([&](const StudentT<>& t) { return t.location() - first; });
  }

  [[nodiscard]] double exact_variance() const {
    const double centre = exact_mean();
    return average(
        [&](const StudentT<>& t) { return t.variance() + detail::square(t.location() - centre); });
  }

  /// What a component's degrees of freedom decide, for all rows of a batch.
  struct Shape {
    detail::StandardT standard;
    double quantile;
  };

  [[nodiscard]] std::vector<Shape> shapes_at(double p) const {
    check_has_components();
    std::vector<Shape> shapes;
    detail::with_memory(detail::Need::of(std::ssize(components_), 3),
                        [&] { shapes.reserve(components_.size()); });
    for (const Component& component : components_) {
      const detail::StandardT standard(component.distribution.dof());
      shapes.push_back({standard, standard.quantile(p)});
    }
    return shapes;
  }

  /// The value with probability `tail` below it, or for `side` -1 above it. It lies among the
  /// components' own such values. Those too light to move the tail are left out.
  [[nodiscard]] Scalar solve_tail(double tail, double side,
                                  const std::vector<Shape>& shapes) const {
    const double lightest = detail::epsilon<> * tail;
    double lower = detail::infinity;
    double upper = -detail::infinity;
    double value = 0;
    auto shape = shapes.begin();
    for (const auto& [weight, t] : components_) {
      const double own = side * t.location() + detail::stretch(t.scale(), (shape++)->quantile);
      if (weight > lightest) {
        lower = std::min(lower, own);
        upper = std::max(upper, own);
        value += weight * own;
      }
    }
    return static_cast<Scalar>(side * (detail::is_finite(value)
                                           ? refine(tail, side, shapes, value, {lower, upper})
                                           : lower));
  }

  /// The cdf about one value. Its derivatives are by a unit that keeps them in range.
  struct Local {
    double below = 0;
    double density = 0;
    double slope = 0;  ///< Of the density.
    double bend = 0;
    double rate = 0;  ///< No component's density changes much within 1 / rate.
  };

  /// Of the mirrored mixture if `side` is -1.
  [[nodiscard]] Local local_at(double value, double unit, double side,
                               const std::vector<Shape>& shapes, double lightest) const {
    Local sums;
    for (std::size_t k = 0; k < shapes.size(); ++k) {
      const auto& [weight, t] = components_[k];
      const detail::StandardT& standard = shapes[k].standard;
      const double scale = t.scale();
      if (weight > lightest && scale > 0) {
        const double z = (value - side * t.location()) / scale;
        const double log_density = standard.log_pdf(z);
        const double ratio = unit / scale;
        const double density = weight * std::exp(log_density) * ratio;
        const auto [slope, bend] = standard.relative_derivatives(z);
        sums.below += weight * standard.cdf(z, log_density);
        sums.density += density;
        sums.slope += density * slope * ratio;
        sums.bend += density * bend * ratio * ratio;
        sums.rate = std::max(sums.rate, (std::abs(slope) + 1 + 1 / t.dof()) * ratio);
      } else if (weight > lightest) {
        sums.below += weight * widen(t, side).probability(value, standard);
        sums.rate = detail::infinity;
      }
    }
    return sums;
  }

  /// Householder's method of the third order on the log of the tail, which is nearly straight, with
  /// bisection as a guard.
  [[nodiscard]] double refine(double tail, double side, const std::vector<Shape>& shapes,
                              double value, Interval<double> bracket) const {
    auto [lower, upper] = bracket;
    value = lower < value && value < upper ? value : std::midpoint(lower, upper);
    for (double last_gap = detail::infinity; lower < value && value < upper;) {
      const double unit = upper - lower;
      const auto [below, density, slope, bend, rate] =
          local_at(value, unit, side, shapes, detail::epsilon<> * tail);
      const double gap = std::log(below / tail);
      const double newton = gap * below / density;
      // The log's next two derivatives, over its first, in units of Newton's step.
      const double second = newton * slope / density - gap;
      const double third = newton * newton * bend / density - gap * (3 * second + gap);
      const double factor = (1 - second / 2) / (1 - second + third / 6);
      const bool is_smooth = detail::is_below(factor - 1, 0.75);
      const double next = value - unit * newton * (is_smooth ? factor : 1);
      (gap < 0 ? lower : upper) = value;
      const bool is_inside = detail::is_finite(next) && lower <= next && next <= upper;
      // Between far components the density all but vanishes, and even a tiny gap gives a long step.
      if (std::abs(gap) < 1e-13 || next == value) {
        return value;
      }
      // The step leaves a gap of the fourth order, so a small one needs no check.
      const double reach = std::abs(gap) + rate * std::abs(newton);
      if (is_inside && is_smooth && detail::is_below(reach, 1e-2) &&
          std::abs(gap) * reach * reach * reach < 1e-14) {
        return next;
      }
      const bool gains =
          is_inside && std::abs(gap) < last_gap / 2 && next != lower && next != upper;
      value = gains ? next : std::midpoint(lower, upper);
      last_gap = std::abs(gap);
    }
    return value;
  }

  std::vector<Component> components_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
