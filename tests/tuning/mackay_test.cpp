#include <numbers>

#include "support/data.hpp"

namespace mackay_test {

/// The classic evidence from the n x n covariance, with the intercept and the noise at their best.
inline double dense_log_evidence(const MatrixXd& x, const MatrixXd& y, double penalty) {
  const auto n = static_cast<double>(x.rows());
  const auto m = static_cast<double>(y.cols());
  const MatrixXd a = x.rowwise() - x.colwise().mean();
  const MatrixXd b = y.rowwise() - y.colwise().mean();
  const auto log_determinant = [](const Eigen::LLT<MatrixXd>& root) {
    return 2 * root.matrixLLT().diagonal().array().log().sum();
  };
  const Eigen::LLT<MatrixXd> rows(MatrixXd::Identity(x.rows(), x.rows()) +
                                  a * a.transpose() / penalty);
  const Eigen::LLT<MatrixXd> noise(b.transpose() * rows.solve(b) / n);
  return -(m * log_determinant(rows) + n * log_determinant(noise) +
           n * m * (1 + std::log(2 * std::numbers::pi))) /
         2;
}

inline VectorXd penalties() { return VectorXd::LinSpaced(120, -8, 16).array().exp(); }

}  // namespace mackay_test

TEST_CASE("the students under mackay") {
  const auto [hours, marks] = students();
  const lb::Summary<> summary = lb::summarize(hours, marks);
  const auto tuned = lb::mackay(summary);
  CHECK(tuned.converged);
  CHECK(tuned.solution == lb::MackaySolution::interior);
  CHECK(std::abs(tuned.noise_precision - 0.0378489106) < 1e-10);
  CHECK(std::abs(tuned.slope_precision - 0.0708002097) < 1e-10);
  CHECK(std::abs(tuned.log_evidence + 38.3195475077) < 1e-9);

  const lb::Posterior<> model = lb::fit(summary, tuned.prior);
  const auto batch = model.predict(VectorXd{{2, 5, 12}});
  CHECK((batch.location() - VectorXd{{43.6265463605, 54.6902249867, 80.5054751146}}).norm() < 1e-8);
  CHECK((batch.scale() - VectorXd{{5.8409251025, 5.3527997033, 7.2499747928}}).norm() < 1e-8);
  CHECK(batch.dof() == infinity);
  CHECK(std::abs(model.noise_stddev() - 5.1401205929) < 1e-9);
  CHECK(relative_error(model.log_evidence() - tuned.log_evidence,
                       std::log(2 * std::numbers::pi / tuned.noise_precision / 12) / 2) < 1e-10);
}

TEST_CASE("mackay's precisions are a fixed point of MacKay's updates, and make its prior") {
  Random random(GENERATE(range(0, 20)));
  const Index inputs = random.between(1, 12);
  const Index rows = inputs + random.between(10, 60);
  const auto [x, y] = random.regression(rows, inputs, 0.3);
  const VectorXd w = random.weights(rows);
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  const bool is_known = GENERATE(false, true);
  const lb::Summary<> summary = lb::summarize(x, y, lb::precision_weights(w));
  const auto tuned =
      lb::mackay(summary, {.intercept = intercept,
                           .noise = is_known ? std::optional(lb::KnownNoise(0.2)) : std::nullopt});
  if (tuned.solution == lb::MackaySolution::no_signal) {
    CHECK(intercept == lb::Intercept::no);
    return;
  }

  const lb::Posterior<> model = lb::fit(summary, tuned.prior);
  const auto coefficients = model.coefficients();
  const double determined =
      static_cast<double>(inputs) -
      tuned.slope_precision * coefficients.scale_matrix().diagonal().tail(inputs).sum();
  const double misfit = w.dot((y - model.predict(x).location()).cwiseAbs2());
  CHECK(relative_error(tuned.effective_parameters, determined) < 1e-9);
  CHECK(relative_error(tuned.slope_precision,
                       determined / coefficients.location().tail(inputs).squaredNorm()) < 1e-9);
  CHECK(relative_error(tuned.noise_precision,
                       is_known ? 5 : (static_cast<double>(rows) - determined) / misfit) < 1e-9);
  CHECK(relative_error(std::pow(model.noise_stddev(), -2), tuned.noise_precision) < 1e-13);
  CHECK(tuned.prior.precision().bottomRightCorner(1, 1).value() == tuned.penalty);
  const double intercept_volume =
      intercept == lb::Intercept::yes
          ? std::log(2 * std::numbers::pi / tuned.noise_precision / w.sum()) / 2
          : 0;
  CHECK(std::abs(model.log_evidence() - intercept_volume - tuned.log_evidence) < 1e-9);
}

