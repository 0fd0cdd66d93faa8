#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/kernels/loops.hpp"
#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// The clamped B-splines B_1, B_2, ... of one input. B_0 is left out, since all together add up to
/// the constant. Past the end knots they go on as straight lines.
class Splines {
 public:
  static constexpr Index largest_degree = 15;

  /// If `cumulative`, function j is B_j + B_j+1 + ..., so its coefficient is a step between
  /// neighbouring B-splines' coefficients.
  Splines(Vector knots, Index degree, bool cumulative)
      : knots_(std::move(knots)), degree_(degree), cumulative_(cumulative) {
    check_index("a spline's degree", degree, largest_degree + 1);
    checked_count("knots", knots_.size(), 2);
    checked_width("basis functions", size());
    for (Index i = 1; i < knots_.size(); ++i) {
      if (!is_positive(knots_[i] - knots_[i - 1])) {
        fail("knots must be finite and rising, but entries ", i - 1, " and ", i, " are ",
             knots_[i - 1], " and ", knots_[i]);
      }
    }
  }

  bool operator==(const Splines&) const = default;
  [[nodiscard]] const Vector& knots() const { return knots_; }
  [[nodiscard]] Index degree() const { return degree_; }
  [[nodiscard]] bool is_cumulative() const { return cumulative_; }
  [[nodiscard]] Index size() const { return knots_.size() + degree_ - 2; }

  [[nodiscard]] Index spans() const { return knots_.size() - 1; }

  /// The end knots repeat for ever.
  [[nodiscard]] double knot(Index i) const { return knots_[std::clamp<Index>(i, 0, spans())]; }

  /// How much B_j's coefficient exceeds that of B_j-1, in a line of slope 1.
  [[nodiscard]] double rise(Index j) const {
    return (knot(j) - knot(j - degree_)) / static_cast<double>(degree_);
  }

  /// By the recurrence of Cox and de Boor.
  void expand(BlockView z, BlockView values) const {
    std::fill_n(values.data, values.rows * size(), 0.0);
    const Index last = spans();
    Buffer<largest_degree + 1> local(degree_ + 1);
    for (Index row = 0; row < z.rows; ++row) {
      const double x = std::clamp(z.data[row], knots_[0], knots_[last]);
      const Index span =
          std::upper_bound(knots_.data() + 1, knots_.data() + last, x) - knots_.data() - 1;
      local[0] = 1;
      for (Index order = 1; order <= degree_; ++order) {
        double carried = 0;
        for (Index i = 0; i < order; ++i) {
          const double left = knot(span + i + 1 - order);
          const double right = knot(span + i + 1);
          const double share = local[i] / (right - left);
          local[i] = carried + (right - x) * share;
          carried = (x - left) * share;
        }
        local[order] = carried;
      }
      if (const double beyond = z.data[row] - x; beyond != 0 && degree_ > 0) {
        const Index upper = beyond < 0 ? 1 : degree_;
        local[upper] += beyond / rise(span + upper);
        local[upper - 1] -= beyond / rise(span + upper);
      }
      for (Index i = span == 0 ? 1 : 0; i <= degree_; ++i) {
        values.column(span + i - 1)[row] = local[i];
      }
    }
    for (Index j = size() - 2; cumulative_ && j >= 0; --j) {
      add_multiple(values.column(j), 1, values.column(j + 1), values.rows);
    }
  }

  /// A function's slope is about 1 / spacing, over a few of the spans.
  void blur(const double* /*sizes*/, const double* errors, double* blurs) const {
    const double slope =
        degree_ > 0 ? std::sqrt(static_cast<double>(spans())) / (knot(spans()) - knot(0)) : 0;
    std::fill_n(blurs, size(), slope * *errors + static_cast<double>(degree_) * epsilon<>);
  }

 private:
  Vector knots_;
  Index degree_;
  bool cumulative_;
};

}  // namespace linbayes::detail
