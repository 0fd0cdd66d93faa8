#include <Eigen/SparseCore>
#include <array>
#include <cstdint>
#include <linbayes/io/svg.hpp>
#include <span>
#include <string>
#include <vector>

#include "support/data.hpp"

TEST_CASE("ranges of any number give what Eigen's vectors do") {
  const auto [x, y] = six_points();
  const std::vector<int> xs{1, 2, 3, 4, 5, 6};
  const std::array<double, 6> ys{2, 5, 5, 9, 9, 13};
  const std::vector<std::uint8_t> counts{1, 2, 1, 0, 3, 1};
  const VectorXd w{{1, 2, 1, 0, 3, 1}};
  lb::Posterior<> model = lb::fit(xs, std::span(ys), lb::count_weights(counts));
  lb::Posterior<> expected = lb::fit(x, y, lb::count_weights(w));
  CHECK(model_distance(model, expected, x) == 0);
  model.update(xs, ys);
  expected.update(x, y);
  CHECK(model.predict(xs).cdf(ys) == expected.predict(x).cdf(y));
  CHECK(model_distance(lb::fit(Eigen::MatrixXi(x.cast<int>()), ys), lb::fit(x, y), x) == 0);

  const lb::Curve<> curve = lb::fit(lb::Polynomial(2), xs, ys);
  CHECK(model_distance(curve, lb::fit(lb::Polynomial(2), x, y), x) == 0);
  CHECK(lb::leave_one_out(curve, xs, ys).log_score() == lb::leave_one_out(curve, x, y).log_score());
  CHECK(lb::check(curve, xs, ys).r_squared == lb::check(curve, x, y).r_squared);
  CHECK(lb::Plot().points(xs, ys).svg() == lb::Plot().points(x, y).svg());
  CHECK_INVALID(lb::fit(xs, std::span(ys).first(5)), "one row for each of the 6");

  const std::vector<float> narrow(ys.begin(), ys.end());
  STATIC_REQUIRE(std::same_as<decltype(lb::fit(narrow, narrow)), lb::Posterior<float>>);
  STATIC_REQUIRE(std::same_as<decltype(lb::fit(xs, xs)), lb::Posterior<>>);
  STATIC_REQUIRE(!lb::RealMatrix<std::string>);
}

TEST_CASE("one row may be a list in braces, or a range") {
  const auto [x, y] = Random(1).regression(20, 2);
  lb::Posterior<> model = lb::fit(x, y);
  lb::Posterior<> expected = model;
  model.update_one({1, 2.5}, 3);
  CHECK(model.try_update_one(std::array{4, 5}, 6) == lb::Status::ok);
  CHECK(model.try_update_one({4.0}, 6) == lb::Status::wrong_size);
  expected.update_one(Eigen::Vector2d(1, 2.5), 3);
  expected.update_one(Eigen::Vector2d(4, 5), 6);
  CHECK(model.predict_one({1.0, 2.0}).scale() ==
        expected.predict_one(Eigen::Vector2d(1, 2)).scale());
  CHECK(lb::fit(lb::Linear(2), x, y).latent_one({1, 2}).scale() ==
        lb::fit(x, y).latent_one(std::vector{1.0, 2.0}).scale());
  CHECK_INVALID(model.predict_one({1, 2, 3}), "2 values");
}

TEST_CASE("members of structs are read in place, and rows with a NaN can be skipped") {
  struct Row {
    int age;
    double dose;
    float result;
  };
  auto [x, y] = Random(1).regression(20, 2);
  x.col(0) = (10 * x.col(0)).array().round();
  x(3, 1) = y[11] = not_a_number;
  std::vector<Row> rows;
  rows.reserve(20);
  for (Index i = 0; i < 20; ++i) {
    rows.push_back({static_cast<int>(x(i, 0)), x(i, 1), static_cast<float>(y[i])});
  }
  const auto inputs = lb::members(rows, &Row::age, &Row::dose);
  const auto outputs = lb::members(rows, &Row::result);
  const lb::Posterior<> model = lb::fit(inputs, outputs, lb::skip_missing(inputs, outputs));
  VectorXd w = VectorXd::Ones(20);
  w[3] = w[11] = 0;
  CHECK(model.count() == 18);
  CHECK(model_distance(model, lb::fit(x, y.cast<float>(), lb::count_weights(w)), x.topRows(3)) <
        1e-12);
  CHECK(lb::skip_missing(Eigen::SparseMatrix<double>(x.sparseView()), y).values == w);
  y[0] = infinity;
  CHECK_INVALID(lb::fit(x, y, lb::skip_missing(x, y)), "y must be finite", "row 0");
  CHECK_INVALID(lb::skip_missing(x, y.head(5)), "one row for each");
}
