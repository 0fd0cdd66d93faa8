#include <Eigen/SparseCore>

#include "support/data.hpp"

namespace table_test {

/// Whether the library reads the same numbers from an expression as Eigen does.
template <lb::RealMatrix Expression>
bool reads_as_eigen(const Expression& expression) {
  const MatrixXd expected = expression;
  const auto table = lb::detail::make_table(expression, expression.cols());
  return expected == MatrixXd::NullaryExpr(table.rows(), table.columns(),
                                           [&](Index i, Index j) { return table.at(i, j); });
}

template <class Expression>
constexpr bool is_read_in_place =
    std::same_as<lb::detail::TableFor<Expression>, lb::detail::MemoryTable<double>>;

}  // namespace table_test

TEST_CASE("slices and reshaped views are read as Eigen reads them") {
  using table_test::reads_as_eigen;
  const MatrixXd x = Random(1).normal(12, 12);
  const auto even = Eigen::seqN(0, 6, 2);
  CHECK(reads_as_eigen(x(2, even)));
  CHECK(reads_as_eigen(x(even, even)));
  CHECK(reads_as_eigen(x.reshaped(24, 6)));
  CHECK(reads_as_eigen(x.row(1).transpose().reshaped(6, 2)));
  CHECK(reads_as_eigen(x.diagonal()));
  CHECK(reads_as_eigen(2 * x.leftCols(5).transpose()));
  CHECK(reads_as_eigen(2 * x.topRows(5)));

  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Map<const MatrixXd, 0, Strides> backwards(&x(11, 11), 12, 12, Strides(-12, -1));
  CHECK(reads_as_eigen(backwards.transpose().middleRows(2, 5).array()));
  STATIC_REQUIRE(table_test::is_read_in_place<decltype(backwards.transpose().row(2).array())>);
  STATIC_REQUIRE(table_test::is_read_in_place<Eigen::Ref<const VectorXd>>);
  STATIC_REQUIRE(!lb::RealMatrix<decltype(x.triangularView<Eigen::Lower>())>);
}

TEST_CASE("sparse expressions are read as Eigen reads them") {
  using table_test::reads_as_eigen;
  const Eigen::SparseMatrix<double> x = Random(2).normal(9, 7).sparseView(1, 1);
  CHECK(reads_as_eigen(x.transpose()));
  CHECK(reads_as_eigen(2 * x));
}

TEST_CASE("a mapped sparse matrix need not have sorted indices") {
  const std::vector starts{0, 3, 3, 5};
  const std::vector columns{3, 0, 1, 2, 1};
  const std::vector values{1.0, 2.0, 3.0, 4.0, 5.0};
  CHECK(table_test::reads_as_eigen(Eigen::Map<const Eigen::SparseMatrix<double, Eigen::RowMajor>>(
      3, 4, 5, starts.data(), columns.data(), values.data())));
}
