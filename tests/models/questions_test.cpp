#include <Eigen/LU>

#include "support/data.hpp"
#include "support/noise_study.hpp"

TEST_CASE("a contrast is that of least squares under a flat prior") {
  const auto [x, y] = Random(1).regression(20, 3);
  const MatrixXd design = with_ones(x);
  const MatrixXd inverse = (design.transpose() * design).inverse();
  const VectorXd slopes = inverse * design.transpose() * y;
  const double variance = (y - design * slopes).squaredNorm() / 16;
  const lb::Posterior<> model = lb::fit(x, y, lb::Prior<>::flat(3));
  for (const VectorXd& c : {VectorXd{{0, 1, -1, 0}}, VectorXd{{2, 0.5, 0, 3}}}) {
    CHECK(relative_error(model.contrast(c).location(), c.dot(slopes)) < 1e-12);
    CHECK(relative_error(model.contrast(c).scale(), std::sqrt(variance * c.dot(inverse * c))) <
          1e-12);
    CHECK(model.contrast(c).dof() == 16);
  }
  CHECK_INVALID(model.contrast({1, -1, 0}), "the intercept and then the slopes", "4 values");
  CHECK_INVALID(model.contrast({1, not_a_number, 0, 0}), "c must be finite");

  // Far from 0, the coefficients' matrix has lost the digits that this keeps.
  const lb::Posterior<> far = lb::fit(x.array() + 1e9, y, lb::Prior<>::flat(3));
  CHECK(relative_error(far.contrast({1, 1e9, 1e9, 1e9}).scale(),
                       model.contrast({1, 0, 0, 0}).scale()) < 1e-6);
}

TEST_CASE("a contrast agrees with the coefficients of every kind of model") {
  Random random(2);
  const auto [wide, y] = random.regression(30, 300);
  const MatrixXd x = wide.leftCols(4).array() + 5;
  const auto agrees = [&](const auto& model) {
    const auto all = model.coefficients();
    const VectorXd c = random.normal(all.size());
    return relative_error(model.contrast(c).location(), c.dot(all.location())) +
               relative_error(model.contrast(c).scale(), std::sqrt(c.dot(all.scale_matrix() * c))) <
           1e-8;
  };
  VectorXd some_flat = VectorXd::Ones(300);
  some_flat[7] = 0;
  CHECK(agrees(lb::fit(wide.array() + 3, y, lb::Prior<>::diagonal(some_flat))));
  CHECK(agrees(lb::fit(wide, y, lb::Intercept::no)));
  CHECK(agrees(lb::fit_ard(x, y)));
  CHECK(agrees(lb::fit(x, y, lb::Prior<>::diagonal(VectorXd{{1, infinity, 0, 2}}))));
  CHECK(agrees(lb::fit(lb::Polynomial(3) + lb::BSpline(6).on({1}), x.leftCols(2), y)));
  const auto many = lb::fit(x.leftCols(2), x.rightCols(2));
  CHECK(relative_error(many.contrast({0, 0, 1}).scale_matrix(),
                       many.coefficients().row(2).scale_matrix()) < 1e-12);
}

