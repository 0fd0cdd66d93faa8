#include "support/data.hpp"

namespace ard_test {

/// Gaussian inputs and unit noise. The first `relevant` slopes have sizes from 1 to 2.
inline Data sparse_data(Random& random, Index rows, Index inputs, Index relevant) {
  Data data{random.normal(rows, inputs), random.normal(rows)};
  for (Index j = 0; j < relevant; ++j) {
    data.y += (j % 2 == 0 ? 1 : -1) * (1 + static_cast<double>(j) / static_cast<double>(relevant)) *
              data.x.col(j);
  }
  return data;
}

/// No change of one precision raises the evidence of a whole fit.
template <int Outputs>
void check_local_maximum(const lb::Summary<double, Eigen::Dynamic, Outputs>& summary,
                         const lb::ArdOptions& options) {
  const auto tuned = lb::ard(summary, options);
  REQUIRE(tuned.converged);
  const auto evidence = [&](const VectorXd& precisions) {
    const auto prior = lb::Prior<double, Eigen::Dynamic, Outputs>::diagonal(
        precisions, options.noise ? lb::NoisePrior(*options.noise) : lb::NoisePrior(),
        options.intercept);
    return lb::fit(summary, prior).log_evidence();
  };
  CHECK(evidence(tuned.precisions) == tuned.log_evidence);
  double rival = -infinity;
  for (Index j = 0; j < summary.inputs(); ++j) {
    const double own = tuned.precisions[j];
    for (const double precision : {own * 1.01, own / 1.01, infinity, 1e-3, 0.1, 10.0, 1e3}) {
      VectorXd changed = tuned.precisions;
      changed[j] = precision;
      rival = std::max(rival, evidence(changed));
    }
  }
  CHECK(rival < tuned.log_evidence + 1e-7);
}

}  // namespace ard_test

TEST_CASE("plain ARD reaches a maximum of the evidence") {
  const Index seed = GENERATE(range(0, 24));
  CAPTURE(seed);
  Random random(seed);
  const Index inputs = random.between(1, 30);
  const Index rows = inputs + random.between(8, 50);
  const MatrixXd mixing = MatrixXd::Identity(inputs, inputs) +
                          static_cast<double>(seed % 3) * random.normal(inputs, inputs);
  const MatrixXd x = random.normal(rows, inputs) * mixing;
  const Index relevant = random.between(1, inputs);
  const MatrixXd y = x.leftCols(relevant) * random.normal(relevant, 3) +
                     random.normal(rows, 3) * random.normal(3, 3);
  const VectorXd w = random.weights(rows);
  const lb::ArdOptions options{
      .intercept = seed % 4 == 0 ? lb::Intercept::no : lb::Intercept::yes,
      .noise = seed % 5 == 0 ? std::optional(lb::KnownNoise(2)) : std::nullopt,
      .plain_evidence = true};
  ard_test::check_local_maximum(lb::summarize(x, VectorXd(y.col(0)), lb::precision_weights(w)),
                                options);
  ard_test::check_local_maximum(lb::summarize(x, y, lb::precision_weights(w)), options);
}

TEST_CASE("ARD keeps the true inputs and few others, and its intervals cover") {
  const auto [rows, inputs, relevant] =
      GENERATE(table<Index, Index, Index>({{1000, 100, 10}, {200, 1000, 20}}));
  constexpr Index seeds = 20;
  Index false_inputs = 0;
  Index covered = 0;
  for (Index seed = 0; seed < seeds; ++seed) {
    Random random(seed);
    const auto [x, y] = ard_test::sparse_data(random, rows, inputs, relevant);
    const lb::Summary<> summary = lb::summarize(x, y);
    const auto tuned = lb::ard(summary);
    REQUIRE(tuned.converged);
    REQUIRE(std::ssize(tuned.kept) >= relevant);
    CHECK(tuned.kept[static_cast<std::size_t>(relevant - 1)] == relevant - 1);
    false_inputs += std::ssize(tuned.kept) - relevant;
    const Data next = ard_test::sparse_data(random, 100, inputs, relevant);
    const auto [lower, upper] = lb::fit(summary, tuned.prior).predict(next.x).interval(0.95);
    covered += (lower.array() < next.y.array() && next.y.array() < upper.array()).count();
  }
  CHECK(false_inputs <= 2 * seeds);
  CHECK(covered >= 90 * seeds);
}

TEST_CASE("ARD finds a pair of inputs that are useless apart") {
  const MatrixXd sources = Random(2).normal(200, 42);
  MatrixXd x = sources.leftCols(40);
  const double gap = GENERATE(1e-2, 1e-5, 1e-8);
  x.col(3) = x.col(7) + gap * sources.col(40);
  const VectorXd y = sources.col(40) + 0.1 * sources.col(41);
  on_every_path([&] { CHECK(lb::ard(lb::summarize(x, y)).kept == std::vector<Index>{3, 7}); });
}

