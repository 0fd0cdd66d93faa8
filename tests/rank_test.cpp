// A direction at rounding level is never an input. It shows only where the residuals follow the
// order of the rows.

#include <fstream>

#include "support/routes.hpp"

namespace rank_test {

/// Two one-hot columns that switch half way, and a trend.
inline Data two_groups() {
  Data data{MatrixXd::Zero(3000, 2), VectorXd::LinSpaced(3000, 0, 2.999)};
  data.x.col(0).head(1500).setOnes();
  data.x.col(1).tail(1500).setOnes();
  return data;
}

inline std::vector<lb::Posterior<>> tuned_fits(const lb::Summary<>& summary) {
  return {lb::fit(summary), lb::fit(summary, lb::mackay(summary).prior), lb::fit_ard(summary)};
}

inline double largest_slope(const lb::Posterior<>& model) {
  return model.coefficients().location().tail(model.inputs()).cwiseAbs().maxCoeff();
}

inline VectorXd whole_numbers(Index first, Index last) {
  return VectorXd::LinSpaced(last - first + 1, static_cast<double>(first),
                             static_cast<double>(last));
}

/// The largest error of ARD over a spline of each input, with random rows held out.
inline double worst_held_out_error(const MatrixXd& x, const VectorXd& y, unsigned splits) {
  lb::Basis basis = lb::Polynomial(0, x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    basis = basis + lb::BSpline(20, x.col(j).minCoeff(), x.col(j).maxCoeff()).on({j});
  }
  double worst = 0;
  for (unsigned split = 0; split < splits; ++split) {
    std::mt19937 engine(split);
    VectorXd used(y.size());
    std::ranges::generate(used, [&] { return engine() % (2 + split % 4) > 0 ? 1 : 0; });
    const lb::Curve<> curve = lb::fit_ard(basis, x, y, {}, lb::count_weights(used));
    worst = std::max(worst, (curve.predict(x).location() - y).cwiseAbs().maxCoeff());
  }
  return worst;
}

}  // namespace rank_test

TEST_CASE("sorted one-hot columns give the fit of shuffled ones, under every tuner") {
  on_every_path([] {
    for (const auto& [route, summary] : routes::summaries(rank_test::two_groups())) {
      INFO(route);
      for (const lb::Posterior<>& model : rank_test::tuned_fits(summary)) {
        const auto first = model.latent_one(Eigen::Vector2d(1, 0));
        CHECK(std::abs(first.location() - 0.7495) < 5e-4);
        CHECK(std::abs(first.scale() - 0.011) < 5e-4);
        CHECK(rank_test::largest_slope(model) < 1.5);
      }
    }
  });
}

TEST_CASE("a prior that is weaker than rounding does not fit it") {
  const auto prior = lb::Prior<>::ridge(2, GENERATE(1e-30, 1e-60, 1e-290));
  for (const auto& [route, model] :
       routes::updates(lb::Posterior<>(prior), rank_test::two_groups())) {
    INFO(route);
    const auto first = model.latent_one(Eigen::Vector2d(1, 0));
    CHECK(std::abs(first.location() - 0.7495) < 5e-4);
    CHECK(std::abs(first.scale() - 0.011) < 5e-4);
    CHECK(model.coefficients().marginal(1).scale() > 1e3);
  }
}

TEST_CASE("an exact fit of collinear columns shares their effect, and survives later noise") {
  Data data = rank_test::two_groups();
  const VectorXd exact = 3 * data.x.col(1);
  const lb::Posterior<> model = lb::fit(data.x, exact);
  CHECK(relative_error(model.coefficients().location(), VectorXd{{1.5, -1.5, 1.5}}) < 1e-2);
  CHECK(model.coefficients().marginal(1).scale() > 0.01);
  data.y += exact;
  for (const auto& [route, later] : routes::updates(model, data)) {
    INFO(route);
    const auto first = later.latent_one(Eigen::Vector2d(1, 0));
    CHECK(std::abs(first.location() - 0.7495 / 2) < 0.1 * first.scale());
    CHECK(std::abs(first.scale() / later.noise_stddev() * std::sqrt(3000.0) - 1) < 0.01);
  }
}