TEST_CASE("inverting a line gives Fieller's interval") {
  const auto [x, y] = six_points();
  const lb::Posterior<> line = lb::fit(x, y, lb::Prior<>::flat(1));
  const Index replicates = GENERATE(1, 3);
  const lb::Inversion found =
      lb::invert(line, 10, {.lower = -5, .upper = 20, .replicates = replicates});
  // The roots of (gap - slope u)^2 = t^2 s^2 (1 / replicates + 1 / 6 + u^2 / 17.5), for u = x
  // - 3.5.
  const double slope = 71.0 / 35;
  const double gap = 10 - y.mean();
  const double k = std::pow(lb::StudentT(0.0, line.noise_stddev(), 4).quantile(0.975), 2);
  const double a = slope * slope - k / 17.5;
  const double root =
      std::sqrt(gap * gap * slope * slope -
                a * (gap * gap - k * (1.0 / static_cast<double>(replicates) + 1.0 / 6)));
  CHECK(found.is_met());
  CHECK(relative_error(found.median(), 3.5 + gap / slope) < 1e-12);
  CHECK(relative_error(found.interval(0.95).lower, 3.5 + (gap * slope - root) / a) < 1e-10);
  CHECK(relative_error(found.interval(0.95).upper, 3.5 + (gap * slope + root) / a) < 1e-10);

  const auto falling = lb::invert(lb::fit(x, -y, lb::Prior<>::flat(1)), -10,
                                  {.lower = -5, .upper = 20, .replicates = replicates});
  CHECK(relative_error(falling.interval(0.5).upper, found.interval(0.5).upper) < 1e-10);
  lb::Mixture<> alone;
  alone.add(line);
  CHECK(relative_error(lb::invert(alone, 10, {-5, 20, replicates}).interval(0.9).lower,
                       found.interval(0.9).lower) < 1e-10);
}

TEST_CASE("a reading that is met twice, or never, gets a clear answer") {
  const VectorXd x = VectorXd::LinSpaced(30, -3, 3);
  const VectorXd y = x.cwiseAbs2() + 0.1 * Random(1).normal(30);
  const lb::Curve<> curve = lb::fit(lb::Polynomial(2), x, y);
  CHECK_INVALID(lb::invert(curve, 4, {.lower = -3, .upper = 3}), "more than once", "at x = -",
                "narrow");
  CHECK(std::abs(lb::invert(curve, 4, {.lower = 0, .upper = 3}).median() - 2) < 0.02);
  CHECK_INVALID(lb::invert(curve, 20, {.lower = 0, .upper = 3}), "never meets", "stays below");
  CHECK_INVALID(lb::invert(curve, -1, {.lower = -3, .upper = 3}), "never meets", "stays above");
  const lb::Inversion just_past =
      lb::invert(curve, curve.latent_one(3).location() + 0.05, {.lower = 0, .upper = 3});
  CHECK((!just_past.is_met() && just_past.median() == 3 && just_past.interval(0.95).upper == 3));
  CHECK((2.9 < just_past.interval(0.95).lower && just_past.interval(0.95).lower < 3));
  CHECK_INVALID(lb::invert(curve, 4, {}), "bounds");
  CHECK_INVALID(lb::invert(curve, not_a_number, {0, 3}), "reading must be finite");
  CHECK_INVALID(lb::invert(curve, 4, {0, 3, 0}), "replicates");

  const lb::Curve<> weighted = lb::fit(lb::Polynomial(2), x, y, lb::precision_weights(1e4));
  CHECK_INVALID(lb::invert(weighted, 4, {0, 3}), "precision weights");
  CHECK(relative_error(lb::invert(weighted, 4, {0, 3, 1, 1e4}).interval(0.9).upper,
                       lb::invert(curve, 4, {0, 3}).interval(0.9).upper) < 1e-9);
}

TEST_CASE("tied rewards give a model no scale") {
  lb::Posterior<> model(lb::Prior<>::ridge(1, 1));
  const double tie = GENERATE(0.0, 0.1, 3e9);
  for (const double x : {0.3, 1.7, 0.9, 0.2}) {
    CHECK_FALSE(model.has_scale());
    model.update_one(x, tie);
  }
  CHECK((model.is_proper() && !model.has_scale()));
  model.update_one(1, tie + 1e-2);
  CHECK(model.has_scale());
  CHECK(lb::Posterior<>(lb::Prior<>::isotropic(1, 1, lb::InverseGamma(2, 1))).has_scale());
}

TEST_CASE("inversion covers, and a bandit that waits for a scale starves no arm", "[long]") {
  for (const Index degree : {1, 2}) {
    CHECK(std::abs(noise_study::cover_inversion(degree, 2, true, 1000) - 0.95) < 0.02);
  }
  CHECK(noise_study::count_starved(40, 1e-6, false, true) == 0);
  CHECK(noise_study::count_starved(40, 1, false, false) > 0);
}