TEST_CASE("ARD keeps the first of identical inputs") {
  Random random(3);
  auto [x, y] = ard_test::sparse_data(random, 60, 12, 2);
  x.col(5) = GENERATE(1.0, -3.7, 1e9) * x.col(1);
  CHECK(lb::ard(lb::summarize(x, y)).kept == std::vector<Index>{0, 1});
}

TEST_CASE("ARD does not depend on units or origins") {
  Random random(GENERATE(range(0, 6)));
  const Index inputs = GENERATE(1, 8, 60);
  const auto [x, y] = ard_test::sparse_data(random, 40, inputs, std::min<Index>(inputs, 3));
  const VectorXd units = (50 * random.normal(inputs)).array().exp();
  const MatrixXd moved = (x.array() + 1000).matrix() * units.asDiagonal();
  const double y_unit = GENERATE(1e-100, 1e5, 1e100);
  const VectorXd moved_y = y_unit * (y.array() - 50);
  CHECK(lb::ard(lb::summarize(moved, moved_y)).kept == lb::ard(lb::summarize(x, y)).kept);
  const auto expected = lb::fit_ard(x, y).predict(x);
  const auto actual = lb::fit_ard(moved, moved_y).predict(moved);
  CHECK(relative_error(actual.location().array() / y_unit + 50, expected.location()) < 1e-6);
  CHECK(relative_error(actual.scale(), y_unit * expected.scale()) < 1e-6);
}

TEST_CASE("ARD on an exact fit gives exact zeros") {
  const MatrixXd x{{1, 0}, {0, 1}, {1, 1}, {2, -1}, {3, 2}};
  const VectorXd coefficients = lb::fit_ard(x, VectorXd(3 * x.col(0))).coefficients().location();
  CHECK((coefficients - VectorXd{{0, 3, 0}}).norm() < 1e-10);
  CHECK(coefficients[2] == 0);

  const MatrixXd many = Random(4).normal(GENERATE(30, 3000), 40).array() + 100;
  const VectorXd y = 0.1 * many.col(2) - 1e-4 * many.col(9);
  CHECK(lb::ard(lb::summarize(many, y)).kept == std::vector<Index>{2, 9});
  const Eigen::MatrixXf narrow = many.cast<float>().array() - 100;
  const Eigen::VectorXf narrow_y = 0.1F * narrow.col(2) - narrow.col(9);
  CHECK(lb::ard(lb::summarize(narrow, narrow_y)).kept == std::vector<Index>{2, 9});
}

TEST_CASE("ARD may prune everything") {
  const lb::Posterior<> model = lb::fit_ard(VectorXd{{-1, -1, 1, 1}}, VectorXd{{4, 6, 4, 6}});
  CHECK(model.coefficients().location()[1] == 0);
  CHECK(relative_error(model.predict_one(9).location(), 5) < 1e-15);
  CHECK(model.predict_one(9).scale() > 1);
  const auto constant = lb::fit_ard(VectorXd{{1, 2, 3}}, VectorXd{{4, 4, 4}}).predict_one(9);
  CHECK(constant.location() == 4);
  CHECK(constant.scale() == 0);
}

TEST_CASE("a constant column changes nothing in ARD") {
  const auto [x, y] = six_points();
  MatrixXd wider(6, 2);
  wider << VectorXd::Constant(6, GENERATE(0.0, 0.3)), x;
  const lb::Posterior<> model = lb::fit_ard(wider, y);
  const lb::Posterior<> plain = lb::fit_ard(x, y);
  CHECK(relative_error(model.predict(wider).location(), plain.predict(x).location()) < 1e-10);
  CHECK(relative_error(model.predict(wider).scale(), plain.predict(x).scale()) < 1e-10);
  CHECK(relative_error(model.log_evidence(), plain.log_evidence()) < 1e-10);
}

TEST_CASE("on wide data even plain ARD leaves rows for the noise") {
  Random random(5);
  const auto [x, y] = ard_test::sparse_data(random, 41, 300, 3);
  const auto tuned = lb::ard(lb::summarize(x, y), {.plain_evidence = true});
  CHECK(tuned.kept.size() == 20);
  CHECK(lb::fit(x, y, tuned.prior).noise_stddev() > 0.05);
}

TEST_CASE("ARD reports its progress, and can be stopped") {
  Random random(6);
  const auto [x, y] = ard_test::sparse_data(random, 100, 20, 6);
  const lb::Summary<> summary = lb::summarize(x, y);
  lb::TuningProgress last{};
  const auto stopped = lb::ard(summary, {.progress = [&](const lb::TuningProgress& now) {
                                 CHECK(now.log_bayes_factor > last.log_bayes_factor);
                                 last = now;
                                 return now.kept_inputs < 4;
                               }});
  CHECK_FALSE(stopped.converged);
  CHECK(stopped.iterations == last.iterations);
  CHECK(stopped.kept.size() == 4);
  const double without_inputs = lb::fit(summary.select({}), lb::Prior<>::flat(0)).log_evidence();
  CHECK(relative_error(last.log_bayes_factor, stopped.log_evidence - without_inputs) < 1e-10);
}
