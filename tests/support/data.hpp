#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <linbayes/detail/ingest/add_rows.hpp>
#include <linbayes/detail/wide/subspace.hpp>
#include <numeric>
#include <random>
#include <vector>

#include "support/checks.hpp"

struct Data {
  MatrixXd x;
  VectorXd y;
};

/// Seeded random test data.
class Random {
 public:
  explicit Random(Index seed) : engine_(static_cast<std::uint64_t>(seed)) {}

  MatrixXd normal(Index rows, Index columns = 1) {
    return MatrixXd::NullaryExpr(rows, columns, [this] { return normal_(engine_); });
  }

  /// Between about 0.1 and 10.
  VectorXd weights(Index rows) { return normal(rows).array().exp(); }

  Index between(Index least, Index most) {
    return std::uniform_int_distribution<Index>(least, most)(engine_);
  }

  /// Gaussian inputs and slopes, and an intercept of 2.
  Data regression(Index rows, Index inputs, double noise = 1) {
    Data data{normal(rows, inputs), noise * normal(rows)};
    data.y += data.x * VectorXd(normal(inputs)) + VectorXd::Constant(rows, 2);
    return data;
  }

  MatrixXd positive_definite(Index size) {
    const MatrixXd root = normal(size + 2, size);
    return root.transpose() * root;
  }

  std::vector<Index> order(Index size) {
    std::vector<Index> indices(static_cast<std::size_t>(size));
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::shuffle(indices, engine_);
    return indices;
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

/// Whether a batch of these rows goes through its Gram matrix.
inline bool takes_gram_route(const Data& data, lb::Intercept intercept = lb::Intercept::yes) {
  namespace detail = lb::detail;
  const auto x = detail::make_table(data.x, data.x.cols());
  const auto y = detail::make_table(data.y, 1);
  const detail::Rows rows{x, {x.columns()}, &y, nullptr, detail::WeightKind::none};
  const Index size = x.columns() + 2;
  return detail::gram_route_pays(rows.size(), size) &&
         detail::factor_by_gram(rows, intercept, detail::central_row(rows, 0, size),
                                static_cast<double>(rows.size()));
}

/// The state of a public class.
template <class Public>
const auto& inside(const Public& object) {
  return lb::detail::Access::state(object);
}

template <class Model>
bool is_wide(const Model& model) {
  return inside(model).wide != nullptr;
}

inline MatrixXd with_ones(const MatrixXd& x) {
  MatrixXd design = MatrixXd::Ones(x.rows(), x.cols() + 1);
  design.rightCols(x.cols()) = x;
  return design;
}

/// Simulated: marks = 30 + 5 * hours, plus noise of standard deviation 5.
inline Data students() {
  return {VectorXd{{7.601392739006574, 4.579292869700531, 7.833705939953929, 1.5658521672692154,
                    5.251490823965208, 3.635406090640908, 6.613308448900651, 2.2216947130081994,
                    7.101446919313595, 4.807589805344487, 7.315505558011918, 4.340074666874444}},
          VectorXd{{69.59018877739237, 55.44919765699086, 61.702946274948474, 49.092906459966215,
                    46.67922633003454, 53.68603973231696, 61.417021875134004, 36.70524097540201,
                    62.225809541922814, 50.67787562342916, 68.47847325130455, 51.15007985798196}}};
}

/// Four rows, for small_prior().
inline Data four_rows() {
  return {MatrixXd{{1, 0}, {1, 1}, {1, 2}, {1, 4}}, VectorXd{{1, 3, 2, 6}}};
}

inline lb::Prior<> small_prior() {
  return lb::Prior<>::ridge(2, 2, lb::InverseGamma(2, 3), lb::Intercept::no);
}

/// Least squares gives the line 1 / 15 + 71 x / 35.
inline Data six_points() { return {VectorXd{{1, 2, 3, 4, 5, 6}}, VectorXd{{2, 5, 5, 9, 9, 13}}}; }

/// From Sjoerd Smit's BayesianLinearRegression example for the Wolfram Language.
inline Data twenty_points() {
  const VectorXd x{{-1.5,    -1.34375, 1.5,     1.03125, -0.5,  -1.875, 1.625,
                    -2.0625, 1.0625,   -0.4375, -0.75,   2.125, 0.4375, -1.3125,
                    -1.125,  0.625,    -0.25,   -1.875,  -1.0,  0.4375}};
  const VectorXd y{{-1.375,   -2.375,  0.21875,  0.6875, -0.59375, -2.59375, 1.1875,
                    -1.875,   0.5,     -0.28125, -0.75,  0.375,    0.6875,   -0.75,
                    -0.21875, 0.40625, 0.59375,  -1.625, -0.8125,  -0.09375}};
  return {x, y};
}
