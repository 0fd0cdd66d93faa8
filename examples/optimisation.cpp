// Bayesian optimisation on random Fourier features: each trial is where a drawn function peaks.
// Writes optimisation.svg.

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

  // The noise is 0.1, so a precision of 0.01 expects the function to vary by about 1.
  const lb::RandomFourier features(200, 0.5, gaussian.engine);
  lb::Curve<> model(features,
                    lb::Prior<>::ridge(200, 0.01, lb::KnownNoise(0.01), lb::Intercept::no));

  Eigen::VectorXd tried(60);
  Eigen::VectorXd seen(60);
  Eigen::Index best = 0;
  for (Eigen::Index trial = 0; trial < tried.size(); ++trial) {
    model.sample_function(gaussian.engine).evaluate(settings).maxCoeff(&best);
    tried[trial] = settings[best];
    seen[trial] = yield(tried[trial]) + 0.1 * gaussian();
    model.update_one(tried[trial], seen[trial]);
  }

  model.latent(settings).location().maxCoeff(&best);
  std::cout << "Best setting after 60 trials: " << settings[best] << " (truly 2.58)\n";
  lb::Plot({.x_label = "setting", .y_label = "yield"})
      .points(tried, seen, "trials")
      .bands(model, -1, 5, {.label = "belief", .latent = true})
      .draws(model, -1, 5, 3, gaussian.engine, "drawn functions")
      .line(settings, settings.unaryExpr(yield), "truth")
      .save("optimisation.svg");
  return std::abs(settings[best] - 2.58) < 0.15 ? 0 : 1;
}
