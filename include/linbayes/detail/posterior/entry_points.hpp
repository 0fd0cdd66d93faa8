#pragma once

#include "linbayes/detail/factored/projected.hpp"
#include "linbayes/detail/ingest/entry_points.hpp"
#include "linbayes/detail/math/scale_matrix.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

// What a Posterior asks of the core. A call that fails changes nothing.
namespace linbayes::detail {

/// Before any row. `rows` is how many are about to come, or 0 if that is not known.
LINBAYES_ENTRY PosteriorState make_posterior(const SharedPrior& prior, Index outputs,
                                             bool has_fixed_size, Index rows);

/// Readies it for a type of fixed size.
LINBAYES_ENTRY void fix_size(PosteriorState& state);

LINBAYES_ENTRY void add_to_posterior(PosteriorState& state, const Rows& rows);
LINBAYES_ENTRY void add_to_posterior(PosteriorState& state, const SummaryState& summary);

/// Adds one checked row of [kept X, Y], of positive weight. If there is a pending row, this is it.
LINBAYES_ENTRY void add_observation(PosteriorState& state, const double* row,
                                    const RowNotes& notes);

/// No pivot falls under `least_pivot`.
LINBAYES_ENTRY void forget(PosteriorState& state, double g, double least_pivot);

/// Gives a model of all inputs the mean and the evidence of one that keeps only some, on the same
/// rows. Its covariance grows by the square of that step. If it fails, the model is left damaged.
LINBAYES_ENTRY void centre_on_selection(PosteriorState& model, const PosteriorState& sparse);

/// Gives a posterior inputs at which all its rows were 0. Input j will be old input `sources[j]`,
/// or where that has come before, a new one with its precision. If it fails, the model is left
/// damaged.
LINBAYES_ENTRY void add_inputs(PosteriorState& state, const Indices& sources);

/// Whether its prior allows that.
LINBAYES_ENTRY bool can_add_inputs(const PosteriorState& state, const Indices& sources);

/// The row at which the fitted value is independent of the slopes: the mean of those seen, and of
/// any that a proper intercept imagines. It is 0 without an intercept, and for pinned inputs.
LINBAYES_ENTRY Vector input_means(const PosteriorState& state);

/// The standard deviation, over the rows seen, of a combination of [1, kept inputs].
LINBAYES_ENTRY double spread_over_rows(const PosteriorState& state, const Vector& coefficients);

/// Says what an improper posterior lacks. The calls below are for proper ones.
[[noreturn]] LINBAYES_ENTRY void fail_improper(const PosteriorState& state);

LINBAYES_ENTRY double log_evidence(const PosteriorState& state);

/// The point of [1, kept X, Y] about which coefficients are solved.
LINBAYES_ENTRY const double* coefficient_origin(const PosteriorState& state);

/// Replaces values v with an output's mean coefficients plus R v, where R R' is their covariance in
/// units of the noise variance.
LINBAYES_ENTRY void solve_coefficients(const PosteriorState& state, Index output, double* values);

/// Replaces zeros with the mean alone.
LINBAYES_ENTRY void mean_coefficients(const PosteriorState& state, Index output, double* values);

/// That covariance, for the coefficients that users see.
LINBAYES_ENTRY SharedScale coefficient_scale(const PosteriorState& state,
                                             const SharedChange& change);

/// For a sum of the coefficients that users see, with these weights: writes each output's mean, and
/// returns its variance in units of the noise's.
LINBAYES_ENTRY double combine_coefficients(const PosteriorState& state, const double* weights,
                                           double* means);

/// Whether it is proper, and its noise is more than rounding. This may be asked of any posterior.
LINBAYES_ENTRY bool has_scale(const PosteriorState& state);

/// Uses up a row [1, kept X], which is checked and about the origin of any tall factor. Zeros pad
/// it to that factor's stride. Writes each output's fitted value, and returns the leverage.
LINBAYES_ENTRY double project_row(const PosteriorState& state, double* row, double* fitted);

LINBAYES_ENTRY void project_rows(const PosteriorState& state, const Rows& rows, Consumer consume);

/// Writes the first output's fitted values. Returns their covariance, plus the squares of `own` on
/// its diagonal.
LINBAYES_ENTRY SharedScale project_jointly(const PosteriorState& state, const Rows& rows,
                                           Vector own, double* fitted);

/// Projects rows by given coefficients, about an origin of [1, kept X, Y].
LINBAYES_ENTRY void evaluate_rows(const Matrix& coefficients, const double* origin,
                                  const Rows& rows, Consumer consume);

/// For each coefficient that users see, the share of its prior variance that the data have removed.
LINBAYES_ENTRY Vector data_shares(const PosteriorState& state, const SharedChange& change);

/// How many slopes the data determine.
LINBAYES_ENTRY double effective_parameters(const PosteriorState& state);

// Calls from above, for a posterior of fixed size. They link in nothing of the wide form.
LINBAYES_ENTRY void start_tall(PosteriorState& state, const SharedPrior& prior, Index outputs);
LINBAYES_ENTRY void add_pending_to_tall(PosteriorState& state, const RowNotes& notes);
/// Rotates in the pending row, which is 0 before column `first`. It has been counted.
LINBAYES_ENTRY void finish_tall_row(PosteriorState& state, Index first);
LINBAYES_ENTRY void forget_tall(PosteriorState& state, double g, double least_pivot, Storage& saved,
                                Storage& rows);
LINBAYES_ENTRY void solve_tall(const PosteriorState& state, Index output, double* values);
LINBAYES_ENTRY double project_tall_row(const PosteriorState& state, double* row, double* fitted);

/// The routes of every SparseTable.
LINBAYES_ENTRY const SparseRoutes& sparse_routes();

inline void check_proper(const PosteriorState& state) {
  const FactoredPosterior& factored = state.factored;
  if (!factored.is_proper()) {
    fail_improper(state);
  }
  for (Index output = 0; output < factored.outputs(); ++output) {
    if (has_underflowed(factored.factor(), factored.first_output() + output)) {
      fail_underflow("y", output);
    }
  }
}

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/factored/sparse_projector.hpp"
#include "linbayes/detail/posterior/new_inputs.hpp"
#include "linbayes/detail/posterior/questions.hpp"
#include "linbayes/detail/posterior/seen_rows.hpp"
#include "linbayes/detail/posterior/selection.hpp"
#include "linbayes/detail/posterior/shares.hpp"
#include "linbayes/detail/posterior/tall_calls.hpp"
#include "linbayes/detail/posterior/updates.hpp"
#endif
