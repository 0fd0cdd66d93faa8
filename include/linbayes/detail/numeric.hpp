#pragma once

#include <Eigen/Core>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace linbayes {

using Index = Eigen::Index;

/// The types that a model reports in. Its state is always double.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

static_assert(std::same_as<Index, std::ptrdiff_t> && Eigen::MatrixXd::IsRowMajor == 0,
              "linbayes needs Eigen's own default index type and storage order");

namespace detail {

template <class T>
using DerivedOf = std::remove_cvref_t<decltype(std::declval<const T&>().derived())>;

/// Not a triangular or self-adjoint view, whose evaluator would show the whole matrix.
template <class T>
concept DenseMatrix = std::derived_from<DerivedOf<T>, Eigen::DenseBase<DerivedOf<T>>>;

template <class T>
concept SparseMatrix = std::derived_from<DerivedOf<T>, Eigen::SparseMatrixBase<DerivedOf<T>>>;

}  // namespace detail

/// Any dense or sparse Eigen matrix, array, map, block or expression of float or double.
template <class T>
concept RealMatrix =
    Real<typename T::Scalar> && (detail::DenseMatrix<T> || detail::SparseMatrix<T>);

/// A plain number, where a call takes one value.
template <class T>
concept Number = std::is_arithmetic_v<T>;

/// One observation's inputs or outputs: a row, a column, or a number if there is only one.
template <class T>
concept RealVector = RealMatrix<T> || Number<T>;

/// Whether a model has a constant term. If so, it is coefficient 0.
enum class Intercept : bool { no, yes };

/// The most inputs, outputs or basis functions that a model may have. With at least as many rows,
/// that many take 20 GB to hold.
inline constexpr Index most_inputs = 50'000;

namespace detail {

template <class Scalar = double>
inline constexpr double epsilon = std::numeric_limits<Scalar>::epsilon();

/// From its bits, since clang warns of the standard constant under -ffast-math.
inline constexpr double infinity = std::bit_cast<double>(std::uint64_t{0x7FF} << 52U);

/// Data between these sizes leave room to square them, sum the squares and resolve their rounding.
inline constexpr double largest_value = 1e130;
inline constexpr double smallest_value = 1e-130;

/// A sum of squares under this has met underflow, and counts as zero.
inline constexpr double smallest_pivot = 1e-300;

/// The relative error of values of this type as users give them: that of a few roundings, each of
/// which has a root mean square of about a fifth of epsilon.
template <Real Scalar>
inline constexpr double rounding_of = 1.25 * epsilon<Scalar>;

/// Every value has a double's rounding. This is what a coarser type adds.
template <class Value>
constexpr double extra_rounding() {
  if constexpr (Number<Value>) {
    return std::same_as<Value, float> ? rounding_of<float> : 0;
  } else {
    return extra_rounding<typename Value::Scalar>();
  }
}

/// An integer that orders as |value| does, with NaN above infinity. Tests on it still hold under
/// -ffast-math, where the compiler takes every floating-point comparison to be of finite values.
inline std::uint64_t magnitude_bits(const double& value) {
  return std::bit_cast<std::uint64_t>(value) << 1U;
}

/// |value| < limit, which NaN never is.
inline bool is_below(const double& value, double limit) {
  return magnitude_bits(value) < magnitude_bits(limit);
}

inline constexpr std::uint64_t infinity_bits = std::uint64_t{0x7FF} << 53U;

inline bool is_finite(const double& value) { return magnitude_bits(value) < infinity_bits; }
inline bool is_nan(const double& value) { return magnitude_bits(value) > infinity_bits; }
inline bool is_zero(const double& value) { return magnitude_bits(value) == 0; }
inline bool is_positive(const double& value) { return is_finite(value) && value > 0; }
inline bool is_non_negative(const double& value) { return is_finite(value) && value >= 0; }

template <class Derived>
bool all_finite(const Eigen::DenseBase<Derived>& values) {
  bool finite = true;
  for (Index column = 0; column < values.cols(); ++column) {
    for (Index row = 0; row < values.rows(); ++row) {
      finite &= is_finite(values(row, column));
    }
  }
  return finite;
}

constexpr double square(double value) { return value * value; }

/// scale * z, where a scale of 0 is a point mass and so wins over an infinite z.
constexpr double stretch(double scale, double z) { return scale == 0 ? 0 : scale * z; }

/// The length of a vector whose squares might overflow or underflow.
template <class Derived>
double safe_norm(const Eigen::MatrixBase<Derived>& vector) {
  const double largest = vector.template lpNorm<Eigen::Infinity>();
  return largest > 0 ? largest * (vector / largest).norm() : 0;
}

/// A sum of logs that takes a log only when its running product is about to leave double's range.
struct LogSum {
  double sum = 0;
  double product = 1;

  void add_log_of(double value) {
    const double next = product * value;
    if (next > smallest_value && next < largest_value) {
      product = next;
    } else {
      sum += std::log(product) + std::log(value);
      product = 1;
    }
  }

  [[nodiscard]] double value() const { return sum + std::log(product); }
};

/// The log of the product of those values that are not 0.
inline double log_positive_product(const double* values, Index count) {
  LogSum logs;
  for (Index j = 0; j < count; ++j) {
    logs.add_log_of(values[j] > 0 ? values[j] : 1);
  }
  return logs.value();
}

constexpr Index round_down(Index value, Index step) { return value / step * step; }
constexpr Index round_up(Index value, Index step) { return round_down(value + step - 1, step); }

/// A result's type for one output, or for many.
template <int Outputs, class One, class Many>
using ByOutputs = std::conditional_t<Outputs == 1, One, Many>;

/// The matrix, or for one output its only entry.
template <int Outputs, class Derived>
ByOutputs<Outputs, typename Derived::Scalar, typename Derived::PlainObject> by_outputs(
    const Eigen::MatrixBase<Derived>& matrix) {
  if constexpr (Outputs == 1) {
    return matrix.value();
  } else {
    return matrix;
  }
}

/// Whether two compile-time sizes can be equal at run time.
constexpr bool sizes_fit(int first, int second) {
  return first == Eigen::Dynamic || second == Eigen::Dynamic || first == second;
}

}  // namespace detail
}  // namespace linbayes
