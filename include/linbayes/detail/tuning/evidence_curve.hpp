#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/kernels/bidiagonalize.hpp"
#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/tuning/scaled_root.hpp"

namespace linbayes::detail {

/// The evidence as a function of one variance t that the slopes of scaled inputs share.
///
/// Let A be the triangular factor of the centred, scaled inputs, B the outputs' entries in its
/// rows, and S the scatter of the least-squares residuals. The evidence depends on t only through
///
///     log |I + t A A'|    and    Q = S + B' (I + t A A')^-1 B.
///
/// Once A is bidiagonal, both cost O(d) by a recurrence that squares no condition number.
class EvidenceCurve {
 public:
  /// The curve at one t. Slopes are with respect to log t.
  struct Point {
    double effective_parameters = 0;  ///< The slope of log |I + t A A'|.
    double misfit_fall = 0;           ///< Minus the slope of log |Q|.
    double misfit_fall_bound = 0;     ///< No larger t has a misfit_fall above this.
    double squares = 0;               ///< The trace of Q.
    double squares_fall = 0;          ///< Minus its slope.
    double squares_fall_bound = 0;    ///< The trace of Q - S.
  };

  struct Logs {
    double volume;  ///< log |I + t A A'|
    double misfit;  ///< log |Q|
  };

  explicit EvidenceCurve(ScaledRoot&& root)
      : outputs_(root.outputs()),
        rank_(root.rank()),
        height_(rank_ + outputs_),
        storage_(2 * rank_ + height_ * outputs_),
        least_squares_(squared_norm(root.residuals(), outputs_ * outputs_)) {
    double* const diagonal = storage_.data();
    double* const targets = diagonal + 2 * rank_;
    std::copy_n(root.targets(), height_ * outputs_, targets);
    const BlockView rows = root.transposed();
    dispatch<Bidiagonalize>(Bidiagonalize::Problem{rows.data, rows.stride, rank_, root.inputs(),
                                                   targets, outputs_, diagonal, diagonal + rank_});
  }

  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Point at(double t) const { return evaluate(t, nullptr, nullptr); }

  /// The factor by which t may grow while `rows * misfit_fall` stays above `fall` plus the most
  /// that the effective parameters can add. At k t, each output's share m of misfit_fall is at
  /// least m / (m + k (1 - m)). On clean data m is near 1, so this spares the search most of its
  /// steps.
  [[nodiscard]] double rises_for(const Point& point, double rows, double fall) const {
    const auto outputs = static_cast<double>(outputs_);
    const double most_fall = fall + outputs * static_cast<double>(rank_);
    return point.misfit_fall * (rows * outputs - most_fall) /
           (most_fall * std::max(outputs - point.misfit_fall, 1e-10));
  }

  [[nodiscard]] Logs logs_at(double t) const {
    Logs logs{0, 0};
    evaluate(t, &logs, nullptr);
    return logs;
  }

  /// The upper triangular R such that Q = R'R.
  [[nodiscard]] Matrix misfit_root(double t) const {
    Matrix root(outputs_, outputs_);
    evaluate(t, nullptr, &root);
    return root;
  }

