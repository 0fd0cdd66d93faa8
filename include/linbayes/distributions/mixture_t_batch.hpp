#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <random>
#include <utility>
#include <vector>

#include "linbayes/distributions/mixture_t.hpp"
#include "linbayes/distributions/student_t_batch.hpp"

namespace linbayes {

/// One MixtureT for each row. Each call gives a vector of what MixtureT gives.
template <Real Scalar = double>
class MixtureTBatch {
 public:
  using Vector = Eigen::VectorX<Scalar>;

  struct Component {
    double weight;
    StudentTBatch<Scalar> distribution;
  };

  MixtureTBatch(detail::Unchecked /*tag*/, std::vector<Component> components)
      : components_(std::move(components)) {}

  [[nodiscard]] Index size() const {
    return components_.empty() ? 0 : components_.front().distribution.size();
  }

  [[nodiscard]] MixtureT<Scalar> operator[](Index row) const {
    detail::check_index("row", row, size());
    MixtureT<Scalar> result = blank();
    fill(result, row);
    return result;
  }

  [[nodiscard]] Vector mean() const {
    return each([](const One& one, Index) { return one.mean(); });
  }
  [[nodiscard]] Vector variance() const {
    return each([](const One& one, Index) { return one.variance(); });
  }
  [[nodiscard]] Vector stddev() const {
    return each([](const One& one, Index) { return one.stddev(); });
  }

  template <RealMatrix Values>
  [[nodiscard]] Vector log_pdf(const Values& values) const {
    return at_values(&One::log_pdf, values);
  }

  template <RealMatrix Values>
  [[nodiscard]] Vector pdf(const Values& values) const {
    return at_values(&One::pdf, values);
  }

  template <RealMatrix Values>
  [[nodiscard]] Vector cdf(const Values& values) const {
    return at_values(&One::cdf, values);
  }

  [[nodiscard]] Vector quantile(double p) const {
    detail::check_probability("p", p);
    return solve_tails(std::min(p, 1 - p), p > 0.5 ? -1 : 1);
  }

  [[nodiscard]] Interval<Vector> interval(double level) const {
    detail::check_probability("level", level);
    return {solve_tails((1 - level) / 2, 1), solve_tails((1 - level) / 2, -1)};
  }

  /// An independent draw for each row.
  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] Vector sample(Engine& engine) const {
    return each([&](const One& one, Index) { return one.sample(engine); });
  }

 private:
  using One = MixtureT<Scalar>;

  /// With the weights and the degrees of freedom, which all rows share.
  [[nodiscard]] One blank() const {
    std::vector<typename One::Component> standard;
    detail::with_memory(detail::Need::of(std::ssize(components_), 4),
                        [&] { standard.reserve(components_.size()); });
    for (const auto& [weight, batch] : components_) {
      standard.push_back({weight, {detail::Unchecked(), 0, 1, batch.dof()}});
    }
    return {detail::Unchecked(), std::move(standard)};
  }

  void fill(One& one, Index row) const {
    for (std::size_t k = 0; k < components_.size(); ++k) {
      one.components_[k].distribution = components_[k].distribution[row];
    }
  }

  template <std::invocable<const One&, Index> Function>
  [[nodiscard]] Vector each(Function function) const {
    Vector result =
        detail::with_memory(detail::Need::of(size()), [this] { return Vector(size()); });
    One one = blank();
    for (Index row = 0; row < size(); ++row) {
      fill(one, row);
      result[row] = function(one, row);
    }
    return result;
  }

  template <RealMatrix Values>
  [[nodiscard]] Vector at_values(Scalar (One::*function)(double) const,
                                 const Values& values) const {
    const Eigen::VectorXd checked = detail::checked_vector("values", values, size());
    return each([&](const One& one, Index row) { return (one.*function)(checked[row]); });
  }

  [[nodiscard]] Vector solve_tails(double tail, double side) const {
    const auto shapes = blank().shapes_at(tail);
    return each([&](const One& one, Index) { return one.solve_tail(tail, side, shapes); });
  }

  std::vector<Component> components_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
