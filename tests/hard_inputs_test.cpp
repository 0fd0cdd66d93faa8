// Faults that users of other regression tools have met, each with a small input and its right
// result.

#include "support/bytes.hpp"
#include "support/data.hpp"

TEST_CASE("scale, variance and standard deviation are not confused") {
  const auto [x, y] = four_rows();
  const lb::Posterior<> model = lb::fit(x, y, small_prior());
  CHECK(relative_error(model.coefficients().location(),
                       VectorXd{{0.662921348314607, 1.14606741573034}}) < 1e-10);
  CHECK(model.noise_variance().shape() == 4);
  CHECK(relative_error(model.noise_variance().scale(), 6.25842696629213) < 1e-10);
  CHECK(relative_error(model.log_evidence(), -8.57365657134112) < 1e-10);

  const auto t = model.predict_one(Eigen::Vector2d(1, 3));
  CHECK(relative_error(t.location(), 4.10112359550562) < 1e-10);
  CHECK(relative_error(t.scale(), 1.4764489586792) < 1e-10);
  CHECK(relative_error(t.stddev(), 1.70485640747636) < 1e-10);
  CHECK(t.dof() == 8);
  CHECK(relative_error(t.interval(0.95).upper - t.location(), 3.40469740413213) < 1e-10);
  CHECK(relative_error(std::pow(model.predict_one(Eigen::Vector2d(1, -3)).scale(), 2),
                       3.65660901401338) < 1e-10);
}

TEST_CASE("the variance is centred as the mean is") {
  const auto [x, y] = six_points();
  const auto batch =
      lb::fit(x.array() + 1000, y, lb::Prior<>::flat(1)).predict(VectorXd{{1003.5, 0}});
  CHECK(relative_error(batch.scale()[0], 1.18556128291858) < 1e-10);
  CHECK(relative_error(batch.scale()[1], 263.301521199099) < 1e-10);
}

TEST_CASE("timestamps keep their digits") {
  const auto [steps, y] = six_points();
  const MatrixXd x = steps.array() + 1.7e9;
  const auto prior = lb::Prior<>::flat(1);
  lb::Posterior<> online(prior);
  lb::Summary<> merged(1);
  for (Index i = 0; i < 6; ++i) {
    online.update_one(x(i), y[i]);
  }
  for (const Index first : {3, 0}) {
    merged.merge(lb::summarize(x.middleRows(first, 3), y.segment(first, 3)));
  }
  for (const auto& model : {lb::fit(x, y, prior), online, lb::fit(merged, prior)}) {
    CHECK(relative_error(model.coefficients().location()[1], 2.02857142857143) < 1e-10);
    CHECK(relative_error(model.noise_stddev(), 1.09761646523816) < 1e-10);
    CHECK(relative_error(model.predict_one(1.7e9 + 3.5).scale(), 1.18556128291858) < 1e-10);
  }
}

TEST_CASE("a large offset in y leaves the noise as it was") {
  const auto [x, y] = Random(1).regression(500, 2, 0.1);
  lb::Posterior<> online(lb::Prior<>::ridge(2, 1e-3));
  for (Index i = 0; i < 500; ++i) {
    online.update_one(x.row(i), y[i] + 1e7);
  }
  CHECK(relative_error(online.noise_stddev(), lb::fit(x, y, online.prior()).noise_stddev()) < 1e-6);
}

TEST_CASE("the default fit and ARD take units from 1e-100 to 1e100") {
  const double x_unit = GENERATE(1e-100, 1e-30, 1.0, 1e5, 1e100);
  const double y_unit = GENERATE(1e-100, 1e-5, 1.0, 1e30, 1e100);
  const auto [x, y] = GENERATE(six_points(), Random(2).regression(600, 1));
  const VectorXd points{{-3, 3.5, 20}};
  const lb::Posterior<> plain = lb::fit(x, y);
  const lb::Posterior<> scaled = lb::fit(x * x_unit, y * y_unit);
  const auto batch = scaled.predict(points * x_unit);
  CHECK(relative_error(batch.location() / y_unit, plain.predict(points).location()) < 1e-10);
  CHECK(relative_error(batch.scale() / y_unit, plain.predict(points).scale()) < 1e-10);
  CHECK(relative_error(scaled.coefficients().marginal(1).scale() * x_unit / y_unit,
                       plain.coefficients().marginal(1).scale()) < 1e-10);

  const auto pruned = lb::fit_ard(x, y).predict(points);
  const auto pruned_scaled = lb::fit_ard(x * x_unit, y * y_unit).predict(points * x_unit);
  CHECK(relative_error(pruned_scaled.location() / y_unit, pruned.location()) < 1e-6);
  CHECK(relative_error(pruned_scaled.scale() / y_unit, pruned.scale()) < 1e-6);
}