 private:
  LINBAYES_OUTLINE Point evaluate(double t, Logs* logs, Matrix* root) const {
    // Q = U' W U, for rows U and weights W, and minus its slope is the symmetric part of U' W V.
    Scratch work(height_ * (2 * outputs_ + 1));
    double* const weights = work.data();
    double* const u = weights + height_;
    double* const v = u + height_ * outputs_;
    Point point = substitute(t, weights, u, v);
    if (logs != nullptr) {
      logs->volume = -log_positive_product(weights, rank_);
    }
    const auto weighted_dot = [&](const double* a, const double* b) {
      double sum = 0;
      for (Index i = 0; i < height_; ++i) {
        sum += a[i] * weights[i] * b[i];
      }
      return sum;
    };

    // Gram-Schmidt over the outputs makes Q diagonal.
    double excess = 1;  // |Q| / |S|
    for (Index output = 0; output < outputs_; ++output) {
      const Index here = output * height_;
      const double misfit = outputs_ == 1 ? point.squares : weighted_dot(u + here, u + here);
      const double least = square(residuals()[output * outputs_ + output]);
      excess = least > 0 ? excess * (misfit / least) : infinity;
      if (logs != nullptr) {
        logs->misfit += std::log(misfit);
      }
      if (misfit < smallest_pivot) {
        continue;
      }
      point.misfit_fall +=
          (outputs_ == 1 ? point.squares_fall : weighted_dot(u + here, v + here)) / misfit;
      for (Index other = output; other < outputs_ && root != nullptr; ++other) {
        (*root)(output, other) = weighted_dot(u + here, u + other * height_) / std::sqrt(misfit);
      }
      for (Index later = here + height_; later < outputs_ * height_; later += height_) {
        const double overlap = weighted_dot(u + here, u + later) / misfit;
        add_multiple(u + later, -overlap, u + here, height_);
        add_multiple(v + later, -overlap, v + here, height_);
      }
    }
    point.misfit_fall_bound =
        std::min(excess - 1, static_cast<double>(outputs_) * (1 - 1 / excess));
    return point;
  }

  /// Factors I + t A A' = L W^-1 L' and solves L U = B, carrying each quantity's slope beside it.
  /// Leaves the misfit's own fields to the caller.
  Point substitute(double t, double* weights, double* u, double* v) const {
    const double* const diagonal = storage_.data();
    const double* const subdiagonal = diagonal + rank_;
    const double* const targets = subdiagonal + rank_;
    double rest = 1;  // The pivot, less t times the diagonal entry squared.
    double rest_slope = 0;
    double link = 0;  // The entry of L left of the diagonal.
    double link_slope = 0;
    double last_growth = 0;
    Point point;
    for (Index i = 0; i < rank_; ++i) {
      const double own = t * square(diagonal[i]);
      const double weight = 1 / (own + rest);
      const double growth = (own + rest_slope) * weight;  // The slope of the log pivot.
      for (Index output = 0; output < outputs_; ++output) {
        const Index k = output * height_ + i;
        const double last = i > 0 ? u[k - 1] : 0;
        const double last_slope = i > 0 ? (last * last_growth - v[k - 1]) / 2 : 0;
        u[k] = targets[output * rank_ + i] - link * last;
        v[k] = u[k] * growth + 2 * (link_slope * last + link * last_slope);
        point.squares_fall_bound += u[k] * weight * u[k];
        point.squares_fall += u[k] * weight * v[k];
      }
      weights[i] = weight;
      const double coupling = t * subdiagonal[i];
      const double lag = (rest - rest_slope) * weight;  // 1 - growth, without cancellation.
      link = coupling * diagonal[i] * weight;
      link_slope = link * lag;
      rest_slope = coupling * subdiagonal[i] * weight * (rest * lag + rest_slope);
      rest = 1 + coupling * subdiagonal[i] * (rest * weight);
      last_growth = growth;
      point.effective_parameters += growth;
    }
    point.squares = point.squares_fall_bound + least_squares_;
    for (Index i = 0; i < outputs_; ++i) {
      weights[rank_ + i] = 1;
      for (Index output = 0; output < outputs_; ++output) {
        u[output * height_ + rank_ + i] = residuals()[output * outputs_ + i];
        v[output * height_ + rank_ + i] = 0;
      }
    }
    return point;
  }

  /// The triangular root of S, by column.
  [[nodiscard]] const double* residuals() const { return storage_.data() + rank_ * (2 + outputs_); }

  Index outputs_;
  Index rank_;
  Index height_;
  Buffer<128> storage_;   ///< A's diagonal and subdiagonal, B, and the root of S.
  double least_squares_;  ///< The trace of S.
};

}  // namespace linbayes::detail
