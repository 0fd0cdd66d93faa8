// Two checks expose a straight line that was fitted to curved data.

#include <iostream>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  namespace lb = linbayes;
  Gaussian gaussian;
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(50, 0, 2);
  const Eigen::VectorXd y = x + 0.5 * x.cwiseAbs2() + 0.1 * gaussian(50);
  Eigen::MatrixXd powers(50, 2);
  powers << x, x.cwiseAbs2();

  // Along x, a bend leaves runs of residuals of one sign.
  const auto runs = [](const Eigen::VectorXd& values, const Eigen::VectorXd& line) {
    const Eigen::VectorXd residuals = values - line;
    return residuals.head(49).dot(residuals.tail(49)) / residuals.squaredNorm();
  };

  const auto passes = [&](int degree) {
    const auto inputs = powers.leftCols(degree);
    const auto model = lb::fit(inputs, y);
    const double p = lb::predictive_check(model, inputs, y, runs, gaussian.engine).p_value();
    std::cout << "Degree " << degree << ": leave-one-out log score "
              << lb::leave_one_out(model, inputs, y).log_score() << ", chance of such runs " << p
              << '\n';
    return p > 0.01;
  };
  return !passes(1) && passes(2) ? 0 : 1;
}
