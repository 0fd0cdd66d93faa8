#pragma once

#include <limits>

#include "linbayes/types.hpp"

// The range of the numbers that the library takes, and the size of their rounding errors.
namespace linbayes::detail {

constexpr double square(double value) { return value * value; }

template <class Scalar = double>
inline constexpr double epsilon = std::numeric_limits<Scalar>::epsilon();

/// Data between these sizes leave room to square them, sum the squares and resolve their rounding.
inline constexpr double largest_value = 1e130;
inline constexpr double smallest_value = 1e-130;

/// A sum of squares under this has met underflow, and counts as zero.
inline constexpr double smallest_pivot = 1e-300;

/// The relative error of values of this type as users give them: that of a few roundings, each of
/// which has a root mean square of about a fifth of epsilon.
template <Real Scalar>
inline constexpr double rounding_of = 1.25 * epsilon<Scalar>;

/// A generous bound on the relative error of any short calculation in this type.
template <Real Scalar = double>
inline constexpr double rounding_bound = 100 * epsilon<Scalar>;

/// Every tuner stops here: a larger signal-to-noise ratio would fit rounding errors.
inline constexpr double largest_signal_to_noise = 1 / square(epsilon<>);

/// The square of the error, relative to a column's spread, that arithmetic leaves in a factor of
/// `size` columns after this many roundings. They mostly add up as a random walk, but on millions
/// of regular rows a small bias shows. On sorted, periodic and spiked rows, by every route, errors
/// were measured at under half of this length.
inline double squared_drift(double roundings, Index size) {
  return square(epsilon<>) * (roundings + static_cast<double>(size) + square(roundings / 256));
}

/// The square of a column's whole error. Its values were rounded relative to their size, which
/// `given` adds to if they were not plain doubles, and then the factor was rounded relative to
/// their spread.
inline double squared_error(double given, double centred_squares, double mean_squares,
                            double drift) {
  return given + square(rounding_of<double>) * (centred_squares + mean_squares) +
         drift * centred_squares;
}

}  // namespace linbayes::detail
