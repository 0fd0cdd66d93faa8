#pragma once

#include <cmath>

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

/// A posterior as one factor of [1 X Y]: the prior's imaginary rows, and the real ones. Over [1 X]
/// that is the coefficients' precision, and what is left of Y is the noise's scatter matrix.
struct FactoredPosterior {
  SharedPrior prior;
  FactoredRows rows;
  double prior_dof = 0;
  double dof = 0;  ///< Those of a prediction.
  Forgetting past;
  Unsettled unsettled;
  Vector scan_room;  ///< So that no single row allocates.

  [[nodiscard]] const CoefficientPrior& terms() const { return prior->coefficients; }
  [[nodiscard]] const Factor& factor() const { return rows.factor; }
  [[nodiscard]] Index first_output() const { return terms().size(); }
  [[nodiscard]] Index outputs() const { return factor().size() - first_output(); }
  [[nodiscard]] Layout layout() const { return {terms().inputs, outputs(), terms().selection()}; }
  [[nodiscard]] bool is_proper() const { return !unsettled.has_flat && dof > 0; }

  /// Entry (i, j) of the lower triangular root of the noise covariance's point estimate.
  [[nodiscard]] double noise_root(Index i, Index j) const {
    if (prior->noise.is_known()) {
      return prior->noise.known_root(j, i);
    }
    const Index first = first_output();
    return std::sqrt(factor().pivot(first + j) / dof) * factor().unit(first + j, first + i);
  }

  void count_rows(double count) {
    dof += count;
    past.has_new_rows = past.has_new_rows || count > 0;
  }
};

}  // namespace linbayes::detail
