// Wide models against the textbook formulas, and against the tall form where those have none.

#include <Eigen/SparseCore>
#include <linbayes/io/print.hpp>

#include "support/bytes.hpp"
#include "support/data.hpp"
#include "support/heap.hpp"
#include "support/oracle.hpp"

namespace wide_oracle_test {

using Sparse = Eigen::SparseMatrix<double>;

/// A model that starts with no rows in sight is tall at these sizes.
template <class X>
lb::Posterior<> tall_fit(const X& x, const VectorXd& y, const lb::Prior<>& prior) {
  lb::Posterior<> model(prior);
  model.update(x, y);
  REQUIRE(!is_wide(model));
  return model;
}

/// The largest error of any entry, relative to that entry.
inline double worst_ratio(const VectorXd& actual, const VectorXd& expected) {
  return relative_error(actual.cwiseQuotient(expected), VectorXd::Ones(expected.size()));
}

/// About four entries in each row.
inline MatrixXd scattered(Random& random, Index rows, Index inputs) {
  MatrixXd x = MatrixXd::Zero(rows, inputs);
  for (Index i = 0; i < 4 * rows; ++i) {
    x(i / 4, random.between(0, inputs - 1)) = 1 + random.weights(1)[0];
  }
  return x;
}

inline void check_same_coefficients(const lb::MultivariateT<>& actual,
                                    const lb::MultivariateT<>& expected, double tolerance) {
  const VectorXd scales = expected.marginals().scale();
  CHECK((actual.location() - expected.location()).cwiseQuotient(scales).norm() < tolerance);
  CHECK(worst_ratio(actual.marginals().scale(), scales) < tolerance);
  std::mt19937 engine(1);
  const VectorXd draw = actual.sample(engine);
  CHECK(relative_error(actual.log_pdf(draw), expected.log_pdf(draw)) < tolerance);
}

}  // namespace wide_oracle_test

TEST_CASE("a wide model equals the oracle under any diagonal prior, however its rows arrive") {
  using namespace wide_oracle_test;
  enum class Kind : std::uint8_t { ridge, proper_intercept, some_flat, outsized, sparse };
  const Kind kind =
      GENERATE(Kind::ridge, Kind::proper_intercept, Kind::some_flat, Kind::outsized, Kind::sparse);
  CAPTURE(static_cast<int>(kind));
  constexpr Index rows = 80;
  constexpr Index inputs = 260;
  Random random(static_cast<Index>(kind));
  MatrixXd x = kind == Kind::sparse ? scattered(random, rows + 5, inputs)
                                    : MatrixXd(3 * random.normal(rows + 5, inputs).array() + 2);
  x.row(11) = x.row(10);
  const VectorXd y = x.col(0) + random.normal(rows + 5);
  const VectorXd w = random.weights(rows);
  Oracle::Prior terms{random.normal(1 + inputs), MatrixXd(random.weights(1 + inputs).asDiagonal()),
                      2, 3, 0};
  const auto make_flat = [&](Index j) {
    terms.precision(j, j) = 0;
    ++terms.flat_directions;
  };
  if (kind != Kind::proper_intercept) {
    make_flat(0);
  }
  for (Index j = 5; kind == Kind::some_flat && j < inputs; j += 100) {
    make_flat(j);
  }
  if (kind == Kind::outsized) {
    x.col(7).tail(40) *= 1e7;
  }
  const VectorXd precisions = terms.precision.diagonal();
  const lb::Prior<> prior(terms.mean, precisions.asDiagonal(), lb::InverseGamma(2, 3));
  const Oracle oracle(with_ones(x.topRows(rows)), y.head(rows), w, terms);
  const double log_evidence =
      oracle.evidence_less_prior_constants + 2 * std::log(3) +
      (precisions.array() > 0).select(precisions.array().log(), 0).sum() / 2;

  const lb::Posterior<> batch =
      lb::fit(Sparse(x.topRows(rows).sparseView()), y.head(rows), prior, lb::precision_weights(w));
  lb::Posterior<> stream = lb::fit(x.topRows(1), y.head(1), prior, lb::precision_weights(w[0]));
  for (Index row = 1; row < 50; ++row) {
    stream.update_one(x.row(row), y[row], lb::precision_weights(w[row]));
  }
  stream.update(
      lb::summarize(x.middleRows(50, 30), y.segment(50, 30), lb::precision_weights(w.tail(30))));

  for (const lb::Posterior<>& model : {batch, stream}) {
    REQUIRE(is_wide(model));
    CHECK(model.dof() == 2 * oracle.shape);
    CHECK(std::abs(model.log_evidence() - log_evidence) < 1e-8);
    const VectorXd scales = oracle.scales(with_ones(x), 0);
    CHECK(
        (model.latent(x).location() - oracle.locations(with_ones(x))).cwiseQuotient(scales).norm() <
        1e-7);
    CHECK(worst_ratio(model.latent(x).scale(), scales) < 1e-8);
    const auto coefficients = model.coefficients();
    CHECK(relative_error(coefficients.location(), oracle.coefficients()) < 1e-9);
    CHECK(worst_ratio(coefficients.marginals().scale(),
                      oracle.scale_matrix().diagonal().cwiseSqrt()) < 1e-9);
  }
}

