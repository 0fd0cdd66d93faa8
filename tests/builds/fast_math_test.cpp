// Built with -O2 -ffast-math -DNDEBUG, where careless checks vanish.

#include <cstdlib>

#include "support/catch.hpp"

#include <linbayes/linbayes.hpp>

namespace lb = linbayes;

TEST_CASE("bad input is still refused under -ffast-math and NDEBUG") {
  // Parsed at run time, as a user's data would be.
  const double bad = std::strtod(GENERATE("nan", "inf", "1e300"), nullptr);
  const Eigen::Index rows = GENERATE(5, 50, 2000);
  Eigen::MatrixXd x(rows, 2);
  x.col(0).setLinSpaced(0, 1);
  x.col(1) = x.col(0).cwiseAbs2();
  Eigen::VectorXd y = x.col(0).cwiseSqrt();
  lb::Posterior<> model = lb::fit(x, y);
  const double before = model.log_evidence();

  CHECK_THROWS_AS(model.update(x, y.head(2)), lb::Error);
  CHECK_THROWS_AS(model.update(x, y, lb::count_weights(bad)), lb::Error);
  CHECK_THROWS_AS(model.predict_one(x.row(0)).quantile(bad), lb::Error);
  const Eigen::Index column = GENERATE(0, 1, 2);
  (column < 2 ? x(3, column) : y[3]) = bad;
  CHECK_THROWS_AS(lb::fit(x, y), lb::Error);
  CHECK_THROWS_AS(model.update(x, y), lb::Error);
  CHECK_THROWS_AS(model.update_one(x.row(3), y[3]), lb::Error);
  if (column < 2) {
    CHECK_THROWS_AS(model.predict(x), lb::Error);
    CHECK_THROWS_AS(model.predict_one(x.row(3)), lb::Error);
  }
  CHECK(model.log_evidence() == before);
}
