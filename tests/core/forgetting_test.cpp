#include "support/data.hpp"

namespace forgetting_test {

inline MatrixXd precision_of(const lb::Posterior<>& model) {
  const MatrixXd covariance =
      model.coefficients().scale_matrix() / model.noise_variance().estimate();
  return covariance.llt().solve(MatrixXd::Identity(covariance.rows(), covariance.cols()));
}

/// Feeds ordinary rows of y = 3 + 2 x, and checks that the model learns them.
template <class Model>
void check_learns(Model& model) {
  Random random(9);
  for (int row = 0; row < 300; ++row) {
    const double x = random.normal(1)(0);
    model.forget(0.9);
    model.update_one(x, 3 + 2 * x + 0.01 * random.normal(1)(0));
  }
  CHECK(std::abs(model.predict_one(1).location() - 5) < 0.05);
  CHECK(model.predict_one(1).scale() < 0.05);
  CHECK(std::isfinite(model.log_evidence()));
}

}  // namespace forgetting_test

TEST_CASE("forgetting keeps the estimates, and moves the precision toward the prior's") {
  Random random(1);
  const Index inputs = GENERATE(1, 3, 9, 70);
  auto [x, y] = random.regression(2 * inputs + 10, inputs);
  x.array() += 2;
  const std::vector priors{lb::Prior<>::flat(inputs), lb::Prior<>::ridge(inputs, 3),
                           lb::Prior<>::ridge(inputs, 3, lb::InverseGamma(2, 3), lb::Intercept::no),
                           lb::Prior<>(random.normal(inputs + 1),
                                       random.positive_definite(inputs + 1), lb::KnownNoise(2))};
  on_every_path([&, &rows = x, &targets = y] {
    for (const lb::Prior<>& prior : priors) {
      const lb::Posterior<> before = lb::fit(rows, targets, prior);
      lb::Posterior<> after = before;
      after.forget(0.7);
      CHECK(relative_error(after.coefficients().location(), before.coefficients().location()) <
            1e-12);
      CHECK(relative_error(after.noise_stddev(), before.noise_stddev()) < 1e-14);
      CHECK(relative_error(forgetting_test::precision_of(after),
                           0.7 * forgetting_test::precision_of(before) + 0.3 * prior.precision()) <
            1e-10);
      CHECK(relative_error(after.dof(), 0.7 * before.dof() + 0.3 * prior.noise().dof()) < 1e-14);
      CHECK(relative_error(after.log_evidence(), before.log_evidence()) < 1e-12);
    }
  });
}

TEST_CASE("with forgetting, the evidence is still the sum of one-step log densities") {
  Random random(2);
  const MatrixXd x = random.normal(400, 2);
  const MatrixXd y = (x * random.normal(2, 2) + random.normal(400, 2)).leftCols(GENERATE(1, 2));
  const double g = GENERATE(0.3, 0.9);
  auto model = lb::fit(x.topRows(6), y.topRows(6),
                       lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic>::ridge(2, 1));
  double expected = model.log_evidence();
  for (Index row = 6; row < 400; ++row) {
    model.forget(g);
    expected += model.predict_one(x.row(row)).log_pdf(y.row(row));
    model.update_one(x.row(row), y.row(row));
  }
  CHECK(relative_error(model.log_evidence(), expected) < 1e-12);
  CHECK(relative_error(model.dof(), std::max(1 / (1 - g), 4.0)) < 1e-12);
}

