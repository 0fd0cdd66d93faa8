#pragma once

#include "linbayes/detail/ingest/entry_points.hpp"
#include "linbayes/detail/prior/prior_state.hpp"

// What a Prior asks of the core.
namespace linbayes::detail {

/// Independent slopes under a flat intercept. A slope of infinite precision is pinned to 0.
LINBAYES_ENTRY CoefficientPrior independent_slopes(const double* precisions, Index inputs,
                                                   Intercept intercept);

/// Any mean and precision over [intercept, slopes]. A diagonal precision may be given as a column.
/// `rounding` is that of the type that the precision came in.
LINBAYES_ENTRY CoefficientPrior normal_coefficients(const Matrix& mean, const Matrix& precision,
                                                    double rounding, Intercept intercept);

LINBAYES_ENTRY CoefficientPrior zellner_coefficients(const SummaryState& summary, double g,
                                                     Intercept intercept);

/// Over the coefficients that users see, in a matrix of zeros. A pinned slope's is infinite.
LINBAYES_ENTRY void write_precision(const CoefficientPrior& prior, double* matrix);

/// The NoiseTerms' root of a scatter matrix, which must be positive definite.
LINBAYES_ENTRY Matrix scatter_root(const Matrix& scatter);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/prior/make_prior.hpp"
#endif
