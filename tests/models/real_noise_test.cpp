#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <sstream>

#include "support/bytes.hpp"
#include "support/data.hpp"
#include "support/noise_study.hpp"

namespace real_noise_test {

/// The noise grows twentyfold.
inline Data fan(Index rows) {
  const VectorXd x = VectorXd::LinSpaced(rows, 0, 1);
  return {x,
          30 * (3 * x).array().sin() + (3 * x).array().exp() * Random(rows).normal(rows).array()};
}

inline bool has(const lb::Report& report, lb::Finding::Kind kind) {
  return std::ranges::count(report.findings, kind, &lb::Finding::kind) > 0;
}

}  // namespace real_noise_test

TEST_CASE("a robust fit sets wild rows aside, in any units and order") {
  auto [x, y] = Random(1).regression(80, 3, 0.2);
  const lb::Posterior<> sound = lb::fit(x.bottomRows(60), y.tail(60));
  x.topRows(10) *= 1e4;
  y.segment(10, 10).array() += 9;
  const auto [model, weights] = lb::fit_robust(x, y);
  CHECK(weights.head(20).maxCoeff() == 0);
  CHECK(weights.tail(60).mean() > 0.97);
  CHECK((model.coefficients().location() - sound.coefficients().location()).norm() < 0.02);
  CHECK(model_distance(model, lb::fit(x, y, lb::precision_weights(weights)), x.bottomRows(5)) == 0);

  const MatrixXd moved =
      (x.colwise().reverse() * Eigen::Vector3d(1e-6, -3, 1e8).asDiagonal()).rowwise() +
      Eigen::RowVector3d(0, 2000, 5);
  CHECK(relative_error(
            lb::fit_robust(moved, (7 - 1e5 * y.reverse().array()).eval()).weights.reverse(),
            weights) < 1e-6);
  CHECK(lb::fit_robust(x, y, lb::Prior<>::flat(3)).model.dof() == 56);
  x(40, 0) = not_a_number;
  CHECK_INVALID(lb::fit_robust(x, y), "X must be finite", "row 40");
  CHECK(lb::fit_robust(x, y, lb::skip_missing(x, y)).model.count() == 59);
}

TEST_CASE("a robust fit keeps a curve's peak, a rare level and an exact line") {
  const VectorXd x = VectorXd::LinSpaced(200, -1, 1);
  const VectorXd truth = 5 * (-60 * x.array().square()).exp();
  VectorXd y = truth + 0.1 * Random(1).normal(200);
  y(Eigen::seqN(2, 40, 5)).array() += 4;
  const auto peak = lb::fit_robust(lb::BSpline(30), x, y);
  CHECK(terms_study::root_mean_square(peak.model.latent(x).location() - truth) < 0.06);

  MatrixXd both(200, 2);
  both << x, VectorXd::Zero(200);
  both.col(1).tail(6).setOnes();
  const VectorXd stepped = y - truth + x + 50 * both.col(1);
  CHECK(std::abs(lb::fit_robust(both, stepped).model.coefficients().location()[2] - 50) < 0.2);

  VectorXd exact = 2 * x;
  exact.head(30).setConstant(9);
  const auto line = lb::fit_robust(x, exact);
  CHECK(line.model.count() == 170);
  CHECK(relative_error(line.model.coefficients().location()[1], 2) < 1e-12);
  CHECK(lb::fit_robust(x.head(3), y.head(3)).weights == VectorXd::Ones(3));
}

TEST_CASE("a large robust fit judges every row") {
  auto [x, y] = Random(1).regression(6000, 2);
  y(Eigen::seqN(0, 1500, 4)).array() += 30;
  const VectorXd weights = lb::fit_robust(x, y).weights;
  CHECK(weights(Eigen::seqN(0, 1500, 4)).maxCoeff() == 0);
  CHECK(weights.sum() > 4450);
}

