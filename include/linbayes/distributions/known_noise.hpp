#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/base/numeric.hpp"

namespace linbayes {

/// A noise variance that is known exactly.
class KnownNoise {
 public:
  explicit KnownNoise(double variance) : variance_(variance) {
    if (!detail::is_positive(variance)) {
      detail::fail("a known noise variance must be positive and finite, but it is ", variance);
    }
  }

  [[nodiscard]] double variance() const { return variance_; }

 private:
  double variance_;
};

/// A noise variance s2 about which nothing is known: the improper prior 1 / s2.
struct UnknownNoise {};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
