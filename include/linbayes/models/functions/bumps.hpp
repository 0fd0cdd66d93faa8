#pragma once

#include <Eigen/Core>
#include <cmath>

#include "linbayes/models/functions/maps.hpp"

namespace linbayes::detail {

/// exp(-sharpness |z - c|^2 / 2) for each row c of `centres`.
struct Bumps {
  Eigen::MatrixXd centres;
  double sharpness;

  [[nodiscard]] Index size() const { return centres.rows(); }

  void expand(const InputMap& z, ValueMap values) const {
    values.setZero();
    for (Index j = 0; j < size(); ++j) {
      for (Index input = 0; input < z.cols(); ++input) {
        values.col(j) -= sharpness / 2 * (z.col(input) - centres(j, input)).square();
      }
    }
    // Tails under e^-100 are cut to 0: their products would be subnormal, which is very slow.
    constexpr double lowest = -100;
    values = (values.max(lowest).exp() - 2 * std::exp(lowest)).max(0);
  }

  void blur(const ColumnMap& /*size*/, const ColumnMap& error, ColumnMap blurs) const {
    blurs.setConstant(std::sqrt(sharpness * error.square().sum()) / 2 + epsilon<>);
  }
};

}  // namespace linbayes::detail
