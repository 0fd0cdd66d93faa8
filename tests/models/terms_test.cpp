#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <sstream>

#include "support/bytes.hpp"
#include "support/data.hpp"
#include "support/terms_study.hpp"

namespace terms_test {

/// Two inputs, and then sorted codes. Each level has its own height, and its own slope in the
/// first.
inline Data grouped(Index rows, Index levels) {
  Random random(rows);
  Data data{random.normal(rows, 3).array().tanh(), 0.3 * random.normal(rows)};
  const MatrixXd effects = random.normal(levels, 2);
  for (Index i = 0; i < rows; ++i) {
    const Index level = i * levels / rows;
    data.x(i, 2) = static_cast<double>(level);
    data.y[i] +=
        2 * effects(level, 0) + (1 + effects(level, 1)) * data.x(i, 0) + std::sin(3 * data.x(i, 1));
  }
  return data;
}

inline lb::Basis multilevel(Index levels) {
  const lb::Basis groups = lb::Groups(levels).on({2});
  return lb::Linear(1) + lb::BSpline(6).on({1}) + groups + groups * lb::Linear(1);
}

/// The scales of the spline's effect in that model, from dense algebra: its root mean square error
/// once its bends' prior has been loosened until the log evidence has fallen by 0.75.
inline VectorXd loosened_scales(const lb::Curve<>& curve, const MatrixXd& centred, const Data& data,
                                const VectorXd& w) {
  MatrixXd design = MatrixXd::Ones(w.size(), 1 + curve.basis().size());
  design.rightCols(curve.basis().size()) = curve.basis().expand(data.x);
  const MatrixXd gram = design.transpose() * w.asDiagonal() * design;
  const VectorXd moments = design.transpose() * w.cwiseProduct(data.y);
  const MatrixXd identity = MatrixXd::Identity(gram.rows(), gram.rows());
  const auto loosened = [&](double factor) {
    MatrixXd prior = curve.prior().precision();
    prior.block(3, 3, 7, 7) /= factor;
    return Eigen::LLT<MatrixXd>(MatrixXd(gram + prior));
  };
  const double noise = curve.posterior().coefficients().scale_matrix()(2, 2) /
                       MatrixXd(loosened(1).solve(identity))(2, 2);
  const auto evidence = [&](double factor) {
    const auto root = loosened(factor);
    return moments.dot(root.solve(moments)) / noise / 2 - 3.5 * std::log(factor) -
           root.matrixLLT().diagonal().array().log().sum();
  };
  const double least = evidence(1) - 0.75;
  double eighths = 0;
  for (const double step : {8.0, 1.0}) {
    while (eighths + step < 64 && evidence(std::exp2((eighths + step) / 8)) > least) {
      eighths += step;
    }
  }

  const MatrixXd covariance = loosened(std::exp2(eighths / 8)).solve(identity);
  const VectorXd shift = covariance * moments - loosened(1).solve(moments);
  const MatrixXd spread = centred * covariance.block(2, 2, 8, 8) * centred.transpose();
  return (noise * spread.diagonal() + (centred * shift.segment(2, 8)).cwiseAbs2()).cwiseSqrt();
}

}  // namespace terms_test

TEST_CASE("lines, groups and products have the functions that they name") {
  const MatrixXd x{{2, 3, 1}, {5, 7, 0}};
  CHECK(lb::Linear(2).on({1, 0}).expand(x.leftCols(2)) == MatrixXd{{3, 2}, {7, 5}});
  CHECK(lb::Groups(3).on({2}).expand(x) == MatrixXd{{0, 1, 0}, {1, 0, 0}});
  CHECK((lb::Groups(2).on({2}) * lb::Linear(2)).expand(x) == MatrixXd{{0, 0, 2, 3}, {5, 7, 0, 0}});
  const lb::Basis product = (lb::Polynomial(2) + lb::Polynomial(0)) * lb::Linear(1).on({1}) *
                            (lb::Linear(1) + lb::Linear(1).on({2}));
  CHECK(product.expand(x) == MatrixXd{{12, 24, 6, 12}, {175, 875, 0, 0}});
  CHECK(product.parts() == 4);
  CHECK_INVALID(lb::Groups(300) * lb::Groups(300), "at most 50000");
  CHECK_INVALID(lb::Groups(0), "at least 1");

  const Data data = Random(1).regression(30, 3);
  CHECK(model_distance(lb::fit(lb::Linear(3), data.x, data.y), lb::fit(data.x, data.y), data.x) <
        1e-12);
}

