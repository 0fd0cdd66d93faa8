#pragma once

#include <cmath>
#include <utility>

#include "linbayes/detail/base/lazy.hpp"
#include "linbayes/detail/ingest/tall_matrix.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/linalg/roots.hpp"
#include "linbayes/detail/math/scale_matrix.hpp"

namespace linbayes::detail {

/// The scale matrix S S' + diag(own)^2, for a matrix S of any shape.
class RootScale final : public ScaleMatrix {
 public:
  /// `own` is positive, or empty for zeros.
  explicit RootScale(Matrix shared, Vector own = {})
      : shared_(std::move(shared)), own_(std::move(own)) {}

  [[nodiscard]] Index width() const override { return shared_.columns() + own_.size(); }

  [[nodiscard]] double footprint() const override {
    return 3 * Need::of(size() + 100, shared_.columns() + 8).values;
  }

  [[nodiscard]] double marginal(Index j) const override {
    const double length = safe_norm(shared_.data() + j, shared_.columns(), size());
    return own_.size() > 0 ? std::hypot(length, own_[j]) : length;
  }

  void write_matrix(double spread, double* matrix) const override {
    Scratch root(shared_.size());
    copy_scaled(root.data(), spread, shared_.data(), root.size());
    times_transpose(root.data(), size(), shared_.columns(), matrix);
    for (Index i = 0; i < own_.size(); ++i) {
      matrix[i * (size() + 1)] += square(spread * own_[i]);
    }
  }

  void multiply(double* v, double* product) const override {
    for (Index i = 0; i < size(); ++i) {
      product[i] = own_.size() > 0 ? own_[i] * v[shared_.columns() + i] : 0;
    }
    for (Index j = 0; j < shared_.columns(); ++j) {
      add_multiple(product, v[j], shared_.column(j), size());
    }
  }

  [[nodiscard]] Distance distance(double* deviation) const override {
    if (size() > shared_.columns()) {
      return distance_by_least_squares(deviation);
    }
    const Matrix& root =
        is_upper_triangle() ? shared_ : triangle_.get([this] { return make_triangle(); });
    return distance_by_triangle(root.data(), size(), deviation);
  }

 private:
  [[nodiscard]] Index size() const { return shared_.rows(); }

  [[nodiscard]] bool is_upper_triangle() const {
    bool holds = own_.size() == 0 && size() == shared_.columns();
    for (Index j = 0; j < size() && holds; ++j) {
      holds = count_nonzero(shared_.column(j) + j + 1, size() - j - 1) == 0;
    }
    return holds;
  }

  [[nodiscard]] Matrix make_triangle() const {
    Triangle triangle(size());
    add_squares(triangle.pivots(), 1, own_.data(), own_.size());
    for (Index j = 0; j < shared_.columns(); ++j) {
      add_row(triangle, 0, shared_.column(j), 1);
    }
    return lower_root(triangle);
  }

  /// The squared distance is the least of |(v - S a) / own|^2 + |a|^2 over a, and the determinant
  /// is that of this problem's normal equations, times those of `own`. With no `own`, the matrix is
  /// singular, and what is left of v says whether it lies in the span of S.
  [[nodiscard]] Distance distance_by_least_squares(const double* v) const {
    const Index last = shared_.columns();
    const bool is_singular = own_.size() == 0;
    Matrix table(size(), last + 1);
    double log_determinant = 0;
    for (Index i = 0; i < size(); ++i) {
      const double unit = is_singular ? marginal(i) : own_[i];
      if (unit == 0 && v[i] != 0) {
        return without_mass;
      }
      for (Index j = 0; j <= last && unit > 0; ++j) {
        table(i, j) = (j < last ? shared_(i, j) : v[i]) / unit;
      }
      log_determinant += std::log(unit);
    }
    const double length = safe_norm(table.column(last), size());
    if (!is_finite(length)) {
      return without_mass;
    }
    copy_scaled(table.column(last), length > 0 ? 1 / length : 0, table.column(last), size());
    const Factor factor = factor_tall(table_of(table), is_singular ? 0 : last);
    const double left = factor.pivot(1 + last);
    if (is_singular) {
      return left < epsilon<> ? Distance{0, -infinity} : without_mass;
    }
    return {length * std::sqrt(left),
            log_determinant + log_positive_product(factor.pivots(), 1 + last) / 2};
  }

  Matrix shared_;
  Vector own_;
  Lazy<Matrix> triangle_;
};

}  // namespace linbayes::detail
