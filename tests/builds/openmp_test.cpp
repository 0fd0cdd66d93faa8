#include <omp.h>

#include "support/data.hpp"

TEST_CASE("any number of threads gives the same bits, and the right ones") {
  auto [x, y] = Random(1).regression(200'000, 5);
  if (GENERATE(false, true)) {
    x.col(4) = x.col(3) + 1e-4 * x.col(4);  // Too collinear for the Gram route.
  }
  const VectorXd w = Random(2).weights(y.size());
  const auto results = [&, &inputs = x, &outputs = y](int threads) {
    omp_set_num_threads(threads);
    const auto batch = lb::fit(inputs, outputs, lb::precision_weights(w)).predict(inputs);
    const lb::Curve<> curve = lb::fit(lb::BSpline(8), inputs.col(0), outputs);
    return (MatrixXd(w.size(), 3) << batch.location(), batch.scale(),
            curve.latent(inputs.col(0)).scale())
        .finished();
  };
  const MatrixXd expected = results(1);
  CHECK((results(2) == expected && results(5) == expected));

  lb::Summary<> by_row(5);
  for (Index row = 0; row < y.size(); ++row) {
    by_row.add_one(x.row(row), y[row], lb::precision_weights(w[row]));
  }
  CHECK(relative_error(expected(59'999, 1), lb::fit(by_row).predict_one(x.row(59'999)).scale()) <
        1e-10);
}

TEST_CASE("under threads, errors still name their row, and users' code runs on one thread") {
  omp_set_num_threads(3);
  auto [x, y] = Random(1).regression(60'000, 1);
  bool in_parallel = false;
  const lb::CustomBasis watched(1, [&](double value) {
    in_parallel = in_parallel || omp_in_parallel() != 0;
    return value;
  });
  CHECK(lb::fit(watched, x, y).predict(x).size() == 60'000);
  CHECK_FALSE(in_parallel);

  lb::Posterior<> model = lb::fit(x, y);
  VectorXd w = VectorXd::Ones(60'000);
  w[30'000] = w[50'000] = -1;
  CHECK_INVALID(model.predict(x, lb::precision_weights(w)), "row 30000");
  x(41'000) = not_a_number;
  CHECK_INVALID(model.predict(x), "row 41000");
  CHECK_INVALID(model.update(x, y), "row 41000");
  CHECK(model.count() == 60'000);
}
