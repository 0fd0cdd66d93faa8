#pragma once

#include <vector>

#include "linbayes/detail/diagnostics/left_out.hpp"
#include "linbayes/detail/diagnostics/residuals.hpp"
#include "linbayes/detail/diagnostics/robust_rows.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"
#include "linbayes/detail/tuning/results.hpp"

// What diagnostics and mixtures ask of the core.
namespace linbayes::detail {

/// Checks that these rows could be left out of the model, and returns those of positive weight.
LINBAYES_ENTRY Indices rows_to_leave_out(const PosteriorState& model, const Rows& rows);

LINBAYES_ENTRY void leave_each_out(const PosteriorState& model, const Rows& rows,
                                   const LeftOut& results);

/// Writes the first output's fitted values, and the leverages at weight 1. The rows have y, and
/// those of weight 0 may hold anything.
LINBAYES_ENTRY void fit_rows(const PosteriorState& model, const Rows& rows, Vector& fitted,
                             Vector& leverages);

/// The rows have all inputs, one output, and any weights as precisions.
LINBAYES_ENTRY RobustRows weigh_robustly(const Rows& rows, Intercept intercept,
                                         const UnitGroups& groups);

LINBAYES_ENTRY Residuals find_residuals(const PosteriorState& model, const Rows& rows);

/// `raw` is the rows before any basis, and `keys` its columns along which to look.
LINBAYES_ENTRY std::vector<Finding> examine(const PosteriorState& model, const Rows& rows,
                                            const Rows& raw, const Indices& keys,
                                            const UnitGroups& groups, const Residuals& residuals);

/// Fails unless the evidences of two models of one output can be compared.
LINBAYES_ENTRY void check_comparable(const PosteriorState& first, const PosteriorState& second,
                                     double rounding);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/diagnostics/comparability.hpp"
#include "linbayes/detail/diagnostics/find_residuals.hpp"
#include "linbayes/detail/diagnostics/findings.hpp"
#include "linbayes/detail/diagnostics/leave_one_out.hpp"
#endif
