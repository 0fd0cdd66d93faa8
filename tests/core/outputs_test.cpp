#include "support/data.hpp"

TEST_CASE("one output through the many-output path equals the one-output path") {
  Random random(GENERATE(range(0, 4)));
  const auto [x, y] = random.regression(30, 3);
  const MatrixXd column = y;
  const VectorXd mean = random.normal(4);
  const MatrixXd precision = random.positive_definite(4);
  const auto compare = [&, &inputs = x](const lb::Posterior<>& one, const auto& many) {
    const auto batch = many.predict(inputs).marginal(0);
    CHECK(relative_error(batch.location(), one.predict(inputs).location()) < 1e-12);
    CHECK(relative_error(batch.scale(), one.predict(inputs).scale()) < 1e-12);
    CHECK(batch.dof() == one.dof());
    CHECK(relative_error(many.log_evidence(), one.log_evidence()) < 1e-12);
    CHECK(relative_error(many.predict_one(inputs.row(0)).log_pdf(1.5),
                         one.predict_one(inputs.row(0)).log_pdf(1.5)) < 1e-12);
    std::mt19937 first(1);
    std::mt19937 second(1);
    CHECK(relative_error(many.sample(first).coefficients, one.sample(second).coefficients) < 1e-12);
  };
  compare(lb::fit(x, y), lb::fit(x, column));
  compare(lb::fit_ard(x, y), lb::fit_ard(x, column));
  compare(lb::fit(x, y, lb::Prior<>(mean, precision, lb::InverseGamma(2, 3))),
          lb::fit(x, column,
                  lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic>(
                      mean, precision, lb::InverseWishart(4, MatrixXd::Constant(1, 1, 6)))));
}

TEST_CASE("the default fit of many outputs follows each output's unit") {
  Random random(5);
  const MatrixXd x = random.normal(25, 4);
  const MatrixXd y = x * random.normal(4, 3) + random.normal(25, 3) * random.normal(3, 3);
  const Eigen::Vector3d units(1e-40, -3, 1e55);
  const auto plain = lb::fit(x, y).predict(x);
  const auto scaled =
      lb::fit(x, MatrixXd((y.array() + 9).matrix() * units.asDiagonal())).predict(x);
  CHECK(relative_error(scaled.dof(), plain.dof()) < 1e-12);
  for (Index j = 0; j < 3; ++j) {
    CHECK(relative_error(scaled.location().col(j).array() / units[j] - 9, plain.location().col(j)) <
          1e-9);
    CHECK(relative_error(scaled.marginal(j).scale(),
                         std::abs(units[j]) * plain.marginal(j).scale()) < 1e-9);
  }
}
