#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <linbayes/linbayes.hpp>
#include <random>

// How often the default fit's 95% intervals hold the truth, on independent Gaussian inputs.
namespace coverage_study {

struct Cell {
  Eigen::Index rows;
  Eigen::Index inputs;
  double signal_to_noise;
};

/// Near points are drawn as the data were, and far ones five times as wide.
struct Coverage {
  double observation_near = 0;
  double observation_far = 0;
  double latent_near = 0;
  double latent_far = 0;

  [[nodiscard]] double worst() const {
    return std::min({observation_near, observation_far, latent_near, latent_far});
  }
};

inline Coverage measure(Cell cell, int fits = 600) {
  constexpr Eigen::Index points = 20;
  std::mt19937_64 engine(static_cast<std::uint64_t>(1000 * cell.rows + cell.inputs));
  std::normal_distribution<double> normal;
  const auto draw = [&](Eigen::Index rows, Eigen::Index columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return normal(engine); });
  };
  const auto hits = [&](const linbayes::StudentTBatch<>& batch, const Eigen::VectorXd& truth) {
    const auto [lower, upper] = batch.interval(0.95);
    const auto inside = (lower.array() <= truth.array() && truth.array() <= upper.array()).count();
    return static_cast<double>(inside) / points / fits;
  };

  Coverage coverage;
  for (int fit = 0; fit < fits; ++fit) {
    const Eigen::VectorXd slopes =
        std::sqrt(cell.signal_to_noise) * draw(cell.inputs, 1).normalized();
    const auto line = [&](const Eigen::MatrixXd& x) -> Eigen::VectorXd {
      return (x * slopes).array() + 3;
    };
    const Eigen::MatrixXd x = draw(cell.rows, cell.inputs);
    const Eigen::VectorXd y = line(x) + draw(cell.rows, 1);
    const linbayes::Posterior<> model = linbayes::fit(x, y);
    const Eigen::MatrixXd near = draw(points, cell.inputs);
    const Eigen::MatrixXd far = 5 * draw(points, cell.inputs);
    coverage.observation_near += hits(model.predict(near), line(near) + draw(points, 1));
    coverage.observation_far += hits(model.predict(far), line(far) + draw(points, 1));
    coverage.latent_near += hits(model.latent(near), line(near));
    coverage.latent_far += hits(model.latent(far), line(far));
  }
  return coverage;
}

}  // namespace coverage_study
