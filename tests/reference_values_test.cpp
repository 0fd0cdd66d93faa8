// Values computed outside the library, in 60-digit arithmetic or by SciPy.

#include "support/data.hpp"

TEST_CASE("the students under the flat prior") {
  const auto [hours, marks] = students();
  const auto batch = lb::fit(hours, marks, lb::Prior<>::flat(1)).predict(VectorXd{{2, 5, 12}});
  CHECK((batch.location() - VectorXd{{43.1666078285, 54.6563005304, 81.4655835016}}).norm() < 1e-8);
  CHECK((batch.scale() - VectorXd{{6.1449771730, 5.6141764388, 7.6702240433}}).norm() < 1e-8);
  CHECK(batch.dof() == 10);
}

TEST_CASE("the students under the default fit") {
  const auto [hours, marks] = students();
  const lb::Posterior<> model = lb::fit(hours, marks);
  const auto batch = model.predict(VectorXd{{2, 5, 12}});
  CHECK((batch.location() - VectorXd{{43.4806146300, 54.6794612558, 80.8101033826}}).norm() < 1e-6);
  CHECK((batch.scale() - VectorXd{{6.0253734572, 5.5164451366, 7.4923314576}}).norm() < 1e-6);
  CHECK(std::abs(batch.dof() - (11 - 0.97468635)) < 1e-8);
  CHECK(std::abs(model.noise_stddev() - 5.2972302601) < 1e-6);
  CHECK(std::abs(lb::tune(lb::summarize(hours, marks)).signal_to_noise - 3.20869799) < 1e-6);
}

TEST_CASE("five polynomials, and their mixture") {
  const auto [x, y] = twenty_points();
  const VectorXd evidences{
      {-38.7870383577, -30.0071618585, -30.1773563851, -34.4291842190, -38.7036715980}};
  const VectorXd weights{
      {8.28723242e-05, 0.538841993510, 0.454513608021, 6.47144887e-03, 9.00772756e-05}};
  lb::Mixture<> mixture;
  for (Index degree = 0; degree <= 4; ++degree) {
    const lb::Prior<> prior(VectorXd::Zero(degree + 1),
                            0.01 * MatrixXd::Identity(degree + 1, degree + 1),
                            lb::InverseGamma(0.005, 0.005));
    mixture.add(lb::fit(lb::Polynomial(degree), x, y, prior));
    CHECK(std::abs(mixture[degree].log_evidence() - evidences[degree]) < 1e-8);
  }
  CHECK(relative_error(mixture.weights().cwiseQuotient(weights), VectorXd::Ones(5)) < 1e-8);
  CHECK(mixture.ranking() == std::vector<Index>{1, 2, 3, 4, 0});

  const auto line = mixture[1].predict_one(3.0);
  CHECK(std::abs(line.location() - 1.8951854964) < 1e-8);
  CHECK(std::abs(line.scale() - 0.6548797142) < 1e-8);
  CHECK(std::abs(line.dof() - 20.01) < 1e-12);
  const auto mixed = mixture.predict_one(3.0);
  CHECK(std::abs(mixed.quantile(0.05) + 0.9402494191) < 1e-8);
  CHECK(std::abs(mixed.quantile(0.5) - 1.1941636128) < 1e-8);
  CHECK(std::abs(mixed.quantile(0.95) - 2.7990582292) < 1e-8);
}

TEST_CASE("two outputs under an inverse-Wishart prior") {
  const MatrixXd y = MatrixXd{{2, 5, 5, 9, 9, 13}, {1, 0, 2, -1, 0, -3}}.transpose();
  const MatrixXd identity = MatrixXd::Identity(2, 2);
  const lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic> prior(MatrixXd::Zero(2, 2), 2 * identity,
                                                                lb::InverseWishart(4, identity));
  const auto model = lb::fit(six_points().x, y, prior);
  CHECK(std::abs(model.log_evidence() + 29.2405566133) < 1e-8);
  for (const auto& t : {model.predict_one(7), model.predict(VectorXd{{0, 7}})[1]}) {
    CHECK(t.dof() == 9);
    CHECK((t.location() - VectorXd{{13.8217821782, -1.5544554455}}).norm() < 1e-8);
    CHECK(
        (t.scale_matrix() - MatrixXd{{2.4805193391, -1.2196335145}, {-1.2196335145, 2.1433265439}})
            .norm() < 1e-8);
  }
}
