#include "support/data.hpp"
#include "support/oracle.hpp"

TEST_CASE("any mean and precision give the textbook posterior") {
  Random random(GENERATE(range(0, 6)));
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  const auto [x, y] = random.regression(25, random.between(1, 9));
  const MatrixXd design = intercept == lb::Intercept::yes ? with_ones(x) : x;
  const VectorXd w = random.weights(25);
  const Oracle::Prior stated{random.normal(design.cols()), random.positive_definite(design.cols()),
                             1.5, 4};
  const Oracle oracle(design, y, w, stated);

  const lb::Prior<> prior(stated.mean, stated.precision, lb::InverseGamma(1.5, 4), intercept);
  CHECK(relative_error(prior.precision(), stated.precision) < 1e-13);
  CHECK(relative_error(lb::Posterior<>(prior).coefficients().location(), stated.mean) < 1e-12);
  const double constants = stated.precision.llt().matrixLLT().diagonal().array().log().sum() +
                           1.5 * std::log(4) - std::lgamma(1.5);
  for (const auto& model : {lb::fit(x, y, prior, lb::precision_weights(w)),
                            lb::fit(lb::summarize(x, y, lb::precision_weights(w)), prior)}) {
    CHECK(relative_error(model.coefficients().location(), oracle.coefficients()) < 1e-12);
    CHECK(relative_error(model.coefficients().scale_matrix(), oracle.scale_matrix()) < 1e-12);
    CHECK(relative_error(model.log_evidence(), oracle.evidence_less_prior_constants + constants) <
          1e-12);
  }
}

TEST_CASE("a singular precision is flat along its null space") {
  // Second differences of five coefficients: flat for any straight line.
  const MatrixXd differences{{1, -2, 1, 0, 0}, {0, 1, -2, 1, 0}, {0, 0, 1, -2, 1}};
  const Oracle::Prior stated{VectorXd::Ones(5), 0.3 * differences.transpose() * differences, 0, 0,
                             2};
  const lb::Prior<> prior(stated.mean, stated.precision, lb::UnknownNoise(), lb::Intercept::no);
  CHECK(prior.flat_directions() == 2);
  CHECK_FALSE(lb::Posterior<>(prior).is_proper());

  const auto [x, y] = Random(1).regression(4, 5);
  const lb::Posterior<> model = lb::fit(x, y, prior);
  const Oracle oracle(x, y, VectorXd::Ones(4), stated);
  CHECK(model.dof() == 2);
  CHECK(relative_error(model.predict(x).scale(), oracle.scales(x)) < 1e-12);
  // The non-zero eigenvalues of D'D multiply to |D D'| = 50.
  CHECK(relative_error(model.log_evidence(),
                       oracle.evidence_less_prior_constants + std::log(0.027 * 50) / 2) < 1e-12);
}

TEST_CASE("a precision's rank does not depend on units") {
  const VectorXd units{{1e-40, 1, 1e40}};
  const MatrixXd precision =
      units.asDiagonal() * Random(2).positive_definite(3) * units.asDiagonal();
  CHECK(lb::Prior<>(VectorXd::Zero(3), precision, lb::KnownNoise(1)).flat_directions() == 0);
  CHECK(lb::Prior<>(VectorXd::Zero(3), units.asDiagonal(), lb::KnownNoise(1)).flat_directions() ==
        0);
}

TEST_CASE("flat and ridge evidences give flat parts density 1") {
  const double precision = GENERATE(0.0, 3.0);
  const auto [x, y] = Random(3).regression(15, 3);
  const Oracle oracle(with_ones(x), y, VectorXd::Ones(15),
                      oracle_ridge(VectorXd::Constant(3, precision)));
  CHECK(relative_error(lb::fit(x, y, lb::Prior<>::ridge(3, precision)).log_evidence(),
                       oracle.evidence_less_prior_constants +
                           (precision > 0 ? 1.5 * std::log(precision) : 0)) < 1e-12);
}

TEST_CASE("Zellner's prior shrinks least squares by g / (1 + g)") {
  const auto intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  const auto [centred, y] = Random(4).regression(20, 3);
  const MatrixXd x = centred.array() + 5;
  const lb::Summary<> summary = lb::summarize(x, y);
  const auto slopes = [&](const lb::Prior<>& prior) -> VectorXd {
    return lb::fit(summary, prior).coefficients().location().tail(3);
  };
  const auto prior = lb::Prior<>::zellner(summary, 4, intercept);
  CHECK(relative_error(slopes(prior), 0.8 * slopes(lb::Prior<>::flat(3, intercept))) < 1e-12);
  CHECK(lb::fit(summary, prior).dof() == (intercept == lb::Intercept::yes ? 19 : 20));
}

