#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>

#include "linbayes/detail/buffer.hpp"
#include "linbayes/detail/dispatch.hpp"
#include "linbayes/detail/kernels/rotate.hpp"
#include "linbayes/detail/kernels/solve.hpp"

namespace linbayes::detail {

using VectorMap = Eigen::Map<Eigen::VectorXd>;
using ConstVectorMap = Eigen::Map<const Eigen::VectorXd>;

/// The columns of [1 X Y], at compile time.
constexpr int column_count(int inputs, int outputs) {
  return inputs == Eigen::Dynamic || outputs == Eigen::Dynamic ? Eigen::Dynamic
                                                               : 1 + inputs + outputs;
}

/// How many columns a model's own memory has room for inline. Small dynamic models fit too, and
/// very large fixed ones would overflow the stack.
constexpr Index inline_columns(int columns) { return columns > 0 && columns <= 66 ? columns : 4; }

/// How raw values become a row of [1 X Y]: less the origin, after this constant.
struct Frame {
  const double* origin;
  double constant;
};

/// The weighted rows z = [1, values - origin] seen so far, as U' D U = the sum of w z'z, with U
/// unit upper triangular and D diagonal.
///
/// So the first pivot is the total weight, the first row of U is the mean less the origin, and the
/// other rows factor the centred sums of squares. The origin is a row of the data, or near their
/// mean, so that large offsets cost no digits. Without an intercept the first column is 0 in place
/// of 1, and the origin is 0.
///
/// `Columns` only decides whether the memory is inline: the algorithms take sizes at run time.
template <int Columns = Eigen::Dynamic>
class Factor {
 public:
  Factor(Index size, Intercept intercept)
      : size_(size), stride_(stride_for(size)), intercept_(intercept), storage_(storage_for(size)) {
    storage_.set_zero();
    for (Index j = 0; j < size; ++j) {
      view().row(j)[j] = 1;
    }
  }

