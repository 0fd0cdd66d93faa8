#include <boost/math/distributions/students_t.hpp>

#include "support/data.hpp"

// From mpmath at 60 digits: the quantile by bisection on the incomplete beta function.
TEST_CASE("t quantiles, probabilities and densities hold far into the tails") {
  const auto [dof, p, quantile, log_density] = GENERATE(table<double, double, double, double>({
      {0.01, 0.025, -6.364181928400541e+128, -304.8756272405219},
      {0.01, 0.005, -5.020454317029256e+198, -467.4288563963661},
      {0.5, 1e-30, -1.02849115631634e+59, -205.651313288481},
      {0.5, 0.4, -0.3979754267847906, -1.516918614489895},
      {1, 1e-30, -3.183098861837906e+29, -137.0103756937933},
      {1.5, 0.025, -6.016663104427932, -5.106901806605404},
      {2, 1e-30, -707106781186547.5, -102.5766084138921},
      {2.5, 1e-30, -876543788227.9992, -95.66051455605383},
      {3, 1e-12, -10331.10824429249, -35.77532369016129},
      {4, 1e-30, -41617914.50287813, -85.23529969832385},
      {5, 1e-30, -1568392.559097972, -81.73367668251511},
      {6, 1e-30, -179767.9625106439, -79.38521552186453},
      {6, 0.3, -0.5533809235515186, -1.13464347909458},
      {20.01, 1e-30, -124.9908156167862, -70.91078272401837},
      {30, 1e-30, -49.88819553304385, -69.59774524454452},
      {200, 1e-30, -13.65451049786474, -67.11691433059192},
      {200, 0.4999, -0.0002509763532501984, -0.9201885596485334},
  }));
  CAPTURE(dof, p);
  const lb::StudentT<> t(0, 1, dof);
  CHECK(relative_error(t.quantile(p), quantile) < 1e-10);
  CHECK(relative_error(t.cdf(quantile), p) < 1e-10);
  CHECK(relative_error(t.cdf(-quantile), 1 - p) < 1e-10);
  CHECK(relative_error(t.log_pdf(quantile), log_density) < 1e-12);
}

TEST_CASE("the t cdf undoes the quantile at any degrees of freedom") {
  for (int step = -2; step < 100; ++step) {
    for (const double dof : {std::pow(1.7, step), std::ceil(std::pow(1.2, step))}) {
      const lb::StudentT<> t(0, 3, dof);
      for (const double p : {1e-30, 1e-20, 1e-9, 1e-3, 0.025, 0.3, 0.5, 0.9}) {
        CAPTURE(dof, p);
        REQUIRE(relative_error(t.cdf(t.quantile(p)), p) < 1e-9);
      }
    }
  }
}

TEST_CASE("the t agrees with Boost's, in long double, on both sides of each change of method") {
  for (int step = -12; step < 90; ++step) {
    const double dof = std::pow(1.5, step);
    const lb::StudentT<> t(0, 1, dof);
    const boost::math::students_t_distribution<long double> expected(dof);
    for (const double z : {0.01, 0.2, 0.67, 0.68, 1.0, 1.7, 2.44, 2.45, 4.0, 9.0}) {
      CAPTURE(dof, z);
      const auto tail = static_cast<double>(cdf(expected, -z));
      REQUIRE(relative_error(t.cdf(-z), tail) < 1e-13);
      REQUIRE(relative_error(t.pdf(z), static_cast<double>(pdf(expected, z))) < 1e-13);
      REQUIRE(relative_error(t.quantile(tail), -z) < 1e-12);
    }
  }
}

TEST_CASE("extreme degrees of freedom") {
  CHECK(relative_error(lb::StudentT<>(0, 1, 1e15).log_pdf(2), -2.91893853320467) < 1e-13);
  CHECK(relative_error(lb::StudentT<>(0, 1, infinity).log_pdf(2), -2.91893853320467) < 1e-13);
  CHECK(relative_error(lb::StudentT<>(0, 1, 0.5).cdf(-1e12), 3.20700975414223e-7) < 1e-10);
}

TEST_CASE("a t without a variance still has intervals") {
  const lb::StudentT<> t(1, 2, 1.5);
  CHECK(t.variance() == infinity);
  CHECK(t.mean() == 1);
  CHECK(relative_error(t.interval(0.95).upper, 1 + 2 * 6.016663104427932) < 1e-12);
  CHECK(relative_error(t.interval(0.95).lower, 1 - 2 * 6.016663104427932) < 1e-12);
}

