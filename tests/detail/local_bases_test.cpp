#include <linbayes/detail/tuning/slope_fits.hpp>

#include "support/data.hpp"

// Bases with few non-zeros a row take short cuts, which must agree with their dense values.
namespace local_bases_test {

/// A sorted input, a skewed one, one of nine values, and then codes, of which the last has no rows.
inline Data mixed(Index rows, Index levels) {
  Random random(rows);
  MatrixXd x = random.normal(rows, 4);
  x.col(0) = VectorXd::LinSpaced(rows, 1990, 2020);
  x.col(1) = (x.col(1) / 2).array().exp();
  const VectorXd heights = random.normal(levels);
  VectorXd y = 0.3 * random.normal(rows);
  for (Index i = 0; i < rows; ++i) {
    const Index level = random.between(0, random.between(0, levels - 2));
    x(i, 2) = static_cast<double>(i % 9);
    x(i, 3) = static_cast<double>(level);
    y[i] += std::sin(x(i, 0) / 3) + heights[level] * x(i, 1) + heights[levels - 1 - level];
  }
  return {x, y};
}

inline bool takes_sparse_route(const lb::Basis& basis, const MatrixXd& x, const VectorXd& y) {
  VectorXd first(basis.size() + 2);
  first << 0, basis.expand(x.topRows(1)).transpose(), y[0];
  return lb::detail::with_observations(
      {basis.size(), 1, {basis.size()}}, lb::detail::Expanded(x, basis), y, lb::Unweighted(),
      [&](const lb::detail::Rows& rows) {
        const auto typical = lb::detail::Vector::copy_of(first.data(), first.size());
        return rows.sparse->factor(rows, lb::Intercept::yes, typical).has_value();
      });
}

inline lb::Basis multilevel(Index levels) {
  const lb::Basis groups = lb::Groups(levels).on({3});
  return lb::Linear(2).on({1, 2}) + groups + lb::BSpline(6).on({0}) +
         groups * lb::Linear(1).on({1});
}

}  // namespace local_bases_test

TEST_CASE("splines and levels take the sparse route, to the model of their dense values") {
  const auto [all, y] = local_bases_test::mixed(900, 100);
  const lb::Basis time = lb::BSpline(12).on({0});
  const lb::Basis coarse = lb::BSpline(7).on({0});
  const lb::Basis size = lb::BSpline(9).on({1});
  const lb::Basis levels = lb::Groups(100).on({3});
  const lb::Basis nine = lb::Groups(9).on({2});
  const std::array<lb::Basis, 6> bases{time + size + lb::Linear(1).on({2}) + levels,
                                       lb::BSpline(30).on({0}) + lb::BSpline(20).on({2}),
                                       lb::BSpline(40, 2).on({0}) + lb::BSpline(10, 1).on({1}),
                                       coarse * size + coarse + size,
                                       nine + time + nine * time,
                                       local_bases_test::multilevel(100)};
  const std::size_t which = GENERATE(range(0U, 6U));
  const lb::Intercept intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  CAPTURE(which);
  const MatrixXd x = all.leftCols(bases.at(which).inputs());
  VectorXd w = Random(1).weights(900);
  w[0] = w[300] = w[301] = 0;
  const auto weights = lb::precision_weights(w);

  const lb::Curve<> curve = lb::fit(bases.at(which), x, y, intercept, weights);
  // Twenty functions of nine values are too nearly collinear, and are left to reflections.
  CHECK((which == 1 ||
         local_bases_test::takes_sparse_route(curve.basis(), x.bottomRows(899), y.tail(899))));
  const MatrixXd values = curve.basis().expand(x);
  const lb::Posterior<> dense = lb::fit(values, y, curve.prior(), weights);
  CHECK(relative_error(curve.log_evidence(), dense.log_evidence()) < 1e-9);
  CHECK(relative_error(lb::leave_one_out(curve, x, y, weights).log_score(),
                       lb::leave_one_out(dense, values, y, weights).log_score()) < 1e-8);

  MatrixXd beyond = x;
  beyond.col(0).array() *= Eigen::ArrayXd::LinSpaced(900, 0.998, 1.002);
  const auto own = curve.latent(beyond);
  const auto expected = dense.latent(curve.basis().expand(beyond));
  CHECK(relative_error(own.location(), expected.location()) < 1e-8);
  CHECK(relative_error(own.scale().cwiseQuotient(expected.scale()), VectorXd::Ones(900)) < 1e-7);
  std::mt19937 engine;
  const auto drawn = curve.sample_function(engine);
  const VectorXd heights = drawn.evaluate(beyond);
  for (const Index i : {0, 450, 899}) {
    CHECK(relative_error(heights[i], drawn.evaluate_one(beyond.row(i))) < 1e-10);
  }
}

