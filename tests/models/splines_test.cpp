#include "support/bytes.hpp"
#include "support/data.hpp"
#include "support/terms_study.hpp"

namespace splines_test {

/// Sorted, and denser to the left.
inline Data wave(Index rows, double from = 0, double to = 1) {
  const VectorXd x = from + (to - from) * Eigen::ArrayXd::LinSpaced(rows, 0, 1).square();
  return {x, (6 * x).array().sin() + 0.1 * Random(rows).normal(rows).array()};
}

}  // namespace splines_test

TEST_CASE("splines are straight beyond their ends, under any prior") {
  const auto [x, y] = splines_test::wave(80);
  const Index degree = GENERATE(1, 2, 3, 5);
  for (const lb::Curve<>& curve : {lb::fit(lb::BSpline(9, degree), x, y),
                                   lb::fit(lb::BSpline(9, degree), x, y, lb::Prior<>::flat(9))}) {
    for (const double end : {0.0, 1.0}) {
      const double outward = 2 * end - 1;
      const VectorXd f = curve.latent(end + outward * Eigen::Array4d(-1e-8, 0, 1, 7)).location();
      CHECK(relative_error(f[2] - f[1], (f[1] - f[0]) * 1e8) < 1e-4);
      CHECK(relative_error(f[3] - f[1], 7 * (f[2] - f[1])) < 1e-10);
    }
  }
}

TEST_CASE("knots that the data give lie at quantiles of the distinct x") {
  const VectorXd x{{0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 32, 1e9}};
  VectorXd w = VectorXd::Ones(12);
  w[11] = 0;
  const auto curve =
      lb::fit(lb::BSpline(5), x, x.cwiseSqrt(), lb::Prior<>::ridge(5, 1), lb::count_weights(w));
  CHECK(relative_error(curve.basis().expand(x.head(11)),
                       lb::BSpline(VectorXd{{0, 2, 8, 32}}).expand(x.head(11))) < 1e-14);
}

TEST_CASE(
    "a self-tuned spline's prior is white noise in the second derivative, within and beyond") {
  const auto [x, y] = splines_test::wave(200);
  const lb::Curve<> curve = lb::fit(lb::BSpline(100, 0, 1), x, y);
  const VectorXd precisions = curve.prior().precision().diagonal().tail(curve.basis().size());
  // A second difference of step h then has variance 2 h^3 / 3, times the noise's density.
  const auto bend_variance = [&](double middle, double step) {
    const VectorXd bend =
        curve.basis().expand(middle + step * Eigen::Array3d(-1, 0, 1)).transpose() *
        Eigen::Vector3d(1, -2, 1);
    return bend.cwiseAbs2().cwiseQuotient(precisions).sum();
  };
  const double density = bend_variance(0.5, 0.3) / (2 * std::pow(0.3, 3) / 3);
  CHECK(relative_error(bend_variance(0.2, 0.1), density * 2e-3 / 3) < 0.02);

  // Beyond the end, the variance is the tangent's and density * distance^3 / 3.
  const VectorXd variances = curve.latent(Eigen::Vector4d(1, 2, 3, 4)).scale().cwiseAbs2();
  CHECK(relative_error(variances.dot(Eigen::Vector4d(-1, 3, -3, 1)),
                       2 * density * std::pow(curve.noise_stddev(), 2)) < 0.01);
}

TEST_CASE("more functions do not make a spline worse, and a line stays a line") {
  const auto [x, y] = splines_test::wave(60);
  const VectorXd grid = VectorXd::LinSpaced(200, 0, 1);
  const auto error = [&](Index count) {
    return (lb::fit(lb::BSpline(count), x, y).latent(grid).location().array() -
            (6 * grid).array().sin())
        .matrix()
        .norm();
  };
  for (const Index count : {20, 59, 150, 400}) {
    CHECK(error(count) < 1.1 * error(10));
  }
  const VectorXd line = 3 * x + 0.1 * Random(1).normal(60);
  CHECK(60 - lb::fit(lb::BSpline(40), x, line).dof() < 5);
}