TEST_CASE("a bad code is refused on every route, unless its row has no weight") {
  const Index levels = GENERATE(4, 200);
  auto [x, y] = terms_test::grouped(600, levels);
  const lb::Basis basis = lb::Linear(2) + lb::Groups(levels).on({2});
  lb::Curve<> curve = lb::fit(basis, x, y);
  const std::string before = bytes_of(curve);
  std::mt19937 engine;
  x(417, 2) = GENERATE_COPY(-1.0, 0.5, static_cast<double>(levels), 1e100);
  CHECK_INVALID(lb::fit(basis, x, y), "code must be a whole number from 0", "row 417, column 2");
  CHECK_INVALID(curve.update(x, y), "code", "row 417");
  CHECK_INVALID(curve.predict(x), "code", "row 417");
  CHECK_INVALID(curve.effect(1, x), "code", "row 417");
  CHECK_INVALID(curve.sample_function(engine).evaluate(x), "code", "row 417");
  CHECK_INVALID(basis.expand(x), "code", "row 417");
  CHECK_INVALID(curve.update_one(x.row(417), 1), "code");
  CHECK_INVALID(curve.predict_one(x.row(417)), "code");
  CHECK(bytes_of(curve) == before);
  VectorXd w = VectorXd::Ones(600);
  w[417] = 0;
  CHECK(lb::fit(basis, x, y, lb::count_weights(w)).count() == 599);
  x.row(417) << not_a_number, 0, 0;
  CHECK_INVALID(curve.update(x, y), "x must be finite", "row 417");
}

TEST_CASE("groups are pooled by their size, as restricted likelihood has it") {
  // With equal groups, that is the analysis of variance.
  Random random(1);
  const MatrixXd table = random.normal(6, 40) + MatrixXd(2 * random.normal(1, 40)).replicate(6, 1);
  const Eigen::RowVectorXd means = table.colwise().mean();
  const double within = (table.rowwise() - means).squaredNorm() / (40 * 5);
  const double between = (means.array() - means.mean()).square().sum() / 39 - within / 6;
  const VectorXd codes = VectorXd::LinSpaced(40, 0, 39).transpose().replicate(6, 1).reshaped();
  lb::Curve<> curve = lb::fit(lb::Groups(42), codes, table.reshaped());
  CHECK(relative_error(curve.noise_stddev(), std::sqrt(within)) < 0.01);
  CHECK(relative_error(curve.latent_one(41).location(), means.mean()) < 1e-10);
  CHECK(relative_error(curve.latent_one(41).scale(), std::sqrt(between)) < 0.05);
  CHECK(relative_error(curve.latent_one(7).location() - means.mean(),
                       (means[7] - means.mean()) * between / (between + within / 6)) < 0.01);
  curve.update_one(40, means.mean() + 1);
  CHECK(relative_error(curve.latent_one(40).location() - means.mean(),
                       between / (between + within)) < 0.03);
}

TEST_CASE("groups' slopes and surfaces are free of the inputs' origins and units") {
  const auto [x, y] = terms_test::grouped(200, 8);
  const MatrixXd moved = (x * Eigen::Vector3d(-40, 1e-9, 1).asDiagonal()).rowwise() +
                         Eigen::RowVector3d(2000, 1e-8, 0);
  const lb::Basis first = lb::BSpline(5);
  const lb::Basis second = lb::BSpline(4).on({1});
  for (const lb::Basis& basis :
       {terms_test::multilevel(8), first + second + first * second + lb::Groups(8).on({2})}) {
    CHECK(relative_error(lb::fit(basis, moved, y).latent(moved).scale(),
                         lb::fit(basis, x, y).latent(x).scale()) < 1e-8);
  }
}