TEST_CASE("an improper posterior may forget, and still needs all its rows") {
  const auto [x, y] = Random(3).regression(4, 2);
  lb::Posterior<> model(lb::Prior<>::flat(2));
  for (Index row = 0; row < 4; ++row) {
    CHECK_FALSE(model.is_proper());
    model.forget(0.5);
    model.update_one(x.row(row), y[row]);
  }
  const VectorXd w{{0.125, 0.25, 0.5, 1}};
  CHECK(model.dof() == 1);
  CHECK(relative_error(
            model.predict(x).location(),
            lb::fit(x, y, model.prior(), lb::precision_weights(w)).predict(x).location()) < 1e-12);
  CHECK_INVALID(model.forget(0), "(0, 1]");
  CHECK_INVALID(model.forget(1.01), "(0, 1]");
  CHECK_INVALID(model.forget(not_a_number), "(0, 1]");
  CHECK_INVALID(lb::leave_one_out(model, x, y), "forgotten");
}

TEMPLATE_TEST_CASE("a million rows of zeros do not wind a model up", "", float, double) {
  lb::Posterior<TestType, 1> model(lb::Prior<TestType, 1>::ridge(1, 1));
  const auto [x, y] = six_points();
  const Index rows = GENERATE(0, 6);
  model.update(x.topRows(rows), y.head(rows));
  bool finite = true;
  for (int step = 0; step < 1'000'000; ++step) {
    model.forget(0.9);
    model.update_one(0, 0);
    finite = finite && (!model.is_proper() || std::isfinite(model.predict_one(1).scale()));
  }
  CHECK(finite);
  forgetting_test::check_learns(model);
}

TEST_CASE("a model that idles a million steps still draws, and learns again") {
  const auto [x, y] = Random(4).regression(100, 1);
  lb::Posterior<> model = lb::fit(x, y, GENERATE(lb::Prior<>::ridge(1, 1), lb::Prior<>::flat(1)));
  const VectorXd mean = model.coefficients().location();
  for (int step = 0; step < 1'000'000; ++step) {
    model.forget(0.99);
  }
  std::mt19937 engine(1);
  CHECK(model.sample(engine).coefficients.allFinite());
  CHECK(model.dof() == 3);
  CHECK(relative_error(model.coefficients().location(), mean) < 1e-9);
  forgetting_test::check_learns(model);
}

TEST_CASE("a drifting sensor resumes well after idling on one input") {
  Random random(GENERATE(range(0, 10)));
  lb::Posterior<double, 3> model(lb::Prior<double, 3>::ridge(3, 1));
  VectorXd truth = random.normal(3);
  const VectorXd resting = random.normal(3);
  double worst = 0;
  for (int step = 0; step < 4700; ++step) {
    const bool idles = step >= 500 && step < 4500;
    const VectorXd x =
        idles ? VectorXd(resting + 1e-6 * random.normal(3)) : VectorXd(random.normal(3));
    truth += 0.002 * random.normal(3);
    model.forget(0.98);
    if (step >= 4500) {
      worst = std::max(worst, std::abs(model.latent_one(x).location() - x.dot(truth)));
    }
    model.update_one(x, x.dot(truth) + 0.1 * random.normal(1)(0));
  }
  CHECK(worst < 0.5);
}

