#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "linbayes/detail/kernels/loops.hpp"
#include "linbayes/detail/linalg/triangle.hpp"

namespace linbayes::detail {

/// How raw values become a row of [1 X Y]: less the origin, after this constant.
struct Frame {
  const double* origin;
  double constant;
};

/// The Triangle of weighted rows z = [1, values - origin].
///
/// So the first pivot is the total weight, the first row of U is the mean less the origin, and the
/// other rows factor the centred sums of squares. The origin is a row of the data, or near their
/// mean, so that large offsets cost no digits. Without an intercept the first column is 0 in place
/// of 1, and the origin is 0.
class Factor : public Triangle {
 public:
  Factor() = default;
  Factor(Index size, Intercept intercept) : Triangle(size), intercept_(intercept) {}

  void reset(Index size, Intercept intercept) {
    Triangle::reset(size);
    intercept_ = intercept;
  }

  [[nodiscard]] Intercept intercept() const { return intercept_; }

  /// The value of the first column.
  [[nodiscard]] double constant() const { return intercept_ == Intercept::yes ? 1 : 0; }
  [[nodiscard]] Frame frame() const { return {origin(), constant()}; }

  [[nodiscard]] double* origin() { return slot(0); }
  [[nodiscard]] const double* origin() const { return slot(0); }
  [[nodiscard]] double total_weight() const { return pivot(0); }
  [[nodiscard]] double mean(Index j) const { return origin()[j] + unit(0, j); }

  /// For each column, the weighted sum of the squared errors that its values came with, beyond a
  /// double's rounding: those of a float, or of a basis function.
  [[nodiscard]] double* given_errors() { return slot(1); }
  [[nodiscard]] const double* given_errors() const { return slot(1); }

  /// Each column's sum of squares about its mean (about 0 without an intercept).
  [[nodiscard]] Vector centred_squares() const {
    Vector squares(size());
    write_centred_squares(squares.data());
    return squares;
  }

  LINBAYES_OUTLINE void write_centred_squares(double* squares) const {
    std::fill_n(squares, size(), 0.0);
    for (Index i = 1; i < size(); ++i) {
      if (!is_zero(pivot(i))) {
        add_squares(squares + i, pivot(i), row(i) + i, size() - i);
      }
    }
  }

  /// What column j's mean adds to its sum of squares about 0.
  [[nodiscard]] double mean_squares(Index j) const { return total_weight() * mean(j) * mean(j); }

  /// Each column's sum of squares about 0.
  void write_squares(double* squares) const {
    write_centred_squares(squares);
    for (Index j = 0; j < size(); ++j) {
      squares[j] += mean_squares(j);
    }
  }

  /// Whether rows of this total weight should bring their own origin.
  [[nodiscard]] bool is_outweighed_by(double weight) const {
    return intercept_ == Intercept::yes && weight > total_weight();
  }

  /// Describes the same rows from another origin, whose first entry is ignored.
  LINBAYES_OUTLINE void move_origin(const double* point) {
    double* const offsets = row(0);
    double* const current = origin();
    const bool has_rows = total_weight() > 0;
    for (Index j = 1; j < size(); ++j) {
      offsets[j] = has_rows ? offsets[j] + (current[j] - point[j]) : 0;
      current[j] = point[j];
    }
  }

  /// Moves the origin to the mean, and keeps the digits that do not fit there in the first row.
  LINBAYES_OUTLINE void centre_origin() {
    for (Index j = 1; j < size() && total_weight() > 0; ++j) {
      double& offset = row(0)[j];
      const double last = std::exchange(origin()[j], mean(j));
      offset += last - origin()[j];
      if (is_below(offset, smallest_pivot)) {
        offset = 0;  // One that decays would stay subnormal, which is slow.
      }
    }
  }

  /// Does that each time the weight doubles, so that a wild first row does not stay the origin.
  void follow_mean(double earlier_weight) {
    const auto exponent = [](double value) { return std::bit_cast<std::uint64_t>(value) >> 52U; };
    if (exponent(total_weight()) != exponent(earlier_weight)) {
      centre_origin();
    }
  }

  /// Replaces column j with a combination of the columns up to it, which has 1 of itself.
  void recombine(Index j, const double* weights) {
    origin()[j] = weights[0] + dot(origin() + 1, weights + 1, j);
    for (Index i = 0; i < j; ++i) {
      row(i)[j] = dot(row(i) + 1, weights + 1, j);
    }
  }

  /// The same rows, with `count` columns of zeros before column `place`.
  [[nodiscard]] Factor with_columns(Index place, Index count) const {
    Factor wider(size() + count, intercept_);
    const auto spread = [&](const double* from, double* to) {
      std::copy_n(from, place, to);
      std::copy(from + place, from + size(), to + place + count);
    };
    spread(pivots(), wider.pivots());
    spread(origin(), wider.origin());
    spread(given_errors(), wider.given_errors());
    for (Index i = 0; i < size(); ++i) {
      spread(row(i), wider.row(i < place ? i : i + count));
    }
    return wider;
  }

 private:
  Intercept intercept_ = Intercept::yes;
};

}  // namespace linbayes::detail