TEST_CASE("products report coefficients of the functions that were asked for") {
  const auto [x, y] = terms_test::grouped(150, 3);
  const lb::Basis spline = lb::BSpline(4, -1, 1);
  const lb::Basis powers = lb::Polynomial(2).on({1});
  const lb::Basis groups = lb::Groups(3).on({2});
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  for (const lb::Basis& basis :
       {spline * powers * groups, spline * powers + groups + powers + spline,
        groups + groups * lb::Linear(2) + groups * spline, spline + spline * spline + groups,
        (spline + powers + spline * powers) * groups + groups + spline + powers +
            spline * powers}) {
    lb::Curve<> curve = lb::fit(basis, x, y, intercept);
    curve.update(Eigen::Matrix<double, 2, 3>{{1.7, 0, 1}, {-1.2, 1, 2}}, Eigen::Vector2d(1, 2));
    const auto coefficients = reloaded(curve).coefficients();
    const MatrixXd design = with_ones(basis.expand(x.topRows(9))).rightCols(coefficients.size());
    const auto joint = curve.latent_joint(x.topRows(9));
    CHECK(coefficients.size() == basis.size() + (intercept == lb::Intercept::yes ? 1 : 0));
    CHECK(relative_error(design * coefficients.location(), joint.location()) < 1e-9);
    CHECK(relative_error(design * coefficients.scale_matrix() * design.transpose(),
                         joint.scale_matrix()) < 1e-7);
    CHECK(std::abs(curve.latent_one(Eigen::Vector3d(1.7, 0, 1)).scale() / curve.noise_stddev()) <
          1);
  }
}

TEST_CASE("a surface is found beside its margins") {
  const MatrixXd x = Random(1).normal(500, 2).array().tanh();
  const VectorXd truth =
      (3 * x.col(0).array() * x.col(1).array()).cos() + x.col(0).array() * x.col(1).array();
  const VectorXd y = truth + 0.1 * Random(2).normal(500);
  const lb::Basis first = lb::BSpline(7);
  const lb::Basis second = lb::BSpline(7).on({1});
  const auto latent = lb::fit(first + second + first * second, x, y).latent(x);
  CHECK(terms_study::root_mean_square(latent.location() - truth) < 0.04);
  CHECK(terms_study::share_covered(latent, truth) > 0.88);
}

TEST_CASE("effects are centred, add up to the fit, and allow for the doubt in a tuned prior") {
  const Index levels = GENERATE(5, 200);  // The second is wide.
  const auto [x, y] = terms_test::grouped(100, levels);
  const VectorXd w = Random(1).weights(100);
  const lb::Curve<> curve = lb::fit(terms_test::multilevel(levels), x, y, lb::precision_weights(w));
  CHECK(is_wide(curve.posterior()) == (levels > 5));
  VectorXd sum = VectorXd::Constant(100, y.dot(w) / w.sum());
  for (Index k = 0; k < 4; ++k) {
    CHECK(std::abs(curve.effect(k, x).location().dot(w)) < 1e-9);
    sum += curve.effect(k, x).location();
  }
  CHECK(relative_error(sum, curve.latent(x).location()) < 1e-10);

  const MatrixXd values = curve.basis().expand(x).middleCols(1, 8);
  const MatrixXd centred = values.rowwise() - w.transpose() * values / w.sum();
  const MatrixXd scales = curve.posterior().coefficients().scale_matrix().block(2, 2, 8, 8);
  const VectorXd given_prior = (centred * scales * centred.transpose()).diagonal().cwiseSqrt();
  CHECK(relative_error(curve.effect(1, x).scale(),
                       terms_test::loosened_scales(curve, centred, {x, y}, w)) < 1e-8);
  CHECK((curve.effect(1, x).scale() - given_prior).minCoeff() > 0);
  const lb::Curve<> given = lb::fit(
      curve.basis(), x, y,
      lb::Prior<>::diagonal(curve.prior().precision().diagonal().tail(curve.basis().size())),
      lb::precision_weights(w));
  const VectorXd ratios = given.effect(1, x).scale().cwiseQuotient(given_prior);
  CHECK(ratios.maxCoeff() - ratios.minCoeff() < 1e-8);
  lb::Curve<> faded = curve;
  faded.forget(1 - 1e-12);
  CHECK(relative_error(faded.effect(1, x).scale(), given_prior) < 1e-8);
  CHECK_INVALID(curve.effect(4, x), "the part", "less than 4");

  MatrixXd both(100, 2);
  both << y, Random(2).normal(100) - y;
  const auto many = lb::fit(terms_test::multilevel(levels), x, both);
  CHECK(many.effect(2, x).location().colwise().sum().norm() < 1e-9);
}

