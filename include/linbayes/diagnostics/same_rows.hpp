#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "linbayes/core/belief.hpp"

namespace linbayes::detail {

/// Checks that some rows are those that a posterior has seen.
///
/// Its factor U'DU is the prior's plus the sum of w z'z over those rows. So for any c, with
/// v = U^-1 c, the prior's v'Pv and the rows' squares of u c, where u U = z, add up to c'Dc. An
/// arbitrary c of about D^-1/2 makes that a test of every direction, in its own posterior scale.
class SameRows {
 public:
  template <Real Scalar, int Inputs>
  explicit SameRows(const Belief<Scalar, Inputs, 1>& belief) {
    const Factor<>& factor = belief.state().factor;
    const CoefficientPrior& prior = belief.terms();
    const Index size = factor.size();
    probe_.setZero(size);
    RankScan scan(size);
    scan.take_all_errors(factor, belief.tally().roundings);
    double errors = 0;
    scan.for_each_pivot(factor, size, [&](Index j, double error) {
      // Near rounding level, an input's pivot may be a stand-in, and y's must be damped. y counts
      // as much as all of X.
      const bool is_output = j + 1 == size;
      const double squares = factor.pivot(j) + 1e10 * error;
      const double share = is_output ? std::sqrt(static_cast<double>(size)) : 1;
      if (is_positive(squares) && (is_output || factor.pivot(j) > 1e10 * error) &&
          !std::ranges::binary_search(belief.unsettled().asleep, j)) {
        probe_[j] = share * (j % 3 == 1 ? -1 : 1) * (2 + std::sin(static_cast<double>(j * j))) /
                    std::sqrt(squares);
        expected_ += probe_[j] * factor.pivot(j) * probe_[j];
        errors += probe_[j] * error * probe_[j];
      }
      return true;
    });
    tolerance_ = 1e-6 * expected_ + 8 * (std::sqrt(expected_ * errors) + errors) + smallest_pivot;

    Eigen::VectorXd v = probe_;
    factor.back_substitute(size, v.data());
    // About 0, as the prior is.
    v[0] -= ConstVectorMap(factor.origin(), size).dot(v);
    Eigen::VectorXd off_mean = v.head(size - 1);
    if (prior.mean.size() > 0) {
      off_mean += v[size - 1] * prior.mean;
    }
    for (Index i = 0; i + 1 < size; ++i) {
      const double entry = prior.unit.size() > 0 ? prior.unit.row(i).dot(off_mean) : off_mean[i];
      found_ += entry * prior.lasting_pivot(i) * entry;
    }
    if (const NoisePrior& noise = belief.prior().noise(); !noise.is_known()) {
      found_ += (v[size - 1] * noise.scatter_root()).squaredNorm();
    }
  }

  /// Takes the u of some weighted rows. `room` holds a column of the block.
  void add(BlockView solved, double* room) {
    fill_steps(room, solved.rows, 0);
    dispatch<SubtractFit>(room, solved, std::as_const(probe_).data());
    found_ += ConstVectorMap(room, solved.rows).squaredNorm();
  }

  void check() const {
    if (!is_below(found_ - expected_, tolerance_)) {
      fail(
          "X, y and the weights must be the rows that the model has seen, but their values differ");
    }
  }

 private:
  Eigen::VectorXd probe_;
  double expected_ = 0;
  double found_ = 0;
  double tolerance_ = 0;
};

}  // namespace linbayes::detail
