#pragma once

#include "linbayes/detail/ingest/summary_state.hpp"
#include "linbayes/detail/input/rows.hpp"

// What a Summary asks of the core. A call that fails changes nothing.
namespace linbayes::detail {

LINBAYES_ENTRY SummaryState make_summary(Index inputs, Index outputs, bool may_hold);
/// The same rows in a factor. For held rows, that takes O(d^2) memory.
LINBAYES_ENTRY SummaryState factored_summary(const SummaryState& summary);

LINBAYES_ENTRY void add_to_summary(SummaryState& summary, const Rows& rows);

/// Adds one checked row of [X Y], of positive weight. If there is a factor, this is its pending
/// row.
LINBAYES_ENTRY void add_observation(SummaryState& summary, const double* row,
                                    const RowNotes& notes);

/// Adds the rows of another, not itself, whose inputs `layout.kept` are the inputs here.
LINBAYES_ENTRY void merge_summaries(SummaryState& summary, const SummaryState& other,
                                    const Layout& layout);

/// The same, for a factor.
LINBAYES_ENTRY void add_summary(FactoredRows& state, const SummaryState& summary,
                                const Layout& layout);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/ingest/summary.hpp"
#endif
