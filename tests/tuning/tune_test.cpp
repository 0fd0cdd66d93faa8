#include <Eigen/SparseCore>

#include "support/bytes.hpp"
#include "support/data.hpp"

namespace tune_test {

/// The documented objective for one term, from whole fits.
template <int Outputs>
double objective(const lb::Summary<double, Eigen::Dynamic, Outputs>& summary,
                 const VectorXd& variances, double snr, lb::Intercept intercept) {
  const auto d = static_cast<double>(variances.size());
  const auto prior =
      lb::Prior<double, Eigen::Dynamic, Outputs>::diagonal(d * variances / snr, {}, intercept);
  const double residuals = summary.count() - d - (intercept == lb::Intercept::yes ? 1 : 0);
  const double limit =
      residuals >= 1 ? 0.3 * static_cast<double>(summary.outputs()) * residuals : 1;
  return lb::fit(summary, prior).log_evidence() - std::log1p(1 / snr) -
         std::min({1.0, d / summary.count(), limit}) * std::log1p(snr);
}

template <int Outputs>
void check_global_maximum(const MatrixXd& raw,
                          const Eigen::Matrix<double, Eigen::Dynamic, Outputs>& y,
                          const VectorXd& w, lb::Intercept intercept) {
  const Eigen::RowVectorXd centre =
      (intercept == lb::Intercept::yes ? 1 / w.sum() : 0) * w.transpose() * raw;
  const VectorXd squares = MatrixXd((raw.rowwise() - centre).cwiseAbs2()).transpose() * w;
  const MatrixXd x = raw * squares.cwiseSqrt().cwiseInverse().asDiagonal();
  const auto summary = lb::summarize(x, y, lb::precision_weights(w));
  const VectorXd variances = VectorXd::Constant(x.cols(), 1 / summary.count());
  const auto [prior, snr] = lb::tune(summary, {.intercept = intercept, .shared_unit = true});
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

TEST_CASE("for one term, the default tuner finds the global maximum of its objective") {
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
  CHECK(relative_error(model.dof(), 5 + 1 / (1 + 6 * lb::tune(lb::summarize(x, y),
                                                              {.intercept = lb::Intercept::no})
                                                         .signal_to_noise)) < 1e-12);
}

TEST_CASE("the default fit refuses collinear outputs") {
  const Data data = six_points();
  MatrixXd y(6, 2);
  y << data.y, 0.3 * data.y.array() + 1;
  CHECK_INVALID(lb::fit(data.x, y), "column 1 of y", "collinear");
}

TEST_CASE("copies of a few rows are found however they arrive, and only while they matter") {
  const auto [x, y] = Random(3).regression(12, 11);
  const auto dof_of = [](const lb::Summary<>& summary) { return lb::fit(summary).dof(); };
  const lb::Summary<> once = lb::summarize(x, y);
  lb::Summary<> merged = once;
  merged.merge(reloaded(once));
  lb::Summary<> streamed = lb::summarize(Eigen::SparseMatrix<double>(x.sparseView()), y);
  for (Index row = 0; row < 12; ++row) {
    streamed.add_one(x.row(row), y[row]);
  }
  const lb::Summary<> counted = lb::summarize(x, y, lb::count_weights(2));
  CHECK(dof_of(counted) < 11);
  CHECK(lb::fit(counted).noise_stddev() > lb::fit(once).noise_stddev() / 2);
  CHECK(relative_error(dof_of(merged), dof_of(counted)) < 1e-9);
  CHECK(relative_error(dof_of(streamed), dof_of(counted)) < 1e-9);

  // A second reading at one x makes the repeats measurements. Many copies show that there is no
  // noise.
  streamed.add_one(x.row(0), y[0] + 1e-3);
  CHECK(lb::fit(streamed).noise_stddev() < 1e-2);
  CHECK(lb::fit(x, y, lb::count_weights(50)).noise_stddev() < 1e-9);
}

TEST_CASE("what tuning spent stays spent as rows come, and fades as they are forgotten") {
  const auto [x, y] = Random(4).regression(40, 10);
  lb::Posterior<> model = lb::fit(x.topRows(20), y.head(20));
  const double spent = 19 - model.dof();
  CHECK((spent > 8 && spent < 12));
  model.update(x.bottomRows(20), y.tail(20));
  CHECK(relative_error(model.dof(), 39 - spent) < 1e-14);
  CHECK(model_distance(model, lb::fit(x, y, model.prior()), x) < 1e-12);
  model.forget(0.5);
  CHECK(relative_error(model.dof(), (39 - spent) / 2) < 1e-14);
  CHECK(lb::fit(x.topRows(4), y.head(4), model.prior()).dof() == 1);
}

TEST_CASE("on collinear inputs the default prior is free of units, origins and order") {
  Random random(5);
  MatrixXd x = random.normal(50, 5);
  x.col(1) = x.col(0) + 1e-3 * x.col(1);
  x.col(3).setConstant(2);
  const VectorXd y = 500 * (x.col(0) - x.col(1)) + random.normal(50);
  const lb::Posterior<> model = lb::fit(x, y);
  REQUIRE(!model.prior().precision().isDiagonal());
  const MatrixXd moved =
      (x.rowwise().reverse() * VectorXd{{1e-9, 3, 1e7, -2, 40}}.asDiagonal()).rowwise() +
      Eigen::RowVectorXd{{1e-8, 0, 5, 7, -100}};
  CHECK(relative_error(lb::fit(moved, y).latent(moved).scale(), model.latent(x).scale()) < 1e-8);
  CHECK(relative_error(lb::fit(moved, y).latent(moved).location(), model.latent(x).location()) <
        1e-8);

  lb::Posterior<> later = reloaded(model);
  x.col(3) = random.normal(50);
  later.update(x, y + 100 * (x.col(3).array() - 2).matrix());
  CHECK(relative_error(later.coefficients().location()[4], 100) < 0.01);
}

TEST_CASE("a difference of similar inputs is found among more inputs than rows") {
  Random random(6);
  MatrixXd x = random.normal(90, GENERATE(60, 300));
  x.col(41) = x.col(7) + 0.01 * x.col(41);
  const VectorXd truth = 1000 * (x.col(41) - x.col(7)) + 10 * x.col(3);
  const VectorXd y = truth.head(40) + random.normal(40);
  const auto latent = lb::fit(x.topRows(40), y).latent(x.bottomRows(50));
  CHECK((latent.location() - truth.tail(50)).norm() < 2 * std::sqrt(50));

  const MatrixXd moved = (-1e3 * x.rowwise().reverse()).array() + 5;
  CHECK(relative_error(lb::fit(moved.topRows(40), y).latent(moved.bottomRows(50)).scale(),
                       latent.scale()) < 1e-6);

  MatrixXd both(40, 2);
  both << y, random.normal(40) - y / 3;
  CHECK(lb::fit(x.topRows(40), both).noise_stddev()[0] < 3);
}

TEST_CASE("copies of an input share its effect, whatever their units") {
  Random random(GENERATE(range(0, 30)));
  MatrixXd x = random.normal(40, GENERATE(8, 260));
  x.col(1) = 2.54 * x.col(0);
  const VectorXd y = x.col(0) + 1e-3 * random.normal(40);
  const VectorXd coefficients = lb::fit(x, y).coefficients().location();
  CHECK(relative_error(2.54 * coefficients[2], coefficients[1]) < 1e-4);
}
