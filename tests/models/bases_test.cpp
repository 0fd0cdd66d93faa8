#include <numbers>

#include "support/data.hpp"

namespace bases_test {

inline Data wavy(Index rows) {
  Random random(rows);
  const VectorXd x = 2 * random.normal(rows).array().tanh();
  return {x, (2 * x).array().sin() + x.array().square() + 0.2 * random.normal(rows).array()};
}

}  // namespace bases_test

TEST_CASE("each basis has the functions that it names") {
  const MatrixXd two{{2, 3}};
  CHECK(lb::Polynomial(3).expand(VectorXd::Constant(1, 2)) == MatrixXd{{2, 4, 8}});
  CHECK(lb::Polynomial(3, 2).expand(two) == MatrixXd{{2, 3, 4, 6, 9, 8, 12, 18, 27}});
  CHECK(lb::Polynomial(4, 5).size() == 125);
  CHECK(lb::Polynomial(0).expand(two.row(0)).cols() == 0);

  const VectorXd x = VectorXd::LinSpaced(9, 1, 5);
  const Eigen::ArrayXd angle = ((x.array() - 3) / 2).acos();
  CHECK(relative_error(lb::Chebyshev(5, 1, 5).expand(x).col(4), (5 * angle).cos()) < 1e-14);
  CHECK(lb::Chebyshev(3, Eigen::Vector2d(-1, -1), Eigen::Vector2d(1, 1)).expand(two) ==
        MatrixXd{{2, 3, 7, 6, 17, 26, 21, 34, 99}});
  const MatrixXd waves = lb::Fourier(3, 7).expand(x);
  CHECK(relative_error(waves.col(4), (6 * std::numbers::pi / 7 * x.array()).sin()) < 1e-14);
  CHECK(relative_error(waves.col(3), (4 * std::numbers::pi / 7 * x.array()).cos()) < 1e-14);
  CHECK(relative_error(lb::GaussianRadial(3, 1, 5).expand(x).col(2),
                       (-(x.array() - 5).square() / 8).exp()) < 1e-14);
  CHECK(relative_error(
            lb::GaussianRadial(MatrixXd{{0, 0}, {1, 1}}, Eigen::Vector2d(1, 2)).expand(two),
            MatrixXd{{std::exp(-25.0 / 8), std::exp(-1.0)}}) < 1e-14);

  // A cubic B-spline is 1/6, 2/3 and 1/6 at its even inner knots; of degree 1 it is a hat.
  CHECK(relative_error(lb::BSpline(10, 1, 5).expand(x).row(4).segment(3, 3),
                       MatrixXd{{1, 4, 1}} / 6) < 1e-14);
  CHECK(lb::BSpline(VectorXd{{0, 1, 5}}, 1).expand(VectorXd{{0.5, 2, 9}}) ==
        MatrixXd{{0.5, 0}, {0.75, 0.25}, {-1, 2}});

  const lb::Basis joined = lb::CustomBasis(1, [](double value) { return -value; }).on({1}) +
                           lb::Polynomial(2) +
                           lb::CustomBasis(2, 2, [](const VectorXd& row) { return row.reverse(); });
  CHECK(joined.expand(two) == MatrixXd{{-3, 2, 4, 3, 2}});
}

TEST_CASE("random Fourier features approach the Gaussian kernel") {
  std::mt19937 engine(1);
  const MatrixXd values =
      lb::RandomFourier(20000, Eigen::Vector2d(1, 3), engine).expand(MatrixXd{{5, 5}, {6, 8}});
  CHECK(relative_error(values.row(0).squaredNorm(), 1) < 1e-12);
  CHECK(std::abs(values.row(0).dot(values.row(1)) - std::exp(-1.0)) < 0.03);
}

