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
  CHECK(batch.dof() == 11);
  CHECK(std::abs(model.noise_stddev() - 5.2972302601) < 1e-6);
  CHECK(std::abs(lb::tune(lb::summarize(hours, marks)).signal_to_noise - 3.20869799) < 1e-6);
}

// The data of Sjoerd Smit's BayesianLinearRegression example for the Wolfram Language.
TEST_CASE("the evidences of five polynomials") {
  const VectorXd x{{-1.5,    -1.34375, 1.5,     1.03125, -0.5,  -1.875, 1.625,
                    -2.0625, 1.0625,   -0.4375, -0.75,   2.125, 0.4375, -1.3125,
                    -1.125,  0.625,    -0.25,   -1.875,  -1.0,  0.4375}};
  const VectorXd y{{-1.375,   -2.375,  0.21875,  0.6875, -0.59375, -2.59375, 1.1875,
                    -1.875,   0.5,     -0.28125, -0.75,  0.375,    0.6875,   -0.75,
                    -0.21875, 0.40625, 0.59375,  -1.625, -0.8125,  -0.09375}};
  const VectorXd evidences{
      {-38.7870383577, -30.0071618585, -30.1773563851, -34.4291842190, -38.7036715980}};
  for (Index degree = 0; degree <= 4; ++degree) {
    const MatrixXd powers = MatrixXd::NullaryExpr(
        20, degree, [&](Index i, Index j) { return std::pow(x[i], static_cast<double>(j + 1)); });
    const lb::Prior<> prior(VectorXd::Zero(degree + 1),
                            0.01 * MatrixXd::Identity(degree + 1, degree + 1),
                            lb::InverseGamma(0.005, 0.005));
    const lb::Posterior<> model = lb::fit(powers, y, prior);
    CHECK(std::abs(model.log_evidence() - evidences[degree]) < 1e-8);
    if (degree == 1) {
      const auto t = model.predict_one(3.0);
      CHECK(std::abs(t.location() - 1.8951854964) < 1e-8);
      CHECK(std::abs(t.scale() - 0.6548797142) < 1e-8);
      CHECK(relative_error(t.dof(), 20.01) < 1e-15);
    }
  }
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
