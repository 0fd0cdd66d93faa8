// Limits, refusals and rare branches that ordinary data do not reach.

#include <Eigen/SparseCore>
#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <sstream>

#include "support/data.hpp"

TEST_CASE("results that would overflow are refused") {
  const Data data = six_points();
  const lb::Posterior<> model = lb::fit(MatrixXd(data.x * 1e-100), data.y);
  CHECK_INVALID(model.predict_one(1e100), "overflows");
  CHECK_INVALID(model.predict(VectorXd{{0, 1e100}}), "overflows");
  CHECK_INVALID(model.predict(data.x, lb::precision_weights(1e-310)), "weight");
}

TEST_CASE("known noise is a point mass, in a prior and in a posterior") {
  const Data data = six_points();
  const lb::InverseGamma point(lb::KnownNoise(4));
  CHECK(point.stddev() == 0);
  CHECK(point.log_pdf(4) == infinity);
  CHECK(point.pdf(3) == 0);
  CHECK(point.cdf(3.9) == 0);
  CHECK(point.cdf(4) == 1);
  const lb::Posterior<> model = lb::fit(data.x, data.y, lb::Prior<>::flat(1, point));
  CHECK(model.noise_stddev() == 2);
  CHECK_INVALID(model.noise_covariance(), "known");

  std::mt19937 engine(1);
  const auto t = model.predict_one(3);
  CHECK(uniformity_gap(VectorXd::NullaryExpr(2000, [&] { return t.cdf(t.sample(engine)); })) <
        1.95);
}

TEST_CASE("with a long memory, the evidence is still the sum of one-step densities") {
  const auto [x, y] = Random(1).regression(700, 2);
  lb::Posterior<> model(small_prior());
  double sum = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    model.forget(0.999);
    sum += model.predict_one(x.row(i)).log_pdf(y[i]);
    model.update_one(x.row(i), y[i]);
  }
  CHECK(model.dof() > 400);
  CHECK(relative_error(model.log_evidence(), sum) < 1e-12);
}

TEST_CASE("a large batch gives the same predictions in any storage order") {
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto [x, y] = Random(2).regression(600'000, 2);
  const lb::Posterior<> model = lb::fit(x, y);
  RowMajor wider(x.rows(), 3);
  wider << x, y;
  const VectorXd scales = model.predict(x).scale();
  CHECK(relative_error(model.predict(RowMajor(x)).scale(), scales) == 0);
  CHECK(relative_error(model.predict(wider.leftCols(2)).scale(), scales) == 0);
  CHECK(relative_error(scales[599'999], model.predict_one(x.row(599'999)).scale()) < 1e-14);
}

TEST_CASE("a scale matrix of several blocks is its root's square") {
  const MatrixXd full = Random(3).normal(400, 400);
  for (const MatrixXd& root : {MatrixXd(full.triangularView<Eigen::Lower>()),
                               MatrixXd(full.triangularView<Eigen::Upper>())}) {
    MatrixXd matrix(400, 400);
    lb::detail::times_transpose(root.data(), 400, 400, matrix.data());
    CHECK(relative_error(matrix, root * root.transpose()) < 1e-14);
    CHECK(matrix == matrix.transpose());
  }
}

TEST_CASE("wide data under a very weak prior stay wide, and are fitted exactly") {
  const auto [x, y] = Random(4).regression(10, 300);
  const lb::Posterior<> model = lb::fit(x, y, lb::Prior<>::ridge(300, 1e-12, lb::KnownNoise(1)));
  CHECK(is_wide(model));
  CHECK(relative_error(model.predict(x).location(), y) < 1e-10);
}

TEST_CASE("a model may be assigned one of another size") {
  const Data data = Random(5).regression(30, 9);
  const lb::Posterior<> large = lb::fit(data.x, data.y);
  lb::Posterior<> model(small_prior());
  model = large;
  CHECK(model_distance(model, large, data.x) == 0);
}

