#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include "linbayes/detail/variates.hpp"
#include "linbayes/models/basis.hpp"

// The built-in bases. Where bounds may be left out, `fit` takes them from the range of x.
namespace linbayes {

namespace detail {

/// A part over the first `inputs` columns, which waits for the data's range.
template <class Functions>
BasisPart over_data(Functions functions, Index inputs) {
  std::vector<Index> columns(static_cast<std::size_t>(checked_width("inputs", inputs)));
  std::iota(columns.begin(), columns.end(), 0);
  return {std::move(functions), std::move(columns), {}, {}};
}

/// A part over z = (x - centre) / radius. `name` says what the user called the radius.
template <class Functions>
BasisPart over_scale(Functions functions, const Eigen::VectorXd& centre,
                     const Eigen::VectorXd& radius, const char* name) {
  BasisPart part = over_data(std::move(functions), radius.size());
  for (const double& each : radius) {
    if (!is_positive(each) || !all_finite(centre)) {
      fail(name, " must be positive and finite, but it is ", each);
    }
  }
  part.centre = centre;
  part.radius = radius;
  return part;
}

/// A part over x as it is.
template <class Functions>
BasisPart over_raw(Functions functions, Index inputs, bool shares_unit) {
  BasisPart part = over_data(std::move(functions), inputs);
  part.centre.setZero(inputs);
  part.radius.setOnes(inputs);
  part.shares_unit = shares_unit;
  return part;
}

/// A part over z in [-1, 1].
template <class Functions>
BasisPart over_bounds(Functions functions, const Eigen::VectorXd& lower,
                      const Eigen::VectorXd& upper) {
  check_size("upper", upper, lower.size());
  return over_scale(std::move(functions), (lower + upper) / 2, (upper - lower) / 2,
                    "half of upper - lower");
}

inline Eigen::VectorXd one_value(double value) { return Eigen::VectorXd::Constant(1, value); }

inline Eigen::VectorXd even_grid(Index count) {
  checked_width("basis functions", count);
  return Eigen::VectorXd::LinSpaced(count, -1, 1);
}

}  // namespace detail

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
          return detail::over_bounds(detail::Polynomials(degree, 1, true), detail::one_value(lower),
                                     detail::one_value(upper));
        }) {}

  Chebyshev(Index degree, const Eigen::VectorXd& lower, const Eigen::VectorXd& upper)
      : Basis(4 * detail::Need::of(degree, lower.size()), [&] {
          return detail::over_bounds(detail::Polynomials(degree, lower.size(), true), lower, upper);
        }) {}
};

/// The clamped B-splines of one input, but for the first, which the intercept replaces.
class BSpline : public Basis {
 public:
  /// `count` functions, on even knots.
  explicit BSpline(Index count, Index degree = 3)
      : Basis(detail::Need::of(count), [&] { return detail::over_data(even(count, degree), 1); }) {}

  BSpline(Index count, double lower, double upper, Index degree = 3)
      : Basis(detail::Need::of(count), [&] {
          return detail::over_bounds(even(count, degree), detail::one_value(lower),
                                     detail::one_value(upper));
        }) {}

  /// The knots include both ends, once each. There are knots + degree - 2 functions.
  explicit BSpline(const Eigen::VectorXd& knots, Index degree = 3)
      : Basis(detail::Need::of(knots.size()),
              [&] { return detail::over_raw(detail::Splines(knots, degree, false), 1, true); }) {}

 private:
  static detail::Splines even(Index count, Index degree) {
    detail::check_index("a spline's degree", degree, detail::Splines::largest_degree + 1);
    detail::checked_count("splines", count, degree, Eigen::Dynamic);
    return {detail::even_grid(count - degree + 2), degree, false};
  }
};

/// Gaussian bumps: exp(-|x - centre|^2 / (2 width^2)).
class GaussianRadial : public Basis {
 public:
  /// `count` bumps along one input, each as wide as their spacing.
  explicit GaussianRadial(Index count)
      : Basis(detail::Need::of(count), [&] { return detail::over_data(even(count), 1); }) {}

