#pragma once

#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// Runs the Pack kernel.
LINBAYES_ENTRY void pack_from(Strided<double> source, Selection selection,
                              const PackTarget& target);
LINBAYES_ENTRY void pack_from(Strided<float> source, Selection selection, const PackTarget& target);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/input/pack_from.hpp"
#endif
