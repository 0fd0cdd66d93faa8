// fit_ard's posterior: ARD's mean, with the default fit's doubt and the step between the two.

#include <Eigen/Cholesky>

#include "support/bytes.hpp"
#include "support/data.hpp"

namespace selection_test {

/// Inputs 1 and 4 matter, and the others a little.
inline Data mostly_sparse(Index rows, Index inputs) {
  Random random(rows);
  Data data{random.normal(rows, inputs).array() + 5, random.normal(rows)};
  data.y += 3 * data.x.col(1) - 2 * data.x.col(4) + 0.02 * data.x.rowwise().sum();
  return data;
}

}  // namespace selection_test

TEST_CASE("fit_ard has ARD's mean, and the default fit's covariance plus the step's square") {
  const auto [rows, inputs] = GENERATE(table<Index, Index>({{40, 12}, {30, 50}, {40, 260}}));
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  CAPTURE(rows, inputs, intercept);
  const auto [x, y] = selection_test::mostly_sparse(rows, inputs);
  const lb::Summary<> summary = lb::summarize(x, y);
  const auto relevance = lb::ard(summary, intercept);
  const lb::Posterior<> model = reloaded(lb::fit_ard(summary, intercept));
  const auto sparse = lb::fit(summary, relevance.prior).coefficients();
  const auto dense = lb::fit(summary, intercept).coefficients();
  const auto coefficients = model.coefficients();
  const VectorXd step = sparse.location() - dense.location();

  CHECK(is_wide(model) == (inputs == 260));
  CHECK(relative_error(coefficients.location(), sparse.location()) < 1e-11);
  CHECK((coefficients.location().array() == 0).count() == inputs - std::ssize(relevance.kept));
  CHECK(relative_error(coefficients.scale_matrix(),
                       dense.scale_matrix() + step * step.transpose()) < 1e-10);
  CHECK(coefficients.marginals().scale().minCoeff() > 0);
  CHECK(model.dof() == dense.dof());
  CHECK(relative_error(model.log_evidence(), relevance.log_evidence) < 1e-12);
}

TEST_CASE("fit_ard's posterior takes rows as any normal one does, in either form") {
  const auto [rows, inputs] = GENERATE(table<Index, Index>({{40, 12}, {40, 260}}));
  auto [x, y] = selection_test::mostly_sparse(100, inputs);
  x(45, 7) = 1e7;  // A wide model then finds its coordinates again.
  y[45] = 0;
  lb::Posterior<> model = lb::fit_ard(x.topRows(rows), y.head(rows));
  const double variance = model.noise_variance().estimate();
  const auto before = model.coefficients();
  const MatrixXd precision =
      (before.scale_matrix() / variance).llt().solve(MatrixXd::Identity(1 + inputs, 1 + inputs));
  const double shape = static_cast<double>(rows - 1) / 2;
  lb::Posterior<> expected(
      lb::Prior<>(before.location(), precision, lb::InverseGamma(shape, shape * variance)));
  for (Index first = rows; first < 100; first += 20) {
    CAPTURE(inputs, first);
    for (lb::Posterior<>* each : {&model, &expected}) {
      each->update(x.middleRows(first, 20), y.segment(first, 20));
    }
    CHECK(relative_error(model.latent(x.topRows(40)).location(),
                         expected.latent(x.topRows(40)).location()) < 1e-7);
    CHECK(relative_error(model.latent(x.topRows(40)).scale(),
                         expected.latent(x.topRows(40)).scale()) < 1e-7);
  }
}

TEST_CASE("later rows bring back an input that fit_ard pruned") {
  Random random(1);
  MatrixXd x = random.normal(3000, 8);
  const VectorXd y = 2 * x.col(0) + 0.15 * x.col(5) + random.normal(3000);
  lb::Posterior<> model = lb::fit_ard(x.topRows(30), y.head(30));
  REQUIRE(model.coefficients().location()[6] == 0);
  model.update(x.bottomRows(2970), y.tail(2970));
  const auto [lower, upper] = model.coefficients().marginal(6).interval(0.99);
  CHECK((0 < lower && lower < 0.15 && 0.15 < upper));
}

TEST_CASE("fit_ard's rows can be left out, and it can join a mixture") {
  const auto [x, y] = selection_test::mostly_sparse(40, GENERATE(12, 260));
  const lb::Summary<> summary = lb::summarize(x, y);
  const lb::Posterior<> model = lb::fit_ard(summary);
  const auto left_out = lb::leave_one_out(model, x, y).predictive;
  const auto sparse = lb::leave_one_out(lb::fit(summary, lb::ard(summary).prior), x, y).predictive;
  const auto dense = lb::leave_one_out(lb::fit(summary), x, y).predictive;
  CHECK(relative_error(left_out.location(), sparse.location()) < 1e-10);
  CHECK(relative_error(
            left_out.scale().cwiseAbs2(),
            dense.scale().cwiseAbs2() + (sparse.location() - dense.location()).cwiseAbs2()) < 1e-9);
  CHECK_INVALID(lb::leave_one_out(model, x, y.reverse()), "values differ");

  lb::Mixture<> mixture;
  mixture.add(model);
  mixture.add(lb::fit(summary));
  CHECK(relative_error(mixture.log_bayes_factor(0, 1),
                       model.log_evidence() - lb::fit(summary).log_evidence()) < 1e-12);
}

TEST_CASE("with many outputs, fit_ard prunes for all and widens each") {
  const auto [x, y] = selection_test::mostly_sparse(60, GENERATE(12, 260));
  MatrixXd both(60, 2);
  both << y, x.col(1) + Random(2).normal(60);
  const auto summary = lb::summarize(x, both);
  const auto model = lb::fit_ard(summary);
  CHECK(relative_error(model.coefficients().location(),
                       lb::fit(summary, lb::ard(summary).prior).coefficients().location()) < 1e-11);
  CHECK((model.latent(x).marginal(1).scale().array() >
         lb::fit(summary).latent(x).marginal(1).scale().array())
            .all());
}