TEST_CASE("a curve is the linear model of its basis's values") {
  const auto [x, y] = bases_test::wavy(GENERATE(25, 900));
  const VectorXd w = Random(1).weights(y.size());
  const lb::Basis basis = lb::BSpline(5, -2, 2) + lb::Fourier(2, 3);
  const MatrixXd values = basis.expand(x);
  const auto prior = lb::Prior<>::ridge(basis.size(), 0.5);
  lb::Curve<> curve = lb::fit(basis, x, y, prior, lb::precision_weights(w));
  lb::Posterior<> linear = lb::fit(values, y, prior, lb::precision_weights(w));
  CHECK(relative_error(lb::leave_one_out(curve, x, y, lb::precision_weights(w)).log_score(),
                       lb::leave_one_out(linear, values, y, lb::precision_weights(w)).log_score()) <
        1e-12);
  curve.update_one(x(3), 1.0);
  curve.update(x.topRows(9), y.head(9));
  linear.update_one(values.row(3), 1.0);
  linear.update(values.topRows(9), y.head(9));
  CHECK(relative_error(curve.log_evidence(), linear.log_evidence()) < 1e-12);
  CHECK(relative_error(curve.predict(x).scale(), linear.predict(values).scale()) < 1e-12);
  CHECK(relative_error(curve.latent(x).location(), linear.latent(values).location()) < 1e-12);
  CHECK(relative_error(curve.latent_one(x(7)).scale(), linear.latent(values)[7].scale()) < 1e-12);
  CHECK(relative_error(curve.predict_joint(x.topRows(4)).scale_matrix(),
                       linear.predict_joint(values.topRows(4)).scale_matrix()) < 1e-12);
  std::mt19937 first(1);
  std::mt19937 second(1);
  CHECK(relative_error(curve.sample_function(first).evaluate(x),
                       linear.sample_function(second).evaluate(values)) < 1e-12);
}

TEST_CASE("self-tuned curves do not depend on the origin or the unit of x or y") {
  const auto [x, y] = bases_test::wavy(40);
  const auto [unit, origin] =
      GENERATE(table<double, double>({{10, 2000}, {-1e-60, 0}, {3e5, 1.7e9}}));
  const VectorXd moved = unit * x.array() + origin;
  const VectorXd moved_y = 1e5 * y.array() - 3e6;
  for (const lb::Basis& basis :
       std::vector<lb::Basis>{lb::Polynomial(0), lb::Polynomial(1), lb::Polynomial(7),
                              lb::Chebyshev(5), lb::BSpline(9), lb::GaussianRadial(8)}) {
    const lb::Curve<> plain = lb::fit(basis, x, y);
    const lb::Curve<> other = lb::fit(basis, moved, moved_y);
    CHECK(relative_error((other.predict(moved).location().array() + 3e6) / 1e5,
                         plain.predict(x).location()) < 1e-9);
    CHECK(relative_error(other.predict_one(3 * unit + origin).scale(),
                         1e5 * plain.predict_one(3).scale()) < 1e-9);
    CHECK(std::abs(other.log_evidence() + 39 * std::log(1e5) - plain.log_evidence()) < 1e-8);
  }
}

TEST_CASE("a self-tuned curve reports coefficients of the functions that were asked for") {
  Random random(2);
  const MatrixXd x = random.normal(60, 2).array() + 3;
  const VectorXd y = x.col(0).cwiseProduct(x.col(1)) + random.normal(60);
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  const lb::Basis basis =
      GENERATE(lb::Basis(lb::Polynomial(3, 2)), lb::Polynomial(2) + lb::BSpline(4, 0, 6).on({1}));
  const lb::Curve<> curve = lb::fit(basis, x, y, intercept);
  const auto coefficients = curve.coefficients();
  const MatrixXd design = with_ones(basis.expand(x.topRows(5))).rightCols(coefficients.size());
  const auto joint = curve.latent_joint(x.topRows(5));
  CHECK(relative_error(design * coefficients.location(), joint.location()) < 1e-11);
  CHECK(relative_error(design * coefficients.scale_matrix() * design.transpose(),
                       joint.scale_matrix()) < 1e-9);
  std::mt19937 first(1);
  std::mt19937 second(1);
  CHECK(relative_error(design * curve.sample(first).coefficients,
                       curve.sample_function(second).evaluate(x.topRows(5))) < 1e-11);
}