TEST_CASE("units too small to square are refused, not ignored") {
  const auto [x, y] = six_points();
  const MatrixXd tiny_x = x * 1e-200;
  const VectorXd tiny_y = y * 1e-200;
  const lb::Posterior<> flat_in_x = lb::fit(tiny_x, y, lb::Prior<>::flat(1));
  const lb::Posterior<> flat_in_y = lb::fit(x, tiny_y, lb::Prior<>::flat(1));
  CHECK_INVALID(lb::fit(tiny_x, six_points().y), "X would underflow", "column 0");
  CHECK_INVALID(lb::fit(six_points().x, tiny_y), "y would underflow");
  CHECK_INVALID(flat_in_x.noise_stddev(), "X would underflow");
  CHECK_INVALID(flat_in_y.noise_stddev(), "y would underflow");
}

TEST_CASE("before any row the posterior is the prior") {
  lb::Posterior<> model(small_prior());
  model.update(MatrixXd(0, 2), VectorXd(0));
  const auto t = model.predict_one(Eigen::Vector2d(1, 3));
  CHECK(t.location() == 0);
  CHECK(relative_error(t.scale(), 3) < 1e-10);
  CHECK(t.dof() == 4);
  CHECK(model.log_evidence() == 0);
  CHECK(relative_error(model.latent_one(Eigen::Vector2d(1, 3)).scale(), std::sqrt(7.5)) < 1e-10);
  CHECK(relative_error(model.coefficients().scale_matrix(), 0.75 * MatrixXd::Identity(2, 2)) <
        1e-10);
  CHECK(relative_error(model.noise_variance().scale(), 3) < 1e-10);
  CHECK(model.predict(MatrixXd(0, 2)).size() == 0);
}

TEST_CASE("the default fit needs two rows") {
  const Data data = six_points();
  const auto fit = [&](Index rows) { return lb::fit(data.x.topRows(rows), data.y.head(rows)); };
  CHECK_INVALID(fit(0), "too few rows", "at least 2", "there are 0");
  CHECK_INVALID(fit(1), "too few rows", "there are 1");
  const auto [lower, upper] = fit(2).predict_one(1.5).interval(0.95);
  CHECK(upper - lower > 5 * (data.y[1] - data.y[0]));
  CHECK(std::isfinite(upper - lower));
}

TEST_CASE("a constant y is predicted exactly") {
  const lb::Posterior<> model = lb::fit(VectorXd{{1, 2, 3}}, VectorXd{{4, 4, 4}});
  const auto t = model.predict_one(10);
  CHECK(t.location() == 4);
  CHECK(t.stddev() == 0);
  CHECK(t.interval(0.95).lower == 4);
  CHECK(t.coefficient_variance() == 0);
  CHECK(model.log_evidence() == infinity);
  CHECK(model.noise_variance().quantile(0.5) == 0);
  CHECK(model.coefficients().log_pdf(Eigen::Vector2d(4, 0)) == infinity);
  CHECK(model.coefficients().log_pdf(Eigen::Vector2d(4, 1)) == -infinity);
}

TEST_CASE("an exact fit is proper") {
  const MatrixXd few{{1, 0}, {0, 1}, {1, 1}, {2, -1}, {3, 2}};
  const MatrixXd x = few.replicate(GENERATE(1, 200), 1);
  const VectorXd y = 3 * x.col(0);
  for (const auto& model : {lb::fit(x, y), lb::fit(x, y, lb::Prior<>::flat(2))}) {
    CHECK((model.coefficients().location() - VectorXd{{0, 3, 0}}).norm() < 1e-10);
    CHECK(model.noise_stddev() < 1e-13);
    CHECK(model.log_evidence() > 0);
  }
}

TEST_CASE("a constant column changes nothing, and can be learned later") {
  const double value = GENERATE(0.0, 0.1, -7e8);
  const auto [x, y] = GENERATE(six_points(), Random(3).regression(700, 1));
  MatrixXd wider(x.rows(), 2);
  wider << x, VectorXd::Constant(x.rows(), value);
  const double step = value == 0 ? 1 : value;
  if (GENERATE(false, true) && value != 0) {
    wider(2, 1) = std::nextafter(value, 1.0);
  }
  const lb::Posterior<> plain = lb::fit(x, y);
  lb::Posterior<> model = lb::fit(wider, y);
  CHECK(relative_error(model.predict(wider).location(), plain.predict(x).location()) < 1e-10);
  CHECK(relative_error(model.predict(wider).scale(), plain.predict(x).scale()) < 1e-10);
  CHECK(relative_error(model.log_evidence(), plain.log_evidence()) < 1e-10);

  const Eigen::Vector2d moved(1, value + step);
  model.update_one(moved, 50, lb::count_weights(1e6));
  CHECK(relative_error(model.predict_one(moved).location(), 50) < 1e-3);
}

