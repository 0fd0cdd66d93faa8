// Compares polynomials by their evidence, averages them, and draws the result in polynomials.svg.

#include <cmath>
#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

int main() {
  namespace lb = linbayes;
  // From Sjoerd Smit's BayesianLinearRegression example for the Wolfram Language.
  const Eigen::VectorXd x{{-1.5,    -1.34375, 1.5,     1.03125, -0.5,  -1.875, 1.625,
                           -2.0625, 1.0625,   -0.4375, -0.75,   2.125, 0.4375, -1.3125,
                           -1.125,  0.625,    -0.25,   -1.875,  -1.0,  0.4375}};
  const Eigen::VectorXd y{{-1.375,   -2.375,  0.21875,  0.6875, -0.59375, -2.59375, 1.1875,
                           -1.875,   0.5,     -0.28125, -0.75,  0.375,    0.6875,   -0.75,
                           -0.21875, 0.40625, 0.59375,  -1.625, -0.8125,  -0.09375}};

  lb::Mixture<> mixture;
  for (int degree = 0; degree <= 4; ++degree) {
    const lb::Prior<> vague(Eigen::VectorXd::Zero(degree + 1),
                            0.01 * Eigen::MatrixXd::Identity(degree + 1, degree + 1),
                            lb::InverseGamma(0.005, 0.005));
    mixture.add(lb::fit(lb::Polynomial(degree), x, y, vague));
  }
  lb::print(std::cout, mixture, {"constant", "line", "parabola", "cubic", "quartic"});
  const auto [lower, upper] = mixture.predict_one(3.0).interval(0.9);
  std::cout << "\nAt x = 3, the mixture puts 90% between " << lower << " and " << upper << '\n';

  lb::Plot(
      {.title = "Five polynomials, averaged by their evidence", .x_label = "x", .y_label = "y"})
      .points(x, y, "data")
      .bands(mixture, -3, 3.5, {.label = "mixture: 50%, 95%"})
      .bands(mixture[1], -3, 3.5, {.label = "line alone", .levels = {}})
      .bands(mixture[2], -3, 3.5, {.label = "parabola alone", .levels = {}})
      .save("polynomials.svg");
  return std::abs(lower + 0.94025) + std::abs(upper - 2.79906) < 1e-4 ? 0 : 1;
}