TEST_CASE("functions that share a unit share a precision, part by part") {
  const auto [x, y] = bases_test::wavy(50);
  const lb::Basis bumps = lb::GaussianRadial(12, -2, 6);
  CHECK(relative_error(lb::fit(bumps, x, y).predict(x).scale(),
                       lb::fit(bumps.expand(x), y, lb::FitOptions{.shared_unit = true})
                           .predict(bumps.expand(x))
                           .scale()) < 1e-10);
  const auto with_own = [&, &inputs = x, &outputs = y](double unit) {
    const lb::CustomBasis own(1, [unit](double value) { return unit * value; });
    return lb::fit(bumps + own, inputs, outputs).log_evidence();
  };
  CHECK(relative_error(with_own(1e9), with_own(1)) < 1e-10);
}

TEST_CASE("curves take many outputs, floats and ARD") {
  const auto [x, y] = bases_test::wavy(80);
  MatrixXd both(80, 2);
  both << y, y.reverse();
  const auto flat = lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic>::flat(4);
  CHECK(relative_error(
            lb::fit(lb::Chebyshev(4), x, both, flat).predict(x).location().col(0),
            lb::fit(lb::Polynomial(4), x, y, lb::Prior<>::flat(4)).predict(x).location()) < 1e-12);
  const Eigen::VectorXf narrow_x = x.cast<float>();
  const Eigen::VectorXf narrow_y = y.cast<float>();
  CHECK(relative_error(lb::fit(lb::BSpline(8), narrow_x, narrow_y).predict(narrow_x).scale(),
                       lb::fit(lb::BSpline(8), x, y).predict(x).scale()) < 1e-5);
  const VectorXd cubic = 2 * x.array().cube() + 0.01 * Random(1).normal(80).array();
  const VectorXd coefficients = lb::fit_ard(lb::Polynomial(12), x, cubic).coefficients().location();
  CHECK(relative_error(coefficients[3], 2) < 0.01);
  CHECK((coefficients.array() == 0).count() >= 9);
}

TEST_CASE("bases and curves refuse bad input") {
  auto [x, y] = bases_test::wavy(30);
  lb::Curve<> curve = lb::fit(lb::GaussianRadial(5), x, y);
  const double evidence = curve.log_evidence();
  x(17) = infinity;
  CHECK_INVALID(curve.update(x, y), "x must be finite", "row 17");
  CHECK_INVALID(curve.predict(x), "x must be finite", "row 17");
  CHECK_INVALID(curve.update_one(not_a_number, 1), "x must be finite");
  CHECK_INVALID(curve.predict(MatrixXd::Ones(3, 2)), "2 columns");
  CHECK(curve.log_evidence() == evidence);
  CHECK_INVALID(lb::fit(lb::BSpline(5), x, y), "x must be finite", "row 17");
  VectorXd w = VectorXd::Ones(30);
  w[17] = 0;
  CHECK(lb::fit(lb::BSpline(5), x, y, lb::count_weights(w)).count() == 29);

  x(17) = -1;
  const lb::CustomBasis logarithm(1, [](double value) { return std::log(value); });
  CHECK_INVALID(lb::fit(logarithm, x, y), "the basis's values must be finite");
  CHECK_INVALID(lb::fit(lb::CustomBasis(2, [](double value) { return value; }), x, y), "2 values");
  CHECK_INVALID(lb::fit(lb::Polynomial(2), x, y, lb::Prior<>::flat(3)), "2 functions", "has 3");
  CHECK_INVALID(lb::fit(lb::Polynomial(2), x.topRows(0), y.head(0)), "too few rows");
  CHECK_INVALID(lb::Curve<>(lb::BSpline(4), lb::Prior<>::flat(4)), "bounds");
  CHECK_INVALID(lb::Polynomial(-1), "at least 0");
  CHECK_INVALID(lb::Polynomial(30, 30), "at most 50000", "GB");
  CHECK_INVALID(lb::Chebyshev(3, 2, 2), "upper - lower");
  CHECK_INVALID(lb::BSpline(VectorXd{{0, 2, 1}}), "rising");
  CHECK_INVALID(lb::Fourier(2, 0), "period");
  CHECK_INVALID(lb::Polynomial(2).on({-1}), "column");
}
