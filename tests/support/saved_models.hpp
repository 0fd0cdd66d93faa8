#pragma once

#include <Eigen/SparseCore>
#include <array>
#include <linbayes/io/serialize.hpp>
#include <linbayes/linbayes.hpp>

// One model of each kind, as in tests/io/version_*. A released version's files are never written
// again: every later release must read them.
namespace saved_models {

namespace lb = linbayes;

struct All {
  lb::Summary<> summary;
  lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic> prior;
  lb::Posterior<float, 2> posterior;
  lb::Window<> window;
  lb::Curve<> curve;
  lb::Summary<float> wide_summary;
  lb::Posterior<> wide_posterior;
  lb::Window<float> float_window;

  void save(std::ostream& out) const {
    lb::save(out, summary);
    lb::save(out, prior);
    lb::save(out, posterior);
    lb::save(out, window);
    lb::save(out, curve);
    lb::save(out, wide_summary);
    lb::save(out, wide_posterior);
    lb::save(out, float_window);
  }
};

inline All load(std::istream& in) {
  return {lb::load<decltype(All::summary)>(in),        lb::load<decltype(All::prior)>(in),
          lb::load<decltype(All::posterior)>(in),      lb::load<decltype(All::window)>(in),
          lb::load<decltype(All::curve)>(in),          lb::load<decltype(All::wide_summary)>(in),
          lb::load<decltype(All::wide_posterior)>(in), lb::load<decltype(All::float_window)>(in)};
}

/// Data that are the same on every platform.
inline Eigen::MatrixXd rows(Eigen::Index count, Eigen::Index columns) {
  return Eigen::MatrixXd::NullaryExpr(count, columns, [](Eigen::Index i, Eigen::Index j) {
    return static_cast<double>((7 * i * i + 13 * i * (j + 1) + 5 * j * j) % 31) / 8;
  });
}

inline Eigen::MatrixXd wide_rows() {
  return rows(4, 256).array() + Eigen::ArrayXd::LinSpaced(4, 0, 0.375).replicate(1, 256);
}

/// From version 2 on: a spline that has been extended, groups, their slopes, and varying noise.
inline lb::Curve<> make_terms() {
  Eigen::MatrixXd x = rows(40, 2);
  x.col(1) = x.col(1).array().floor();
  const lb::Basis groups = lb::Groups(5).on({1});
  lb::Curve<> curve = lb::fit(lb::BSpline(4) + groups + groups * lb::Linear(1), x,
                              rows(40, 3).rowwise().sum().eval(), lb::VaryingNoise(lb::Linear(1)));
  curve.update_one(Eigen::Vector2d(5, 0), 9);
  return curve;
}

/// From version 2 on, posteriors in states that no one batch gives.
inline std::array<lb::Posterior<>, 5> make_states() {
  const Eigen::MatrixXd wide = wide_rows();
  const Eigen::MatrixXd data = rows(12, 4);
  const Eigen::VectorXd y = 3 * data.col(0) + data.col(3) / 4;
  lb::Posterior<> streamed = lb::fit(wide.topRows(3), y.head(3));
  streamed.forget(0.9);
  streamed.update_one(wide.row(3), y[3]);
  const Eigen::SparseMatrix<double> sparse =
      (wide.array() > 3.7).cast<double>().matrix().sparseView();
  Eigen::MatrixXd copies = data.topLeftCorner(6, 3).replicate(2, 1);
  copies.col(1).setConstant(7);  // It is dormant.
  return {streamed, lb::fit(sparse, y.head(4)), lb::fit_ard(wide, y.head(4)),
          lb::fit_ard(data.leftCols(3), y),
          lb::fit(copies, Eigen::VectorXd(y.head(6).replicate(2, 1)))};
}

inline lb::Posterior<double, Eigen::Dynamic, Eigen::Dynamic> make_wide_outputs() {
  return lb::fit(wide_rows(), rows(4, 2));
}

inline All make() {
  const Eigen::MatrixXd data = rows(40, 3);
  const auto x = data.leftCols(2);
  const Eigen::VectorXd y = data.rowwise().sum();
  const Eigen::Matrix2d scatter{{2, 1}, {1, 3}};
  const auto waves = lb::detail::Access::make<lb::Basis>(lb::detail::BasisState(
      lb::detail::over_raw(lb::detail::Waves{lb::detail::matrix_of(scatter)}, 2, true)));
  const Eigen::MatrixXd wide = wide_rows();
  const Eigen::MatrixXf narrow = wide.cast<float>();
  All all{lb::summarize(x, y, lb::precision_weights(2)),
          {scatter, scatter, lb::InverseWishart(4, scatter)},
          lb::fit(x, y, lb::Prior<float, 2>::diagonal(Eigen::Vector2d(lb::detail::infinity, 2))),
          {25, lb::Prior<>::ridge(2, 1, lb::KnownNoise(0.5), lb::Intercept::no)},
          lb::fit(lb::Polynomial(2, 2) + lb::BSpline(3).on({1}) + lb::GaussianRadial(2) +
                      lb::Fourier(1, 3) + waves,
                  x, y),
          lb::summarize(narrow, narrow.col(0)),
          lb::fit(wide, y.head(4)),
          {3, lb::Prior<float>::flat(1)}};
  all.posterior.forget(0.75);
  for (Eigen::Index row = 0; row < 33; ++row) {
    all.window.push(x.row(row), y[row], lb::precision_weights(1 + row % 2));
  }
  for (Eigen::Index row = 0; row < 5; ++row) {
    all.float_window.push(narrow(0, row), narrow(1, row));
  }
  return all;
}

}  // namespace saved_models
