#pragma once

#include <algorithm>

#include "linbayes/detail/base/compiler.hpp"
#include "linbayes/types.hpp"

namespace linbayes::detail {

/// The memory that the next block will be packed from: `runs` runs of bytes, evenly spaced. A
/// kernel asks for a little of it at each step, so that it arrives while the kernel computes.
struct Lookahead {
  const char* run = nullptr;
  Index run_length = 0;
  Index spacing = 0;
  Index runs = 0;
  Index offset = 0;
  Index lines_per_step = 0;

  LINBAYES_INLINE void spread_over(Index steps) {
    lines_per_step = runs > 0 ? runs * ((run_length + 63) / 64) / std::max<Index>(steps, 1) + 1 : 0;
  }

  LINBAYES_INLINE void step() {
    for (Index lines = lines_per_step; lines > 0 && runs > 0; --lines) {
      LINBAYES_PREFETCH(run + offset);
      offset += 64;
      if (offset >= run_length && --runs > 0) {
        offset = 0;
        run += spacing;
      }
    }
  }
};

}  // namespace linbayes::detail
