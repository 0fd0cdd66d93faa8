#pragma once

#include "linbayes/detail/base/callback.hpp"
#include "linbayes/detail/input/rows.hpp"
#include "linbayes/detail/kernels/block.hpp"

// A model's fitted values at new rows x, and their leverages x P^-1 x', where P is its
// coefficients' precision. A leverage is the variance of a fitted value, in units of the noise's.
namespace linbayes::detail {

[[noreturn]] inline void fail_prediction_overflow() {
  fail("a prediction overflows: its row is too far from the data");
}

inline double checked_leverage(const double& leverage) {
  if (!is_finite(leverage)) {
    fail_prediction_overflow();
  }
  return leverage;
}

/// Says why a block's results are not finite.
[[noreturn]] inline void fail_prediction(const Rows& rows) {
  // A prediction's weights are checked apart, and none lets its row be ignored.
  const Table* const weights = rows.y != nullptr ? rows.weights : nullptr;
  Rows{rows.x, rows.inputs, rows.y, weights, rows.kind}.check_values();
  fail_prediction_overflow();
}

/// A block of projected rows, which its consumer may overwrite.
struct Projected {
  Index first;  ///< The first row's place in the batch.
  BlockView inputs;
  BlockView shortfalls;  ///< For each output, its origin less its fitted values.
  const double* origins;
  double* leverages;
};

/// Takes each block, perhaps from several threads.
using Consumer = Callback<const Projected&>;

/// A way to project blocks of rows.
class Projector {
 public:
  /// Its blocks have `inputs` columns, and then one for each of these origins.
  Projector(Index input_count, Index output_count, const double* output_origins)
      : inputs(input_count), outputs(output_count), origins(output_origins) {}
  Projector(const Projector&) = delete;
  Projector(Projector&&) = delete;
  Projector& operator=(const Projector&) = delete;
  Projector& operator=(Projector&&) = delete;
  virtual ~Projector() = default;

  /// Writes the shortfalls and the leverages of the rows from `first` on. Returns a sum that is
  /// finite only if they are.
  virtual double project(Index first, BlockView view, Block& block) const = 0;

  const Index inputs;
  const Index outputs;
  const double* const origins;
};

}  // namespace linbayes::detail
