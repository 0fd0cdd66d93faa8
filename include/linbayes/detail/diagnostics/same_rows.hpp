#pragma once

#include <cmath>

#include "linbayes/detail/factored/factored_posterior.hpp"
#include "linbayes/detail/linalg/rank.hpp"

namespace linbayes::detail {

/// Checks that some rows are those that a posterior has seen.
///
/// Its factor U'DU is the prior's plus the sum of w z'z over those rows. So for any c, with
/// v = U^-1 c, the prior's v'Pv and the rows' squares of u c, where u U = z, add up to c'Dc. An
/// arbitrary c of about D^-1/2 makes that a test of every direction, in its own posterior scale.
class SameRows {
 public:
  /// `removed` is the row of any widening, over the factor's own inputs.
  explicit SameRows(const FactoredPosterior& model, const Vector& removed = {})
      : factor_(model.factor()), probe_(factor_.size()) {
    const Factor& factor = factor_;
    const CoefficientPrior& prior = model.terms();
    const Index size = factor.size();
    RankScan scan(size);
    scan.take_all_errors(factor, model.rows.tally.roundings);
    double errors = 0;
    scan.for_each_pivot(factor, size, [&](Index j, double error) {
      // Near rounding level, an input's pivot may be a stand-in, and y's must be damped. y counts
      // as much as all of X.
      const bool is_output = j + 1 == size;
      const double squares = factor.pivot(j) + 1e10 * error;
      const double share = is_output ? std::sqrt(static_cast<double>(size)) : 1;
      if (is_positive(squares) && (is_output || factor.pivot(j) > 1e10 * error) &&
          !is_among(j, model.unsettled.asleep)) {
        probe_[j] = share * (j % 3 == 1 ? -1 : 1) * (2 + std::sin(static_cast<double>(j * j))) /
                    std::sqrt(squares);
        expected_ += probe_[j] * factor.pivot(j) * probe_[j];
        errors += probe_[j] * error * probe_[j];
      }
      return true;
    });
    tolerance_ = 1e-6 * expected_ + 8 * (std::sqrt(expected_ * errors) + errors) + smallest_pivot;

    Vector v = probe_;
    back_substitute(factor, size, v.data());
    // About 0, as the prior is.
    v[0] -= dot(factor.origin(), v.data(), size);
    const double of_output = v[size - 1];
    if (model.widening) {
      const double added = square(model.widening->added * of_output);
      const double taken =
          square(dot(removed.data(), v.data(), size - 1) + model.widening->target * of_output);
      found_ += added - taken;
      // That row came of a difference between two means, which on collinear inputs keeps few
      // digits.
      tolerance_ += 1e-2 * (expected_ + added + taken);
    }
    add_multiple(v.data(), of_output, prior.mean.data(), prior.mean.size());
    for (Index i = 0; i + 1 < size; ++i) {
      double entry = v[i];
      for (Index j = i + 1; !prior.is_diagonal() && j + 1 < size; ++j) {
        entry += prior.unit(i, j) * v[j];
      }
      found_ += entry * prior.lasting_pivot(i) * entry;
    }
    if (const NoiseTerms& noise = model.prior->noise; !noise.is_known()) {
      found_ += square(of_output * safe_norm(noise.root.data(), noise.root.size()));
    }
  }

  /// The factor with a second output, whose fitted value is u c over [1 X].
  [[nodiscard]] Factor probed_factor() const {
    const Index size = factor_.size();
    Factor probed = factor_.with_columns(size, 1);
    for (Index i = 0; i + 1 < size; ++i) {
      probed.row(i)[size] = probe_[i];
    }
    return probed;
  }

  /// Takes one row, by that output's shortfall and by y's residual.
  void add(double weight, double shortfall, double residual) {
    found_ += weight * square(probe_[factor_.size() - 1] * residual - shortfall);
  }

  void check() const {
    if (!is_below(found_ - expected_, tolerance_)) {
      fail(
          "X, y and the weights must be the rows that the model has seen, but their values differ");
    }
  }

 private:
  const Factor& factor_;
  Vector probe_;
  double expected_ = 0;
  double found_ = 0;
  double tolerance_ = 0;
};

}  // namespace linbayes::detail