TEST_CASE("the ends of a t, and a t of scale 0") {
  const lb::StudentT<> t(1, 2, GENERATE(5.0, infinity));
  CHECK(t.quantile(0) == -infinity);
  CHECK(t.interval(1).upper == infinity);
  CHECK(t.interval(0).lower == 1);
  CHECK(t.cdf(infinity) == 1);
  CHECK(t.pdf(-infinity) == 0);

  const lb::StudentT<> point(1, 0, 1);
  CHECK(point.quantile(0) == 1);
  CHECK(point.variance() == 0);
  CHECK(point.cdf(0.9) == 0);
  CHECK(point.cdf(1) == 1);
  CHECK(point.log_pdf(1) == infinity);
  CHECK(point.pdf(2) == 0);
}

TEST_CASE("a t refuses bad arguments") {
  const lb::StudentT<> t(0, 1, 3);
  const double p = GENERATE(-0.1, 1.1, not_a_number);
  CHECK_INVALID(t.quantile(p), "p must lie in [0, 1]");
  CHECK_INVALID(t.interval(p), "level must lie in [0, 1]");
  CHECK_INVALID(t.cdf(not_a_number), "NaN");
  CHECK_INVALID(t.log_pdf(not_a_number), "NaN");
  CHECK_INVALID(lb::StudentT<>(0, -1, 3), "scale");
  CHECK_INVALID(lb::StudentT<>(0, 1, 0), "dof");
}

TEST_CASE("a batch gives what each of its rows gives") {
  const Data data = Random(1).regression(9, 2);
  const auto batch = lb::fit(data.x, data.y).predict(data.x);
  for (Index i = 0; i < batch.size(); ++i) {
    const lb::StudentT<> t = batch[i];
    CHECK(batch.mean()[i] == t.mean());
    CHECK(batch.stddev()[i] == t.stddev());
    CHECK(batch.variance()[i] == t.variance());
    CHECK(batch.log_pdf(data.y)[i] == t.log_pdf(data.y[i]));
    CHECK(batch.pdf(data.y)[i] == t.pdf(data.y[i]));
    CHECK(batch.cdf(data.y)[i] == t.cdf(data.y[i]));
    CHECK(batch.quantile(0.2)[i] == t.quantile(0.2));
    CHECK(batch.interval(0.9).lower[i] == t.interval(0.9).lower);
    CHECK(batch.interval(0.9).upper[i] == t.interval(0.9).upper);
  }
  CHECK_INVALID(batch[9], "row", "less than 9");
  CHECK_INVALID(batch.cdf(data.y.head(3)), "9 values");
  CHECK_INVALID(batch.quantile(2), "p must");
}

TEST_CASE("the coefficients' joint density is the multivariate t's") {
  const auto [x, y] = Random(2).regression(10, 2);
  const auto t = lb::fit(x, y, lb::Prior<>::ridge(2, 1)).coefficients();
  const VectorXd offset{{0.3, -0.2, 0.5}};
  const auto cholesky = t.scale_matrix().llt();
  const double expected = std::lgamma(6) - std::lgamma(4.5) - 1.5 * std::log(9 * std::numbers::pi) -
                          cholesky.matrixLLT().diagonal().array().log().sum() -
                          6 * std::log1p(offset.dot(cholesky.solve(offset)) / 9);
  CHECK(relative_error(t.log_pdf(t.mean() + offset), expected) < 1e-13);
  CHECK(relative_error(t.pdf(t.mean() + offset), std::exp(expected)) < 1e-13);
  CHECK(relative_error(t.covariance(), t.scale_matrix() * 9 / 7) < 1e-15);
  CHECK_INVALID(t.marginal(3), "less than 3");
  CHECK_INVALID(t.log_pdf(VectorXd::Zero(2)), "3 values");
}

TEST_CASE("normal draws have the normal's shape, out into its tails") {
  const lb::StudentT<> normal(0, 1, infinity);
  std::mt19937_64 engine(1);
  constexpr Index count = 2'000'000;
  VectorXd centre(count / 20);
  std::vector<double> tails;
  const double tail = 2 * normal.cdf(-3.5);  // The ziggurat's last layer starts at 3.65.
  for (Index i = 0; i < count; ++i) {
    const double draw = normal.sample(engine);
    if (i < centre.size()) {
      centre[i] = normal.cdf(draw);
    }
    if (std::abs(draw) > 3.5) {
      tails.push_back(2 * normal.cdf(-std::abs(draw)) / tail);
    }
  }
  CHECK(uniformity_gap(centre) < 1.95);
  CHECK(std::abs(static_cast<double>(tails.size()) - tail * count) < 3.3 * std::sqrt(tail * count));
  CHECK(uniformity_gap(VectorXd::Map(tails.data(), std::ssize(tails))) < 1.95);
}