TEST_CASE("print has a line for each term, and a plot shows an effect") {
  const auto [x, y] = terms_test::grouped(900, 30);
  const lb::Curve<> curve = lb::fit(terms_test::multilevel(30), x, y);
  std::ostringstream out;
  lb::print(out, curve, {.names = {"age", "dose", "clinic"}});
  const std::string text = out.str();
  const auto figures = [&](const std::string& name) {
    Eigen::Vector2d both;
    std::istringstream(text.substr(text.find("\n" + name + "  ") + 1 + name.size())) >> both[0] >>
        both[1];
    return both;
  };
  CHECK(std::ranges::count(text, '\n') == 13);
  CHECK(relative_error(figures("age")[0], curve.coefficients().location()[1]) < 1e-4);
  CHECK(std::abs(figures("groups(clinic)")[0] - 29) < 0.1);
  CHECK(std::abs(figures("groups(clinic)")[1] - 2) < 0.6);
  CHECK(std::abs(figures("groups(clinic) * age")[1] - 1) < 0.3);
  const MatrixXd bends = curve.basis().expand(x).middleCols(2, 7);
  const Eigen::ArrayXd fitted = bends * curve.posterior().coefficients().location().segment(3, 7);
  CHECK(relative_error(figures("curve(dose)")[1],
                       terms_study::root_mean_square(fitted - fitted.mean())) < 1e-4);
  CHECK(relative_error(figures("line(dose)")[0], 1) < 0.02);

  MatrixXd along = MatrixXd::Zero(241, 3);
  along.col(1) = VectorXd::LinSpaced(241, -1, 1);
  CHECK(lb::Plot().effect(curve, 1, -1, 1).svg() ==
        lb::Plot().bands(along.col(1), curve.effect(1, along)).svg());
  CHECK_INVALID(lb::Plot().effect(curve, 3, -1, 1), "just one column");
  const auto shapes = [&](Index count) {
    const MatrixXd rows = x(Eigen::seqN(0, count, 30), Eigen::seqN(0, 3));
    const std::string svg = lb::Plot().ranges(rows.col(2), curve.effect(2, rows)).svg();
    return std::ranges::count(svg, 'M');
  };
  CHECK(shapes(30) >= shapes(29) + 1);
}

TEST_CASE("a basis with no length scale gets one for each input from the evidence") {
  const MatrixXd x =
      Random(1).normal(400, 2).array().tanh().matrix() * Eigen::Vector2d(1e3, 1e-3).asDiagonal();
  const VectorXd truth = (8e-3 * x.col(0).array()).sin() + 500 * x.col(1).array();
  const VectorXd y = truth + 0.05 * Random(2).normal(400);
  std::mt19937 engine(1);
  const lb::Basis features = lb::RandomFourier(80, engine);
  for (const lb::Basis& basis :
       {features, features.on({1, 0}), lb::Basis(lb::GaussianRadial(x.topRows(60)))}) {
    const lb::Curve<> curve = reloaded(lb::fit(basis, x.topRows(300), y.head(300)));
    CHECK(terms_study::root_mean_square(curve.latent(x.bottomRows(100)).location() -
                                        truth.tail(100)) < 0.03);
  }
  CHECK(lb::fit(features, x, y, lb::Prior<>::ridge(80, 1e-3)).noise_stddev() < 0.07);
  CHECK(lb::fit_ard(features, x, y).noise_stddev() < 0.07);
  CHECK_INVALID(features.expand(x.col(0)), "length");
  CHECK_INVALID(lb::RandomFourier(3, engine), "even");
}

TEST_CASE("a level with no rows is covered", "[long]") {
  for (const Index levels : {5, 30}) {
    CHECK(terms_study::cover_unseen_group(levels, 1, 500).minCoeff() >= 0.9);
  }
}
