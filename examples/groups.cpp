// Simulated clinics, some with few patients, each have their own level. A small clinic's estimate
// is drawn toward the others, and a new one starts from them all. Writes groups.svg.

#include <cmath>
#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  namespace lb = linbayes;
  Gaussian gaussian;
  Eigen::MatrixXd x(210, 2);  // Clinic k has k + 1 patients, and clinic 20 none yet.
  Eigen::VectorXd recovery(210);
  for (int clinic = 0, row = 0; clinic < 20; ++clinic) {
    const double level = gaussian();
    for (int patient = 0; patient <= clinic; ++patient, ++row) {
      x.row(row) << 50 + 10 * gaussian(), clinic;
      recovery[row] = 10 + 0.1 * x(row, 0) + level + 2 * gaussian();
    }
  }

  const auto model = lb::fit(lb::Linear(1) + lb::Groups(21).on({1}), x, recovery);
  lb::print(std::cout, model, {.names = {"age", "clinic"}});
  std::cout << "Aged 60, at a new clinic: " << model.predict_one(Eigen::Vector2d(60, 20)) << '\n';

  Eigen::MatrixXd each = Eigen::MatrixXd::Zero(21, 2);
  each.col(1) = Eigen::VectorXd::LinSpaced(21, 0, 20);
  const auto effects = model.effect(1, each);
  const auto unpooled =
      lb::fit(lb::Linear(1) + lb::Groups(20).on({1}), x, recovery, lb::Prior<>::ridge(21, 1e-9));
  const Eigen::VectorXd patients =
      (each.col(1).array() + 1) * (each.col(1).array() < 20).cast<double>();
  lb::Plot({.title = "Small groups borrow from the rest",
            .x_label = "patients at the clinic",
            .y_label = "effect, days"})
      .points(patients.head(20), unpooled.effect(1, each.topRows(20)).location(), "each alone")
      .ranges(patients, effects, "pooled, 95%")
      .save("groups.svg");
  return std::abs(model.coefficients().location()[1] - 0.1) < 0.05 ? 0 : 1;
}
