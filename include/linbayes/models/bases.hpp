#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <random>
#include <utility>

#include "linbayes/detail/bases/make_set.hpp"
#include "linbayes/models/basis.hpp"

// The built-in bases. Where bounds may be left out, `fit` takes them from the range of x.
namespace linbayes {

/// Inputs as they are. Each is a term of its own.
class Linear : public Basis {
 public:
  explicit Linear(Index inputs = 1)
      : Basis(detail::Need::of(inputs, 3),
              [&] { return detail::over_raw(detail::Lines{inputs}, inputs, false); }) {}
};

/// An effect for each level of one input, whose values are codes from 0 to `levels` - 1. They are
/// one term, so a self-tuned fit pools them: the fewer rows a level has, the nearer it stays to the
/// others.
class Groups : public Basis {
 public:
  explicit Groups(Index levels)
      : Basis(detail::Need::of(1), [&] {
          return detail::over_raw(detail::Levels{detail::checked_count("levels", levels, 1)}, 1,
                                  true);
        }) {}
};

/// x, x^2, ..., x^degree. With several inputs, all their products up to that total degree, in the
/// order x0, x1, x0^2, x0 x1, x1^2, ...
class Polynomial : public Basis {
 public:
  explicit Polynomial(Index degree, Index inputs = 1)
      : Basis(4 * detail::Need::of(degree, inputs), [&] {
          return detail::over_raw(detail::Polynomials(degree, inputs, false), inputs, false);
        }) {}
};

/// The Chebyshev polynomials T_1 to T_degree between the bounds, or their products as in
/// Polynomial.
class Chebyshev : public Basis {
 public:
  explicit Chebyshev(Index degree, Index inputs = 1)
      : Basis(4 * detail::Need::of(degree, inputs), [&] {
          return detail::over_data(detail::Polynomials(degree, inputs, true), inputs);
        }) {}

  Chebyshev(Index degree, double lower, double upper)
      : Basis(detail::Need::of(degree, 4), [&] {
          return detail::over_bounds(detail::Polynomials(degree, 1, true), &lower, &upper);
        }) {}

  Chebyshev(Index degree, const Eigen::VectorXd& lower, const Eigen::VectorXd& upper)
      : Basis(4 * detail::Need::of(degree, lower.size()), [&] {
          detail::check_size("upper", upper, lower.size());
          return detail::over_bounds(detail::Polynomials(degree, lower.size(), true), lower.data(),
                                     upper.data(), lower.size());
        }) {}
};

/// The clamped B-splines of one input, but for the first, which the intercept replaces. Beyond
/// their end knots they are straight. A self-tuned fit penalises their curvature.
class BSpline : public Basis {
 public:
  /// `count` functions, with knots at quantiles of the distinct x.

  explicit BSpline(Index count, Index degree = 3)
      : Basis(detail::Need::of(count), [&] { return detail::over_data(even(count, degree), 1); }) {}

  /// On even knots.
  BSpline(Index count, double lower, double upper, Index degree = 3)
      : Basis(detail::Need::of(count),
              [&] { return detail::over_bounds(even(count, degree), &lower, &upper); }) {}

  /// The knots include both ends, once each. There are knots + degree - 2 functions.
  explicit BSpline(const Eigen::VectorXd& knots, Index degree = 3)
      : Basis(detail::Need::of(knots.size()), [&] {
          return detail::over_raw(
              detail::Splines(detail::Vector::copy_of(knots.data(), knots.size()), degree, false),
              1, true);
        }) {}

 private:
  static detail::Splines even(Index count, Index degree) {
    detail::check_index("a spline's degree", degree, detail::Splines::largest_degree + 1);
    detail::checked_count("splines", count, degree);
    return {detail::even_grid(count - degree + 2), degree, false};
  }
};

/// Gaussian bumps: exp(-|x - centre|^2 / (2 width^2)).
class GaussianRadial : public Basis {
 public:
  /// `count` even bumps along one input. A self-tuned fit chooses their width, and in any other it
  /// is their spacing.
  explicit GaussianRadial(Index count)
      : Basis(detail::Need::of(count),
              [&] { return detail::over_data(even(count), 1, detail::Length::spacing); }) {}

  /// Each is as wide as their spacing.
  GaussianRadial(Index count, double lower, double upper)
      : Basis(detail::Need::of(count),
              [&] { return detail::over_bounds(even(count), &lower, &upper); }) {}

  /// A centre in each row. `fit` chooses a width for each input.
  explicit GaussianRadial(const Eigen::MatrixXd& centres)
      : Basis(detail::Need::of(centres.size()), [&] {
          check(centres);
          return detail::over_data(detail::Bumps{detail::matrix_of(centres), 1}, centres.cols(),
                                   detail::Length::evidence);
        }) {}

  GaussianRadial(const Eigen::MatrixXd& centres, double width)
      : Basis(detail::Need::of(centres.size()),
              [&] { return at(centres, detail::Vector(centres.cols(), width)); }) {}

  /// With a width for each input.
  GaussianRadial(const Eigen::MatrixXd& centres, const Eigen::VectorXd& widths)
      : Basis(detail::Need::of(centres.size()), [&] {
          detail::check_size("widths", widths, centres.cols());
          return at(centres, detail::Vector::copy_of(widths.data(), widths.size()));
        }) {}

