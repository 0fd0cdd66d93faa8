#include <Eigen/SparseCore>

#include "support/data.hpp"

namespace sparse_test {

using Sparse = Eigen::SparseMatrix<double>;

/// Two full one-hot groups of 40 with rare levels, a timestamp, and a column of scattered values.
inline Data categories(Index rows, double noise) {
  Random random(rows);
  MatrixXd x = MatrixXd::Zero(rows, 82);
  for (Index i = 0; i < rows; ++i) {
    x(i, i < 40 ? i : random.between(0, random.between(0, 38))) = 1;
    x(i, 41 + (i < 80 ? i / 2 : random.between(0, 39))) = 1;
    x(i, 40) = 1.7e9 + static_cast<double>(random.between(0, 9));
    x(i, 81) = i % 7 == 0 ? 1e-3 * random.normal(1)(0) : 0;
  }
  MatrixXd shifted = x;
  shifted.col(40).array() -= 1.7e9;
  return {x, shifted * random.normal(82) + noise * random.normal(rows)};
}

inline bool takes_sparse_route(const Sparse& x, const VectorXd& y, const VectorXd& w) {
  const auto outputs = lb::detail::make_table(y, 1);
  VectorXd first(x.cols() + 2);
  first << 0, MatrixXd(x).row(0).transpose(), y[0];
  return lb::detail::with_rows({x.cols(), 1, {x.cols()}}, x, &outputs, lb::precision_weights(w),
                               [&](const lb::detail::Rows& rows) {
                                 return rows.sparse
                                     ->factor(
                                         rows, lb::Intercept::yes,
                                         lb::detail::Vector::copy_of(first.data(), first.size()))
                                     .has_value();
                               });
}

}  // namespace sparse_test

TEST_CASE(
    "sparse rows give the dense fit, by the sparse route, though one-hot columns are collinear") {
  const auto [x, y] = sparse_test::categories(GENERATE(400, 20000), GENERATE(1.0, 1e-4));
  const sparse_test::Sparse sparse = x.sparseView();
  const VectorXd w = GENERATE(false, true) ? Random(1).weights(y.size()) : VectorXd::Ones(y.size());
  const auto weights = lb::precision_weights(w);
  CHECK(sparse_test::takes_sparse_route(sparse, y, w));

  const lb::Posterior<> dense = lb::fit(x, y, weights);
  const lb::Posterior<> model = lb::fit(sparse, y, weights);
  CHECK(model_distance(model, dense, x.topRows(100)) < 1e-9);
  CHECK(relative_error(model.predict(sparse).location(), model.predict(x).location()) < 1e-10);
  CHECK(relative_error(model.latent(sparse).scale().cwiseQuotient(model.latent(x).scale()),
                       VectorXd::Ones(y.size())) < 1e-9);
  CHECK_IMPROPER(lb::fit(sparse, y, lb::Prior<>::flat(82), weights).predict(sparse), "column 39",
                 "collinear");
}

TEST_CASE("an exact fit of sparse rows is exact") {
  const auto [x, y] = sparse_test::categories(3000, 0);
  const sparse_test::Sparse sparse = x.sparseView();
  CHECK(sparse_test::takes_sparse_route(sparse, y, VectorXd::Ones(3000)));
  CHECK(lb::fit(sparse, y).noise_stddev() < 1e-13);
}

TEST_CASE("sparse columns that are nearly collinear keep their difference") {
  auto [x, y] = sparse_test::categories(3000, 1);
  const VectorXd hidden = x.col(3).cwiseProduct(Random(2).normal(3000));
  x.col(81) = x.col(3) + GENERATE(1e-3, 1e-5, 1e-7, 1e-9) * hidden;
  y += 5 * hidden;
  const auto prior = lb::Prior<>::ridge(82, 1e-22);
  const sparse_test::Sparse sparse = x.sparseView();
  CHECK(relative_error(lb::fit(sparse, y, prior).noise_stddev(),
                       lb::fit(x, y, prior).noise_stddev()) < 1e-3);
  CHECK(lb::fit(sparse, y, prior).noise_stddev() < 1.05);
}

