#pragma once

#include "linbayes/detail/ingest/entry_points.hpp"
#include "linbayes/detail/tuning/results.hpp"

// What the tuners ask of the core.
namespace linbayes::detail {

LINBAYES_ENTRY DefaultChoice choose_default(const SummaryState& summary, Intercept intercept,
                                            const UnitGroups& groups);

LINBAYES_ENTRY ArdChoice choose_relevant(const SummaryState& summary, const ArdOptions& options,
                                         const UnitGroups& groups);

LINBAYES_ENTRY MackayChoice choose_mackay(const SummaryState& summary,
                                          const MackayOptions& options);

/// Replaces each penalty with the log evidence that choose_mackay maximises.
LINBAYES_ENTRY void mackay_evidence(const SummaryState& summary, const MackayOptions& options,
                                    double* penalties, Index count);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/tuning/ard.hpp"
#include "linbayes/detail/tuning/default_prior.hpp"
#include "linbayes/detail/tuning/mackay.hpp"
#endif
