#include "support/data.hpp"

namespace draw_test {

inline constexpr Index draws = 40000;

/// The cdf of `t` at each value.
template <class Distribution>
double gap(const Distribution& t, const VectorXd& values) {
  return uniformity_gap(values.unaryExpr([&](double value) { return t.cdf(value); }));
}

inline MatrixXd covariance(const MatrixXd& rows) {
  const MatrixXd centred = rows.rowwise() - rows.colwise().mean();
  return centred.transpose() * centred / static_cast<double>(rows.rows());
}

}  // namespace draw_test

TEST_CASE("drawn coefficients, noise and functions follow the posterior") {
  using draw_test::draws;
  auto [x, y] = Random(1).regression(16, 3);
  x.col(1) += x.col(0) + VectorXd::Constant(16, 2);
  const auto prior = GENERATE(lb::Prior<>::flat(3), lb::Prior<>::flat(3, lb::Intercept::no),
                              lb::Prior<>::diagonal(VectorXd{{1, infinity, 3}}));
  const lb::Posterior<> model = lb::fit(x, y, prior);
  const auto coefficients = model.coefficients();
  const Eigen::RowVector3d point(1, -2, 3);
  std::mt19937_64 engine(2);
  MatrixXd drawn(draws, coefficients.size());
  VectorXd variances(draws);
  VectorXd values(draws);
  VectorXd standardised(draws);
  for (Index i = 0; i < draws; ++i) {
    const lb::Draw<> draw = model.sample(engine);
    drawn.row(i) = draw.coefficients;
    variances[i] = draw.noise_variance;
    standardised[i] = (draw.coefficients[0] - coefficients.location()[0]) /
                      coefficients.marginal(0).scale() * model.noise_stddev() /
                      std::sqrt(variances[i]);
    values[i] = model.sample_function(engine).evaluate_one(point);
  }
  CHECK(draw_test::gap(coefficients.marginal(0), drawn.col(0)) < 1.95);
  CHECK(draw_test::gap(model.noise_variance(), variances) < 1.95);
  CHECK(draw_test::gap(lb::StudentT<>(0, 1, infinity), standardised) < 1.95);
  CHECK(draw_test::gap(model.latent_one(point), values) < 1.95);
  CHECK(relative_error(draw_test::covariance(drawn), coefficients.covariance()) < 0.1);
  CHECK(relative_error(drawn.colwise().mean().transpose(), coefficients.mean()) < 0.03);
}

TEST_CASE("a drawn function is its drawn coefficients, at any offset") {
  const auto [x, y] = Random(2).regression(300, 2);
  const auto function_of = [](const auto& model) {
    std::minstd_rand engine(5);
    return model.sample_function(engine);
  };
  const lb::Posterior<> model = lb::fit(x, y);
  std::minstd_rand engine(5);
  const lb::Draw<> draw = model.sample(engine);
  const VectorXd values = function_of(model).evaluate(x);
  CHECK(relative_error(values, with_ones(x) * draw.coefficients) < 1e-14);
  CHECK(relative_error(function_of(model).evaluate_one(x.row(299)), values[299]) < 1e-13);
  CHECK(relative_error(function_of(model).noise_stddev(), std::sqrt(draw.noise_variance)) < 1e-14);

  const MatrixXd whole = (1000 * x).array().round();
  const MatrixXd stamps = whole.array() + 1e15;
  CHECK(relative_error(function_of(lb::fit(stamps, y)).evaluate(stamps),
                       function_of(lb::fit(whole, y)).evaluate(whole)) < 1e-12);
  CHECK_INVALID(function_of(model).evaluate(MatrixXd{{1, not_a_number}}), "row 0, column 1");
  CHECK_IMPROPER(lb::Posterior<>(lb::Prior<>::flat(2)).sample(engine), "too few rows");
}

