// Each kernel against plain Eigen, on every path, at sizes on both sides of every tile's edge.

#include <Eigen/Eigenvalues>
#include <linbayes/detail/base/sorting.hpp>
#include <linbayes/detail/kernels/bidiagonalize.hpp>
#include <linbayes/detail/kernels/elementary.hpp>
#include <linbayes/detail/kernels/pack.hpp>
#include <linbayes/detail/kernels/packet.hpp>
#include <linbayes/detail/linalg/roots.hpp>

#include "support/data.hpp"
#include "support/oracle.hpp"

namespace kernels_test {

namespace detail = lb::detail;

/// Calls a kernel as `dispatch` would.
struct Dispatched {
  template <class Kernel, class... Arguments>
  static auto run(Arguments... arguments) {
    return detail::dispatch<Kernel>(arguments...);
  }
};

/// The AVX-512 path's width in ordinary instructions, so that any processor tests its logic.
struct EightWide {
  template <class Kernel, class... Arguments>
  static auto run(Arguments... arguments) {
    using Lanes = std::conditional_t<std::derived_from<Kernel, detail::NarrowKernel>,
                                     detail::FourLanes, detail::EightLanes>;
    return Kernel::template run<Lanes>(arguments...);
  }
};

/// The path of compilers that have no vector types.
struct OnEigen {
  template <class Kernel, class... Arguments>
  static auto run(Arguments... arguments) {
    return Kernel::template run<detail::Lanes<detail::Packet<2>>>(arguments...);
  }
};

inline MatrixXd root_of(const detail::Factor& factor) {
  return MatrixXd::NullaryExpr(factor.size(), factor.size(),
                               [&](Index i, Index j) { return factor.root(i, j); });
}

inline MatrixXd contents(detail::BlockView block) {
  return MatrixXd::NullaryExpr(block.rows, block.columns,
                               [&](Index i, Index j) { return block.column(j)[i]; });
}

template <class Path>
detail::BlockView pack(detail::Block& block, const MatrixXd& rows, bool by_row = false) {
  const MatrixXd transposed = rows.transpose();
  const VectorXd origin = VectorXd::Zero(rows.cols());
  const detail::PackTarget target{block.view(rows.rows()), origin.data(), block.row_scales()};
  Path::template run<detail::Pack>(by_row
                                       ? detail::Strided<double>{transposed.data(), rows.cols(), 1}
                                       : detail::Strided<double>{rows.data(), 1, rows.rows()},
                                   detail::Selection{rows.cols()}, &target);
  return target.block;
}

template <class Path>
void check_factoring(const MatrixXd& z, const MatrixXd& root) {
  const Index size = z.cols();
  detail::Block block(z.rows(), size);
  CHECK(contents(pack<Path>(block, z, true)) == z);

  detail::Factor gram = {size, lb::Intercept::no};
  for (Index j = 0; j < size; ++j) {
    gram.row(j)[j] = 0;
  }
  Path::template run<detail::AddGram>(pack<Path>(block, z), gram.view(), detail::Lookahead());
  Path::template run<detail::Cholesky>(gram.view(), block.multipliers(),
                                       static_cast<const double*>(nullptr));
  CHECK(relative_error(root_of(gram), root) < 1e-13);

  detail::Factor reflected(size, lb::Intercept::no);
  Path::template run<detail::Reflect>(reflected.view(), pack<Path>(block, z.topRows(size + 1)),
                                      Index{0}, size);
  Path::template run<detail::Reflect>(
      reflected.view(), pack<Path>(block, z.bottomRows(z.rows() - size - 1)), Index{0}, size);
  CHECK(relative_error(root_of(reflected), root) < 1e-13);

  detail::Factor rotated(size, lb::Intercept::no);
  for (Index i = 0; i < z.rows(); ++i) {
    VectorXd::Map(rotated.pending_row(), size) = z.row(i);
    Path::template run<detail::Rotate>(rotated.view(), rotated.pending_row(), Index{0});
  }
  CHECK(relative_error(root_of(rotated), root) < 1e-13);

  MatrixXd staggered = MatrixXd::Zero(rotated.stride(), size);
  staggered.topRows(size) = root.transpose();
  Path::template run<detail::AbsorbRows>(rotated.view(), staggered.data(), size, Index{0}, size);
  CHECK(relative_error(root_of(rotated), std::sqrt(2) * root) < 1e-13);
}

template <class Path>
void check_solving(const MatrixXd& z, const MatrixXd& root) {
  const Index size = z.cols();
  const detail::Triangle factor = detail::triangle_of_rows(detail::matrix_of(root));
  const VectorXd leverages = root.transpose()
                                 .triangularView<Eigen::Lower>()
                                 .solve(MatrixXd(z.transpose()))
                                 .colwise()
                                 .squaredNorm();
  detail::Block block(z.rows(), size);
  Path::template run<detail::SolveBlock>(factor.view(), size, pack<Path>(block, z),
                                         block.leverages(), block.multipliers(),
                                         detail::Lookahead());
  CHECK(relative_error(VectorXd::Map(block.leverages(), z.rows()), leverages) < 1e-13);

  VectorXd row = VectorXd::Zero(factor.stride());
  row.head(size) = z.row(1);
  CHECK(relative_error(Path::template run<detail::SolveRow>(factor.view(), size, row.data()),
                       leverages[1]) < 1e-13);

  const VectorXd fit = root.col(size - 1).head(size - 1);
  const detail::BlockView view = pack<Path>(block, z);
  Path::template run<detail::SubtractFit>(view.column(size - 1), view.left(size - 1), fit.data());
  CHECK(relative_error(contents(view).col(size - 1), z.col(size - 1) - z.leftCols(size - 1) * fit) <
        1e-13);
}

/// Rotating A and b together keeps b' (A A')^k b.
template <class Path>
void check_bidiagonalizing(const MatrixXd& a, const VectorXd& b) {
  const Index rows = a.rows();
  const Index stride = detail::round_up(a.cols() + 3, detail::line);
  MatrixXd by_row = MatrixXd::Zero(stride, rows + detail::Bidiagonalize::spare_rows);
  by_row.topLeftCorner(a.cols(), rows) = a.transpose();
  VectorXd turned = b;
  VectorXd diagonal(rows);
  VectorXd subdiagonal(rows);
  Path::template run<detail::Bidiagonalize>(
      detail::Bidiagonalize::Problem{by_row.data(), stride, rows, a.cols(), turned.data(), 1,
                                     diagonal.data(), subdiagonal.data()});
  MatrixXd reduced = diagonal.asDiagonal();
  for (Index i = 1; i < rows; ++i) {
    reduced(i, i - 1) = subdiagonal[i - 1];
  }
  const MatrixXd before = a * a.transpose();
  const MatrixXd after = reduced * reduced.transpose();
  CHECK(relative_error(Eigen::SelfAdjointEigenSolver<MatrixXd>(after).eigenvalues(),
                       Eigen::SelfAdjointEigenSolver<MatrixXd>(before).eigenvalues()) < 1e-13);
  CHECK(relative_error(turned.dot(after * turned), b.dot(before * b)) < 1e-13);
  CHECK(relative_error(turned.dot(after.llt().solve(turned)), b.dot(before.llt().solve(b))) <
        1e-12);
}

template <class Path>
void check_kernels(const MatrixXd& z) {
  const MatrixXd root = MatrixXd(z.transpose() * z).llt().matrixU();
  check_factoring<Path>(z, root);
  check_solving<Path>(z, root);
  check_bidiagonalizing<Path>(z.transpose(), z.row(0));
}

/// The worst error in ulps, beyond a slack.
template <class Exact>
double ulps(const VectorXd& found, const VectorXd& x, Exact exact, double slack = 0) {
  double worst = 0;
  for (Index i = 0; i < x.size(); ++i) {
    const double size = std::abs(exact(x[i]));
    const double error = std::abs(found[i] - exact(x[i])) - slack;
    worst = error <= 0 ? worst : std::max(error / (std::nextafter(size, infinity) - size), worst);
    REQUIRE_FALSE(std::isnan(worst));
  }
  return worst;
}

template <class Path>
void check_elementary() {
  constexpr Index count = 1001;
  for (const double range : {1e-9, 1.0, 99.0, 800.0}) {
    const VectorXd x = VectorXd::LinSpaced(count, -range, 0);
    VectorXd found(count);
    Path::template run<detail::EachValue<detail::Decay>>(x.data(), found.data(), count);
    CHECK(ulps(found, x, [](double value) { return std::exp(value); }, 1e-43) <= 2);
  }
  VectorXd odd{{-infinity, -1e300, -100.01, 0, not_a_number, -not_a_number}};
  Path::template run<detail::EachValue<detail::Decay>>(odd.data(), odd.data(), odd.size());
  CHECK(odd.head(4) == Eigen::Vector4d(0, 0, 0, 1));
  CHECK(odd.tail(2).array().isNaN().all());

  // The last two ranges put each angle next to a zero of the sine or the cosine.
  for (const double range : {1e-9, 7.0, 99'999.0, 250 * detail::pi, 31'750 * detail::pi}) {
    const VectorXd x = VectorXd::LinSpaced(count, -range, range);
    MatrixXd found(count, 2);
    Path::template run<detail::EachValue<detail::SineAndCosine>>(x.data(), found.data(), count);
    CHECK(ulps(found.col(0), x, [](double value) { return std::sin(value); }) <= 2);
    CHECK(ulps(found.col(1), x, [](double value) { return std::cos(value); }) <= 2);
  }
}

}  // namespace kernels_test

