// Bayesian optimisation on random Fourier features: each trial is where a drawn function peaks. The
// fit chooses the length scale and the noise anew each time. Writes optimisation.svg.

#include <cmath>
#include <iostream>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  namespace lb = linbayes;
  Gaussian gaussian;
  const auto yield = [](double x) { return std::sin(3 * x) + 0.7 * x - 0.2 * x * x; };
  const Eigen::VectorXd settings = Eigen::VectorXd::LinSpaced(400, -1, 5);
  const lb::RandomFourier features(100, gaussian.engine);

  constexpr Eigen::Index first_trials = 8;  // These are spread evenly.
  Eigen::VectorXd tried(40);
  Eigen::VectorXd seen(40);
  tried.head(first_trials) = Eigen::VectorXd::LinSpaced(first_trials, -1, 5);
  Eigen::Index best = 0;
  for (Eigen::Index trial = 0; trial < tried.size(); ++trial) {
    if (trial >= first_trials) {
      const auto belief = lb::fit(features, tried.head(trial), seen.head(trial));
      belief.sample_function(gaussian.engine).evaluate(settings).maxCoeff(&best);
      tried[trial] = settings[best];
    }
    seen[trial] = yield(tried[trial]) + 0.1 * gaussian();
  }

  const auto model = lb::fit(features, tried, seen);
  model.latent(settings).location().maxCoeff(&best);
  std::cout << "Best setting after 40 trials: " << settings[best] << " (truly 2.58)\n";
  lb::Plot({.x_label = "setting", .y_label = "yield"})
      .points(tried, seen, "trials")
      .bands(model, -1, 5, {.label = "belief", .latent = true})
      .draws(model, -1, 5, 3, gaussian.engine, "drawn functions")
      .line(settings, settings.unaryExpr(yield), "truth")
      .save("optimisation.svg");
  return std::abs(settings[best] - 2.58) < 0.15 ? 0 : 1;
}
