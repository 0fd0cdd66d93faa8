#include "support/data.hpp"

TEST_CASE("selecting columns equals summarising them alone") {
  const auto [x, y] = Random(1).regression(GENERATE(4, 60), 12);
  const auto columns = GENERATE(values<std::vector<Index>>(
      {{}, {3}, {11, 0, 5}, {2, 2}, {11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0}}));
  const MatrixXd chosen = x(Eigen::seqN(0, x.rows()), columns);
  const lb::Summary<> selected = lb::summarize(x, y).select(columns);
  CHECK(selected.inputs() == std::ssize(columns));
  CHECK(model_distance(lb::fit(selected), lb::fit(chosen, y), chosen) < 1e-10);
}

TEST_CASE("a summary merges with itself, and with other types") {
  const auto [x, y] = Random(2).regression(30, 3);
  lb::Summary<float, 3> fixed;
  fixed.add(x, y);
  lb::Summary<> summary(3);
  summary.merge(fixed);
  summary.merge(summary);
  CHECK(summary.count() == 60);
  CHECK(relative_error(summary.total_weight(), 60) < 1e-15);
  CHECK(model_distance(lb::fit(summary), lb::fit(x, y, lb::count_weights(2)), x) < 1e-11);
}

TEST_CASE("a summary refuses wrong sizes") {
  lb::Summary<> summary(2);
  const MatrixXd x = MatrixXd::Ones(4, 2);
  const VectorXd y = VectorXd::Ones(4);
  using Fixed = lb::Summary<double, 3>;
  CHECK_INVALID(lb::Summary<>(-1), "inputs", "at least 0");
  CHECK_INVALID(Fixed(2), "inputs", "at 3");
  CHECK_INVALID(summary.add(MatrixXd::Ones(4, 3), y), "X", "2", "3 columns");
  CHECK_INVALID(summary.add(x, y.head(3)), "y", "4 rows", "has 3");
  CHECK_INVALID(summary.add(x, x), "y", "2 columns");
  CHECK_INVALID(summary.add(x, y, lb::count_weights(y.head(3))), "weights", "has 3");
  CHECK_INVALID(summary.add_one(y, 1), "x", "2 values", "4 x 1");
  CHECK_INVALID(summary.add_one(x.row(0), y), "y", "4 x 1");
  CHECK_INVALID(summary.add_one(x.row(0), 1, lb::count_weights(y)), "weights", "4 x 1");
  CHECK_INVALID(summary.merge(lb::Summary<>(3)), "2 inputs", "has 3");
  CHECK_INVALID(summary.select({0, 2}), "column", "it is 2");
  CHECK(summary.count() == 0);
}
