#include "support/coverage_study.hpp"
#include "support/data.hpp"

namespace tune_test {

/// The documented objective, from whole fits.
template <int Outputs>
double objective(const lb::Summary<double, Eigen::Dynamic, Outputs>& summary,
                 const VectorXd& variances, double snr, lb::Intercept intercept) {
  const auto d = static_cast<double>(variances.size());
  const auto prior =
      lb::Prior<double, Eigen::Dynamic, Outputs>::diagonal(d * variances / snr, {}, intercept);
  return lb::fit(summary, prior).log_evidence() - std::log1p(1 / snr) -
         std::min(1.0, d / summary.count()) * std::log1p(snr);
}

template <int Outputs>
void check_global_maximum(const MatrixXd& x,
                          const Eigen::Matrix<double, Eigen::Dynamic, Outputs>& y,
                          const VectorXd& w, lb::Intercept intercept) {
  const auto summary = lb::summarize(x, y, lb::precision_weights(w));
  const Eigen::RowVectorXd centre =
      (intercept == lb::Intercept::yes ? 1 / w.sum() : 0) * w.transpose() * x;
  const VectorXd variances =
      MatrixXd((x.rowwise() - centre).cwiseAbs2()).transpose() * w / summary.count();
  const auto [prior, snr] = lb::tune(summary, {.intercept = intercept});
  CHECK(relative_error(prior.precision().diagonal().tail(x.cols()),
                       static_cast<double>(x.cols()) * variances / snr) < 1e-12);
  const double best = objective(summary, variances, snr, intercept);
  double rival = std::max(objective(summary, variances, snr * 1.001, intercept),
                          objective(summary, variances, snr / 1.001, intercept));
  for (int step = -30; step < 160; ++step) {
    rival = std::max(rival, objective(summary, variances, std::exp(step / 4.0), intercept));
  }
  CHECK(best >= rival - 1e-10);
}

}  // namespace tune_test

TEST_CASE("the default tuner finds the global maximum of its objective") {
  const Index seed = GENERATE(range(0, 60));
  CAPTURE(seed);
  Random random(seed);
  const Index rows = random.between(5, 40);
  const Index inputs = random.between(1, 25);
  const auto intercept = seed % 4 == 0 ? lb::Intercept::no : lb::Intercept::yes;
  // Directions of very different variance, all with signal, make several maxima.
  const MatrixXd sources = random.normal(rows, inputs);
  const VectorXd spread = (static_cast<double>(seed % 3) * 2 * random.normal(inputs)).array().exp();
  const MatrixXd x = sources * spread.asDiagonal() * random.normal(inputs, inputs);
  const MatrixXd y = sources * random.normal(inputs, 2) +
                     std::exp(2 * random.normal(1)(0)) * random.normal(rows, 2);
  tune_test::check_global_maximum<1>(x, y.col(0), random.weights(rows), intercept);
  tune_test::check_global_maximum<Eigen::Dynamic>(x, y, random.weights(rows), intercept);
}

TEST_CASE("the default tuner's long steps on clean data pass no maximum") {
  Random random(GENERATE(range(0, 20)));
  const Index inputs = random.between(1, 4);
  const MatrixXd sources = random.normal(inputs + random.between(3, 30), inputs);
  const VectorXd spread = (3 * random.normal(inputs)).array().exp();
  const MatrixXd x = sources * spread.asDiagonal() * random.normal(inputs, inputs);
  const MatrixXd y = sources * random.normal(inputs, 2) + 1e-3 * random.normal(x.rows(), 2);
  const VectorXd w = VectorXd::Ones(x.rows());
  tune_test::check_global_maximum<1>(x, y.col(0), w, lb::Intercept::yes);
  tune_test::check_global_maximum<Eigen::Dynamic>(x, y, w, lb::Intercept::yes);
}

TEST_CASE("the default tuner passes a lower maximum for a higher one") {
  // The signal lies in the small difference between two inputs.
  const MatrixXd sources = Random(1).normal(60, 3);
  MatrixXd x(60, 2);
  x << sources.col(0), sources.col(0) + 1e-4 * sources.col(1);
  const VectorXd y = sources.col(0) + sources.col(1) + 0.1 * sources.col(2);
  tune_test::check_global_maximum<1>(x, y, VectorXd::Ones(60), lb::Intercept::yes);
  CHECK(lb::fit(x, y).noise_stddev() < 0.15);
}

TEST_CASE("inputs that share a unit share a precision") {
  Data data = Random(2).regression(40, 3);
  data.x.col(2) *= 1e-200;
  const lb::FitOptions options{.shared_unit = true};
  const VectorXd precisions =
      lb::tune(lb::summarize(data.x, data.y), options).prior.precision().diagonal();
  CHECK(precisions[1] == precisions[2]);
  CHECK(precisions[1] == precisions[3]);

  // So a rotation of the inputs changes nothing.
  const MatrixXd turned = data.x * MatrixXd{{0.6, 0.8, 0}, {-0.8, 0.6, 0}, {0, 0, 1}};
  CHECK(relative_error(lb::fit(turned, data.y, options).predict(turned).scale(),
                       lb::fit(data.x, data.y, options).predict(data.x).scale()) < 1e-10);
}

TEST_CASE("with no input that varies, the default fit is the mean") {
  const VectorXd y = six_points().y;
  const lb::Posterior<> mean = lb::fit(MatrixXd(6, 0), y);
  CHECK(relative_error(mean.predict_one(VectorXd(0)).location(), y.mean()) < 1e-15);
  CHECK(relative_error(lb::fit(VectorXd::Constant(6, 3), y).predict_one(3).scale(),
                       mean.predict_one(VectorXd(0)).scale()) < 1e-15);
}

TEST_CASE("without an intercept the default fit passes through 0") {
  const auto [x, y] = six_points();
  const lb::Posterior<> model = lb::fit(x, y, lb::Intercept::no);
  CHECK(model.latent_one(0).interval(0.99).upper == 0);
  CHECK(model.coefficients().size() == 1);
  CHECK(model.dof() == 6);
}

TEST_CASE("the default fit refuses collinear outputs") {
  const Data data = six_points();
  MatrixXd y(6, 2);
  y << data.y, 0.3 * data.y.array() + 1;
  CHECK_INVALID(lb::fit(data.x, y), "column 1 of y", "collinear");
}

TEST_CASE("the default fit's 95% intervals cover") {
  const auto [rows, inputs] = GENERATE(
      table<Index, Index>({{12, 1}, {12, 5}, {12, 30}, {30, 10}, {30, 60}, {100, 3}, {100, 30}}));
  const double signal_to_noise = GENERATE(0.05, 1.0, 200.0);
  CAPTURE(rows, inputs, signal_to_noise);
  CHECK(coverage_study::measure({rows, inputs, signal_to_noise}).worst() >= 0.88);
}