TEST_CASE("exponentials, sines and cosines agree with the standard library's") {
  on_every_path(kernels_test::check_elementary<kernels_test::Dispatched>);
  kernels_test::check_elementary<kernels_test::EightWide>();
  kernels_test::check_elementary<kernels_test::OnEigen>();

  const VectorXd angles{{0, 1e5, -3e9, 1e22, 1e308, infinity, not_a_number}};
  MatrixXd found(angles.size(), 2);
  lb::detail::write_sines_and_cosines(angles.data(), found.data(), angles.size());
  for (Index i = 0; i < 5; ++i) {
    CHECK(found.row(i) == Eigen::RowVector2d(std::sin(angles[i]), std::cos(angles[i])));
  }
  CHECK(found.bottomRows(2).array().isNaN().all());
}

TEST_CASE("sorting and selection agree with the standard library's") {
  const Index count = GENERATE(1, 9, 127, 128, 3000);
  const Eigen::ArrayXd z = Random(count).normal(count).array();
  const Eigen::ArrayXd rising = Eigen::ArrayXd::LinSpaced(count, -1, 1);
  for (const VectorXd& given :
       std::vector<VectorXd>{z, z.round(), z.max(1), 0 * z, (90 * z).exp() * z.sign(),
                             1.7e9 + 1e-6 * z, 1e-310 * z, 1.5e308 * rising, rising.abs()}) {
    VectorXd expected = given;
    std::sort(expected.begin(), expected.end());
    VectorXd found = given;
    lb::detail::sort_values(found.data(), count);
    CHECK(found == expected);
    for (const Index place : {Index{0}, count / 2, count - 1}) {
      found = given;
      lb::detail::select_value(found.data(), &found[place], found.data() + count);
      CHECK(found.head(place + 1).maxCoeff() == expected[place]);
      CHECK(found.tail(count - place).minCoeff() == expected[place]);
    }
  }
}

