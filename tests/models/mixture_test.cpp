#include "support/data.hpp"

namespace mixture_test {

inline lb::Mixture<> mixed(const VectorXd& x, const VectorXd& y) {
  const auto ridge = [](Index inputs) { return lb::Prior<>::ridge(inputs, 0.5); };
  lb::Mixture<> mixture;
  mixture.add(lb::fit(x, y, ridge(1)));
  mixture.add(lb::fit(lb::Polynomial(2), x, y, ridge(2)), 3);
  mixture.add(lb::fit(lb::Fourier(1, 9), x, y, ridge(2)));
  return mixture;
}

}  // namespace mixture_test

TEST_CASE("a mixture's weights are prior weights times evidences") {
  const auto [x, y] = twenty_points();
  const lb::Mixture<> mixture = mixture_test::mixed(x, y);
  const VectorXd weights = mixture.weights();
  CHECK(relative_error(weights.sum(), 1) < 1e-15);
  CHECK(relative_error(weights[1] / weights[0], 3 * mixture.bayes_factor(1, 0)) < 1e-13);
  CHECK(mixture.log_bayes_factor(2, 0) == mixture[2].log_evidence() - mixture[0].log_evidence());
}

TEST_CASE("updating a mixture equals refitting it, and its evidence grows by its own density") {
  const auto [x, y] = twenty_points();
  lb::Mixture<> mixture = mixture_test::mixed(x.topRows(0), y.head(0));
  CHECK_IMPROPER(mixture.weights(), "too few rows");
  mixture.update(x.topRows(19), y.head(19));
  const double expected = mixture.log_evidence() + mixture.predict_one(x(19)).log_pdf(y[19]);
  mixture.update_one(x(19), y[19]);
  CHECK(relative_error(mixture.log_evidence(), expected) < 1e-13);
  CHECK(relative_error(mixture.weights(), mixture_test::mixed(x, y).weights()) < 1e-12);

  // Only the second member's square overflows.
  const VectorXd before = mixture.weights();
  CHECK_INVALID(mixture.update_one(1e100, 0), "overflow");
  CHECK(mixture.weights() == before);
  CHECK(mixture[0].count() == 20);
}

TEST_CASE("a mixture's density, moments, quantiles and draws agree") {
  const auto [x, y] = twenty_points();
  const lb::Mixture<> mixture = mixture_test::mixed(x, y);
  const bool latent = GENERATE(false, true);
  const VectorXd points{{0, 5}};
  const auto batch = latent ? mixture.latent(points) : mixture.predict(points);
  const auto t = latent ? mixture.latent_one(5) : mixture.predict_one(5);

  const Eigen::ArrayXd grid = Eigen::ArrayXd::LinSpaced(8001, -80, 80);
  const Eigen::ArrayXd mass = 0.02 * grid.unaryExpr([&](double value) { return t.pdf(value); });
  CHECK(relative_error(mass.sum(), 1) < 1e-10);
  CHECK(relative_error((mass * grid).sum(), t.mean()) < 1e-9);
  CHECK(relative_error((mass * (grid - t.mean()).square()).sum(), t.variance()) < 1e-9);
  for (const double p : {1e-30, 1e-6, 0.2, 0.5, 0.9}) {
    CHECK(relative_error(t.cdf(t.quantile(p)), p) < 1e-12);
    CHECK(relative_error(batch.quantile(p)[1], t.quantile(p)) < 1e-12);
  }
  CHECK(t.quantile(0) == -infinity);
  CHECK(t.quantile(1) == infinity);
  CHECK(relative_error(t.cdf(batch.interval(0.9).upper[1]), 0.95) < 1e-12);
  CHECK(relative_error(t.cdf(t.interval(0.9).lower), 0.05) < 1e-12);
  CHECK(relative_error(batch.stddev()[1], t.stddev()) < 1e-12);
  CHECK(relative_error(batch.log_pdf(points)[1], batch[1].log_pdf(5)) < 1e-12);
  CHECK(relative_error(lb::pit(batch, points)[1], t.cdf(5)) < 1e-12);

  std::mt19937 engine(1);
  CHECK(uniformity_gap(VectorXd::NullaryExpr(3000, [&] {
          return t.cdf(latent ? mixture.sample_function(engine).evaluate_one(5)
                              : batch.sample(engine)[1]);
        })) < 1.95);
}

