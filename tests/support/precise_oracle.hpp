#pragma once

#include <Eigen/Core>
#include <cmath>
#include <numbers>
#include <vector>

// A ridge regression in 32 digits, which shares no code with the library.
namespace precise {

using Eigen::Index;

/// The unevaluated sum of two doubles (Dekker 1971).
struct Number {
  double high = 0;
  double low = 0;

  static Number sum(double a, double b) {
    const double total = a + b;
    const double part = total - a;
    return {total, (a - (total - part)) + (b - part)};
  }

  friend Number operator+(Number a, Number b) {
    const Number highs = sum(a.high, b.high);
    return sum(highs.high, highs.low + (a.low + b.low));
  }
  friend Number operator-(Number a, Number b) { return a + Number{-b.high, -b.low}; }
  friend Number operator*(Number a, Number b) {
    const double product = a.high * b.high;
    return sum(product, std::fma(a.high, b.high, -product) + (a.high * b.low + a.low * b.high));
  }
  friend Number operator/(Number a, Number b) {
    const double first = a.high / b.high;
    return sum(first, (a - b * Number{first}).high / b.high);
  }
};

/// A flat intercept, independent slopes of mean 0, and the noise prior 1 / s2. Rows of [1 x y] are
/// rotated into a triangle, so no condition number is squared.
class Regression {
 public:
  Regression(const Eigen::MatrixXd& x, const Eigen::VectorXd& y, const Eigen::VectorXd& weights)
      : size_(x.cols() + 2),
        dof_(static_cast<double>(x.rows() - 1)),
        log_constants_(weights.array().log().sum()),
        cells_(static_cast<std::size_t>(size_ * size_)) {
    for (Index i = 0; i < x.rows(); ++i) {
      add(row_of(x.row(i), y[i]), {weights[i]});
    }
  }

  /// With precision U' D U on the slopes, for these entries of D. 0 is flat, and an empty U is the
  /// identity.
  [[nodiscard]] Regression under(const Eigen::VectorXd& precisions,
                                 const Eigen::MatrixXd& unit = {}) const {
    Regression result = *this;
    for (Index j = 0; j < precisions.size(); ++j) {
      std::vector<Number> row(static_cast<std::size_t>(size_));
      row[static_cast<std::size_t>(1 + j)] = {1};
      for (Index k = j + 1; k < unit.cols(); ++k) {
        row[static_cast<std::size_t>(1 + k)] = {unit(j, k)};
      }
      result.add(row, {precisions[j]});
      result.dof_ -= precisions[j] > 0 ? 0 : 1;
      result.log_constants_ += precisions[j] > 0 ? std::log(precisions[j]) : 0;
    }
    return result;
  }

  struct Latent {
    double location;
    double scale;
  };

  [[nodiscard]] Latent latent(const Eigen::VectorXd& x) const {
    std::vector<Number> values = row_of(x, 0);
    Number* const row = values.data();
    Number leverage;
    for (Index j = 0; j + 1 < size_; ++j) {
      leverage = leverage + row[j] * row[j] / at(j, j);
      for (Index k = j + 1; k < size_; ++k) {
        row[k] = row[k] - row[j] * at(j, k);
      }
    }
    return {-values.back().high, std::sqrt(leverage.high * misfit() / dof_)};
  }

  [[nodiscard]] double dof() const { return dof_; }

  [[nodiscard]] double log_evidence() const {
    double logs = log_constants_;
    for (Index j = 0; j + 1 < size_; ++j) {
      logs -= std::log(at(j, j).high);
    }
    return logs / 2 + std::lgamma(dof_ / 2) - dof_ / 2 * std::log(std::numbers::pi * misfit());
  }

 private:
  /// The diagonal holds the pivots, and the rest a unit triangle.
  [[nodiscard]] Number at(Index i, Index j) const {
    return cells_[static_cast<std::size_t>(i * size_ + j)];
  }
  [[nodiscard]] double misfit() const { return at(size_ - 1, size_ - 1).high; }

  static std::vector<Number> row_of(const Eigen::VectorXd& x, double y) {
    std::vector<Number> row{{1}};
    for (const double value : x) {
      row.push_back({value});
    }
    row.push_back({y});
    return row;
  }

  void add(std::vector<Number> values, Number weight) {
    Number* const row = values.data();
    for (Index j = 0; j < size_ && weight.high > 0; ++j) {
      // Even 32 digits leave errors, which must not take an empty row.
      if (row[j].high == 0 || (at(j, j).high == 0 && std::abs(row[j].high) < 1e-22)) {
        continue;
      }
      Number* const own = cells_.data() + j * size_;
      const Number grown = own[j] + weight * row[j] * row[j];
      const Number keep = own[j] / grown;
      const Number gain = weight * row[j] / grown;
      own[j] = grown;
      weight = weight * keep;
      for (Index k = j + 1; k < size_; ++k) {
        const Number value = row[k];
        row[k] = value - row[j] * own[k];
        own[k] = keep * own[k] + gain * value;
      }
    }
  }

  Index size_;
  double dof_;
  double log_constants_;
  std::vector<Number> cells_;
};

}  // namespace precise