TEST_CASE("later rows extend a self-tuned spline exactly") {
  const Data middle = splines_test::wave(60);
  const Data all{VectorXd::LinSpaced(90, -2, 4), (6 * Eigen::ArrayXd::LinSpaced(90, -2, 4)).sin()};
  const Index count = GENERATE(8, 300);  // The second is wide.
  const lb::Curve<> start = lb::fit(lb::BSpline(count), middle.x, middle.y);
  const MatrixXd x = count > 8 ? MatrixXd(0.2 * all.x.array() + 0.3) : all.x;
  lb::Curve<> batch = start;
  batch.update(x, all.y);
  lb::Curve<> streamed = start;
  for (const Index row : Random(1).order(90)) {
    if (row == 40) {
      streamed = reloaded(streamed);
    }
    streamed.update_one(x(row), all.y[row]);
  }
  CHECK(model_distance(streamed, batch, 2 * x) < 1e-7);
  CHECK(batch.coefficients().size() == 1 + count);
  CHECK(relative_error(
            with_ones(lb::fit(lb::BSpline(count), middle.x, middle.y, lb::Prior<>::ridge(count, 1))
                          .basis()
                          .expand(middle.x)) *
                batch.coefficients().location(),
            batch.latent(middle.x).location()) < 1e-8);

  // It is the fit of all rows at once, under the extended basis and prior.
  lb::Curve<> whole = lb::fit(batch.basis(), x, all.y, batch.prior());
  whole.update(middle.x, middle.y);
  CHECK(model_distance(whole, batch, 2 * x) < 1e-7);
  const double densities = lb::leave_one_out(batch, (VectorXd(150) << middle.x, x).finished(),
                                             (VectorXd(150) << middle.y, all.y).finished())
                               .log_score();
  CHECK(
      relative_error(densities, lb::leave_one_out(whole, (VectorXd(150) << middle.x, x).finished(),
                                                  (VectorXd(150) << middle.y, all.y).finished())
                                    .log_score()) < 1e-6);

  // Spans take over the tails' variance. At their ends, that is exact.
  lb::Curve<> untouched = start;
  untouched.update_one(1.5, 0, lb::precision_weights(1e-30));
  CHECK(relative_error(untouched.latent_one(1.5).scale() / untouched.noise_stddev(),
                       start.latent_one(1.5).scale() / start.noise_stddev()) < 1e-3);
}

TEST_CASE("a spline that forgets follows a stream past its range") {
  const auto [x, y] = splines_test::wave(100);
  lb::Curve<> curve = lb::fit(lb::BSpline(10), x, y);
  for (const double at : VectorXd(VectorXd::LinSpaced(300, 1, 4))) {
    curve.forget(0.98);
    curve.update_one(at, std::sin(6 * at));
  }
  CHECK(std::abs(curve.latent_one(3.9).location() - std::sin(6 * 3.9)) < 0.03);
}

TEST_CASE("rows that a basis cannot follow are refused, and change nothing") {
  const auto [x, y] = splines_test::wave(60);
  for (lb::Curve<> curve :
       {lb::fit(lb::BSpline(8), x, y, lb::Prior<>::flat(8)), lb::fit_ard(lb::BSpline(8), x, y),
        lb::fit(lb::BSpline(8, 0), x, y), lb::fit(lb::GaussianRadial(8), x, y),
        reloaded(lb::fit(lb::GaussianRadial(8), x, y))}) {
    curve.update_one(1.01, 0);
    curve.update_one(9, 0, lb::count_weights(0));
    curve.update(Eigen::Vector2d(0.5, 9), Eigen::Vector2d(0, 0),
                 lb::count_weights(Eigen::Vector2d(1, 0)));
    const std::string before = bytes_of(curve);
    CHECK_INVALID(curve.update_one(1.3, 0), "column 0 of x is 1.3", "beyond the range", "bounds");
    CHECK_INVALID(curve.update(Eigen::Vector2d(0.5, -4), Eigen::Vector2d(0, 0)), "is -4");
    CHECK(bytes_of(curve) == before);
  }
  lb::Curve<> bounded = lb::fit(lb::BSpline(8, 0, 1), x, y, lb::Prior<>::flat(8));
  bounded.update_one(3, 0);
  CHECK(bounded.count() == 61);

  lb::Curve<> tuned = lb::fit(lb::BSpline(8), x, y);
  const std::string before = bytes_of(tuned);
  CHECK_INVALID(tuned.update_one(1e100, 0), "over 2000 more functions", "bounds");
  CHECK_INVALID(tuned.update_one(2, not_a_number), "y must be finite");
  CHECK(bytes_of(tuned) == before);
  lb::Curve<> pruned = lb::fit_ard(tuned.basis(), x, y);
  CHECK_INVALID(pruned.update_one(2, 0), "its prior says nothing");
}

TEST_CASE("one far x leaves a spline sound, or is refused") {
  VectorXd x = VectorXd::LinSpaced(GENERATE(100, 1000), 0, 1);
  const VectorXd truth = (6 * x.array()).sin();
  const VectorXd y = truth + 0.05 * Random(1).normal(x.size());
  x[0] = -1e8;
  CHECK(relative_error(lb::fit(lb::BSpline(20), x, y).latent(x.tail(80)).location(),
                       truth.tail(80)) < 0.07);
  x[0] = GENERATE(-1e10, 1e20);
  CHECK_INVALID(lb::fit(lb::BSpline(20), x, y), "cannot resolve column 0", "far rows");
}

TEST_CASE("a spline's bands hold, and a streamed one is as good as a batch", "[long]") {
  CHECK(terms_study::cover_effects(150, 2, 30).minCoeff() >= 0.9);
  CHECK(terms_study::cover_effects(200, 0.5, 60).minCoeff() >= 0.9);  // Faint ones too.
  CHECK(terms_study::cover_effects(50, 0.5, 150).minCoeff() >= 0.88);
  const Eigen::Vector2d stream = terms_study::compare_stream(8, 0.1, 6);
  CHECK(stream[0] < 1.1);
  CHECK(stream[1] >= 0.9);
  CHECK(terms_study::compare_stream(20, 0.5, 8)[1] >= 0.9);
}
