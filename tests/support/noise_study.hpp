#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <linbayes/linbayes.hpp>
#include <random>

#include "terms_study.hpp"

// How inversion, checks, robust fits, varying noise and a bandit do on simulated data.
namespace noise_study {

namespace lb = linbayes;
using coverage_study::Simulation;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// How often the interval from ten standards holds the x behind new readings.
inline double cover_inversion(Index degree, Index replicates, bool is_flat, int fits) {
  Simulation draw(degree);
  const auto response = [&](double x) { return 2 + 3 * x + (degree > 1 ? 0.3 * x * x : 0); };
  const VectorXd x = VectorXd::LinSpaced(10, 0, 10);
  double covered = 0;
  for (int fit = 0; fit < fits; ++fit) {
    const VectorXd y = x.unaryExpr(response) + 0.5 * draw.normal(10);
    const lb::Polynomial basis(degree);
    const lb::Curve<> curve =
        is_flat ? lb::fit(basis, x, y, lb::Prior<>::flat(degree)) : lb::fit(basis, x, y);
    const double unknown = 1 + 0.08 * static_cast<double>(draw.below(101));
    const double reading = response(unknown) + 0.5 * draw.normal(replicates).mean();
    const auto [lower, upper] =
        lb::invert(curve, reading, {.lower = -2, .upper = 12, .replicates = replicates})
            .interval(0.95);
    covered += lower <= unknown && unknown <= upper ? 1 : 0;
  }
  return covered / fits;
}

enum class Fault : std::uint8_t { none, bend, spread, serial, outliers, masked };

/// The share of data sets with a finding of each kind, and then with any. The first input is
/// sorted.
inline Eigen::Vector<double, 5> count_findings(Fault fault, Index rows, Index inputs, int fits,
                                               bool is_smooth = false) {
  Simulation draw(rows + inputs);
  Eigen::Vector<double, 5> shares = Eigen::Vector<double, 5>::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    MatrixXd x = draw.normal(rows, inputs);
    x.col(0) = VectorXd::LinSpaced(rows, -2, 2);
    VectorXd noise = draw.normal(rows);
    for (Index i = 0; i < rows; ++i) {
      noise[i] += fault == Fault::bend ? 1.5 * x(i, 0) * x(i, 0) : 0;
      noise[i] *= fault == Fault::spread ? std::pow(10, x(i, 0) / 4) : 1;
      noise[i] += fault == Fault::serial && i > 0 ? 0.8 * noise[i - 1] : 0;
    }
    VectorXd y =
        2 * x.rowwise().sum() + noise + (is_smooth ? 3 : 0) * (2 * x.col(0)).array().sin().matrix();
    if (fault == Fault::outliers) {
      y[draw.below(rows)] += 8;
    } else if (fault == Fault::masked) {
      x.col(0).tail(rows / 8) = 6 + 0.2 * draw.normal(rows / 8).array();
      y.tail(rows / 8).array() -= 10;
    }
    const lb::Report report = is_smooth ? lb::check(lb::fit(lb::BSpline(15), x, y), x, y)
                                        : lb::check(lb::fit(x, y), x, y);
    for (const lb::Finding& finding : report.findings) {
      shares[static_cast<Index>(finding.kind)] += 1.0 / fits;
    }
    shares[4] += report.findings.empty() ? 0 : 1.0 / fits;
  }
  return shares;
}

enum class Wild : std::uint8_t { none, y_both_ways, y_one_way, x, cluster };