TEST_CASE("drawn observations follow their distributions, alone and jointly") {
  using draw_test::draws;
  const auto [x, y] = Random(3).regression(14, 2);
  const lb::Posterior<> model = lb::fit(x, y);
  const MatrixXd points{{3, 3}, {4, 3}, {-3, 0}};
  const auto batch = model.predict(points);
  const auto joint = model.predict_joint(points);
  std::mt19937 engine(4);
  MatrixXd together(draws, 3);
  MatrixXd apart(draws, 3);
  VectorXd single(draws);
  for (Index i = 0; i < draws; ++i) {
    together.row(i) = joint.sample(engine);
    apart.row(i) = batch.sample(engine);
    single[i] = batch[2].sample(engine);
  }
  CHECK(draw_test::gap(batch[1], together.col(1)) < 1.95);
  CHECK(draw_test::gap(batch[0], apart.col(0)) < 1.95);
  CHECK(draw_test::gap(batch[2], single) < 1.95);
  CHECK(relative_error(draw_test::covariance(together), joint.covariance()) < 0.1);
  CHECK(relative_error(draw_test::covariance(apart), MatrixXd(batch.variance().asDiagonal())) <
        0.1);
}

TEST_CASE("draws of many outputs follow the matrix t and the inverse Wishart") {
  using draw_test::draws;
  Random random(4);
  const MatrixXd x = random.normal(15, 2);
  const MatrixXd y = x * random.normal(2, 3) + random.normal(15, 3) * random.normal(3, 3);
  const auto model = lb::fit(x, y);
  std::mt19937_64 engine(5);
  MatrixXd slopes(draws, 3);
  MatrixXd variances(draws, 3);
  MatrixXd mean_noise = MatrixXd::Zero(3, 3);
  for (Index i = 0; i < draws; ++i) {
    const auto draw = model.sample(engine);
    slopes.row(i) = draw.coefficients.row(1);
    variances.row(i) = draw.noise_variance.diagonal();
    mean_noise += draw.noise_variance / draws;
  }
  for (Index output = 0; output < 3; ++output) {
    CHECK(draw_test::gap(model.coefficients().marginal(1, output), slopes.col(output)) < 1.95);
    CHECK(draw_test::gap(model.noise_variance(output), variances.col(output)) < 1.95);
  }
  CHECK(relative_error(draw_test::covariance(slopes), model.coefficients().row(1).covariance()) <
        0.1);
  CHECK(relative_error(mean_noise, model.noise_covariance().mean()) < 0.04);
}

TEST_CASE("with the truth drawn from the prior, its posterior ranks are uniform") {
  constexpr Index trials = 1500;
  constexpr Index rivals = 19;
  Random random(6);
  const lb::Posterior<> prior(
      lb::Prior<>(random.normal(3), random.positive_definite(3), lb::InverseGamma(2, 3)));
  std::mt19937_64 engine(7);
  std::uniform_real_distribution<double> jitter;
  const auto flatten = [](const lb::Draw<>& draw) {
    return Eigen::Array4d(draw.coefficients[0], draw.coefficients[1], draw.coefficients[2],
                          draw.noise_variance);
  };
  MatrixXd ranks(trials, 4);
  for (Index trial = 0; trial < trials; ++trial) {
    const lb::Draw<> truth = prior.sample(engine);
    const MatrixXd x = random.normal(5, 2);
    lb::Posterior<> model = prior;
    model.update(x, VectorXd(with_ones(x) * truth.coefficients +
                             std::sqrt(truth.noise_variance) * random.normal(5)));
    Eigen::Array4d below = Eigen::Array4d::Constant(jitter(engine));
    for (Index rival = 0; rival < rivals; ++rival) {
      below += (flatten(model.sample(engine)) < flatten(truth)).cast<double>();
    }
    ranks.row(trial) = below / (rivals + 1);
  }
  for (const auto& column : ranks.colwise()) {
    CHECK(uniformity_gap(column) < 1.95);
  }
}
