#pragma once

#include "linbayes/detail/bases/entry_points.hpp"
#include "linbayes/detail/format/words.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"

// What saving asks of the core: the words of each state. Readers check all that they read.
namespace linbayes::detail {

LINBAYES_ENTRY void write_summary(WordWriter& out, const SummaryState& summary);
LINBAYES_ENTRY SummaryState read_summary(WordReader& in, Index inputs, Index outputs);

LINBAYES_ENTRY void write_prior(WordWriter& out, const PriorState& prior);
LINBAYES_ENTRY PriorState read_prior(WordReader& in, Index inputs);

/// Without its prior.
LINBAYES_ENTRY void write_posterior(WordWriter& out, const PosteriorState& posterior);
LINBAYES_ENTRY PosteriorState read_posterior(WordReader& in, const SharedPrior& prior,
                                             Index outputs);

/// `size` is the number of functions that it should have.
LINBAYES_ENTRY void write_basis(WordWriter& out, const BasisState& basis);
LINBAYES_ENTRY BasisState read_basis(WordReader& in, Index size);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/format/basis_format.hpp"
#include "linbayes/detail/format/posterior_format.hpp"
#endif
