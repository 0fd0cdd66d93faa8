// ARD finds the 3 inputs that matter among 200, from 80 rows.

#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  Gaussian gaussian;
  const Eigen::MatrixXd x = gaussian(80, 200);
  const Eigen::VectorXd y = 2 * x.col(17) - 1.5 * x.col(42) + x.col(150) + 0.5 * gaussian(80);

  const auto model = linbayes::fit_ard(x, y);
  std::cout << "The truth is 2 x17 - 1.5 x42 + x150, with noise 0.5\n\n" << model;
  const Eigen::VectorXd slopes = model.coefficients().location().tail(200);
  return (slopes({17, 42, 150}) - Eigen::Vector3d(2, -1.5, 1)).norm() < 0.3 ? 0 : 1;
}
