#pragma once

#include <Eigen/Core>
#include <algorithm>

#include <cmath>
#include <cstdint>
#include <linbayes/fit.hpp>
#include <numbers>
#include <random>
#include <vector>

// How often 95% intervals hold the truth, on simulated data with noise of variance 1.
namespace coverage_study {

using Eigen::Index;

enum class Inputs : std::uint8_t {
  independent,
  correlated,      ///< Neighbours correlate 0.9.
  near_duplicate,  ///< x1 = x0 + 0.01 noise.
  skewed,          ///< Log-normal.
  one_hot,         ///< Factors of about five levels.
};

/// The slopes: all Gaussian; one; three; of sizes 1, 1/2, 1/3, ...; those of x0 - x1; or none.
enum class Truth : std::uint8_t { dense, one, few, decaying, difference, none };

/// One precision for standardised inputs is the baseline for errors.
enum class Method : std::uint8_t { fit, fit_ard, one_precision };

enum class Copies : std::uint8_t { none, three_rows_twice, all_twice, bootstrap };

struct Cell {
  Index rows;
  Index inputs;
  double signal_to_noise;
  Inputs kind = Inputs::independent;
  Truth truth = Truth::dense;
  Copies copies = Copies::none;
};

/// Means over the fits, at new rows that are drawn as the data were.
struct Scores {
  double observation = 0;
  double latent = 0;
  double largest_slope = 0;
  double error = 0;  ///< The mean square, for the noise-free value.
};

class Simulation {
 public:
  explicit Simulation(Index seed) : engine_(static_cast<std::uint64_t>(seed)) {}

  Eigen::MatrixXd normal(Index rows, Index columns = 1) {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [this] { return normal_(engine_); });
  }

  Index below(Index count) { return std::uniform_int_distribution<Index>(0, count - 1)(engine_); }

  Eigen::MatrixXd inputs(Inputs kind, Index rows, Index columns) {
    Eigen::MatrixXd x = normal(rows, columns);
    for (Index j = 1; kind == Inputs::correlated && j < columns; ++j) {
      x.col(j) = 0.9 * x.col(j - 1) + std::sqrt(0.19) * x.col(j);
    }
    if (kind == Inputs::near_duplicate && columns > 1) {
      x.col(1) = x.col(0) + 0.01 * x.col(1);
    } else if (kind == Inputs::skewed) {
      x = x.array().exp();
    } else if (kind == Inputs::one_hot) {
      x.setZero();
      for (Index first = 0, levels = 0; first < columns; first += levels) {
        levels = columns - first < 10 ? columns - first : 5;
        for (Index i = 0; i < rows; ++i) {
          const Index level = below(std::max<Index>(levels, 2));
          x(i, first + level % levels) = level < levels ? 1 : 0;
        }
      }
    }
    return x;
  }

  Eigen::VectorXd slopes(Truth truth, Index count) {
    Eigen::VectorXd all = normal(count);
    for (Index j = 0; j < count && truth != Truth::dense; ++j) {
      const bool is_chosen =
          (truth == Truth::one && j == 0) || (truth == Truth::difference && j < 2) ||
          (truth == Truth::few && (j == 0 || j == count / 3 || j == 2 * count / 3));
      const auto sign = static_cast<double>(is_chosen ? 1 - 2 * (j % 2) : 0);
      all[j] =
          truth == Truth::decaying ? std::copysign(1 / static_cast<double>(1 + j), all[j]) : sign;
    }
    return all;
  }

  /// Which of this many rows are entered.
  std::vector<Index> entries(Copies copies, Index rows) {
    const Index extra = copies == Copies::three_rows_twice ? 3 : 0;
    std::vector<Index> chosen(
        static_cast<std::size_t>(copies == Copies::all_twice ? 2 * rows : rows + extra));
    for (Index i = 0; Index& row : chosen) {
      row = copies == Copies::bootstrap ? below(rows) : i++ % rows;
    }
    return chosen;
  }

