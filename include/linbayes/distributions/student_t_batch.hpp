#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <random>
#include <utility>

#include "linbayes/detail/typed/arguments.hpp"
#include "linbayes/detail/typed/output.hpp"
#include "linbayes/distributions/student_t.hpp"

namespace linbayes {

/// One StudentT for each row, with shared degrees of freedom. Each call gives a vector of what
/// StudentT gives, and a quantile or an interval is solved for once.
template <Real Scalar = double>
class StudentTBatch {
 public:
  using Vector = Eigen::VectorX<Scalar>;

  StudentTBatch(detail::Unchecked /*tag*/, Vector location, Vector scale, double dof)
      : location_(std::move(location)), scale_(std::move(scale)), dof_(dof) {}

  /// 0 once either vector has been given away.
  [[nodiscard]] Index size() const { return std::min(location_.size(), scale_.size()); }

  [[nodiscard]] StudentT<Scalar> operator[](Index row) const {
    detail::check_index("row", row, size());
    return at(row);
  }

  // A temporary gives its vectors away, so that `model.predict(X).location()` cannot dangle.
  [[nodiscard]] const Vector& location() const& { return location_; }
  [[nodiscard]] Vector location() && { return std::move(location_); }
  [[nodiscard]] const Vector& scale() const& { return scale_; }
  [[nodiscard]] Vector scale() && { return std::move(scale_); }
  [[nodiscard]] double dof() const { return dof_; }

  [[nodiscard]] Vector mean() const { return detail::evaluated<Vector>(location_); }
  [[nodiscard]] Vector variance() const {
    return each([&](Index row) { return at(row).variance(); });
  }
  [[nodiscard]] Vector stddev() const {
    const double ratio = std::sqrt(detail::StandardT::variance(dof_));
    return each([&](Index row) { return detail::stretch(scale_[row], ratio); });
  }

  /// `values` has one entry for each row, here and below.
  template <RealMatrix Values>
  [[nodiscard]] Vector log_pdf(const Values& values) const {
    const Eigen::VectorXd checked = detail::checked_vector("values", values, size());
    const detail::StandardT shape = standard();
    return each([&](Index row) { return at(row).log_density(checked[row], shape); });
  }

  template <RealMatrix Values>
  [[nodiscard]] Vector pdf(const Values& values) const {
    Vector result = log_pdf(values);
    result = result.unaryExpr([](Scalar value) { return std::exp(value); });
    return result;
  }

  template <RealMatrix Values>
  [[nodiscard]] Vector cdf(const Values& values) const {
    const Eigen::VectorXd checked = detail::checked_vector("values", values, size());
    const detail::StandardT shape = standard();
    return each([&](Index row) { return at(row).probability(checked[row], shape); });
  }

  [[nodiscard]] Vector quantile(double p) const {
    detail::check_probability("p", p);
    return all_at(standard().quantile(p));
  }

  [[nodiscard]] Interval<Vector> interval(double level) const {
    detail::check_probability("level", level);
    const double half_width = standard().half_width(level);
    return {all_at(-half_width), all_at(half_width)};
  }

  /// An independent draw for each row. A model's joint distribution draws them with their shared
  /// coefficients and noise.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Vector sample(Engine& engine) const {
    detail::Variates variates(engine);
    return each([&](Index row) { return at(row).at(variates.student_t(dof_)); });
  }

 protected:
  template <std::invocable<Index> Function>
  [[nodiscard]] Vector each(Function function) const {
    Vector result =
        detail::with_memory(detail::Need::of(size()), [this] { return Vector(size()); });
    for (Index row = 0; row < size(); ++row) {
      result[row] = static_cast<Scalar>(function(row));
    }
    return result;
  }

 private:
  [[nodiscard]] detail::StandardT standard() const { return detail::StandardT(dof_); }
  [[nodiscard]] StudentT<Scalar> at(Index row) const {
    return {detail::Unchecked(), location_[row], scale_[row], dof_};
  }
  [[nodiscard]] Vector all_at(double z) const {
    return each([&](Index row) { return at(row).at(z); });
  }

  Vector location_;
  Vector scale_;
  double dof_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