TEST_CASE("kernels agree with Eigen") {
  const Index columns = GENERATE(range(1, 19), 23, 30, 31, 32, 33, 57);
  CAPTURE(columns);
  Random random(columns);
  const MatrixXd z = random.normal(2 * columns + random.between(5, 60), columns);
  on_every_path([&] { kernels_test::check_kernels<kernels_test::Dispatched>(z); });
  kernels_test::check_kernels<kernels_test::EightWide>(z);
  kernels_test::check_kernels<kernels_test::OnEigen>(z);
}

TEST_CASE("whole fits agree with the textbook formulas on every path") {
  const auto [rows, inputs] = GENERATE(
      table<Index, Index>({{9, 2}, {20, 45}, {300, 17}, {1500, 6}, {1337, 70}, {1300, 205}}));
  Random random(rows);
  const Data data = random.regression(rows, inputs);
  const VectorXd w = random.weights(rows);
  const MatrixXd design = with_ones(data.x);
  const Oracle oracle(design, data.y, w, oracle_ridge(VectorXd::Constant(inputs, 0.5)));
  const VectorXd scales = oracle.scales(design);
  const auto prior = lb::Prior<>::ridge(inputs, 0.5);
  on_every_path([&] {
    const auto weights = lb::precision_weights(w);
    for (const auto& model : {lb::fit(data.x, data.y, prior, weights),
                              lb::fit(lb::summarize(data.x, data.y, weights), prior)}) {
      CHECK(relative_error(model.predict(data.x).location(), oracle.locations(design)) < 1e-12);
      CHECK(relative_error(model.predict(data.x).scale(), scales) < 1e-12);
      CHECK(relative_error(model.coefficients().scale_matrix(), oracle.scale_matrix()) < 1e-12);
    }
  });
}

