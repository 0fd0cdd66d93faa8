// Built with -O2 -ffast-math -DNDEBUG, where careless checks vanish.

#include <cstdlib>

#include "support/catch.hpp"

#include <linbayes/linbayes.hpp>

namespace lb = linbayes;

TEST_CASE("bad input is still refused under -ffast-math and NDEBUG") {
  // Parsed at run time, as a user's data would be.
  const double bad = std::strtod(GENERATE("nan", "inf", "1e300"), nullptr);
  const Eigen::Index rows = GENERATE(5, 50, 2000);
  Eigen::MatrixXd x(rows, 2);
  x.col(0).setLinSpaced(0, 1);
  x.col(1) = x.col(0).cwiseAbs2();
  Eigen::VectorXd y = x.col(0).cwiseSqrt();
  lb::Posterior<> model = lb::fit(x, y);
  const double before = model.log_evidence();

  CHECK_THROWS_AS(model.update(x, y.head(2)), lb::Error);
  CHECK_THROWS_AS(model.update(x, y, lb::count_weights(bad)), lb::Error);
  CHECK_THROWS_AS(model.predict_one(x.row(0)).quantile(bad), lb::Error);
  const Eigen::Index column = GENERATE(0, 1, 2);
  (column < 2 ? x(3, column) : y[3]) = bad;
  CHECK_THROWS_AS(lb::fit(x, y), lb::Error);
  CHECK_THROWS_AS(model.update(x, y), lb::Error);
  CHECK_THROWS_AS(model.update_one(x.row(3), y[3]), lb::Error);
  if (column < 2) {
    CHECK_THROWS_AS(model.predict(x), lb::Error);
    CHECK_THROWS_AS(model.predict_one(x.row(3)), lb::Error);
  }
  CHECK(model.log_evidence() == before);
}

TEST_CASE("wrong sizes, precisions and probabilities are still refused under NDEBUG") {
  const auto prior = [](const Eigen::MatrixXd& precision) {
    return lb::Prior<>(Eigen::VectorXd::Zero(2), precision, lb::InverseGamma(2, 3));
  };
  CHECK_THROWS_AS(prior(Eigen::MatrixXd{{2, 1}, {0, 2}}), lb::Error);
  CHECK_THROWS_AS(prior(Eigen::MatrixXd{{1, 1.5}, {1.5, 1}}), lb::Error);
  CHECK_THROWS_AS(prior(Eigen::MatrixXd::Identity(3, 3)), lb::Error);

  lb::Posterior<> model(prior(Eigen::MatrixXd::Identity(2, 2)));
  const Eigen::MatrixXd wide = Eigen::MatrixXd::Ones(4, 2);
  CHECK_THROWS_AS(model.predict(wide), lb::Error);
  CHECK_THROWS_AS(model.predict_one(wide.row(0)), lb::Error);
  CHECK_THROWS_AS(model.update_one(wide.row(0), 1), lb::Error);

  lb::Mixture<> mixture;
  mixture.add(model);
  const Eigen::VectorXd x = wide.col(0);
  const double p = GENERATE(-0.1, 1.1);
  const auto refuses = [p](const auto& distribution) {
    CHECK_THROWS_AS(distribution.quantile(p), lb::Error);
    CHECK_THROWS_AS(distribution.interval(p), lb::Error);
  };
  refuses(model.predict_one(x[0]));
  refuses(model.predict(x));
  refuses(model.noise_variance());
  refuses(mixture.predict_one(x[0]));
  refuses(mixture.predict(x));
}

TEST_CASE("bumps and waves keep their values under -ffast-math") {
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(99, -4, 4);
  const Eigen::MatrixXd bump = lb::GaussianRadial(Eigen::MatrixXd::Zero(1, 1), 1).expand(x);
  CHECK((bump.array() - (-x.array().square() / 2).exp()).abs().maxCoeff() < 1e-14);
  const Eigen::MatrixXd waves = lb::Fourier(1, 2 * std::numbers::pi).expand(x);
  CHECK((waves.col(0).array() - x.array().sin()).abs().maxCoeff() < 1e-14);
  CHECK((waves.col(1).array() - x.array().cos()).abs().maxCoeff() < 1e-14);
}

TEST_CASE(
    "results that rest on infinite precisions and degrees of freedom hold under -ffast-math") {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(200, 40);
  const Eigen::VectorXd y = 2 * x.col(3) - x.col(8) + 0.1 * Eigen::VectorXd::Random(200);
  const lb::Summary<> summary = lb::summarize(x, y);
  const auto relevant = lb::ard(summary);
  CHECK(relevant.converged);
  CHECK(relevant.kept.size() < 5);
  const lb::Posterior<> pruned = lb::fit(summary, relevant.prior);
  CHECK(std::abs(pruned.coefficients().location()[4] - 2) < 0.05);

  lb::Posterior<> known = lb::fit(summary, lb::mackay(summary).prior);
  known.forget(0.9);
  const auto t = known.predict_one(x.row(0));
  CHECK(std::abs((t.quantile(0.975) - t.location()) / t.scale() - 1.959963984540054) < 1e-9);
  std::mt19937 engine(1);
  CHECK(std::abs(known.sample(engine).noise_variance * 300 - 1) < 0.3);

  lb::Mixture<> mixture;
  mixture.add(pruned);
  mixture.add(lb::fit(summary));
  const auto mixed = mixture.predict_one(x.row(0));
  CHECK(std::abs(mixed.cdf(mixed.quantile(0.9)) - 0.9) < 1e-9);
  const Eigen::Vector2d densities(pruned.predict_one(x.row(0)).pdf(y[0]),
                                  mixture[1].predict_one(x.row(0)).pdf(y[0]));
  CHECK(std::abs(mixed.log_pdf(y[0]) - std::log(mixture.weights().dot(densities))) < 1e-6);
}