TEST_CASE("weekdays, and inches beside centimetres, give the shuffled batch's fit") {
  Random random(GENERATE(range(0, 8)));
  const VectorXd day = rank_test::whole_numbers(0, 3649);
  Data data{MatrixXd::NullaryExpr(3650, 7, [](Index i, Index j) { return i % 7 == j ? 1.0 : 0.0; }),
            0.01 * day + random.normal(3650)};
  if (GENERATE(false, true)) {
    const VectorXd inches = 60 + 1e-3 * day.array() + random.normal(3650).array();
    data.x = inches * Eigen::RowVector2d(1, 2.54);
  }
  const auto all = routes::summaries(data);
  const auto expected = rank_test::tuned_fits(all[4].second);
  for (const auto& [route, summary] : all) {
    INFO(route);
    const auto actual = rank_test::tuned_fits(summary);
    for (std::size_t k = 0; k < actual.size(); ++k) {
      CHECK(model_distance(actual[k], expected[k], data.x.topRows(7)) < 1e-8);
      CHECK(rank_test::largest_slope(actual[k]) < 10);
    }
  }
}

TEST_CASE("bases that overlap fit sorted rows as they do shuffled ones") {
  Random random(GENERATE(range(0, 8)));
  VectorXd x = random.normal(3650).array() + GENERATE(0, 2000);
  std::ranges::sort(x);
  const VectorXd y = (7 * x.array()).sin() + 0.1 * random.normal(3650).array();
  const std::vector<Index> order = random.order(3650);
  const lb::Basis basis = lb::Polynomial(2) + lb::BSpline(6);
  const lb::Curve<> sorted = lb::fit(basis, x, y);
  CHECK(model_distance(sorted, lb::fit(basis, VectorXd(x(order)), VectorXd(y(order))), x.head(99)) <
        1e-8);
  CHECK(rank_test::largest_slope(sorted.posterior()) < 10);
  CHECK(rank_test::largest_slope(lb::fit_ard(basis, x, y).posterior()) < 100);
  CHECK_IMPROPER(lb::fit(basis, x, y, lb::Prior<>::flat(8)).coefficients(), "collinear");
}

TEST_CASE("waves that the rows meet at one phase are constant") {
  const double unit = GENERATE(1.0, 0.1, 1e-7);
  const VectorXd x = unit * VectorXd{{3, 10, 17, 24}};
  const VectorXd y{{10, 11, 9, 10}};
  const lb::Fourier week(1, 7 * unit);
  for (const lb::Curve<>& curve : {lb::fit(week, x, y), lb::fit_ard(week, x, y)}) {
    CHECK(relative_error(curve.predict_one(32 * unit).location(), 10) < 1e-10);
    CHECK(relative_error(curve.predict_one(31 * unit).location(), 10) < 1e-10);
    CHECK(std::abs(curve.predict_one(31 * unit).scale() - 0.91287) < 1e-5);
  }
}

TEST_CASE("a wave that is 0 on the rows is refused or left out") {
  const VectorXd month = rank_test::whole_numbers(1, 24);
  const VectorXd y = month.unaryExpr([](double m) { return std::fmod((m - 1) * (m - 1), 7); });
  // As months, and as decimal years.
  const auto [origin, period] = GENERATE(table<double, double>({{0, 12}, {2000, 1}}));
  const VectorXd x = origin + month.array() * (period / 12);
  const double between = origin + period / 8;
  const lb::Fourier basis(6, period);

  lb::Curve<> streamed(basis, lb::Prior<>::flat(12));
  for (Index i = 0; i < 24; ++i) {
    streamed.update_one(x[i], y[i]);
  }
  CHECK_IMPROPER(streamed.predict_one(between), "column 10");
  CHECK_IMPROPER(lb::fit(basis, x, y, lb::Prior<>::flat(12)).predict_one(between), "column 10");
  CHECK_IMPROPER(lb::fit(basis.expand(x), y, lb::Prior<>::flat(12)).coefficients(), "column 10");
  CHECK(std::abs(lb::fit(basis, x, y).predict_one(between).location() - 2) < 1.1);
  CHECK(std::abs(lb::fit_ard(basis, x, y).predict_one(between).location() - 2) < 1.1);

  VectorXd precisions = VectorXd::Zero(12);
  precisions[10] = infinity;
  const lb::Curve<> without = lb::fit(basis, x, y, lb::Prior<>::diagonal(precisions));
  CHECK(std::abs(without.predict_one(between).location() - 0.99878) < 1e-5);
}

