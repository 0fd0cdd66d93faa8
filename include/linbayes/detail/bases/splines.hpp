#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <type_traits>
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

  /// Whether each row has at most degree + 1 values that are not 0, and there are that many.
  [[nodiscard]] bool is_local() const { return !cumulative_ && spans() > 1; }

  /// Calls `use` with each row, its span s, and the values of B_s to B_s+degree there. Those have
  /// room for one more.
  template <std::invocable<Index, Index, double*> Use>
  void for_each_row(BlockView z, const Use& use) const {
    const auto run = [&](auto degree) {
      std::array<double, largest_degree + 2> local;
      for (Index row = 0; row < z.rows; ++row) {
        const Index span = evaluate(z.data[row], degree, local.data());
        use(row, span, local.data());
      }
    };
    if (degree_ == 3) {
      run(std::integral_constant<Index, 3>());
    } else {
      run(degree_);
    }
  }

  void expand(BlockView z, BlockView values) const {
    std::fill_n(values.data, values.rows * size(), 0.0);
    for_each_row(z, [&](Index row, Index span, const double* local) {
      for (Index i = span == 0 ? 1 : 0; i <= degree_; ++i) {
        values.column(span + i - 1)[row] = local[i];
      }
    });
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
  /// By the recurrence of Cox and de Boor. Returns the span, which it finds with no branch on z.
  template <std::convertible_to<Index> Degree>
  LINBAYES_INLINE Index evaluate(double z, Degree degree, double* local) const {
    const double x = std::clamp(z, knots_[0], knots_[spans()]);
    Index span = 0;
    for (Index count = spans(); count > 1; count -= count / 2) {
      span += count / 2 * static_cast<Index>(knots_[span + count / 2] <= x);
    }
    local[0] = 1;
    const Index highest = degree;
    LINBAYES_UNROLL_THRICE
    for (Index order = 1; order <= highest; ++order) {
      double carried = 0;
      LINBAYES_UNROLL_THRICE
      for (Index i = 0; i < order; ++i) {
        const double left = knots_[std::max<Index>(span + i + 1 - order, 0)];
        const double right = knots_[std::min(span + i + 1, spans())];
        const double share = local[i] / (right - left);
        local[i] = carried + (right - x) * share;
        carried = (x - left) * share;
      }
      local[order] = carried;
    }
    if (const double beyond = z - x; !is_zero(beyond) && degree > 0) {
      const Index upper = beyond < 0 ? 1 : degree_;
      local[upper] += beyond / rise(span + upper);
      local[upper - 1] -= beyond / rise(span + upper);
    }
    return span;
  }

  Vector knots_;
  Index degree_;
  bool cumulative_;
};

}  // namespace linbayes::detail