TEST_CASE("the Gram route takes ordinary data, and no data that it would harm") {
  Random random(1);
  Data data = random.regression(3000, 6, 1e-7);
  data.x.col(1).array() += 1.7e9;
  data.x.col(4).setConstant(0.1);
  data.x.col(5).setLinSpaced(0, 1);
  data.y = data.x.col(0) + data.x.col(5) + 1e-7 * random.normal(3000);
  CHECK(takes_gram_route(data));

  SECTION("nearly collinear inputs") { data.x.col(3) = data.x.col(2) + 1e-3 * data.x.col(3); }
  SECTION("collinearity in a row that the pilot does not read") { data.x.row(20).head(3) *= 1e6; }
  CHECK_FALSE(takes_gram_route(data));
}

TEST_CASE("the Gram route takes smooth inputs in sorted order") {
  const MatrixXd x = lb::Chebyshev(20, 0, 1).expand(VectorXd::LinSpaced(100'000, 0, 1));
  CHECK(takes_gram_route({x, Random(1).normal(x.rows())}));
}

TEST_CASE("long batches keep the digits of an orthogonal method at any conditioning") {
  const double closeness = GENERATE(1.0, 0.1, 0.03, 1e-3, 1e-6);
  const double noise = GENERATE(1.0, 1e-3, 1e-8);
  Random random(2);
  const MatrixXd x = (closeness * random.normal(4000, 9)).colwise() + VectorXd(random.normal(4000));
  const VectorXd y = x * random.normal(9) + noise * random.normal(4000);
  lb::Posterior<> rotated(lb::Prior<>::flat(9));
  for (Index i = 0; i < x.rows(); ++i) {
    rotated.update_one(x.row(i), y[i]);
  }
  on_every_path([&] {
    const lb::Posterior<> model = lb::fit(x, y, rotated.prior());
    // Rounding X moves the residuals by epsilon times the size of the coefficients.
    CHECK(std::abs(model.noise_stddev() - rotated.noise_stddev()) <
          2e-15 * rotated.coefficients().location().norm());
    CHECK(relative_error(model.coefficients().marginals().scale() / model.noise_stddev(),
                         rotated.coefficients().marginals().scale() / rotated.noise_stddev()) <
          1e-13 / closeness);
  });
}