  GaussianRadial(Index count, double lower, double upper)
      : Basis(detail::Need::of(count), [&] {
          return detail::over_bounds(even(count), detail::one_value(lower),
                                     detail::one_value(upper));
        }) {}

  /// A centre in each row.
  GaussianRadial(const Eigen::MatrixXd& centres, double width)
      : Basis(detail::Need::of(centres.size()),
              [&] { return at(centres, Eigen::VectorXd::Constant(centres.cols(), width)); }) {}

  /// With a width for each input.
  GaussianRadial(const Eigen::MatrixXd& centres, const Eigen::VectorXd& widths)
      : Basis(detail::Need::of(centres.size()), [&] { return at(centres, widths); }) {}

 private:
  static detail::Bumps even(Index count) {
    detail::checked_count("bumps", count, 2, Eigen::Dynamic);
    return {detail::even_grid(count), detail::square(static_cast<double>(count - 1) / 2)};
  }

  static detail::BasisPart at(const Eigen::MatrixXd& centres, const Eigen::VectorXd& widths) {
    detail::check_size("widths", widths, centres.cols());
    if (centres.rows() == 0 || !detail::all_finite(centres)) {
      detail::fail("centres must be finite, and have at least one row");
    }
    const Eigen::MatrixXd scaled =
        (centres.rowwise() - centres.row(0)).array().rowwise() / widths.transpose().array();
    return detail::over_scale(detail::Bumps{scaled, 1}, centres.row(0), widths, "a width");
  }
};

/// sin(2 pi k x / period) and then its cosine, for k = 1 to `harmonics`.
class Fourier : public Basis {
 public:
  Fourier(Index harmonics, double period)
      : Basis(detail::Need::of(1), [&] {
          return detail::over_scale(
              detail::Harmonics{detail::checked_width("harmonics", harmonics)},
              detail::one_value(0), detail::one_value(period), "period");
        }) {}
};

/// Random Fourier features (Rahimi and Recht 2007), whose dot products approach the kernel
/// exp(-|x - x'|^2 / (2 length^2)). They are sines and cosines in pairs, so `count` is even.
class RandomFourier : public Basis {
 public:
  template <std::uniform_random_bit_generator Engine>
  RandomFourier(Index count, double length, Engine& engine)
      : Basis(detail::Need::of(count),
              [&] { return draw(count, detail::one_value(length), engine); }) {}

  /// With a length scale for each input.
  template <std::uniform_random_bit_generator Engine>
  RandomFourier(Index count, const Eigen::VectorXd& lengths, Engine& engine)
      : Basis(detail::Need::of(count, lengths.size()),
              [&] { return draw(count, lengths, engine); }) {}

 private:
  template <class Engine>
  static detail::BasisPart draw(Index count, const Eigen::VectorXd& lengths, Engine& engine) {
    if (detail::checked_width("features", count) % 2 != 0) {
      detail::fail("the number of features must be even, but it is ", count);
    }
    detail::Variates variates(engine);
    detail::Waves waves{Eigen::MatrixXd(lengths.size(), count / 2)};
    std::generate_n(waves.frequencies.data(), waves.frequencies.size(),
                    [&] { return variates.normal(); });
    return detail::over_scale(std::move(waves), Eigen::VectorXd::Zero(lengths.size()), lengths,
                              "a length scale");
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
    if constexpr (Number<Values>) {
      return values;
    } else {
      return typename Values::PlainObject(values);
    }
  }

  template <class Function>
  static auto by_row(Function function) {
    return [function](const detail::InputMap& x, detail::ValueMap values) {
      Eigen::VectorXd input(x.cols());
      Eigen::VectorXd output(values.cols());
      for (Index row = 0; row < x.rows(); ++row) {
        input = x.row(row);
        const auto result = evaluated(function(std::as_const(input)));
        detail::check_size("the basis function's result", result, output.size());
        detail::copy_values(result, detail::Selection{output.size()}, output.data());
        values.row(row) = output;
      }
    };
  }
};

}  // namespace linbayes
