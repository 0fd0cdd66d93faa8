#include <linbayes/io/serialize.hpp>
#include <sstream>

#include "support/data.hpp"

namespace wide_test {

/// The same rows as one factor.
template <int Outputs>
lb::Summary<double, Eigen::Dynamic, Outputs> factored(
    const lb::Summary<double, Eigen::Dynamic, Outputs>& wide) {
  return lb::detail::Access::make<lb::Summary<double, Eigen::Dynamic, Outputs>>(
      lb::detail::factored_summary(inside(wide)));
}

}  // namespace wide_test

TEST_CASE("wide data give the results of a full factor") {
  Random random(1);
  const Index rank = GENERATE(300, 8);
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  const MatrixXd sources = random.normal(45, rank);
  MatrixXd x = sources * random.normal(rank, 300) + 1e-3 * random.normal(45, 300);
  x.col(7).array() += intercept == lb::Intercept::yes ? 1e6 : 0;
  x.col(9).setConstant(3);
  const VectorXd y = x.col(20) + 0.05 * random.normal(45);
  VectorXd w = random.weights(40);
  w[3] = 0;
  const lb::Summary<> wide = lb::summarize(x.topRows(40), y.head(40), lb::precision_weights(w));
  const lb::Summary<> full = wide_test::factored(wide);
  lb::Posterior<> model = lb::fit(wide, intercept);
  lb::Posterior<> expected = lb::fit(full, intercept);
  REQUIRE(is_wide(model));
  REQUIRE(!is_wide(expected));

  on_every_path([&] { CHECK(model_distance(model, expected, x) < 1e-9); });
  CHECK(relative_error(model.latent_one(x.row(5)).scale(), expected.latent(x)[5].scale()) < 1e-9);
  const auto joint = model.latent_joint(x);
  CHECK(relative_error(joint.location(), expected.latent(x).location()) < 1e-9);
  CHECK(relative_error(joint.scale_matrix(), expected.latent_joint(x).scale_matrix()) < 1e-9);
  CHECK(relative_error(model.predict_joint(x).log_pdf(y), expected.predict_joint(x).log_pdf(y)) <
        1e-9);
  const auto coefficients = model.coefficients();
  CHECK(relative_error(coefficients.location(), expected.coefficients().location()) < 1e-8);
  for (const Index j : {0, 21, 299}) {
    CHECK(relative_error(coefficients.marginal(j).scale(),
                         expected.coefficients().marginal(j).scale()) < 1e-9);
  }
  CHECK(relative_error(coefficients.scale_matrix(), expected.coefficients().scale_matrix()) < 1e-9);
  CHECK(relative_error(lb::mackay(wide, intercept).penalty, lb::mackay(full, intercept).penalty) <
        1e-8);
  CHECK(lb::ard(wide, intercept).kept == lb::ard(full, intercept).kept);
  CHECK(model_distance(lb::fit_ard(wide, intercept), lb::fit_ard(full, intercept), x) < 1e-7);

  const double evidence = model.log_evidence();
  CHECK(model.try_update_one(x.row(0), not_a_number) == lb::Status::bad_value);
  CHECK_INVALID(model.update(x, VectorXd::Constant(45, infinity)), "row 0");
  CHECK(model.log_evidence() == evidence);
  for (lb::Posterior<>* each : {&model, &expected}) {
    each->forget(0.9);
    each->update(x.bottomRows(5), y.tail(5));
  }
  CHECK(model_distance(model, expected, x) < 1e-9);
}

TEST_CASE("wide data take many outputs, and a noise prior") {
  Random random(2);
  const MatrixXd x = random.normal(30, 280);
  const MatrixXd y = x.leftCols(2) + random.normal(30, 2);
  const auto wide = lb::summarize(x, y, lb::count_weights(2));
  const auto prior = lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic>::ridge(
      280, 40, lb::InverseWishart(5, random.positive_definite(2)));
  const auto model = lb::fit(x, y, prior, lb::count_weights(2));
  const auto expected = lb::fit(wide_test::factored(wide), prior);
  REQUIRE(is_wide(model));
  CHECK(relative_error(model.log_evidence(), expected.log_evidence()) < 1e-12);
  CHECK(relative_error(model.predict_one(x.row(1)).log_pdf(y.row(2)),
                       expected.predict(x)[1].log_pdf(y.row(2))) < 1e-11);
  CHECK(relative_error(lb::tune(lb::summarize(x, y)).signal_to_noise,
                       lb::tune(wide_test::factored(lb::summarize(x, y))).signal_to_noise) < 1e-9);
  CHECK_INVALID(lb::fit(x, MatrixXd(y.col(0).replicate(1, 2))), "collinear");
}

TEST_CASE("a wide summary merges, selects, saves and outgrows its rows") {
  const auto [x, y] = Random(3).regression(120, 270);
  const auto prior = lb::Prior<>::ridge(270, 5);
  lb::Summary<> summary(270);
  for (Index row = 0; row < 30; ++row) {
    summary.add_one(x.row(row), y[row]);
  }
  summary.merge(lb::summarize(x.middleRows(30, 30), y.segment(30, 30)));
  CHECK_INVALID(summary.add_one(x.row(0), infinity), "y must be finite");
  REQUIRE(inside(summary).held != nullptr);
  CHECK(summary.total_weight() == 60);
  CHECK(relative_error(lb::fit(summary.select({4, 2})).log_evidence(),
                       lb::fit(x(Eigen::seqN(0, 60), {4, 2}), y.head(60)).log_evidence()) < 1e-12);

  std::stringstream stream;
  lb::save(stream, summary);
  lb::save(stream, lb::fit(summary));
  CHECK(stream.str().size() < 2 * sizeof(double) * 64 * 270);
  summary = lb::load<lb::Summary<>>(stream);
  CHECK(lb::load<lb::Posterior<>>(stream).predict(x).scale() ==
        lb::fit(summary).predict(x).scale());

  summary.add(x.bottomRows(60), y.tail(60));
  CHECK(inside(summary).held == nullptr);
  CHECK(model_distance(lb::fit(summary, prior), lb::fit(x, y, prior), x) < 1e-11);
}

TEST_CASE("wide data follow their units, and refuse those that underflow") {
  auto [x, y] = Random(4).regression(20, 260);
  const VectorXd expected = lb::fit(x, y).predict(x).scale();
  x.col(0) *= 1e100;
  x.col(1) *= 1e-100;
  CHECK(relative_error(lb::fit(x, VectorXd(1e-100 * y)).predict(x).scale(), 1e-100 * expected) <
        1e-9);
  CHECK(lb::fit(x, VectorXd(VectorXd::Constant(20, 4))).predict_one(x.row(0)).location() == 4);
  x.col(1) *= 1e-100;
  CHECK_INVALID(lb::fit(x, y), "underflow", "column 1");
}
