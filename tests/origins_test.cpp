// No result depends on an origin.

#include "support/routes.hpp"

namespace origins_test {

inline VectorXd steps(double first, double step) {
  return first + step * VectorXd::LinSpaced(9, 0, 8).array();
}

}  // namespace origins_test

TEST_CASE(
    "a column that was constant learns as soon as it varies, in any unit and under any tuner") {
  const auto [origin, unit] = GENERATE(table<double, double>(
      {{2020, 1}, {0, 1}, {0, 1e-9}, {-3e7, 1e9}, {1.7e12, 1}, {0.5, 0.125}}));
  const VectorXd first_x = VectorXd::Constant(3, origin);
  const VectorXd first_y{{9, 10, 11}};
  const Data later{origin + unit * VectorXd{{1, 2, 3, 4}}.array(), VectorXd{{13, 16, 19, 22}}};
  const lb::Summary<> summary = lb::summarize(first_x, first_y);
  for (const lb::Posterior<>& start :
       {lb::fit(summary), lb::fit(summary, {.shared_unit = true}), lb::fit_ard(summary),
        lb::fit(summary, lb::mackay(summary).prior)}) {
    for (const auto& [route, model] : routes::updates(reloaded(start), later)) {
      INFO(route);
      const auto slope = model.coefficients().marginal(1);
      CHECK(relative_error(slope.location() * unit, 3) < 1e-10);
      // As least squares: the squares of x are 110 / 7, and those of the residuals 2.
      const double variance = std::isfinite(model.dof()) ? 2.0 / 5 : 2.0 / 3;
      CHECK(relative_error(slope.scale() * unit, std::sqrt(variance * 7 / 110)) < 1e-10);
    }
  }
  for (lb::Curve<> curve : {lb::fit(lb::Polynomial(2), first_x, first_y),
                            lb::fit_ard(lb::Polynomial(2), first_x, first_y)}) {
    curve.update_one(later.x(0), later.y[0]);
    CHECK(relative_error(curve.predict_one(later.x(0)).location(), 13) < 1e-10);
    curve.update(later.x.bottomRows(3), later.y.tail(3));
    CHECK(relative_error(curve.predict_one(origin + 6 * unit).location(), 28) < 1e-9);
  }
}

TEST_CASE("before it varies, a constant column's origin does not matter") {
  const auto [x, y] = six_points();
  const auto scale_at_step = [&, &first = x, &targets = y](double origin) {
    MatrixXd wider(6, 2);
    wider << first, VectorXd::Constant(6, origin);
    return lb::fit(wider, targets).predict_one(Eigen::Vector2d(3, origin + 1)).scale();
  };
  CHECK(scale_at_step(0) > 2 * lb::fit(x, y).predict_one(3).scale());
  CHECK(relative_error(scale_at_step(GENERATE(0.25, 1013.0, -1.7e9)), scale_at_step(0)) < 1e-12);
}