  /// Fixed and dynamic sizes convert freely, so that batch algorithms are compiled only once.
  template <int Other>
  Factor(const Factor<Other>& other)  // NOLINT(google-explicit-constructor)
      : size_(other.size_),
        stride_(other.stride_),
        intercept_(other.intercept_),
        storage_(storage_for(size_)) {
    std::copy_n(other.storage_.data(), storage_for(size_), storage_.data());
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index stride() const { return stride_; }
  [[nodiscard]] Intercept intercept() const { return intercept_; }

  /// The value of the first column.
  [[nodiscard]] double constant() const { return intercept_ == Intercept::yes ? 1 : 0; }
  [[nodiscard]] Frame frame() const { return {origin(), constant()}; }

  [[nodiscard]] TriangleView<double> view() {
    return {slot(first_row), slot(pivots_slot), stride_, size_};
  }
  [[nodiscard]] TriangleView<const double> view() const {
    return {slot(first_row), slot(pivots_slot), stride_, size_};
  }

  [[nodiscard]] double unit(Index i, Index j) const { return slot(first_row + i)[j]; }
  [[nodiscard]] double pivot(Index j) const { return slot(pivots_slot)[j]; }
  [[nodiscard]] const double* origin() const { return slot(origin_slot); }
  [[nodiscard]] double total_weight() const { return pivot(0); }
  [[nodiscard]] double mean(Index j) const { return origin()[j] + unit(0, j); }

  /// For each column, the weighted sum of the squared errors that its values came with, beyond a
  /// double's rounding: those of a float, or of a basis function.
  [[nodiscard]] double* given_errors() { return slot(errors_slot); }
  [[nodiscard]] const double* given_errors() const { return slot(errors_slot); }

  [[nodiscard]] Need footprint() const { return Need::of(storage_for(size_)); }

  /// Entry (i, j) of the triangular factor sqrt(D) U.
  [[nodiscard]] double root(Index i, Index j) const { return std::sqrt(pivot(i)) * unit(i, j); }

  /// How many rows are not empty, from this one on.
  [[nodiscard]] Index rank(Index first = 0) const {
    Index count = 0;
    for (Index j = first; j < size_; ++j) {
      count += is_zero(pivot(j)) ? 0 : 1;
    }
    return count;
  }

  /// Each column's sum of squares about its mean (about 0 without an intercept).
  [[nodiscard]] Eigen::VectorXd centred_squares() const {
    Eigen::VectorXd squares(size_);
    write_centred_squares(squares.data());
    return squares;
  }

  void write_centred_squares(double* squares) const {
    std::fill_n(squares, size_, 0.0);
    for (Index i = 1; i < size_; ++i) {
      if (!is_zero(pivot(i))) {
        const ConstVectorMap row(view().row(i) + i, size_ - i);
        VectorMap(squares + i, size_ - i) += (pivot(i) * row).cwiseProduct(row);
      }
    }
  }

  /// What column j's mean adds to its sum of squares about 0.
  [[nodiscard]] double mean_squares(Index j) const { return total_weight() * mean(j) * mean(j); }

  /// Each column's sum of squares about 0.
  void write_squares(double* squares) const {
    write_centred_squares(squares);
    for (Index j = 0; j < size_; ++j) {
      squares[j] += mean_squares(j);
    }
  }

  /// Multiplies `count` values by the inverse of that much of U.
  void back_substitute(Index count, double* values) const {
    dispatch<BackSubstitute>(view(), count, values);
  }

  /// The coefficients of column j on the first `count` columns, about the origin.
  void solve_coefficients(Index count, Index j, double* coefficients) const {
    for (Index i = 0; i < count; ++i) {
      coefficients[i] = unit(i, j);
    }
    back_substitute(count, coefficients);
  }

  /// Whether rows of this total weight should bring their own origin.
  [[nodiscard]] bool is_outweighed_by(double weight) const {
    return intercept_ == Intercept::yes && weight > total_weight();
  }

  /// Describes the same rows from another origin, whose first entry is ignored.
  void move_origin(const double* origin) {
    double* offsets = slot(first_row);
    double* current = slot(origin_slot);
    const bool has_rows = total_weight() > 0;
    for (Index j = 1; j < size_; ++j) {
      offsets[j] = has_rows ? offsets[j] + (current[j] - origin[j]) : 0;
      current[j] = origin[j];
    }
  }

  /// Moves the origin to the mean, and keeps the digits that do not fit there in the first row.
  void centre_origin() {
    for (Index j = 1; j < size_ && total_weight() > 0; ++j) {
      double& offset = slot(first_row)[j];
      const double last = std::exchange(slot(origin_slot)[j], mean(j));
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

  /// Replaces the columns from `first` on with [1, those columns] * change. Below its first row,
  /// `change` is unit upper triangular, so the pivots stay.
  void recombine(Index first, const Eigen::MatrixXd& change) {
    centre_origin();
    for (Index j = change.cols() - 1; j >= 0; --j) {
      const auto combined = [&](const double* row) {
        return ConstVectorMap(row + first, j + 1).dot(change.col(j).segment(1, j + 1));
      };
      slot(origin_slot)[first + j] = combined(origin()) + change(0, j);
      for (Index i = 0; i < first + j; ++i) {
        view().row(i)[first + j] = combined(view().row(i));
      }
    }
  }

  void clear_row(Index j) {
    std::fill(view().row(j) + j + 1, view().row(j) + size_, 0.0);
    view().pivots[j] = 0;
  }

  /// Where the next row is written. It is all zeros between calls.
  [[nodiscard]] double* pending_row() { return slot(pending_slot); }

  /// Adds the pending row, which is already shifted and weighted, and 0 before column `first`.
  /// Returns whether it was surprising, as Rotate says.
  bool rotate_pending_row(Index first = 0) {
    const bool surprising = dispatch<Rotate>(view(), pending_row(), first);
    std::fill_n(pending_row(), size_, 0.0);
    return surprising;
  }

  /// Adds the raw values in the pending row, from column 1 on, as one observation.
  bool add_pending_observation(double weight) {
    const double earlier_weight = total_weight();
    double* row = pending_row();
    if (is_outweighed_by(weight)) {
      move_origin(row);
    }
    const double scale = weight == 1 ? 1 : std::sqrt(weight);
    row[0] = constant() * scale;
    for (Index j = 1; j < size_; ++j) {
      row[j] = (row[j] - origin()[j]) * scale;
    }
    const bool surprising = rotate_pending_row();
    follow_mean(earlier_weight);
    return surprising;
  }

 private:
  template <int>
  friend class Factor;

  static constexpr Index pivots_slot = 0;
  static constexpr Index origin_slot = 1;
  static constexpr Index pending_slot = 2;
  static constexpr Index errors_slot = 3;
  static constexpr Index first_row = 4;

  /// Tiles overrun a row by up to two columns. An odd number of lines spreads rows over the cache.
  static constexpr Index stride_for(Index size) {
    const Index lines = round_up(size + tile_depth - 1, line) / line;
    return (lines % 4 == 0 ? lines + 1 : lines) * line;
  }

  static constexpr Index storage_for(Index size) {
    return (first_row + round_up(size, panel_width)) * stride_for(size);
  }

  static constexpr Index inline_size = storage_for(inline_columns(Columns));

  [[nodiscard]] double* slot(Index i) { return storage_.data() + i * stride_; }
  [[nodiscard]] const double* slot(Index i) const { return storage_.data() + i * stride_; }

  Index size_;
  Index stride_;
  Intercept intercept_;
  Buffer<inline_size> storage_;
};

}  // namespace linbayes::detail
