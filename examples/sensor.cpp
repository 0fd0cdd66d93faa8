// Tracks a drifting sensor in a control loop, and raises an alarm at readings that it cannot
// explain. The sizes are fixed, so the loop never allocates.

#include <iostream>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  namespace lb = linbayes;
  Gaussian gaussian;
  const auto random_inputs = [&]() -> Eigen::Vector3f {
    return Eigen::Vector3d{gaussian(), gaussian(), gaussian()}.cast<float>();
  };
  Eigen::Vector3f gains(1.5F, -0.7F, 0.2F);

  lb::Posterior<float, 3> model(lb::Prior<float, 3>::ridge(3, 1));
  int alarms = 0;
  for (int step = 0; step < 5000; ++step) {
    gains += 0.002F * random_inputs();
    const Eigen::Vector3f inputs = random_inputs();
    const double glitch = step % 1500 == 1499 ? 2 : 0;
    const double reading = gains.dot(inputs) + 0.1 * gaussian() + glitch;

    model.forget(0.98);
    if (model.is_proper()) {
      const auto [lower, upper] = model.predict_one(inputs).interval(1 - 1e-6);
      if (reading < lower || reading > upper) {
        std::cout << "Step " << step << ": " << reading << " is outside " << lower << " to "
                  << upper << '\n';
        ++alarms;
        continue;
      }
    }
    if (model.try_update_one(inputs, reading) != lb::Status::ok) {
      std::cout << "Step " << step << ": the reading is not a number\n";
    }
  }
  const Eigen::Vector3f found = model.coefficients().location().tail(3);
  std::cout << "Gains: " << found.transpose() << "\nTruly: " << gains.transpose() << '\n';
  return alarms == 3 && (found - gains).norm() < 0.1F ? 0 : 1;
}