TEST_CASE("mackay returns the highest point of the evidence curve, for one output or two") {
  Random random(GENERATE(range(0, 25)));
  const Index inputs = random.between(1, 6);
  const MatrixXd sources = random.normal(25, inputs);
  const MatrixXd x = sources * VectorXd((2 * random.normal(inputs)).array().exp()).asDiagonal();
  const MatrixXd y =
      (sources * random.normal(inputs, 2) + std::exp(random.normal(1)(0)) * random.normal(25, 2))
          .leftCols(GENERATE(1, 2));
  const auto summary = lb::summarize(x, y);
  const auto tuned = lb::mackay(summary);
  const VectorXd penalties = mackay_test::penalties();
  const VectorXd curve = lb::evidence_curve(summary, penalties);
  CHECK(tuned.log_evidence >= curve.maxCoeff() - 1e-10);
  CHECK(relative_error(curve[60], mackay_test::dense_log_evidence(x, y, penalties[60])) < 1e-9);
  CHECK(relative_error(tuned.log_evidence, mackay_test::dense_log_evidence(x, y, tuned.penalty)) <
        1e-8);

  const auto model = lb::fit(summary, tuned.prior);
  const auto t = model.predict_one(x.colwise().mean());
  const MatrixXd noise = t.scale_matrix() / (1 + 1.0 / 25);
  CHECK(relative_error(noise * tuned.noise_precision, MatrixXd::Identity(y.cols(), y.cols())) <
        1e-10);
  auto later = model;
  later.update_one(x.colwise().mean(), y.row(0));
  CHECK(std::abs(later.log_evidence() - model.log_evidence() - t.log_pdf(y.row(0))) < 1e-9);
}

TEST_CASE("mackay reports a boundary as one") {
  const auto tune = [](const VectorXd& x, const VectorXd& y) {
    const auto tuned = lb::mackay(lb::summarize(x, y));
    return std::pair(tuned, lb::fit(x, y, tuned.prior).predict_one(10));
  };
  const auto [flat, mean] = tune(VectorXd{{-1, -1, 1, 1}}, VectorXd{{4, 6, 4, 6}});
  CHECK(flat.solution == lb::MackaySolution::no_signal);
  CHECK(flat.slope_precision == infinity);
  CHECK(relative_error(mean.location(), 5) < 1e-15);
  CHECK(relative_error(mean.scale(), std::sqrt(1.25)) < 1e-15);

  const auto [constant, four] = tune(VectorXd{{1, 2, 3}}, VectorXd{{4, 4, 4}});
  CHECK(constant.solution == lb::MackaySolution::no_noise);
  CHECK(constant.log_evidence == infinity);
  CHECK(four.location() == 4);
  CHECK(four.scale() == 0);

  const auto [exact, thirty] = tune(VectorXd{{1, 2, 3, 5}}, VectorXd{{3, 6, 9, 15}});
  CHECK(relative_error(thirty.location(), 30) < 1e-14);
  CHECK(thirty.scale() < 1e-13);
}

TEST_CASE("on wide data mackay's noise does not collapse") {
  int penalised = 0;
  for (Index seed = 0; seed < 30; ++seed) {
    Random random(seed);
    auto [x, y] = random.regression(20, random.between(19, 80), seed % 2 == 0 ? 1 : 10);
    const auto tuned = lb::mackay(lb::summarize(x, y));
    penalised += tuned.solution == lb::MackaySolution::penalised ? 1 : 0;
    CHECK(1 / std::sqrt(tuned.noise_precision) > 0.05);
    CHECK(std::isfinite(tuned.penalty));
  }
  CHECK(penalised > 0);
  CHECK(penalised < 30);
}

TEST_CASE("mackay follows a common unit, and ignores a constant column") {
  const auto [x, y] = six_points();
  const double x_unit = GENERATE(1e-100, 1.0, 1e100);
  const double y_unit = GENERATE(1e-100, 1e5, 1e100);
  MatrixXd wider(6, 2);
  wider << x_unit * x, VectorXd::Constant(6, GENERATE(0.0, 7.0) * x_unit);
  const auto plain = lb::mackay(lb::summarize(x, y));
  const auto tuned = lb::mackay(lb::summarize(wider, VectorXd(y_unit * y)));
  const auto expected = lb::fit(x, y, plain.prior).predict(x);
  const auto actual = lb::fit(wider, VectorXd(y_unit * y), tuned.prior).predict(wider);
  CHECK(relative_error(actual.location(), y_unit * expected.location()) < 1e-10);
  CHECK(relative_error(actual.scale(), y_unit * expected.scale()) < 1e-10);
  CHECK(std::abs(tuned.log_evidence + 6 * std::log(y_unit) - plain.log_evidence) < 1e-9);
}

TEST_CASE("mackay can be stopped, and refuses bad input") {
  const auto [x, y] = students();
  const lb::Summary<> summary = lb::summarize(x, y);
  const auto stopped = lb::mackay(
      summary, {.progress = [](const lb::TuningProgress& now) { return now.iterations < 3; }});
  CHECK_FALSE(stopped.converged);
  CHECK(stopped.iterations == 3);
  CHECK(stopped.log_evidence < lb::mackay(summary).log_evidence);
  CHECK_INVALID(lb::mackay(lb::Summary<>(2)), "too few rows");
  CHECK_INVALID(lb::evidence_curve(summary, VectorXd{{1, 0}}), "penalties", "entry 1");
}
