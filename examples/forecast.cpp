// Forecasts a simulated monthly series by a smooth trend plus a season. Writes forecast.svg.

#include <cmath>
#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>
#include <numbers>

#include "gaussian.hpp"

int main() {
  namespace lb = linbayes;
  Gaussian gaussian;
  const Eigen::VectorXd year = Eigen::VectorXd::LinSpaced(157, 2010, 2023);
  const Eigen::VectorXd demand = year.unaryExpr([&](double t) {
    return 50 + 1.5 * (t - 2010) + 3 * std::sin((t - 2010) / 1.8) +
           3 * std::cos(2 * std::numbers::pi * t) + gaussian();
  });

  const auto model =
      lb::fit(lb::BSpline(20) + lb::Fourier(2, 1.0), year.head(120), demand.head(120));
  lb::print(std::cout, model, {.names = {"year"}});

  lb::Plot({.title = "Three years ahead", .x_label = "year", .y_label = "demand"})
      .points(year.head(120), demand.head(120), "fitted")
      .bands(model, 2010, 2023, {.label = "50%, 95%"})
      .points(year.tail(37), demand.tail(37), "what followed")
      .save("forecast.svg");
  const auto [lower, upper] = model.predict_one(2023.0).interval(0.95);
  return lower < demand[156] && demand[156] < upper ? 0 : 1;
}