 private:
  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

inline linbayes::Posterior<> fit_by(Method method, const Eigen::MatrixXd& x,
                                    const Eigen::VectorXd& y) {
  return method == Method::fit_ard
             ? linbayes::fit_ard(x, y)
             : linbayes::fit(x, y,
                             linbayes::FitOptions{.shared_unit = method == Method::one_precision});
}

/// An observation's chance of being covered is worked out, not drawn.
inline void add_coverage(Scores& scores, const linbayes::Posterior<>& model,
                         const Eigen::MatrixXd& x, const Eigen::VectorXd& truth, double weight) {
  const auto observed = model.predict(x).interval(0.95);
  const auto latent = model.latent(x);
  const auto [lower, upper] = latent.interval(0.95);
  const double each = weight / static_cast<double>(x.rows());
  for (Index i = 0; i < x.rows(); ++i) {
    scores.observation += each *
                          (std::erf((observed.upper[i] - truth[i]) / std::numbers::sqrt2) -
                           std::erf((observed.lower[i] - truth[i]) / std::numbers::sqrt2)) /
                          2;
    scores.latent += lower[i] <= truth[i] && truth[i] <= upper[i] ? each : 0;
  }
  scores.error += each * (latent.location() - truth).squaredNorm();
}

inline Scores measure(Cell cell, Method method, int fits) {
  constexpr Index points = 60;
  Simulation draw(1000 * cell.rows + cell.inputs);
  Scores scores;
  for (int fit = 0; fit < fits; ++fit) {
    Eigen::MatrixXd x = draw.inputs(cell.kind, cell.rows + points, cell.inputs);
    Eigen::VectorXd slopes = draw.slopes(cell.truth, cell.inputs);
    const Eigen::ArrayXd signal = x * slopes;
    slopes *=
        std::sqrt(cell.signal_to_noise / std::max((signal - signal.mean()).square().mean(), 1e-30));
    const Eigen::VectorXd truth = (x * slopes).array() + 3;
    const Eigen::VectorXd y = truth + draw.normal(truth.size());
    if (method == Method::one_precision) {
      const auto seen = x.topRows(cell.rows);
      const Eigen::ArrayXd spreads = (seen.rowwise() - seen.colwise().mean()).colwise().norm();
      const Eigen::VectorXd units = (spreads > 0).select(spreads, 1);
      x *= units.cwiseInverse().asDiagonal();
      slopes = slopes.cwiseProduct(units);
    }
    const std::vector<Index> entries = draw.entries(cell.copies, cell.rows);
    const linbayes::Posterior<> model =
        fit_by(method, x(entries, Eigen::seqN(0, cell.inputs)), y(entries));
    add_coverage(scores, model, x.bottomRows(points), truth.tail(points), 1.0 / fits);

    Index largest = 0;
    slopes.cwiseAbs().maxCoeff(&largest);
    const auto [lower, upper] = model.coefficients().marginal(1 + largest).interval(0.95);
    scores.largest_slope += lower <= slopes[largest] && slopes[largest] <= upper ? 1.0 / fits : 0;
  }
  return scores;
}

/// At the last level of a factor, which has no rows. Each other has ten, and effects have
/// variance 9.
inline Scores measure_unseen_level(Index levels, Method method, int fits) {
  Simulation draw(levels);
  Scores scores;
  const Eigen::MatrixXd all = Eigen::MatrixXd::Identity(levels, levels);
  const Eigen::MatrixXd x = all.topRows(levels - 1).replicate(10, 1);
  for (int fit = 0; fit < fits; ++fit) {
    const Eigen::VectorXd effects = 3 * draw.normal(levels);
    add_coverage(scores, fit_by(method, x, x * effects + draw.normal(x.rows())), all.bottomRows(1),
                 effects.tail(1), 1.0 / fits);
  }
  return scores;
}

}  // namespace coverage_study