 private:
  static detail::Bumps even(Index count) {
    detail::checked_count("bumps", count, 2);
    detail::Matrix centres(detail::checked_width("basis functions", count), 1);
    std::copy_n(detail::even_grid(count).data(), count, centres.data());
    return {std::move(centres), detail::square(static_cast<double>(count - 1) / 2)};
  }

  static void check(const Eigen::MatrixXd& centres) {
    if (centres.rows() == 0 || !detail::all_finite(centres.data(), centres.size())) {
      detail::fail("centres must be finite, and have at least one row");
    }
  }

  static detail::FunctionSet at(const Eigen::MatrixXd& centres, const detail::Vector& widths) {
    check(centres);
    detail::Matrix scaled(centres.rows(), centres.cols());
    detail::Vector first(centres.cols());
    for (Index j = 0; j < centres.cols(); ++j) {
      const double* const column = centres.data() + j * centres.rows();
      first[j] = *column;
      for (Index i = 0; i < centres.rows(); ++i) {
        scaled(i, j) = (column[i] - *column) / widths[j];
      }
    }
    return detail::over_scale(detail::Bumps{std::move(scaled), 1}, first, widths, "a width");
  }
};

/// sin(2 pi k x / period) and then its cosine, for k = 1 to `harmonics`.
class Fourier : public Basis {
 public:
  Fourier(Index harmonics, double period)
      : Basis(detail::Need::of(1), [&] {
          return detail::over_scale(
              detail::Harmonics{detail::checked_width("harmonics", harmonics)}, detail::Vector(1),
              detail::Vector(1, period), "period");
        }) {}
};

/// Random Fourier features (Rahimi and Recht 2007), whose dot products approach the kernel
/// exp(-|x - x'|^2 / (2 length^2)). They are sines and cosines in pairs, so `count` is even.
class RandomFourier : public Basis {
 public:
  /// Of all the columns of x, or of those that `on` names. `fit` chooses a length for each.
  template <std::uniform_random_bit_generator Engine>
  RandomFourier(Index count, Engine& engine)
      : Basis(detail::Need::of(count), [&] {
          detail::FunctionSet set = detail::over_data(detail::Waves::drawn(count, 0, engine), 1,
                                                      detail::Length::evidence);
          set.seed = detail::Variates(engine).bits();
          return set;
        }) {}

  template <std::uniform_random_bit_generator Engine>
  RandomFourier(Index count, double length, Engine& engine)
      : Basis(detail::Need::of(count),
              [&] { return draw(count, detail::Vector(1, length), engine); }) {}

  /// With a length scale for each input.
  template <std::uniform_random_bit_generator Engine>
  RandomFourier(Index count, const Eigen::VectorXd& lengths, Engine& engine)
      : Basis(detail::Need::of(count, lengths.size()), [&] {
          return draw(count, detail::Vector::copy_of(lengths.data(), lengths.size()), engine);
        }) {}

 private:
  template <class Engine>
  static detail::FunctionSet draw(Index count, const detail::Vector& lengths, Engine& engine) {
    return detail::over_scale(detail::Waves::drawn(count, lengths.size(), engine),
                              detail::Vector(lengths.size()), lengths, "a length scale");
  }
};

/// Whether a basis's functions have one unit, and so should share a precision when tuned.
enum class SharedUnit : bool { no, yes };

/// Any callable that returns `count` values, as an Eigen vector or, for one, a number.
class CustomBasis : public Basis {
 public:
  /// Of one input, passed as a double.
  template <std::invocable<double> Function>
  CustomBasis(Index count, Function function, SharedUnit shared = SharedUnit::no)
      : CustomBasis(
            count, 1, [function](const Eigen::VectorXd& x) { return evaluated(function(x[0])); },
            shared) {}

  /// Of several, passed as an Eigen::VectorXd.
  template <std::invocable<const Eigen::VectorXd&> Function>
  CustomBasis(Index count, Index inputs, Function function, SharedUnit shared = SharedUnit::no)
      : Basis(detail::Need::of(inputs, 3), [&] {
          return detail::over_raw(
              detail::CustomFunctions{detail::checked_width("basis functions", count),
                                      by_row(std::move(function))},
              inputs, shared == SharedUnit::yes);
        }) {}

 private:
  /// So that no expression outlives what it refers to.
  template <RealVector Values>
  static auto evaluated(const Values& values) {
    if constexpr (Number<Values> || detail::NumberRange<Values>) {
      return values;
    } else {
      return typename Values::PlainObject(values);
    }
  }

  template <class Function>
  static auto by_row(Function function) {
    return [function](detail::BlockView x, detail::BlockView values) {
      Eigen::VectorXd input(x.columns);
      detail::Scratch output(values.columns);
      for (Index row = 0; row < x.rows; ++row) {
        for (Index j = 0; j < x.columns; ++j) {
          input[j] = x.column(j)[row];
        }
        const auto result = evaluated(function(std::as_const(input)));
        detail::check_size("the basis function's result", result, output.size());
        detail::copy_values(result, detail::Selection{output.size()}, output.data());
        for (Index j = 0; j < values.columns; ++j) {
          values.column(j)[row] = output[j];
        }
      }
    };
  }
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
