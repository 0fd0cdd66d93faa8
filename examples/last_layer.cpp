// Error bars for a network, from its last layer's features, one batch at a time. Writes
// last_layer.svg.

#include <iostream>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  namespace lb = linbayes;
  Gaussian gaussian;
  // A random hidden layer stands in for a trained network.
  const Eigen::MatrixXf hidden = gaussian(2, 64).cast<float>();
  const Eigen::RowVectorXf bias = gaussian(1, 64).cast<float>();
  const auto features = [&](const Eigen::MatrixXd& x) -> Eigen::MatrixXf {
    return ((x.cast<float>() * hidden).rowwise() + bias).cwiseMax(0);
  };
  const auto target = [&](const Eigen::MatrixXd& x) -> Eigen::VectorXd {
    return x.col(0).array().sin() + x.col(1).array().abs() + 0.3 * gaussian(x.rows()).array();
  };

  lb::Summary<> summary(64);
  for (int batch = 0; batch < 20; ++batch) {
    const Eigen::MatrixXd x = gaussian(128, 2);
    summary.add(features(x), target(x));
  }
  const lb::Posterior<> head = lb::fit(summary, {.shared_unit = true});

  for (const double distance : {1, 4, 16}) {
    const auto t = head.predict(features(Eigen::RowVector2d(distance, 0)))[0];
    std::cout << "At " << distance << " from the data's centre: " << t.mean() << " +- "
              << t.stddev() << '\n';
  }
  const Eigen::MatrixXd held_out = gaussian(1000, 2);
  const auto curve = lb::calibration_curve(head.predict(features(held_out)), target(held_out));
  lb::Plot({.width = 420}).calibration(curve, "held out").save("last_layer.svg");
  return curve.worst_gap() < 0.06 ? 0 : 1;
}