TEST_CASE("collinear columns need a prior") {
  const MatrixXd x{{1, 2}, {2, 4}, {3, 6}};
  const VectorXd y{{5, 10, 15}};
  CHECK(relative_error(lb::fit(x, y, small_prior()).coefficients().location(),
                       VectorXd{{0.972222222222222, 1.94444444444444}}) < 1e-10);
  for (const auto intercept : {lb::Intercept::yes, lb::Intercept::no}) {
    const lb::Posterior<> flat = lb::fit(x, y, lb::Prior<>::flat(2, intercept));
    CHECK_FALSE(flat.is_proper());
    CHECK_IMPROPER(flat.coefficients(), "column 1", "collinear");
  }
  // Three rows are too few for the default fit to trust fully; nine are not.
  const Eigen::Vector2d next(4, 8);
  const auto t = lb::fit(x, y).predict_one(next);
  CHECK(std::abs(t.location() - 20) < t.scale());
  CHECK(relative_error(
            lb::fit(x.replicate(3, 1), VectorXd(y.replicate(3, 1))).predict_one(next).location(),
            20) < 1e-10);
}

TEST_CASE("collinearity is found through rounding and through offsets") {
  Random random(GENERATE(range(0, 10)));
  const Index rows = GENERATE(8, 3000);
  Data data = random.regression(rows, 4);
  // A start, an end and a duration.
  data.x.col(0) = 1.7e9 + 1e6 * data.x.col(0).array();
  data.x.col(1) = data.x.col(0) + 0.1 * data.x.col(2);
  lb::Posterior<> online(lb::Prior<>::flat(4));
  for (Index i = 0; i < rows; ++i) {
    online.update_one(data.x.row(i), data.y[i]);
  }
  CHECK_IMPROPER(online.noise_stddev(), "column 2");
  CHECK_IMPROPER(lb::fit(data.x, data.y, online.prior()).noise_stddev(), "column 2");
  online.update_one(Eigen::Vector4d(1.7e9, 1.7e9, 1, 0), 0);
  CHECK(online.is_proper());
}

TEST_CASE("a weight is a count or a precision") {
  const auto [x, y] = four_rows();
  const VectorXd w{{1, 1, 1, 3}};
  const lb::Posterior<> counted = lb::fit(x, y, small_prior(), lb::count_weights(w));
  const lb::Posterior<> precise = lb::fit(x, y, small_prior(), lb::precision_weights(w));
  for (const auto& model : {counted, precise}) {
    CHECK(relative_error(model.coefficients().location(),
                         VectorXd{{0.627906976744186, 1.26511627906977}}) < 1e-10);
    CHECK(relative_error(model.noise_variance().scale(), 6.49302325581395) < 1e-10);
  }
  CHECK(counted.noise_variance().shape() == 5);
  CHECK(precise.noise_variance().shape() == 4);

  lb::Posterior<> repeated = lb::fit(x, y, small_prior());
  repeated.update_one(x.row(3), y[3]);
  repeated.update_one(x.row(3), y[3]);
  CHECK(model_distance(counted, repeated, x) < 1e-13);
}

TEST_CASE("a row of weight 0 is ignored, whatever it holds") {
  const Index rows = GENERATE(7, 40, 900);
  Data data = Random(4).regression(rows, 2);
  const lb::Posterior<> expected = lb::fit(data.x.bottomRows(rows - 2), data.y.tail(rows - 2));
  data.x(0, 1) = not_a_number;
  data.y[1] = 1e300;
  VectorXd w = VectorXd::Ones(rows);
  w.head(2).setZero();
  lb::Posterior<> model = lb::fit(data.x, data.y, lb::precision_weights(w));
  model.update_one(data.x.row(0), 1, lb::precision_weights(0));
  CHECK(model_distance(model, expected, data.x.bottomRows(3)) < 1e-11);
  CHECK(model_distance(lb::fit(data.x, data.y, lb::count_weights(w)), expected,
                       data.x.bottomRows(3)) < 1e-11);
}