TEST_CASE("a curve applies its varying noise wherever a weight would count") {
  const auto [x, y] = real_noise_test::fan(300);
  lb::Curve<> curve = reloaded(lb::fit(lb::BSpline(8), x, y, lb::VaryingNoise(lb::BSpline(6))));
  const VectorXd spreads =
      curve.noise_stddev() * curve.relative_noise(Eigen::Vector3d(0.1, 0.5, 0.9));
  CHECK((spreads.array().log() - Eigen::Array3d(0.3, 1.5, 2.7)).abs().maxCoeff() < 0.25);
  CHECK(curve.relative_noise(Eigen::Vector2d(-50, 50)) ==
        curve.relative_noise(Eigen::Vector2d(-9, 9)));

  // The same posterior, with those weights given by hand.
  lb::Curve<> plain(curve.basis(), curve.posterior());
  const VectorXd w = curve.relative_noise(x).array().pow(-2);
  CHECK(relative_error(curve.predict(x).scale(),
                       plain.predict(x, lb::precision_weights(w)).scale()) < 1e-12);
  CHECK(relative_error(curve.predict_one(x(7), lb::precision_weights(3)).scale(),
                       plain.predict_one(x(7), lb::precision_weights(3 * w[7])).scale()) < 1e-12);
  CHECK(relative_error(
            curve.predict_joint(x.topRows(3)).scale_matrix(),
            plain.predict_joint(x.topRows(3), lb::precision_weights(w.head(3))).scale_matrix()) <
        1e-12);
  CHECK(relative_error(lb::leave_one_out(curve, x, y).log_score(),
                       lb::leave_one_out(plain, x, y, lb::precision_weights(w)).log_score()) <
        1e-12);
  CHECK(relative_error(lb::check(curve, x, y).standardized,
                       lb::check(plain, x, y, lb::precision_weights(w)).standardized) < 1e-12);
  std::mt19937 engine(1);
  const auto last = [](const VectorXd& values) {
    return values.tail(30).array().square().mean() - std::pow(values.tail(30).mean(), 2);
  };
  CHECK(std::abs(lb::predictive_check(curve, x, y, last, engine, 100).p_value() - 0.5) < 0.48);
  curve.update(x.topRows(50), y.head(50));
  curve.update_one(1.4, 0);
  plain.update(x.topRows(50), y.head(50), lb::precision_weights(w.head(50)));
  plain.update_one(1.4, 0,
                   lb::precision_weights(std::pow(curve.relative_noise(std::array{1.4})[0], -2)));
  CHECK(relative_error(curve.latent(x).scale(), plain.latent(x).scale()) < 1e-10);
  CHECK(curve.relative_noise(x.topRows(1))[0] < 0.5);
  CHECK_INVALID(curve.update(x, y, lb::count_weights(2)), "not counts");
  CHECK((std::ostringstream() << curve).str().find("The noise varies with x") != std::string::npos);
}

TEST_CASE("varying noise is free of units, and takes priors, groups and missing rows") {
  auto [x, y] = real_noise_test::fan(200);
  const lb::VaryingNoise noise(lb::BSpline(6));
  const VectorXd years = 2000 + 10 * x.array();
  CHECK(relative_error(
            lb::fit(lb::Polynomial(4), years, (1e-7 * y).eval(), noise).predict(years).scale(),
            1e-7 * lb::fit(lb::Polynomial(4), x, y, noise).predict(x).scale()) < 1e-6);
  y[5] = x(9) = not_a_number;
  CHECK(lb::fit(lb::Polynomial(4), x, y, lb::Prior<>::flat(4), noise, lb::skip_missing(x, y))
            .count() == 198);
  CHECK_INVALID(lb::fit(lb::Polynomial(4), x, y, noise), "must be finite");
  CHECK(lb::fit(years, years, noise).noise_stddev() < 1e-9);

  MatrixXd both(200, 2);
  both << years, VectorXd::NullaryExpr(200, [](Index i) { return static_cast<double>(i % 2); });
  const VectorXd readings =
      years.array() + (1 + 9 * both.col(1).array()) * Random(1).normal(200).array();
  const lb::Curve<> by_sensor =
      reloaded(lb::fit(lb::Linear(1), both, readings, lb::VaryingNoise(lb::Groups(2).on({1}))));
  CHECK(relative_error(
            by_sensor.predict_one({2005, 1}).scale() / by_sensor.predict_one({2005, 0}).scale(),
            10) < 0.25);
  CHECK_INVALID(by_sensor.predict(Eigen::RowVector2d(2005, 2)), "code");
}