TEST_CASE("a mixture refuses members whose evidences cannot be compared") {
  const auto [x, y] = twenty_points();
  const auto add_to = [](const auto& first, const auto& second) {
    lb::Mixture<> mixture;
    mixture.add(first);
    mixture.add(second);
    return mixture.size();
  };
  const lb::Curve<> tuned = lb::fit(lb::Polynomial(2), x, y);
  const auto flat = [](Index inputs) { return lb::Prior<>::flat(inputs); };
  CHECK_INVALID(add_to(tuned, lb::fit(x.topRows(19), y.head(19))), "20 rows", "19");
  CHECK_INVALID(add_to(tuned, lb::fit(x, VectorXd(y.array() + 1e-5))), "different y");
  CHECK_INVALID(add_to(tuned, lb::fit(x, VectorXd(1.00001 * (y.array() - y.mean()) + y.mean()))),
                "different y");
  CHECK_INVALID(add_to(tuned, lb::fit(x, y, lb::precision_weights(2))), "different weights");
  CHECK_INVALID(add_to(tuned, lb::fit(x, y, flat(1))), "flat in different");
  CHECK_INVALID(add_to(tuned, lb::fit(x, y, lb::Intercept::no)), "flat in different");
  CHECK_INVALID(add_to(lb::fit(x, y, flat(1)), lb::fit(VectorXd(2 * x), y, flat(1))),
                "flat in different");
  CHECK_INVALID(add_to(tuned, lb::fit(x, y, lb::Prior<>::ridge(1, 1, lb::InverseGamma(1, 1)))),
                "noise");
  CHECK_INVALID(add_to(tuned, lb::fit(x, VectorXd(VectorXd::Ones(20)))), "infinite");
  CHECK_INVALID(lb::Mixture<>().predict_one(1), "no members");
  CHECK_INVALID(lb::Mixture<>().add(tuned, 0), "prior weight");

  // The same flat slope, the same rows in another order, and priors that differ in all else.
  CHECK(add_to(lb::fit(x, y, flat(1)), lb::fit(lb::Polynomial(2), x.reverse(), y.reverse(),
                                               lb::Prior<>::diagonal(VectorXd{{0, 4}}))) == 2);
  CHECK(add_to(lb::fit(x, y,
                       lb::Prior<>(VectorXd{{50, -3}}, MatrixXd{{9, 1}, {1, 2}},
                                   lb::InverseGamma(2, 70))),
               lb::fit(x, y, lb::Prior<>::ridge(1, 2, lb::KnownNoise(1), lb::Intercept::no))) == 2);
  const VectorXd far = y.array() + 1e12;
  CHECK(add_to(lb::fit(x, far), lb::fit(lb::BSpline(5), x.reverse(), far.reverse())) == 2);
}

TEST_CASE("a mixture's quantiles hold across gaps, heavy tails and tiny weights") {
  const double weight = GENERATE(0.5, 1e-3, 1e-14);
  const lb::StudentT<> other(GENERATE(0.1, 1e4, -1e9), GENERATE(1e-3, 50.0),
                             GENERATE(0.7, infinity));
  const lb::MixtureT<> t(lb::detail::Unchecked(), {{1 - weight, {0, 1, 30}}, {weight, other}});
  for (const double p : {1e-20, 1e-4, 0.3, 0.5, 0.99}) {
    const double value = t.quantile(p);
    const double step = 1e-13 * (1 + std::abs(value));
    CHECK(t.cdf(value - step) <= p * (1 + 1e-11));
    CHECK(t.cdf(value + step) >= p * (1 - 1e-11));
  }
}

TEST_CASE("a mixture's quantiles keep their digits at any overlap, and in any unit") {
  const double unit = GENERATE(1e-150, 1.0, 1e150);
  Random random(1);
  double worst = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const VectorXd z = random.normal(6);
    const double apart = std::pow(10.0, -(trial % 5));
    const double dof = std::exp(2 + z[0]);
    const double weight = 1 / (1 + std::exp(3 * z[1]));
    const lb::MixtureT<> t(
        lb::detail::Unchecked(),
        {{weight, {0, unit, dof}},
         {1 - weight,
          {unit * apart * z[2], unit * std::exp(apart * z[3]), dof * std::exp(apart * z[4])}}});
    const double p = std::exp(-2 * std::abs(z[5])) / 2;
    worst = std::max(worst, std::abs(t.cdf(t.quantile(p)) / p - 1));
  }
  CHECK(worst < 2e-13);
}

TEST_CASE("a mixture forgets in every member, keeps its weights, and then takes no more") {
  const auto [x, y] = twenty_points();
  lb::Mixture<> mixture = mixture_test::mixed(x, y);
  const VectorXd weights = mixture.weights();
  mixture.forget(0.5);
  CHECK(relative_error(mixture.weights(), weights) < 1e-12);
  CHECK(mixture[0].dof() == 9.5);
  CHECK(mixture[2].dof() == 9.5);
  CHECK_INVALID(mixture.add(lb::fit(x, y)), "forgotten");
}

TEST_CASE("a quantile between far components has its probability") {
  const double p = GENERATE(0.5, 0.3);
  const double dof = GENERATE(31.0, 9.0, infinity);
  double worst = 0;
  for (int distance = 7; distance < 3000; distance += 20) {
    const lb::MixtureT<> mixture(
        lb::detail::Unchecked(),
        {{p, {0, 1, dof}}, {1 - p, {static_cast<double>(distance), 1, 5}}});
    worst = std::max(worst, std::abs(mixture.cdf(mixture.quantile(p)) - p));
  }
  CHECK(worst < 1e-12);
}
