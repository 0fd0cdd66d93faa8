// Built with ThreadSanitizer: const calls on shared models, from several threads at once.

#include <cstdlib>
#include <linbayes/linbayes.hpp>
#include <random>
#include <thread>

int main() {
  namespace lb = linbayes;
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(500, 0, 3);
  const Eigen::VectorXd y = x.array().sin() + 0.1 * Eigen::ArrayXd::Random(500);
  const lb::Summary<> summary = lb::summarize(x, y);
  const lb::Posterior<> model = lb::fit(summary);
  lb::Mixture<> mixture;
  mixture.add(model);
  mixture.add(lb::fit(lb::BSpline(6), x, y));

  // Each of these makes part of itself when it is first read.
  const Eigen::MatrixXd wide_x = Eigen::MatrixXd::Random(9, 256);
  const lb::Posterior<> wide = lb::fit(wide_x, y.head(9));
  const auto wide_coefficients = wide.coefficients();
  const auto joint = model.predict_joint(x.head(2));
  const lb::Curve<> curve = lb::fit(lb::Polynomial(3), x, y);

  const auto read_all = [&] {
    std::mt19937 engine(1);
    const double lazy = wide_coefficients.marginal(1).scale() + wide.sample(engine).noise_variance +
                        joint.log_pdf(y.head(2)) + curve.coefficients().location().sum();
    return lazy + model.predict(x).interval(0.9).upper.sum() + model.predict_one(1.0).log_pdf(1) +
           model.log_evidence() + model.coefficients().location().sum() +
           model.sample(engine).noise_variance + model.noise_variance().quantile(0.5) +
           lb::ard(summary).log_evidence + lb::leave_one_out(mixture[1], x, y).log_score() +
           mixture.predict_one(2.0).quantile(0.9) +
           mixture.sample_function(engine).evaluate(x).sum();
  };
  Eigen::Array4d results;
  {
    std::vector<std::jthread> threads;
    for (double& result : results) {
      threads.emplace_back([&] { result = read_all(); });
    }
  }
  return (results == read_all()).all() ? EXIT_SUCCESS : EXIT_FAILURE;
}