TEST_CASE("a check gives R-squared and residuals, and says what it finds") {
  using Kind = lb::Finding::Kind;
  auto [x, y] = Random(3).regression(60, 2);
  const lb::Posterior<> model = lb::fit(x, y, lb::Prior<>::flat(2));
  const lb::Report clean = lb::check(model, x, y);
  const VectorXd residuals = y - model.predict(x).location();
  CHECK(relative_error(clean.residuals, residuals) < 1e-12);
  CHECK(relative_error(clean.r_squared, 1 - residuals.squaredNorm() /
                                                (y.array() - y.mean()).square().sum()) < 1e-12);
  CHECK(relative_error(clean.standardized, residuals.array() /
                                               (1 - model.predict(x).leverage().array()).sqrt() /
                                               model.noise_stddev()) < 1e-12);
  CHECK(clean.findings.empty());
  CHECK(lb::check(lb::fit(x, x.col(0)), x, x.col(0)).findings.empty());
  CHECK(lb::check(model, x.topRows(2), y.head(2)).residuals.size() == 2);

  y[7] = not_a_number;
  CHECK_INVALID(lb::check(model, x, y), "y must be finite", "row 7");
  y[20] += 12;
  const lb::Report report =
      lb::check(lb::fit(x, y, lb::skip_missing(x, y)), x, y, lb::skip_missing(x, y));
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].kind == Kind::outliers);
  CHECK(report.findings[0].rows == std::vector<Index>{20});
  CHECK((std::ostringstream() << report).str().find("over 59 rows\n- Row 20 is an outlier") !=
        std::string::npos);
  CHECK(lb::Plot().residuals(report).svg().find("outliers") != std::string::npos);

  // Each remedy cures its fault.
  const auto [along, fanned] = real_noise_test::fan(200);
  CHECK(real_noise_test::has(lb::check(lb::fit(along, fanned), along, fanned), Kind::bend));
  const lb::Report bent = lb::check(lb::fit(lb::BSpline(20), along, fanned), along, fanned);
  CHECK((!real_noise_test::has(bent, Kind::bend) &&
         real_noise_test::has(bent, Kind::varying_spread)));
  CHECK(lb::check(lb::fit(lb::BSpline(20), along, fanned, lb::VaryingNoise(lb::BSpline(6))), along,
                  fanned)
            .findings.empty());
}

TEST_CASE("checks, robust fits and varying noise hold in simulation", "[long]") {
  using noise_study::count_findings;
  using noise_study::Fault;
  using noise_study::Wild;
  CHECK(count_findings(Fault::none, 60, 2, 300)[4] <= 0.1);
  for (const auto& [fault, kind] : {std::pair{Fault::bend, 0},
                                    {Fault::spread, 1},
                                    {Fault::serial, 2},
                                    {Fault::outliers, 3},
                                    {Fault::masked, 3}}) {
    CHECK(count_findings(fault, 80, 2, 100)[kind] >= 0.9);
  }
  CHECK(noise_study::score_robust(Wild::none, 0, 60, 3, 200)[0] < 1.15);
  for (const Wild wild : {Wild::y_both_ways, Wild::y_one_way, Wild::x, Wild::cluster}) {
    CHECK(noise_study::score_robust(wild, 0.2, 80, 3, 150)[1] >= 0.9);
  }
  CHECK((noise_study::cover_varying(200, true, 80).array() - 0.95).abs().maxCoeff() <= 0.03);
}