/// With this share of the rows wild: the robust slopes' mean square error, over that of `fit` on
/// the sound rows alone, and the coverage of their intervals.
inline Eigen::Vector2d score_robust(Wild wild, double share, Index rows, Index inputs, int fits) {
  Simulation draw(rows + inputs);
  const auto count = static_cast<Index>(wild == Wild::none ? 0 : share * static_cast<double>(rows));
  Eigen::Vector3d sums = Eigen::Vector3d::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    MatrixXd x = draw.normal(rows, inputs);
    const VectorXd slopes = 2 * draw.normal(inputs).array().sign();
    VectorXd y = x * slopes + draw.normal(rows);
    if (wild == Wild::y_both_ways) {
      y.head(count) += 20 * draw.normal(count);
    } else if (wild == Wild::y_one_way) {
      y.head(count).array() += 8;
    } else if (wild == Wild::x) {
      x.topRows(count) *= 20;
    } else if (wild == Wild::cluster) {
      x.col(0).head(count) = 8 + 0.3 * draw.normal(count).array();
      y.head(count) =
          0.3 * draw.normal(count) + x.topRightCorner(count, inputs - 1) * slopes.tail(inputs - 1);
    }
    const auto robust = lb::fit_robust(x, y).model.coefficients().marginals();
    const auto [lower, upper] = robust.interval(0.95);
    const auto sound = lb::fit(x.bottomRows(rows - count), y.tail(rows - count)).coefficients();
    sums += Eigen::Vector3d((robust.location().tail(inputs) - slopes).squaredNorm(),
                            (sound.location().tail(inputs) - slopes).squaredNorm(),
                            (lower.tail(inputs).array() <= slopes.array() &&
                             slopes.array() <= upper.tail(inputs).array())
                                .cast<double>()
                                .mean());
  }
  return {sums[0] / sums[1], sums[2] / fits};
}

/// With noise that grows twentyfold, linearly or else exponentially: the coverage of new
/// observations in the first tenth of the range, and in the last.
inline Eigen::Vector2d cover_varying(Index rows, bool is_linear, int fits) {
  Simulation draw(rows);
  const auto observe = [&](const VectorXd& x) -> VectorXd {
    const Eigen::ArrayXd spreads =
        is_linear ? (1 + 19 * x.array()).eval() : (std::log(20.0) * x.array()).exp().eval();
    return 20 * (6 * x.array()).sin() + spreads * draw.normal(x.size()).array();
  };
  const VectorXd x = VectorXd::LinSpaced(rows, 0, 1);
  const std::array<VectorXd, 2> ends{VectorXd::LinSpaced(50, 0, 0.1),
                                     VectorXd::LinSpaced(50, 0.9, 1)};
  Eigen::Vector2d covered = Eigen::Vector2d::Zero();
  for (int fit = 0; fit < fits; ++fit) {
    const auto curve = lb::fit(lb::BSpline(12), x, observe(x), lb::VaryingNoise(lb::BSpline(6)));
    for (Index k = 0; const VectorXd& end : ends) {
      covered[k++] += terms_study::share_covered(curve.predict(end), observe(end)) / fits;
    }
  }
  return covered;
}

/// Whether a run with click rates of 5% and 15% gives the better arm under a tenth of its second
/// half. An arm is tried blindly until its model has a scale, if it `waits`. Arms have a model
/// each, unless they `share` one.
inline bool starves(std::mt19937_64 engine, double unit, bool share, bool waits) {
  constexpr int rounds = 1000;
  using Model = lb::Posterior<double, 2>;
  const Model start(lb::Prior<double, 2>::ridge(2, 1, lb::Intercept::no));
  std::array models{start, start};
  const auto hope = [&](const Model& model, Index arm) {
    const bool is_ready = waits ? model.has_scale() : model.is_proper();
    return is_ready ? model.sample(engine).coefficients[arm]
                    : unit * static_cast<double>(10 + engine() % 1000);
  };
  int late = 0;
  for (int round = 0; round < rounds; ++round) {
    const double first = hope(models[0], 0);
    const Index arm = hope(models[1], 1) > first ? 1 : 0;
    const double reward = engine() % 100 < (arm == 1 ? 15U : 5U) ? unit : 0;
    for (Index k = 0; Model& model : models) {
      if (k++ == arm || share) {
        model.update_one(Eigen::Vector2d::Unit(arm), reward);
      }
    }
    late += round >= rounds / 2 && arm == 1 ? 1 : 0;
  }
  return late < rounds / 20;
}

inline int count_starved(int runs, double unit, bool share, bool waits) {
  int starved = 0;
  for (int run = 0; run < runs; ++run) {
    starved +=
        starves(std::mt19937_64(static_cast<std::uint64_t>(run)), unit, share, waits) ? 1 : 0;
  }
  return starved;
}

}  // namespace noise_study
