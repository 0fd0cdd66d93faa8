#include <boost/math/distributions/inverse_gamma.hpp>
#include "support/data.hpp"

// From mpmath at 60 digits.
TEST_CASE("inverse-gamma values") {
  const lb::InverseGamma noise(3.5, 2);
  CHECK(relative_error(noise.log_pdf(0.7), -0.02706407980582698) < 1e-12);
  CHECK(relative_error(noise.log_pdf(0.001), -1967.690059714968) < 1e-13);
  CHECK(relative_error(noise.cdf(0.7), 0.5734783245622412) < 1e-13);
  CHECK(relative_error(noise.quantile(0.5734783245622412), 0.7) < 1e-13);
  CHECK(relative_error(noise.cdf(noise.interval(0.9).lower), 0.05) < 1e-13);
  CHECK(relative_error(noise.cdf(noise.interval(0.9).upper), 0.95) < 1e-13);
  CHECK(relative_error(noise.mean(), 0.8) < 1e-15);
  CHECK(relative_error(noise.mode(), 2 / 4.5) < 1e-15);
  CHECK(relative_error(noise.variance(), 0.64 / 1.5) < 1e-15);
}

TEST_CASE("the ends of an inverse-gamma") {
  const lb::InverseGamma noise(1, 2);
  CHECK(noise.mean() == infinity);
  CHECK(noise.variance() == infinity);
  CHECK(noise.pdf(0) == 0);
  CHECK(noise.cdf(-1) == 0);
  CHECK(noise.cdf(infinity) == 1);
  CHECK(noise.quantile(0) == 0);
  CHECK(noise.quantile(1) == infinity);
  CHECK_INVALID(noise.quantile(1.5), "p must");
  CHECK_INVALID(lb::InverseGamma(0, 1), "shape", "UnknownNoise");
  CHECK_INVALID(lb::InverseGamma(1, -1), "scale");
}

TEST_CASE("an inverse-gamma of huge shape is nearly normal") {
  const lb::InverseGamma noise(GENERATE(1e7, 1e10, 1e13), 5);
  CHECK(relative_error((noise.quantile(0.975) - noise.mean()) / noise.stddev(), 1.959964) < 1e-3);
  CHECK(relative_error(noise.cdf(noise.mean() - noise.stddev()), 0.158655) < 1e-3);
  CHECK(relative_error(noise.pdf(noise.mean()) * noise.stddev(), 0.398942) < 1e-3);
}

TEST_CASE("an inverse-Wishart has inverse-gamma marginals") {
  const lb::InverseWishart noise(7, MatrixXd{{4, 1}, {1, 2}});
  CHECK(noise.marginal(1).shape() == 3);
  CHECK(noise.marginal(1).scale() == 1);
  CHECK(noise.mean() == noise.scatter() / 4);
  CHECK(noise.mode() == noise.scatter() / 10);
  CHECK_INVALID(lb::InverseWishart(1, noise.scatter()), "above 1");
  CHECK_INVALID(lb::InverseWishart(5, MatrixXd::Ones(2, 3)), "square");
}

TEST_CASE("the inverse gamma agrees with Boost's, in long double") {
  for (int step = -10; step < 36; ++step) {
    const double shape = std::pow(1.7, step);
    const lb::InverseGamma noise(shape, shape);
    const boost::math::inverse_gamma_distribution<long double> expected(shape, shape);
    for (const double p : {1e-12, 1e-3, 0.025, 0.3, 0.5, 0.6, 0.9}) {
      CAPTURE(shape, p);
      const auto value = static_cast<double>(quantile(expected, p));
      // An error in the value's last digit moves its tail by this much more.
      const double steepness = 1 + 7 * std::sqrt(shape);
      REQUIRE(relative_error(noise.quantile(p), value) < 1e-13 * (1 + 1 / shape));
      REQUIRE(relative_error(noise.cdf(value), static_cast<double>(cdf(expected, value))) <
              1e-14 * (10 + steepness));
      REQUIRE(relative_error(noise.pdf(value), static_cast<double>(pdf(expected, value))) <
              1e-14 * (50 + steepness));
    }
  }
}