TEST_CASE("precision belongs to the data, not to the model") {
  const Eigen::VectorXf celsius{{15.1F, 16.3F, 17.9F, 19.2F, 20.7F, 22.4F}};
  Eigen::MatrixXf x(6, 2);
  x << celsius, 1.8F * celsius.array() + 32;
  const VectorXd y = six_points().y;
  const auto flat = lb::Prior<>::flat(2);
  lb::Posterior<> online(flat);
  lb::Summary<> by_row(2);
  lb::Window<> window(4, flat);
  for (Index i = 0; i < 6; ++i) {
    online.update_one(x.row(i), y[i]);
    by_row.add_one(x.row(i), y[i]);
    window.push(x.row(i), y[i]);
  }
  for (const lb::Posterior<>& model :
       {lb::fit(x, y, flat), online, lb::fit(reloaded(by_row).select({0, 1}), flat),
        reloaded(window).posterior()}) {
    CHECK_IMPROPER(model.coefficients(), "column 1", "precision of the data");
  }
  CHECK_INVALID(lb::Prior<>::zellner(by_row, 1), "column 1");

  // Doubles keep their digits in a float model, and one float row spoils only itself.
  const VectorXd seconds = 1.7e9 + six_points().x.array();
  auto narrow = lb::fit(seconds, y, lb::Prior<float>::flat(1));
  CHECK(relative_error(narrow.coefficients().location()[1], 2.02857142857143) < 1e-6);
  narrow.update_one(0.0F, 0.0F, lb::precision_weights(1e-30));
  CHECK(narrow.is_proper());
}

TEST_CASE("a noisy difference of two columns does not spoil a third that it resembles") {
  const MatrixXd sources = Random(1).normal(200, 3);
  Eigen::MatrixXf x(200, 3);
  x.col(0) = (100 + sources.col(0).array()).cast<float>();
  x.col(2) = sources.col(1).cast<float>();
  x.col(1) = x.col(0) + static_cast<float>(GENERATE(1e-5, 3e-5, 1e-4)) * x.col(2);
  const VectorXd y = 5 * sources.col(1) + 0.001 * sources.col(2);
  const lb::Posterior<> model = lb::fit(x, y);
  CHECK(std::abs(model.noise_stddev() - 0.001) < 1e-4);
  CHECK(std::abs(lb::fit_ard(x, y).noise_stddev() - 0.001) < 1e-4);
}

TEST_CASE("rows that repeat in wide data leave residuals") {
  Random random(GENERATE(range(0, 5)));
  const MatrixXd x = random.normal(4, 300).replicate(15, 1);
  const VectorXd y = x.col(0) + VectorXd::LinSpaced(60, 0, 1);
  for (const lb::Posterior<>& model : rank_test::tuned_fits(lb::summarize(x, y))) {
    CHECK(std::abs(model.noise_stddev() - 0.3) < 0.02);
    CHECK(rank_test::largest_slope(model) < 10);
  }
}

TEST_CASE("a spike that hides the other rows gives wide intervals, not wrong ones") {
  Data data = Random(1).regression(400, 3, 0.1);
  const Data clean = data;
  data.x.row(GENERATE(0, 200)).setConstant(GENERATE(1e20, 9.9e37));
  for (const auto& [route, model] :
       routes::updates(lb::Posterior<>(lb::Prior<>::ridge(3, 1)), data)) {
    INFO(route);
    // The spike ties the slopes' sum to 0, and leaves their differences.
    const Eigen::Vector3d slopes = lb::fit(clean.x, clean.y).coefficients().location().tail(3);
    const auto t = model.coefficients().marginal(3);
    CHECK(std::abs(t.location() - (slopes[2] - slopes.mean())) < 4 * t.scale());
  }
  for (const auto& [route, model] : routes::updates(lb::Posterior<>(lb::Prior<>::flat(3)), data)) {
    INFO(route);
    CHECK_FALSE(model.is_proper());
  }
}

TEST_CASE("ARD does not magnify a function that the rows barely touch") {
  Random random(GENERATE(range(0, 4)));
  const MatrixXd sources = random.normal(300, 4);
  const VectorXd y =
      sources.col(0) + sources.col(1) + random.normal(300).array().cube().matrix() / 4;
  const MatrixXd skewed = sources.array().exp();
  CHECK(rank_test::worst_held_out_error(skewed, y, 50) < 2 * (y.maxCoeff() - y.minCoeff()));
}

// .ci/run writes this table of R's MASS::Boston, from Harrison and Rubinfeld (1978).
TEST_CASE("ARD over splines stays in range on Boston housing", "[.boston]") {
  std::ifstream file("build/boston.txt");
  MatrixXd table(14, 506);
  for (double& value : table.reshaped()) {
    file >> value;
  }
  REQUIRE(file.good());
  const VectorXd price = table.row(13);
  CHECK(rank_test::worst_held_out_error(table.topRows(13).transpose(), price, 400) <
        2 * (price.maxCoeff() - price.minCoeff()));
}