TEST_CASE("a stuck sensor's slope is learned, by every route and under forgetting") {
  Random random(1);
  const double origin = GENERATE(0.0, 1013.0, 1.7e9);
  MatrixXd x = random.normal(10'100, 3);
  x.col(1).head(100).setZero();
  x.col(2).setConstant(7);
  const VectorXd y = x.col(0) + 5 * x.col(1) + random.normal(10'100);
  x.col(1).array() += origin;
  const lb::Posterior<> start = lb::fit(x.topRows(100), y.head(100));
  const auto models = routes::updates(start, {x.bottomRows(10'000), y.tail(10'000)});
  for (const auto& [route, model] : models) {
    INFO(route);
    CHECK(std::abs(model.coefficients().location()[2] - 5) < 0.03);
    CHECK(model_distance(model, models.front().second, x.bottomRows(3)) < 1e-10);
    CHECK(relative_error(model.dof(), start.dof() + 10'000 - 1) < 1e-14);
  }
  CHECK(std::isfinite(lb::leave_one_out(models.front().second, x, y).log_score()));

  lb::Posterior<> forgetful = start;
  for (Index i = 0; i < 400; ++i) {
    forgetful.forget(0.98);
    forgetful.update_one(x.row(i), y[i]);
  }
  CHECK(std::abs(forgetful.coefficients().location()[2] - 5) < 0.4);
}

TEST_CASE("constant columns that start to vary together leave the model proper") {
  Random random(2);
  const Index inputs = GENERATE(3, 300);
  MatrixXd x = random.normal(60, inputs);
  x.col(1).head(20).setZero();
  const VectorXd y = x.col(0) + 5 * x.col(1) + 0.1 * random.normal(60);
  x.col(2) = 2.54 * x.col(1).array() + 70;
  const lb::Posterior<> start = lb::fit(x.topRows(20), y.head(20));
  const auto models = routes::updates(start, {x.bottomRows(40), y.tail(40)});
  const lb::Posterior<> at_once = lb::fit(x, y, start.prior());
  for (const auto& [route, model] : models) {
    INFO(route);
    CHECK(relative_error(model.dof(), start.dof() + 40 - 1) < 1e-13);
    CHECK(std::abs(model.coefficients().location()[2] - 5) < 0.6);
    CHECK(model_distance(model, at_once, x.bottomRows(3)) < 1e-9);
  }
}

TEST_CASE("the last bit of a constant column does not wake it, but a small real change does") {
  const Eigen::VectorXf stuck = Eigen::VectorXf::Constant(100'000, 1013);
  lb::Posterior<> model = lb::fit(stuck, VectorXd(Random(3).normal(100'000)));
  model.update_one(std::nextafter(1013.0F, 0.0F), 3.0);
  CHECK(model.coefficients().location()[1] == 0);
  model.update_one(1013.01F, 3.0);
  CHECK(std::abs(model.predict_one(1013.01F).location() - 3) < 1e-6);
}

TEST_CASE("the evidence of a woken slope follows the unit of y") {
  const auto evidence = [](double unit) {
    lb::Posterior<> model =
        lb::fit(VectorXd(VectorXd::Ones(3)), VectorXd(unit * VectorXd{{9, 10, 11}}));
    model.update(VectorXd{{2, 3, 4}}, VectorXd(unit * VectorXd{{13, 16, 18}}));
    return model.log_evidence();
  };
  CHECK(relative_error(evidence(1e6) + 5 * std::log(1e6), evidence(1)) < 1e-12);
}

TEST_CASE("whole numbers at the edge of their type's precision are inputs") {
  const Eigen::VectorXf y{{1, 3, 5, 7, 9, 11.5}};
  const Eigen::VectorXf x = 1e7F + Eigen::VectorXf::LinSpaced(6, 0, 5).array();
  CHECK(std::abs(lb::fit(x, y).coefficients().location()[1] - 2.07) < 0.01);
  const VectorXd wide_x = 4e15 + VectorXd::LinSpaced(6, 0, 5).array();
  CHECK(std::abs(lb::fit(wide_x, y).coefficients().location()[1] - 2.07) < 0.01);

  // Steps of one last bit may be rounding, so the slope is left open.
  const Eigen::VectorXf bits = 1e7F + Eigen::VectorXf{{0, 0, 0, 1, 1, 1}}.array();
  const auto [lower, upper] = lb::fit(bits, y).coefficients().marginal(1).interval(0.95);
  CHECK((lower < 6.17 && 6.17 < upper));
}

TEST_CASE("a least-squares polynomial keeps its digits on time stamps") {
  const VectorXd y{{16.001, 8.999, 4, 1.001, -0.001, 1, 4.001, 8.999, 16}};
  const double step = GENERATE(60.0, 10.0, 1.0);
  const VectorXd x = origins_test::steps(1.7e9, step);
  const auto flat = lb::Prior<>::flat(2);
  lb::Curve<> streamed(lb::Polynomial(2), flat);
  for (Index i = 0; i < 9; ++i) {
    streamed.update_one(x[i], y[i]);
    streamed = reloaded(streamed);
  }
  const VectorXd near_zero = origins_test::steps(0, step);
  const lb::Posterior<> plain = lb::fit(lb::Polynomial(2).expand(near_zero), y, flat);
  const VectorXd b = plain.coefficients().location();
  const VectorXd asked{{b[0] - b[1] * 1.7e9 + b[2] * 1.7e9 * 1.7e9, b[1] - 2 * b[2] * 1.7e9, b[2]}};
  for (const lb::Curve<>& curve : {lb::fit(lb::Polynomial(2), x, y, flat), streamed}) {
    CHECK(std::abs(curve.noise_stddev() - 0.00098495) < 1e-8);
    CHECK(std::abs(curve.predict_one(x[4]).location() + 6.4935e-5) < 1e-9);
    CHECK(relative_error(curve.coefficients().location().cwiseQuotient(asked), VectorXd::Ones(3)) <
          1e-12);
    CHECK(std::abs(curve.log_evidence() - plain.log_evidence()) < 1e-9);
  }
}

TEST_CASE("a least-squares polynomial keeps its digits beside a far row, and in several inputs") {
  Random random(4);
  MatrixXd x = random.normal(40, 2);
  const VectorXd y = x.col(0).cwiseProduct(x.col(1)) + 0.01 * random.normal(40);
  const lb::Polynomial basis(2, 2);
  x(GENERATE(0, 20), 0) = 1e5;
  x = (1024 * x).array().round() / 1024;
  const MatrixXd moved = x.rowwise() + Eigen::RowVector2d(2000, 1.7e9);
  const auto flat = lb::Prior<>::flat(5);
  CHECK(relative_error(lb::fit(basis, moved, y, flat).predict(moved).location(),
                       lb::fit(basis.expand(x), y, flat).predict(basis.expand(x)).location()) <
        1e-6);
}

TEST_CASE("a forgetting polynomial follows its time stamps") {
  lb::Curve<> curve(lb::Polynomial(3), lb::Prior<>::flat(3));
  const auto truth = [](double t) { return std::sin(t / 300); };
  // Least squares on the rows that it remembers, about the last of them.
  const VectorXd ages = VectorXd::LinSpaced(600, 0, 599);
  constexpr int last = 100'000;
  for (int t = 0; t <= last; ++t) {
    curve.forget(0.9);
    curve.update_one(1.7e9 + t, truth(t));
  }
  const lb::Curve<> recent =
      lb::fit(lb::Polynomial(3), VectorXd(-ages), VectorXd((last - ages.array()).unaryExpr(truth)),
              lb::Prior<>::flat(3), lb::precision_weights(VectorXd(Eigen::pow(0.9, ages.array()))));
  CHECK(std::abs(curve.latent_one(1.7e9 + last + 5).location() - recent.latent_one(5).location()) <
        1e-10);
}

TEST_CASE("ARD on a polynomial does not depend on the origin") {
  const VectorXd y{{16.1, 8.9, 4, 1.1, -0.1, 1, 4.1, 8.9, 16}};
  const auto [origin, step] = GENERATE(table<double, double>({{2000, 1}, {0, 1}, {1.7e9, 60}}));
  const VectorXd x = origins_test::steps(origin, step);
  const lb::Curve<> curve = lb::fit_ard(lb::Polynomial(3), x, y);
  const auto middle = curve.predict_one(x[4]);
  CHECK(std::abs(middle.location()) < 0.02);
  CHECK(std::abs(middle.scale() - 0.115) < 0.01);
  const VectorXd coefficients = curve.coefficients().location();
  CHECK(relative_error(coefficients[2] * step * step, 1) < 0.01);
  CHECK(relative_error(-coefficients[1] / (2 * coefficients[2]), x[4]) < 1e-3);
  CHECK(coefficients[3] == 0);
}

TEST_CASE("a polynomial's input that was constant learns too") {
  Random random(5);
  MatrixXd x = random.normal(200, 2);
  x.col(1).head(50).setZero();
  const VectorXd y = x.col(0) + 5 * x.col(1).cwiseAbs2() + 0.1 * random.normal(200);
  const double unit = GENERATE(1.0, 1e-6);
  x.col(1) = 1013 + unit * x.col(1).array();
  lb::Curve<> curve = lb::fit(lb::Polynomial(2, 2), x.topRows(50), y.head(50));
  curve.update(x.bottomRows(150), y.tail(150));
  CHECK(std::abs(curve.coefficients().location()[5] * unit * unit - 5) < 0.05);
}

TEST_CASE("a curve's posterior is never joined to functions that it was not fitted as") {
  const auto [x, y] = twenty_points();
  for (const lb::Curve<>& curve :
       {lb::fit(lb::Polynomial(2), x, y), lb::fit(lb::Polynomial(2), x, y, lb::Prior<>::flat(2))}) {
    const lb::Posterior<> posterior = reloaded(curve.posterior());
    CHECK_INVALID(lb::Curve<>(lb::Polynomial(2), posterior), "basis()");
    CHECK(model_distance(lb::Curve<>(curve.basis(), posterior), curve, x) == 0);
    CHECK_NOTHROW(lb::Mixture<>().add(posterior));
  }
  const lb::Basis own =
      lb::Polynomial(2) + lb::CustomBasis(1, [](double v) { return std::sin(v); });
  for (const lb::Curve<>& curve :
       {lb::fit(own, x, y, lb::Prior<>::flat(3)), lb::fit_ard(own, x, y)}) {
    CHECK(model_distance(lb::Curve<>(own, reloaded(curve.posterior())), curve, x) == 0);
  }
}
