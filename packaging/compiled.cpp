// The definitions of the core's entry points, for linbayes::compiled.

#include "linbayes/detail/bases/entry_points.hpp"
#include "linbayes/detail/diagnostics/entry_points.hpp"
#include "linbayes/detail/format/entry_points.hpp"
#include "linbayes/detail/prior/entry_points.hpp"
#include "linbayes/detail/tuning/entry_points.hpp"
