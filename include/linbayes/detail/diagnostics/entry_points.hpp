#pragma once

#include "linbayes/detail/diagnostics/left_out.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"

// What diagnostics and mixtures ask of the core.
namespace linbayes::detail {

/// Checks that these rows could be left out of the model, and returns those of positive weight.
LINBAYES_ENTRY Indices rows_to_leave_out(const PosteriorState& model, const Rows& rows);

LINBAYES_ENTRY void leave_each_out(const PosteriorState& model, const Rows& rows,
                                   const LeftOut& results);

/// Fails unless the evidences of two models of one output can be compared.
LINBAYES_ENTRY void check_comparable(const PosteriorState& first, const PosteriorState& second,
                                     double rounding);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/diagnostics/comparability.hpp"
#include "linbayes/detail/diagnostics/leave_one_out.hpp"
#endif