TEST_CASE("draws from a wide model have its covariance, inside and outside its rows' span") {
  Random random(1);
  const auto [x, y] = random.regression(14, 256);
  const MatrixXd far = x.array() + 1e3;
  const auto model =
      lb::fit(far.topRows(10), y.head(10), lb::Prior<>::ridge(256, 2, lb::KnownNoise(4)));
  REQUIRE(is_wide(model));
  const MatrixXd places = far.bottomRows(7);
  const auto latent = model.latent(places);
  const auto coefficients = model.coefficients();
  const auto joint = model.latent_joint(places);
  std::mt19937 engine(1);
  std::array<MatrixXd, 4> draws;
  draws.fill(MatrixXd(7, 500));
  for (Index i = 0; i < 500; ++i) {
    draws[0].col(i) = latent.cdf(model.sample_function(engine).evaluate(places));
    draws[1].col(i) = latent.cdf(with_ones(places) * model.sample(engine).coefficients);
    draws[2].col(i) = latent.cdf(with_ones(places) * coefficients.sample(engine));
    draws[3].col(i) = latent.cdf(joint.sample(engine));
  }
  for (const MatrixXd& each : draws) {
    CHECK(uniformity_gap(each.row(0)) < 1.95);
    CHECK(uniformity_gap(each.row(6)) < 1.95);
  }
}

TEST_CASE("leaving out each row of a wide model equals refitting without it") {
  const double precision = GENERATE(300.0, 1e-3, 1e-9);
  const Index rows = GENERATE(9, 40);
  Random random(rows);
  auto [x, y] = random.regression(rows, 260);
  x.row(3) = x.row(2);
  const VectorXd w = random.weights(rows);
  const auto prior = lb::Prior<>::ridge(260, precision);
  const auto model = lb::fit(x, y, prior, lb::precision_weights(w));
  const auto left_out = lb::leave_one_out(model, x, y, lb::precision_weights(w));
  for (const Index row : {0, 2, 8}) {
    CAPTURE(precision, rows, row);
    VectorXd others = w;
    others[row] = 0;
    lb::Posterior<> refit(prior);
    refit.update(x, y, lb::precision_weights(others));
    const auto expected = refit.predict_one(x.row(row), lb::precision_weights(w[row]));
    CHECK(std::abs(left_out.predictive[row].location() - expected.location()) <
          1e-7 * expected.scale());
    CHECK(relative_error(left_out.predictive[row].scale(), expected.scale()) < 1e-7);
  }
  x(4, 100) += 1;
  CHECK_INVALID(lb::leave_one_out(model, x, y, lb::precision_weights(w)), "values differ");
}

TEST_CASE(
    "a wide model forgets, wakes its dormant inputs and outgrows its form as a tall one does") {
  using namespace wide_oracle_test;
  Random random(3);
  MatrixXd x = scattered(random, 100, 270);
  x.col(0) = random.normal(100);
  x(60, 0) = 1e8;
  const VectorXd y = x.col(0).cwiseMin(5) + x.rightCols(269).rowwise().sum() + random.normal(100);
  const double g = GENERATE(1.0, 0.97);
  lb::Posterior<> model = lb::fit(x.topRows(40), y.head(40));
  lb::Posterior<> expected = tall_fit(x.topRows(40), y.head(40), model.prior());
  for (Index row = 40; row < 100; ++row) {
    CAPTURE(g, row);
    std::istringstream saved(bytes_of(model));
    auto loaded = lb::load<lb::Posterior<>>(saved);
    for (lb::Posterior<>* each : {&model, &expected, &loaded}) {
      each->forget(g);
      each->update_one(x.row(row), y[row]);
    }
    REQUIRE(is_wide(model) == (row < 90));
    REQUIRE(bytes_of(loaded) == bytes_of(model));
    REQUIRE(model.dof() == expected.dof());
    REQUIRE(model_distance(model, expected, x.topRows(60)) < 1e-8);
  }
}

TEST_CASE("a flat prior waits for its rows in the wide form, and names a collinear input") {
  auto [x, y] = Random(4).regression(30, 2100);
  lb::Posterior<> model(lb::Prior<>::flat(2100));
  model.update(x, y);
  model.update_one(x.row(0), 1);
  CHECK(is_wide(model));
  CHECK_IMPROPER(model.predict(x), "at least 2102", "seen 31");

  VectorXd precisions = VectorXd::Ones(2100);
  precisions[5] = infinity;
  precisions[700] = precisions[900] = 0;
  x.col(900) = 2 * x.col(700);
  CHECK_IMPROPER(lb::fit(x, y, lb::Prior<>::diagonal(precisions)).predict(x), "column 900");
  CHECK_INVALID(lb::Prior<>::zellner(lb::summarize(x, y), 1), "2100 inputs and only 30 rows");
}