TEST_CASE("Zellner's evidence gives the known Bayes factor against no slopes") {
  const auto [x, y] = Random(5).regression(20, 3);
  const lb::Summary<> summary = lb::summarize(x, y);
  const lb::Posterior<> none = lb::fit(summary.select({}), lb::Prior<>::flat(0));
  const double unexplained = lb::fit(summary, lb::Prior<>::flat(3)).noise_variance().scale() /
                             none.noise_variance().scale();
  CHECK(relative_error(lb::fit(summary, lb::Prior<>::zellner(summary, 20)).log_evidence() -
                           none.log_evidence(),
                       8 * std::log(21) - 9.5 * std::log(1 + 20 * unexplained)) < 1e-12);
}

TEST_CASE("an infinite precision pins its slope to 0") {
  const auto [x, y] = Random(6).regression(GENERATE(30, 800), 4);
  const auto prior = lb::Prior<>::diagonal(VectorXd{{infinity, 2, infinity, 0}});
  const MatrixXd kept = x(Eigen::seqN(0, x.rows()), std::vector<Index>{1, 3});
  const lb::Posterior<> narrow = lb::fit(kept, y, lb::Prior<>::diagonal(VectorXd{{2, 0}}));
  lb::Posterior<> online(prior);
  for (Index i = 0; i < x.rows(); ++i) {
    online.update_one(x.row(i), y[i]);
  }
  for (const auto& model : {lb::fit(x, y, prior), lb::fit(lb::summarize(x, y), prior), online}) {
    CHECK(relative_error(model.predict(x).scale(), narrow.predict(kept).scale()) < 1e-12);
    CHECK(relative_error(model.predict_one(x.row(2)).mean(),
                         narrow.predict_one(kept.row(2)).mean()) < 1e-12);
    CHECK(relative_error(model.log_evidence(), narrow.log_evidence()) < 1e-12);
    CHECK(model.coefficients().marginal(3).interval(0.99).upper == 0);
    CHECK(relative_error(model.coefficients().marginal(4).scale(),
                         narrow.coefficients().marginal(2).scale()) < 1e-12);
  }
  CHECK(prior.precision().diagonal() == VectorXd{{0, infinity, 2, infinity, 0}});
}

TEST_CASE("an isotropic prior covers the intercept, before any row and after idling") {
  const auto [x, y] = Random(9).regression(30, 3);
  const lb::InverseGamma noise(2, 1);
  const lb::Prior<> whole(VectorXd::Zero(4), MatrixXd(0.5 * MatrixXd::Identity(4, 4)), noise);
  lb::Posterior<> model(lb::Prior<>::isotropic(3, 0.5, noise));
  const VectorXd leverages = model.predict(x).leverage();
  CHECK(relative_error(leverages, 2 * with_ones(x).rowwise().squaredNorm()) < 1e-14);
  model.update(x, y);
  CHECK(model_distance(model, lb::fit(x, y, whole), x) < 1e-13);
  for (int step = 0; step < 1000; ++step) {
    model.forget(0.9);
  }
  CHECK(relative_error(model.predict(x).leverage(), leverages) < 1e-12);
  CHECK_IMPROPER(lb::Posterior<>(lb::Prior<>::ridge(3, 0.5, noise)).noise_stddev(), "isotropic");
}

TEST_CASE("a bad prior is refused") {
  const auto make = [](const MatrixXd& precision) {
    return lb::Prior<>(VectorXd::Zero(2), precision, lb::UnknownNoise());
  };
  CHECK_INVALID(make(MatrixXd{{2, 1}, {0, 2}}), "symmetric");
  CHECK_INVALID(make(MatrixXd{{1, 1.001}, {1.001, 1}}), "positive semidefinite");
  CHECK_INVALID(make(MatrixXd{{1, 0}, {0, -1e-30}}), "positive semidefinite");
  CHECK_INVALID(make(MatrixXd{{0, 1}, {1, 5}}), "positive semidefinite");
  CHECK_INVALID(make(MatrixXd{{1, 0}, {0, not_a_number}}), "precision", "finite");
  CHECK_INVALID(make(MatrixXd::Identity(3, 3)), "precision", "3 x 3");
  CHECK_INVALID(lb::Prior<>(MatrixXd::Zero(2, 2), MatrixXd::Identity(2, 2), lb::UnknownNoise()),
                "outputs");
  CHECK_INVALID(lb::Prior<>::ridge(2, -1), "precision", "-1");
  CHECK_INVALID(lb::Prior<>::ridge(2, not_a_number), "precision");
  CHECK_INVALID(lb::Prior<>::flat(-1), "inputs");
  CHECK_INVALID(lb::Prior<>::diagonal(VectorXd{{1, -2}}), "entry 1");
  CHECK_INVALID(lb::Prior<>::flat(1, lb::InverseGamma(1, 0)), "scale");
  CHECK_INVALID(lb::Prior<>::flat(1, lb::InverseWishart(3, MatrixXd::Ones(2, 2))), "singular");
  CHECK_INVALID(lb::KnownNoise(0), "positive");
  CHECK_INVALID(lb::Prior<>::zellner(lb::Summary<>(2), 1), "empty");
  CHECK_INVALID(lb::Prior<>::zellner(lb::Summary<>(2), 0), "g must");
  CHECK_INVALID(lb::Prior<>::zellner(lb::summarize(four_rows().x, four_rows().y), 1), "column 0");
}