TEST_CASE("sparse raw inputs serve a basis") {
  const auto [x, y] = six_points();
  const Eigen::SparseMatrix<double> sparse = x.sparseView();
  CHECK(lb::Polynomial(2).expand(sparse) == lb::Polynomial(2).expand(x));
}

TEST_CASE("MacKay's rule finds no signal in inputs that never vary") {
  const VectorXd y = six_points().y;
  const auto found = lb::mackay(lb::summarize(MatrixXd(MatrixXd::Ones(6, 2)), y));
  CHECK(found.solution == lb::MackaySolution::no_signal);
  CHECK(relative_error(1 / found.noise_precision, (y.array() - y.mean()).square().mean()) < 1e-14);
}

TEST_CASE("fit_ard takes its options with rows as with a Summary") {
  const auto [x, y] = Random(6).regression(40, 3);
  const lb::Posterior<> expected = lb::fit_ard(lb::summarize(x, y), lb::Intercept::no);
  CHECK(model_distance(lb::fit_ard(x, y, lb::Intercept::no), expected, x) == 0);
  CHECK(model_distance(lb::fit_ard(x, y, lb::ArdOptions{.intercept = lb::Intercept::no}), expected,
                       x) == 0);
}

TEST_CASE("a tuned curve's own basis gives the same fit again") {
  const auto [x, y] = twenty_points();
  const lb::Curve<> curve = lb::fit(lb::Polynomial(3), x, y);
  CHECK(relative_error(lb::fit(curve.basis(), x, y).coefficients().location(),
                       curve.coefficients().location()) < 1e-13);
}

TEST_CASE("a mixture's batches agree with its rows, and a point mass has infinite density") {
  const auto [x, y] = twenty_points();
  lb::Mixture<> mixture;
  mixture.add(lb::fit(lb::Polynomial(1), x, y));
  mixture.add(lb::fit(lb::Polynomial(2), x, y));
  const auto batch = mixture.predict(x);
  CHECK(relative_error(batch.mean()[3], batch[3].mean()) < 1e-15);
  CHECK(relative_error(batch.pdf(y)[3], batch[3].pdf(y[3])) < 1e-15);
  const lb::MixtureT<> spiked(lb::detail::Unchecked(), {{0.5, {0, 1, 5}}, {0.5, {2, 0, 5}}});
  CHECK(spiked.log_pdf(2) == infinity);
  CHECK(relative_error(spiked.quantile(0.7), 2) < 1e-15);

  std::ostringstream out;
  CHECK_INVALID(lb::print(out, mixture, {"one"}), "2 members");
  CHECK_INVALID(mixture.add(lb::fit(MatrixXd(x.replicate(1, 2)), y)), "same 1 inputs");
}

TEST_CASE("Chebyshev polynomials and splines have names in print") {
  const auto [x, y] = twenty_points();
  std::ostringstream out;
  out << lb::fit(lb::Chebyshev(2) + lb::BSpline(3), x, y, lb::Prior<>::ridge(5, 1));
  CHECK(out.str().find("T2(x)") != std::string::npos);
  CHECK(out.str().find("f3(x)") != std::string::npos);
}

TEST_CASE("rare wrong arguments are refused") {
  const Data data = six_points();
  std::mt19937 engine;
  CHECK_INVALID(lb::RandomFourier(3, 1.0, engine), "even");
  CHECK_INVALID(lb::GaussianRadial(MatrixXd(0, 1), 1.0), "centres");
  CHECK_INVALID(lb::Polynomial(2).on({0, 1}), "takes 1 columns");
  CHECK_INVALID(lb::fit(lb::Chebyshev(2), MatrixXd(0, 1), VectorXd(0), lb::Prior<>::flat(2)),
                "give it bounds");
  CHECK_INVALID(lb::Plot({.width = 10}), "at least 200");
  CHECK_INVALID(lb::Posterior<>(small_prior(), 2), "1 outputs");

  const MatrixXd x = data.x.topRows(3);
  const VectorXd y = data.y.head(3);
  CHECK_IMPROPER(lb::leave_one_out(lb::fit(x, y, lb::Prior<>::flat(1)), x, y), "too few rows");
}
