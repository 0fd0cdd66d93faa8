#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/kernels/elementary.hpp"
#include "linbayes/detail/kernels/views.hpp"
#include "linbayes/detail/math/variates.hpp"

// Sines and cosines come in pairs, so that under one shared precision their phase does not matter.
namespace linbayes::detail {

/// sin(2 pi z), cos(2 pi z), sin(4 pi z), ...
struct Harmonics {
  Index count;

  bool operator==(const Harmonics&) const = default;
  [[nodiscard]] Index size() const { return 2 * count; }

  void expand(BlockView z, BlockView values) const {
    if (count == 0) {
      return;
    }
    Scratch angles(z.rows);
    for (Index row = 0; row < z.rows; ++row) {
      angles[row] = 2 * pi * (z.data[row] - std::floor(z.data[row]));
    }
    write_sines_and_cosines(angles.data(), values.data, z.rows);
    for (Index j = 2; j < size(); j += 2) {
      transform(
          z.rows, values.column(j),
          [](const auto& a, const auto& b, const auto& c, const auto& d) { return a * b + c * d; },
          values.column(j - 2), values.column(1), values.column(j - 1), values.column(0));
      transform(
          z.rows, values.column(j + 1),
          [](const auto& a, const auto& b, const auto& c, const auto& d) { return a * b - c * d; },
          values.column(j - 1), values.column(1), values.column(j - 2), values.column(0));
    }
  }

  void blur(const double* /*sizes*/, const double* errors, double* blurs) const {
    for (Index k = 1; k <= count; ++k) {
      std::fill_n(blurs + 2 * k - 2, 2, static_cast<double>(k) * 2 * pi * (*errors + epsilon<>));
    }
  }
};

/// sin(z . w) and cos(z . w) for each column w, scaled so that a row's squares add up to 1.
struct Waves {
  Matrix frequencies;

  template <std::uniform_random_bit_generator Engine>
  [[nodiscard]] static Waves drawn(Index count, Index inputs, Engine& engine) {
    if (checked_width("features", count) % 2 != 0) {
      fail("the number of features must be even, but it is ", count);
    }
    Variates variates(engine);
    Waves waves{Matrix(inputs, count / 2)};
    std::generate_n(waves.frequencies.data(), waves.frequencies.size(),
                    [&] { return variates.normal(); });
    return waves;
  }

  bool operator==(const Waves&) const = default;
  [[nodiscard]] Index size() const { return 2 * frequencies.columns(); }

  void expand(BlockView z, BlockView values) const {
    const Index count = frequencies.columns();
    std::fill_n(values.data, z.rows * count, 0.0);
    for (Index k = 0; k < count; ++k) {
      for (Index input = 0; input < z.columns; ++input) {
        add_multiple(values.column(k), frequencies(input, k), z.column(input), z.rows);
      }
    }
    Scratch waves(z.rows * size());
    write_sines_and_cosines(values.data, waves.data(), z.rows * count);
    const double amplitude = 1 / std::sqrt(static_cast<double>(count));
    for (Index j = 0; j < size(); ++j) {
      copy_scaled(values.column(j), amplitude, waves.data() + (j % 2 * count + j / 2) * z.rows,
                  z.rows);
    }
  }

  void blur(const double* /*sizes*/, const double* errors, double* blurs) const {
    const double amplitude = 1 / std::sqrt(static_cast<double>(frequencies.columns()));
    for (Index k = 0; k < frequencies.columns(); ++k) {
      double squares = 0;
      for (Index input = 0; input < frequencies.rows(); ++input) {
        squares += square(frequencies(input, k) * errors[input]);
      }
      std::fill_n(blurs + 2 * k, 2, amplitude * (std::sqrt(squares) + epsilon<>));
    }
  }
};

}  // namespace linbayes::detail