TEST_CASE("wide coefficients follow pinned slopes, many outputs and a change of basis") {
  using namespace wide_oracle_test;
  Random random(5);
  const auto [x, y] = random.regression(20, 300);
  VectorXd precisions = random.weights(300);
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  const auto prior = lb::Prior<>::diagonal(precisions, {}, intercept);
  check_same_coefficients(lb::fit(x, y, prior).coefficients(), tall_fit(x, y, prior).coefficients(),
                          1e-9);

  precisions[3] = infinity;
  const auto pinned = lb::Prior<>::diagonal(precisions, {}, intercept);
  const auto with_pin = lb::fit(x, y, pinned).coefficients();
  CHECK(relative_error(with_pin.marginals().scale(),
                       tall_fit(x, y, pinned).coefficients().marginals().scale()) < 1e-10);
  CHECK(with_pin.log_pdf(with_pin.location()) == infinity);
  CHECK(with_pin.log_pdf(VectorXd::Ones(with_pin.size())) == -infinity);

  MatrixXd both(20, 2);
  both << y, x.col(0);
  const auto many = lb::fit(x, both, lb::Prior<double, Eigen::Dynamic, 2>(prior));
  CHECK(is_wide(many));
  CHECK(relative_error(many.coefficients().column(0).location(),
                       tall_fit(x, y, prior).coefficients().location()) < 1e-10);

  const MatrixXd raw = x.leftCols(10).array() + 1;
  const auto curve = lb::fit(lb::Polynomial(3, 10) + lb::BSpline(6), raw, y, intercept);
  REQUIRE(is_wide(curve.posterior()));
  const lb::Curve<> tall(curve.basis(), tall_fit(curve.basis().expand(raw), y, curve.prior()));
  check_same_coefficients(curve.coefficients(), tall.coefficients(), 1e-8);
}

TEST_CASE("wide and tall models mix") {
  const auto [x, y] = Random(6).regression(20, 300);
  lb::Mixture<> mixture;
  mixture.add(lb::fit(x, y, lb::Prior<>::ridge(300, 1)));
  mixture.add(wide_oracle_test::tall_fit(x, y, lb::Prior<>::ridge(300, 1)));
  mixture.update_one(x.row(0), 3);
  CHECK(is_wide(mixture[0].posterior()));
  CHECK(relative_error(mixture.weights(), Eigen::Vector2d(0.5, 0.5)) < 1e-9);
  lb::Posterior<> other = lb::fit(x, y, lb::Prior<>::ridge(300, 1));
  other.update_one(x.row(0), 4);
  CHECK_INVALID(mixture.add(other), "different y");
}

TEST_CASE("no call on a wide model takes memory beyond a multiple of its rows", "[heap]") {
  using namespace wide_oracle_test;
  constexpr Index rows = 40;
  constexpr Index inputs = 8000;
  Random random(7);
  const MatrixXd x = 300 * random.normal(rows, inputs);
  const VectorXd y = random.normal(rows);
  const double limit = 10 * sizeof(double) * rows * inputs;  // A factor would take 200.
  lb::Posterior<> model = lb::fit(x, y);
  std::mt19937 engine;
  std::ostringstream out;
  const std::vector<std::function<void()>> calls{
      [&] { model = lb::fit(x, y, lb::Prior<>::isotropic(inputs, 1, lb::InverseGamma(2, 1))); },
      [&] { model = lb::fit_ard(x, y); },
      [&] { model = lb::fit(x, y, lb::Prior<>::ridge(inputs, 0.1)); },
      [&] { out << lb::leave_one_out(model, x, y).log_score(); },
      [&] { out << model.sample(engine).noise_variance; },
      [&] { out << model.coefficients().log_pdf(model.coefficients().sample(engine)); },
      [&] { out << model.predict_joint(x).log_pdf(y); },
      [&] { out << model; },
      [&] {
        lb::Mixture<> mixture;
        mixture.add(model);
        mixture.add(model);
      },
      [&] { model.update_one(-x.row(0), 1); },
      [&] { model.forget(0.9); },
      [&] { out << lb::fit(x, MatrixXd(x.leftCols(2))).coefficients().marginal(1, 1); }};
  for (std::size_t i = 0; i < calls.size(); ++i) {
    CAPTURE(i);
    CHECK(heap::peak_during(calls[i]) < limit);
  }

  const Sparse sparse = scattered(random, 200, inputs).sparseView();
  const VectorXd sums = sparse * VectorXd::Ones(inputs);
  CHECK(heap::peak_during([&] { return lb::fit(sparse, sums); }) <
        0.5 * sizeof(double) * 200 * inputs);
}

TEST_CASE("a joint prediction of many rows forms no square matrix", "[heap]") {
  const auto [x, y] = Random(8).regression(40'000, 5);
  const lb::Posterior<> before = lb::fit(x.topRows(20), y.head(20), lb::Prior<>::ridge(5, 1));
  lb::Posterior<> after = before;
  after.update(x, y);
  std::mt19937 engine;
  double log_density = 0;
  CHECK(heap::peak_during([&, &rows = x, &values = y] {
          const auto joint = before.predict_joint(rows);
          log_density = joint.log_pdf(values);
          return joint.sample(engine);
        }) < 30 * sizeof(double) * 40'000);
  CHECK(relative_error(log_density, after.log_evidence() - before.log_evidence()) < 1e-11);
}
