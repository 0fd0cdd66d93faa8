// Thompson sampling from no data. The prior says nothing of the reward's unit, so neither does the
// regret.

#include <cmath>
#include <iostream>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

namespace {

namespace lb = linbayes;

/// The regret of 2,000 rounds, each a choice among ten arms that are described by five features.
double regret(double unit) {
  Gaussian gaussian;
  const Eigen::VectorXd truth = gaussian(5);
  // The precision is relative to the noise, whose own prior 1 / s2 has no scale.
  lb::Posterior<double, 5> model(lb::Prior<double, 5>::ridge(5, 1, lb::Intercept::no));
  double total = 0;
  for (int round = 0; round < 2000; ++round) {
    const Eigen::MatrixXd arms = gaussian(10, 5);
    Eigen::Index arm = 0;
    if (model.is_proper()) {
      (arms * model.sample(gaussian.engine).coefficients).maxCoeff(&arm);
    }
    const Eigen::VectorXd rewards = arms * truth;
    model.update_one(arms.row(arm), unit * (rewards[arm] + gaussian()));
    total += rewards.maxCoeff() - rewards[arm];
  }
  return total;
}

}  // namespace

int main() {
  const double in_dollars = regret(1);
  const double in_millions = regret(1e-6);
  std::cout << "Regret with rewards in dollars: " << in_dollars << ", in millions: " << in_millions
            << '\n';
  return std::abs(in_dollars - in_millions) < 1e-6 ? 0 : 1;
}