TEST_CASE("sparse rows serve every call, in either storage order") {
  auto [x, y] = sparse_test::categories(GENERATE(90, 2000), 1);
  x.col(40).array() -= 1.7e9;
  const Eigen::SparseMatrix<float, Eigen::RowMajor> by_row = x.cast<float>().sparseView();
  x = x.cast<float>().cast<double>().eval();
  VectorXd precisions = VectorXd::Ones(82);
  precisions[5] = precisions[60] = infinity;
  const auto prior =
      lb::Prior<>::diagonal(precisions, {}, GENERATE(lb::Intercept::yes, lb::Intercept::no));
  lb::Posterior<> dense = lb::fit(x, y, prior);
  lb::Posterior<> model = lb::fit(by_row, y, prior);
  CHECK(relative_error(lb::leave_one_out(model, by_row, y).log_score(),
                       lb::leave_one_out(dense, x, y).log_score()) < 1e-10);
  dense.update(x.topRows(85), y.head(85));
  model.update(by_row.topRows(85), y.head(85));
  dense.update_one(x.row(7), 1);
  model.update_one(by_row.row(7), 1);
  CHECK(model_distance(model, dense, x) < 1e-10);
  CHECK(relative_error(model.predict(by_row).scale(), dense.predict(x).scale()) < 1e-10);

  std::mt19937 engine;
  const auto drawn = model.sample_function(engine);
  CHECK(relative_error(drawn.evaluate(by_row), drawn.evaluate(x)) < 1e-12);

  MatrixXd both(y.size(), 2);
  both << y, y.reverse();
  CHECK(relative_error(lb::fit(by_row, both).predict(by_row).location(),
                       lb::fit(x, both).predict(x).location()) < 1e-9);

  sparse_test::Sparse damaged = x.sparseView();
  damaged.coeffRef(88, 17) = not_a_number;
  CHECK_INVALID(model.update(damaged, y), "row 88, column 17");
  CHECK_INVALID(model.predict(damaged), "row 88, column 17");
  CHECK_INVALID(drawn.evaluate(damaged), "row 88, column 17");
}

TEST_CASE("too many inputs are refused at once, with the memory they would need") {
  CHECK_INVALID(lb::Summary<>(1'000'000), "at most 50000", "8000 GB");
  CHECK_INVALID(lb::Prior<>::flat(Index{1} << 60), "at most 50000");
  CHECK_INVALID(lb::fit(sparse_test::Sparse(3, 200'000), VectorXd::Ones(3)), "320 GB");
}

TEST_CASE("a spiked sparse row gives the dense fit") {
  MatrixXd x = MatrixXd::Zero(500, 40);
  VectorXd y(500);
  for (Index i = 0; i < 500; ++i) {
    x(i, i % 20) = x(i, 20 + i / 25) = 1;
    y[i] = static_cast<double>(i % 20) + std::sin(static_cast<double>(i * i));
  }
  const double spike = GENERATE(1e2, 1e4, 1e5, 1e7, 1e9, 1e12);
  x.row(7) *= spike;
  const auto prior = lb::Prior<>::ridge(40, 1);
  const auto t = lb::fit(sparse_test::Sparse(x.sparseView()), y, prior).predict_one(x.row(8));
  const auto dense = lb::fit(x, y, prior).predict_one(x.row(8));
  CHECK(relative_error(t.location(), dense.location()) < 1e-8);
  CHECK(relative_error(t.scale(), dense.scale()) < 1e-8);
  if (spike == 1e7) {
    const auto latent = lb::fit(sparse_test::Sparse(x.sparseView()), y, prior).latent_one(x.row(8));
    CHECK(std::abs(latent.location() - 8.353) < 1e-3);
    CHECK(std::abs(latent.scale() - 0.355) < 1e-3);
  }
}