TEST_CASE("a long batch extends a spline as single rows do, for many outputs") {
  const auto [x, first] = local_bases_test::mixed(1200, 10);
  MatrixXd y(1200, 2);
  y << first, first.reverse();
  auto batch = lb::fit(lb::BSpline(20), x.col(0).head(700), y.topRows(700));
  auto single = batch;
  batch.update(x.col(0).tail(500), y.bottomRows(500));
  for (Index i = 700; i < 1200; ++i) {
    single.update_one(x(i, 0), y.row(i));
  }
  CHECK(relative_error(batch.log_evidence(), single.log_evidence()) < 1e-10);
  const auto all = batch.latent(x.col(0));
  for (const Index i : {0, 699, 700, 1199}) {
    const auto one = single.latent_one(x(i, 0));
    CHECK(relative_error(all[i].location(), one.location()) < 1e-9);
    CHECK(relative_error(all[i].scale_matrix(), one.scale_matrix()) < 1e-9);
  }
}

TEST_CASE("least squares on many splines keeps its digits") {
  const VectorXd x = VectorXd::LinSpaced(2000, -1, 3);
  const VectorXd y = x.array().cube() + 1e6;
  const auto curve = lb::fit(lb::BSpline(60), x, y, lb::Prior<>::flat(60));
  CHECK(local_bases_test::takes_sparse_route(curve.basis(), x, y));
  CHECK(curve.noise_stddev() < 1e-10);
  CHECK(relative_error(curve.latent(x).location(), y) < 1e-15);
}

TEST_CASE("the tuner's fits by blocks of levels are its dense fits") {
  namespace detail = lb::detail;
  const auto [x, first] = local_bases_test::mixed(500, 70);
  MatrixXd y(500, 2);
  y << first, first.reverse();
  const lb::Basis basis = lb::fit(local_bases_test::multilevel(70), x, first).basis();
  const auto summary =
      lb::summarize(basis.expand(x), y, lb::precision_weights(Random(1).weights(500)));
  const detail::TuningData data(detail::Access::state(summary),
                                GENERATE(lb::Intercept::yes, lb::Intercept::no));
  const detail::Vector scales = data.unit_length_scales();
  const VectorXd drawn = (2 * Random(2).normal(basis.size())).array().exp();
  const auto variances = detail::Vector::copy_of(drawn.data(), drawn.size());

  const detail::SlopeFits by_levels(data, scales,
                                    detail::unit_groups(detail::Access::state(basis)));
  REQUIRE(by_levels.has_level_blocks());
  const detail::SlopeFit own = by_levels.under(variances, 0);
  const detail::SlopeFit dense = detail::SlopeFits(data, scales, {}).under(variances, 0);
  const auto values = [](const detail::Vector& each) {
    return VectorXd::Map(each.data(), each.size());
  };
  CHECK(relative_error(values(own.resolutions), values(dense.resolutions)) < 1e-9);
  CHECK(relative_error(values(own.strengths), values(dense.strengths)) < 1e-9);
}

TEST_CASE("beside many levels, the difference of two similar inputs is still found") {
  auto [x, y] = local_bases_test::mixed(600, 100);
  const VectorXd hidden = Random(3).normal(600);
  x.col(2) = x.col(1) + 1e-3 * hidden;
  const lb::Basis basis = local_bases_test::multilevel(100);
  const double noise = lb::fit(basis, x, y).noise_stddev();
  CHECK(relative_error(lb::fit(basis, x, y + hidden).noise_stddev(), noise) < 0.05);
}
