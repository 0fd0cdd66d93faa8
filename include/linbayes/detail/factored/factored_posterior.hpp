#pragma once

#include <algorithm>
#include <cmath>
#include <memory>

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/ingest/factored_rows.hpp"
#include "linbayes/detail/linalg/underflow.hpp"
#include "linbayes/detail/prior/prior_state.hpp"

namespace linbayes::detail {

/// What a posterior must remember of having forgotten.
struct Forgetting {
  bool has_forgotten = false;
  bool has_new_rows = false;  ///< Since the last call.

  /// Twice what the factor's own evidence has lost. Adding it back leaves the sum of one-step log
  /// densities.
  LogSum lost_evidence = {};
  Vector largest_pivots = {};  ///< Since the last row.

  /// A steady stream repeats its degrees of freedom, whose gamma functions are worth keeping.
  struct Step {
    double from = 0;
    double to = 0;
    double constant = 0;
  } last_step = {};
};

/// What a posterior remembers of the directions that its rows have not settled.
struct Unsettled {
  bool has_flat = true;  ///< One in which the prior is flat, which makes it improper.
  double next_scan = 0;  ///< The Tally's roundings at which to look again.
  Indices asleep = {};   ///< The prior's dormant columns that have still not varied.
};

/// A posterior may be centred on the mean of a model that keeps only some inputs, with the step
/// from its own mean added to its covariance. That takes one imaginary row for each output out of
/// its factor.
struct Widening {
  SharedPrior sparse;  ///< That model's prior.
  Matrix rows;         ///< A column over [1, inputs] for each.
  double
      count;  ///< Of the rows at that time. Until more come, pruned slopes have means of exactly 0.

  // With one output: the row's y, and the root of what was added to y's squares to keep the
  // scatter.
  double target = 0;
  double added = 0;
};

/// A posterior as one factor of [1 X Y]: the prior's imaginary rows, and the real ones. Over [1 X]
/// that is the coefficients' precision, and what is left of Y is the noise's scatter matrix.
struct FactoredPosterior {
  SharedPrior prior;
  FactoredRows rows;
  double prior_dof = 0;
  double dof = 0;  ///< Those of the noise's estimate.
  Forgetting past;
  Unsettled unsettled;
  Vector scan_room;      ///< So that no single row allocates.
  SpentRows spent = {};  ///< The prior's, faded by forgetting.
  std::shared_ptr<const Widening> widening = nullptr;
  double widening_weight = 1;  ///< Of its rows, faded by forgetting.

  [[nodiscard]] const CoefficientPrior& terms() const { return prior->coefficients; }
  [[nodiscard]] const Factor& factor() const { return rows.factor; }
  [[nodiscard]] Index first_output() const { return terms().size(); }
  [[nodiscard]] Index outputs() const { return factor().size() - first_output(); }
  [[nodiscard]] Layout layout() const { return {terms().inputs, outputs(), terms().selection()}; }
  /// Of a distribution, perhaps with some rows left out. Tuning leaves it at least 1.
  [[nodiscard]] double predictive_dof(double left_out = 0) const {
    return std::max(dof - left_out - spent.dof, std::min(dof - left_out, 1.0));
  }

  /// What divides the scatter, to estimate the noise. Copies may raise that at most threefold.
  [[nodiscard]] double noise_rows(double left_out = 0) const {
    return spent.copies > 0 ? std::max(dof - left_out - spent.copies, (dof - left_out) / 3)
                            : dof - left_out;
  }

  /// How many doubles of the prior's rows `forget` takes at once, with at least this many rows.
  static constexpr Index forgetting_room(Index columns, Index least_rows) {
    const Index stride = Triangle::stride_for(columns);
    return std::min(columns, std::max<Index>(1024 / stride, least_rows)) * stride;
  }

  /// Whether its mean and scatter are no longer just those of its prior and its rows.
  [[nodiscard]] bool has_history() const { return past.has_forgotten || widening; }

  /// Whether its directions should be looked at again, even after rows that were no surprise.
  [[nodiscard]] bool is_review_due() const {
    return unsettled.has_flat || rows.tally.roundings >= unsettled.next_scan;
  }

  [[nodiscard]] bool is_proper() const { return !unsettled.has_flat && dof > 0; }

  /// Entry (i, j) of the lower triangular root of the noise covariance's point estimate.
  [[nodiscard]] double noise_root(Index i, Index j) const {
    if (prior->noise.is_known()) {
      return prior->noise.known_root(j, i);
    }
    const Index first = first_output();
    return std::sqrt(factor().pivot(first + j) / noise_rows()) *
           factor().unit(first + j, first + i);
  }

  /// Of one output's noise variance.
  [[nodiscard]] double noise_estimate(Index output) const {
    double sum = 0;
    for (Index j = 0; j <= output; ++j) {
      sum += square(noise_root(output, j));
    }
    return sum;
  }

  void count_rows(double count) {
    dof += count;
    past.has_new_rows = past.has_new_rows || count > 0;
  }
};

}  // namespace linbayes::detail
