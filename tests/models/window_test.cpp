#include "support/data.hpp"

TEST_CASE("a window always equals a fresh fit of its last rows") {
  Random random(1);
  const Index length = GENERATE(1, 5, 13, 50);
  auto [x, y] = random.regression(170, 2);
  x(GENERATE(0, 60), 1) = 1e9;
  VectorXd w = random.weights(170);
  w[33] = 0;
  y[33] = not_a_number;
  const auto prior = lb::Prior<>::ridge(2, 0.5, lb::InverseGamma(2, 3), lb::Intercept::no);
  const auto& chosen = length < 5 ? prior : lb::Prior<>::flat(2);
  lb::Window<> precise(length, chosen);
  lb::Window<> counted(length, prior);
  const MatrixXd points = random.normal(3, 2);
  for (Index end = 1; end <= 170; ++end) {
    precise.push(x.row(end - 1), y[end - 1], lb::precision_weights(w[end - 1]));
    counted.push(x.row(end - 1), y[end - 1], lb::count_weights(w[end - 1]));
    const Index size = std::min(end, length);
    const MatrixXd rows = x.middleRows(end - size, size);
    const VectorXd targets = y.segment(end - size, size);
    const VectorXd weights = w.segment(end - size, size);
    REQUIRE(precise.size() == size);
    if (end >= 5 && rows.maxCoeff() < 1e9) {
      CHECK(model_distance(precise.posterior(),
                           lb::fit(rows, targets, chosen, lb::precision_weights(weights)),
                           points) < 1e-11);
      CHECK(model_distance(counted.posterior(),
                           lb::fit(rows, targets, prior, lb::count_weights(weights)),
                           points) < 1e-11);
    }
  }
}

TEST_CASE("a window's summary can be tuned, for many outputs too") {
  Random random(2);
  const MatrixXd x = random.normal(90, 3);
  const MatrixXd y = x * random.normal(3, 2) + random.normal(90, 2);
  lb::Window<double, Eigen::Dynamic, Eigen::Dynamic> window(
      40, lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic>::flat(3), 2);
  for (Index row = 0; row < 90; ++row) {
    window.push(x.row(row), y.row(row));
  }
  CHECK(relative_error(lb::fit(window.summary()).log_evidence(),
                       lb::fit(x.bottomRows(40), MatrixXd(y.bottomRows(40))).log_evidence()) <
        1e-12);
}

TEST_CASE("a refused row leaves a window as it was") {
  const auto [x, y] = six_points();
  lb::Window<> window(6, lb::Prior<>::flat(1));
  for (Index row = 0; row < 6; ++row) {
    window.push(x(row), y[row]);
  }
  const double evidence = window.posterior().log_evidence();
  CHECK_INVALID(window.push(infinity, 1), "x must be finite");
  CHECK_INVALID(window.push(1, 1, lb::count_weights(-1)), "weights");
  CHECK_INVALID(window.push(Eigen::Vector2d(1, 2), 1), "x must be a vector of 1");
  CHECK(window.posterior().log_evidence() == evidence);
  CHECK_INVALID(lb::Window<>(0, window.prior()), "at least 1");
}
