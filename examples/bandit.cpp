// Thompson sampling for clicks, from no data. The prior says nothing of the reward's unit, so
// neither do the choices.

#include <iostream>
#include <linbayes/linbayes.hpp>
#include <random>

namespace {

namespace lb = linbayes;

/// How many of 3,000 rounds go to the best of three adverts.
int rounds_on_best(double worth_of_a_click) {
  std::mt19937_64 engine(1);
  const Eigen::Vector3d click_rates(0.05, 0.08, 0.15);
  const Eigen::Matrix3d arms = Eigen::Matrix3d::Identity();  // A row of any features for each.
  // The precision is relative to the noise, whose own prior 1 / s2 has no scale.
  lb::Posterior<double, 3> model(lb::Prior<double, 3>::ridge(3, 1, lb::Intercept::no));
  int count = 0;
  for (int round = 0; round < 3000; ++round) {
    // While all rewards tie, draws have no spread, and would keep to one arm. So arms take turns.
    Eigen::Index arm = round % 3;
    if (model.has_scale()) {
      (arms * model.sample(engine).coefficients).maxCoeff(&arm);
    }
    const bool clicks = std::bernoulli_distribution(click_rates[arm])(engine);
    model.update_one(arms.row(arm), clicks ? worth_of_a_click : 0);
    count += arm == 2 ? 1 : 0;
  }
  return count;
}

}  // namespace

int main() {
  const int in_cents = rounds_on_best(3);
  const int in_millions = rounds_on_best(3e-8);
  std::cout << "Rounds on the best advert, with rewards in cents: " << in_cents
            << ", in millions: " << in_millions << '\n';
  return in_cents == in_millions && in_cents > 2000 ? 0 : 1;
}
