// Two sensors share a source of noise, so a pair of readings can be odd though neither is alone.

#include <iostream>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  Gaussian gaussian;
  const Eigen::VectorXd load = Eigen::VectorXd::LinSpaced(60, 0, 10);
  const Eigen::Matrix2d mixing{{0.5, 0.45}, {0, 0.1}};
  const Eigen::MatrixX2d readings = load * Eigen::RowVector2d(2, -1) + gaussian(60, 2) * mixing;

  const auto model = linbayes::fit(load, readings);
  const auto next = model.predict_one(5.0);
  std::cout << "Intercepts and slopes:\n"
            << model.coefficients().location() << "\n\nNoise covariance:\n"
            << model.noise_covariance().mean() << "\n\n";
  const Eigen::Vector2d usual(10.5, -4.5);
  const Eigen::Vector2d odd(10.5, -5.5);
  for (const Eigen::Vector2d& pair : {usual, odd}) {
    std::cout << "Log density of (" << pair[0] << ", " << pair[1] << "): " << next.log_pdf(pair)
              << " together, " << next.marginals().log_pdf(pair).sum() << " apart\n";
  }
  return next.log_pdf(odd) < next.log_pdf(usual) - 10 ? 0 : 1;
}
