#pragma once

#include <Eigen/Core>
#include <cmath>
#include <linbayes/linbayes.hpp>
#include <random>
#include <utility>

#include "coverage_study.hpp"

// How well self-tuned curves do on simulated data, with noise of variance 1 unless it is given.
namespace terms_study {

namespace lb = linbayes;
using coverage_study::Simulation;
using Eigen::Index;

template <class Batch>
double share_covered(const Batch& batch, const Eigen::VectorXd& truth) {
  const auto [lower, upper] = batch.interval(0.95);
  return (lower.array() <= truth.array() && truth.array() <= upper.array())
      .template cast<double>()
      .mean();
}

inline double root_mean_square(const Eigen::VectorXd& values) {
  return std::sqrt(values.array().square().mean());
}

/// The coverage of bands for the effects of a wave, a bump, a line and nothing, over the rows. The
/// last is that of their sum's band.
inline Eigen::Vector<double, 5> cover_effects(Index rows, double size, int fits) {
  Simulation draw(rows);
  const lb::Basis spline = lb::BSpline(20);
  Eigen::Vector<double, 5> covered = Eigen::Vector<double, 5>::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    const Eigen::MatrixXd x = draw.normal(rows, 4).array().tanh();
    Eigen::MatrixXd effects(rows, 4);
    effects << (4 * x.col(0).array()).sin(), 2 * (-20 * x.col(1).array().square()).exp(), x.col(2),
        Eigen::VectorXd::Zero(rows);
    effects = size * (effects.rowwise() - effects.colwise().mean()).eval();
    const auto curve = lb::fit(spline + spline.on({1}) + spline.on({2}) + spline.on({3}), x,
                               Eigen::VectorXd(effects.rowwise().sum() + draw.normal(rows)));
    for (Index k = 0; k < 4; ++k) {
      covered[k] += share_covered(curve.effect(k, x), effects.col(k)) / fits;
    }
    covered[4] += share_covered(curve.latent(x), effects.rowwise().sum()) / fits;
  }
  return covered;
}

/// At a level with no rows: the coverage for its noise-free value, and for an observation. The
/// others have from 1 to 10 rows.
inline Eigen::Vector2d cover_unseen_group(Index levels, double spread, int fits) {
  Simulation draw(levels);
  Eigen::Vector2d covered = Eigen::Vector2d::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    const Eigen::VectorXd effects = spread * draw.normal(levels + 1);
    Eigen::MatrixXd x = draw.normal(10 * levels, 2);
    Index rows = 0;
    for (Index level = 0; level < levels; ++level) {
      const Index count = 1 + draw.below(10);
      x.col(1)
          .segment(std::exchange(rows, rows + count), count)
          .setConstant(static_cast<double>(level));
    }
    const Eigen::VectorXd y =
        x.col(0).head(rows) + effects(x.col(1).head(rows).cast<Index>()) + draw.normal(rows);
    const auto curve = lb::fit(lb::Linear(1) + lb::Groups(levels + 1).on({1}), x.topRows(rows), y);
    const Eigen::RowVector2d unseen(0, static_cast<double>(levels));
    covered +=
        Eigen::Vector2d(share_covered(curve.latent(unseen), effects.tail(1)),
                        share_covered(curve.predict(unseen), effects.tail(1) + draw.normal(1))) /
        fits;
  }
  return covered;
}

/// A spline is fitted to the first of `ranges` equal ranges, and then learns the rest row by row.
/// This is its error over that of one fit to all rows with knots as far apart, and then its
/// coverage.
inline Eigen::Vector2d compare_stream(Index ranges, double noise, int fits) {
  constexpr Index first = 100;
  constexpr Index spans = 10;
  Simulation draw(ranges);
  const Eigen::VectorXd x =
      Eigen::VectorXd::LinSpaced(first * ranges, 0, static_cast<double>(ranges));
  const Eigen::VectorXd truth = (5 * x.array()).sin() + 0.5 * (8.3 * x.array()).cos() + x.array();
  Eigen::Vector3d sums = Eigen::Vector3d::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    const Eigen::VectorXd y = truth + noise * draw.normal(x.size());
    lb::Curve<> streamed = lb::fit(lb::BSpline(spans + 2), x.head(first), y.head(first));
    for (Index row = first; row < x.size(); ++row) {
      streamed.update_one(x[row], y[row]);
    }
    const lb::Curve<> batch = lb::fit(lb::BSpline(spans * ranges + 2), x, y);
    sums += Eigen::Vector3d(root_mean_square(streamed.latent(x).location() - truth),
                            root_mean_square(batch.latent(x).location() - truth),
                            share_covered(streamed.latent(x), truth));
  }
  return {sums[0] / sums[1], sums[2] / fits};
}

/// For sin(frequency x) on [-1, 1] with noise 0.1: the error, and the coverage, of the noise-free
/// value.
template <class MakeBasis>
Eigen::Vector2d score_lengths(const MakeBasis& make_basis, Index rows, double frequency, int fits) {
  Simulation draw(rows);
  std::mt19937_64 engine(1);
  Eigen::Vector2d scores = Eigen::Vector2d::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    const Eigen::VectorXd x = draw.normal(rows + 50).array().tanh();
    const Eigen::VectorXd truth = (frequency * x.array() + draw.normal(1)(0)).sin();
    const auto latent = lb::fit(make_basis(engine), x.head(rows),
                                Eigen::VectorXd(truth.head(rows) + 0.1 * draw.normal(rows)))
                            .latent(x.tail(50));
    scores += Eigen::Vector2d(root_mean_square(latent.location() - truth.tail(50)),
                              share_covered(latent, truth.tail(50))) /
              fits;
  }
  return scores;
}

}  // namespace terms_study