TEST_CASE("an outlier of negligible weight costs the other rows no digits") {
  const Index rows = GENERATE(20, 900);
  Data data = Random(5).regression(rows, 2);
  const auto prior = lb::Prior<>::flat(2, lb::KnownNoise(1));
  const VectorXd expected =
      lb::fit(data.x.bottomRows(rows - 1), data.y.tail(rows - 1), prior).coefficients().location();
  data.x.row(0).setConstant(1e14);
  VectorXd w = VectorXd::Ones(rows);
  w[0] = 1e-80;
  lb::Posterior<> online(prior);
  for (Index i = 0; i < rows; ++i) {
    online.update_one(data.x.row(i), data.y[i], lb::precision_weights(w[i]));
  }
  for (const auto& model : {online, lb::fit(data.x, data.y, prior, lb::precision_weights(w))}) {
    CHECK(relative_error(model.coefficients().location(), expected) < 1e-12);
  }
}

TEST_CASE("a prediction after an update is not stale") {
  const auto [x, y] = four_rows();
  const Eigen::Vector2d point(1, 3);
  lb::Posterior<> model = lb::fit(x, y, small_prior());
  CHECK(relative_error(model.predict_one(point).location(), 4.10112359550562) < 1e-10);
  model.update_one(point, 9);
  CHECK(relative_error(model.predict_one(point).location(), 5.48387096774194) < 1e-10);
  CHECK(relative_error(std::pow(model.predict_one(point).scale(), 2), 4.23742629205689) < 1e-10);
}

TEST_CASE("a failed update changes nothing") {
  const Index rows = GENERATE(3, 50, 2000);
  const double bad =
      GENERATE(as<double>(), not_a_number, infinity, -infinity, 1e200, -1.7e308, 1e131);
  const Data start = four_rows();
  const Data good = Random(6).regression(rows, 2);
  const std::string row = "row " + std::to_string(rows - 1);
  Data broken = good;
  broken.x(rows - 1, 1) = bad;
  broken.y[rows - 1] = bad;
  VectorXd w = VectorXd::Ones(rows);
  w[rows - 1] = std::isfinite(bad) ? -1 : bad;

  on_every_path([&] {
    lb::Posterior<> model = lb::fit(start.x, start.y, lb::Prior<>::ridge(2, 1));
    lb::Posterior<> untouched = model;
    CHECK_INVALID(model.update(broken.x, good.y), "X ", row, "column 1");
    CHECK_INVALID(model.update(good.x, broken.y), "y ", row, "column 0");
    CHECK_INVALID(model.update(good.x, good.y, lb::precision_weights(w)), "weights", row);
    CHECK_INVALID(model.update(good.x, good.y, lb::count_weights(w)), "weights", row);
    CHECK_INVALID(model.update_one(broken.x.row(rows - 1), 1), "x ", "column 1");
    CHECK_INVALID(model.update_one(good.x.row(0), bad), "y ");
    CHECK_INVALID(model.update_one(good.x.row(0), 1, lb::count_weights(w[rows - 1])), "weights");
    CHECK(model.try_update_one(good.x.row(0), bad) == lb::Status::bad_value);
    CHECK(model.try_update_one(good.x.row(0), 1, lb::count_weights(-1)) == lb::Status::bad_weight);
    CHECK(model.try_update_one(1, 1) == lb::Status::wrong_size);
    CHECK_INVALID(lb::fit(broken.x, good.y), "X ", row, "column 1");

    CHECK(bytes_of(model) == bytes_of(untouched));
    CHECK(model.try_update_one(good.x.row(0), 1) == lb::Status::ok);
    untouched.update_one(good.x.row(0), 1);
    CHECK(model_distance(model, untouched, good.x) == 0);
  });
}

TEST_CASE("a float model counts 3e7 single updates exactly", "[long]") {
  constexpr Index updates = 30'000'000;
  const Data data = Random(7).regression(1000, 1);
  const Eigen::VectorXf x = data.x.cast<float>();
  const Eigen::VectorXf y = data.y.cast<float>();
  lb::Posterior<float, 1> model(lb::Prior<float, 1>::flat(1));
  for (Index i = 0; i < updates; ++i) {
    model.update_one(x[i % 1000], y[i % 1000]);
  }
  const auto expected =
      lb::fit(data.x, data.y, lb::Prior<>::flat(1), lb::count_weights(updates / 1000))
          .coefficients()
          .marginals();
  CHECK(model.count() == updates);
  CHECK(relative_error(model.coefficients().location(), expected.location()) < 1e-6);
  CHECK(relative_error(model.coefficients().marginals().scale(), expected.scale()) < 1e-6);
}
