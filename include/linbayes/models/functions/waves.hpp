#pragma once

#include <Eigen/Core>
#include <cmath>

#include "linbayes/detail/special_functions.hpp"
#include "linbayes/models/functions/maps.hpp"

// Sines and cosines come in pairs, so that under one shared precision their phase does not matter.
namespace linbayes::detail {

/// sin(2 pi z), cos(2 pi z), sin(4 pi z), ...
struct Harmonics {
  Index count;

  [[nodiscard]] Index size() const { return 2 * count; }

  void expand(const InputMap& z, ValueMap values) const {
    for (Index row = 0; row < z.rows() && count > 0; ++row) {
      const double angle = 2 * pi * (z(row, 0) - std::floor(z(row, 0)));
      values(row, 0) = std::sin(angle);
      values(row, 1) = std::cos(angle);
    }
    for (Index j = 2; j < size(); j += 2) {
      values.col(j) = values.col(j - 2) * values.col(1) + values.col(j - 1) * values.col(0);
      values.col(j + 1) = values.col(j - 1) * values.col(1) - values.col(j - 2) * values.col(0);
    }
  }

  void blur(const ColumnMap& /*size*/, const ColumnMap& error, ColumnMap blurs) const {
    for (Index k = 1; k <= count; ++k) {
      blurs.segment<2>(2 * k - 2) = static_cast<double>(k) * 2 * pi * (error[0] + epsilon<>);
    }
  }
};

/// sin(z . w) and cos(z . w) for each column w, scaled so that a row's squares add up to 1.
struct Waves {
  Eigen::MatrixXd frequencies;

  [[nodiscard]] Index size() const { return 2 * frequencies.cols(); }

  void expand(const InputMap& z, ValueMap values) const {
    const double amplitude = 1 / std::sqrt(static_cast<double>(frequencies.cols()));
    for (Index k = 0; k < frequencies.cols(); ++k) {
      values.col(2 * k).setZero();
      for (Index input = 0; input < z.cols(); ++input) {
        values.col(2 * k) += frequencies(input, k) * z.col(input);
      }
      for (Index row = 0; row < z.rows(); ++row) {
        const double angle = values(row, 2 * k);
        values(row, 2 * k) = amplitude * std::sin(angle);
        values(row, 2 * k + 1) = amplitude * std::cos(angle);
      }
    }
  }

  void blur(const ColumnMap& /*size*/, const ColumnMap& error, ColumnMap blurs) const {
    const double amplitude = 1 / std::sqrt(static_cast<double>(frequencies.cols()));
    for (Index k = 0; k < frequencies.cols(); ++k) {
      blurs.segment<2>(2 * k) =
          amplitude * ((frequencies.col(k).array() * error).matrix().norm() + epsilon<>);
    }
  }
};

}  // namespace linbayes::detail