TEST_CASE("1e7 single updates on nearly collinear inputs match the batch fit", "[long]") {
  auto [x, y] = Random(5).regression(10'000, 3, 0.1);
  x.rightCols(2) = (1e-5 * x.rightCols(2)).colwise() + VectorXd(x.col(0));
  const auto prior = lb::Prior<double, 3>::flat(3);
  lb::Posterior<double, 3> online(prior);
  bool positive = true;
  for (Index step = 0; step < 10'000'000; ++step) {
    online.update_one(x.row(step % 10'000), y[step % 10'000]);
    positive = positive && (step % 97 < 96 || online.latent_one(x.row(0)).scale() > 0);
  }
  const auto batch = lb::fit(x, y, prior, lb::count_weights(1000));
  CHECK(positive);
  CHECK(model_distance(online, batch, x) < 1e-7);
  CHECK(relative_error(online.coefficients().location(), batch.coefficients().location()) < 1e-7);
}

TEST_CASE("a forgetting model recovers from any spike, in a time that follows from its factor") {
  const double spike = GENERATE(9.9e37, -1e129);
  const double g = GENERATE(0.9, 0.98);
  const Index inputs = GENERATE(1, 3);
  const int at = GENERATE(0, 200);
  const int where = GENERATE(0, 1, 2, 3);  // In one input, in all, in y, or in the weight.
  const lb::Prior<> prior = GENERATE_COPY(lb::Prior<>::isotropic(inputs, 1, lb::InverseGamma(2, 1)),
                                          lb::Prior<>::ridge(inputs, 1), lb::Prior<>::flat(inputs));
  CAPTURE(spike, g, inputs, at, where, prior.flat_directions());
  // The spike's square must fade. The noise's memory is longer by the prior's degrees of freedom.
  const double memory = 1 / (1 - g) + prior.noise().dof();
  const int steps = at + static_cast<int>((2 * std::log(std::abs(spike)) + 20) * memory);
  lb::Posterior<> model(prior);
  lb::Posterior<> spared(prior);
  Random random(1);
  for (int step = 0; step < steps; ++step) {
    VectorXd x = random.normal(inputs);
    double y = 2 * x[0] + 0.1 * random.normal(1)(0);
    double weight = 1;
    if (steps - step < 3000) {
      spared.forget(g);
      spared.update_one(x, y);
    }
    if (step == at) {
      x.head(where == 1 ? inputs : static_cast<Index>(where == 0)).setConstant(spike);
      y = where == 2 ? spike : y;
      weight = where == 3 ? std::abs(spike) : 1;
    }
    model.forget(g);
    model.update_one(x, y, lb::count_weights(weight));
  }
  const auto t = model.predict_one(VectorXd::Ones(inputs));
  const auto expected = spared.predict_one(VectorXd::Ones(inputs));
  CHECK(std::abs(t.location() - expected.location()) < 1e-4);
  CHECK(relative_error(t.scale(), expected.scale()) < 1e-4);
  CHECK(std::isfinite(model.log_evidence()));
}

TEST_CASE("a forgetting polynomial recovers from a spike in its first row") {
  lb::Curve<> curve(lb::Polynomial(2), lb::Prior<>::flat(2));
  Random random(1);
  curve.update_one(9.9e37, 0);
  for (int step = 0; step < 20'000; ++step) {
    const double x = random.normal(1)(0);
    curve.forget(0.9);
    curve.update_one(x, x * x + 0.01 * random.normal(1)(0));
  }
  CHECK(std::abs(curve.predict_one(1).location() - 1) < 0.02);
  CHECK(curve.predict_one(1).scale() < 0.02);
}

TEMPLATE_TEST_CASE("a flat slope outlasts an input that sticks", "", float, double) {
  const double stuck = GENERATE(0.0, 0.1, 1013.0);
  lb::Posterior<TestType, 1> model(lb::Prior<TestType, 1>::flat(1));
  Random random(1);
  for (int step = 0; step < 20'000; ++step) {
    const double x = stuck + (step < 100 ? random.normal(1)(0) : 0);
    model.forget(0.9);
    model.update_one(x, 3 + 2 * x + 0.01 * random.normal(1)(0));
  }
  CHECK(std::abs(model.coefficients().location()[1] - 2) < 0.1);
  CHECK(model.predict_one(stuck).scale() < 0.05);
  CHECK(std::isfinite(model.predict_one(stuck + 1).scale()));
  forgetting_test::check_learns(model);
}

TEST_CASE("forgetting does not make collinear inputs look settled") {
  lb::Posterior<> model(lb::Prior<>::flat(2));
  Random random(1);
  for (int step = 0; step < 50'000 && !model.is_proper(); ++step) {
    const double x = random.normal(1)(0);
    model.forget(0.9);
    model.update_one(Eigen::Vector2d(x, 2.54 * x), x + random.normal(1)(0));
  }
  CHECK_FALSE(model.is_proper());
}
