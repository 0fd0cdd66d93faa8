#pragma once

#include <Eigen/Core>
#include <random>

/// Standard normal numbers for the examples' simulated data, the same on every run.
struct Gaussian {
  std::mt19937_64 engine{1};
  std::normal_distribution<double> normal;

  double operator()() { return normal(engine); }

  Eigen::MatrixXd operator()(Eigen::Index rows, Eigen::Index columns = 1) {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [this] { return normal(engine); });
  }
};
