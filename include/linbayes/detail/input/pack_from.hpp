#pragma once

#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/kernels/pack.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY void pack_from(Strided<double> source, Selection selection,
                              const PackTarget& target) {
  dispatch<Pack>(source, selection, &target);
}

LINBAYES_ENTRY void pack_from(Strided<float> source, Selection selection,
                              const PackTarget& target) {
  dispatch<Pack>(source, selection, &target);
}

}  // namespace linbayes::detail
