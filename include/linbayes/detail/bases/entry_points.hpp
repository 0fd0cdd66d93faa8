#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/bases/curve_report.hpp"
#include "linbayes/detail/bases/input_range.hpp"
#include "linbayes/detail/ingest/routes.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"
#include "linbayes/detail/tuning/results.hpp"

// What bases and curves ask of the core.
namespace linbayes::detail {

/// The functions' values at raw rows. Both are stored by column.
LINBAYES_ENTRY void expand(const BasisState& basis, const double* x, Index rows, double* values);

/// The same for a table, which it checks, and for values that will leave the library.
LINBAYES_ENTRY void expand_checked(const BasisState& basis, const Table& x, double* values);

/// Writes about how large each function's error is, for raw inputs between these bounds that have
/// this relative error.
LINBAYES_ENTRY void find_blurs(const BasisState& basis, const double* lower, const double* upper,
                               double rounding, double* blurs);

/// The SparseRoutes for rows whose inputs are the basis's values at these raw ones.
LINBAYES_ENTRY std::optional<BatchFactor> factor_sparsely(const BasisState& basis, const Table& raw,
                                                          const Rows& rows, Intercept intercept,
                                                          const Vector& typical_row);
LINBAYES_ENTRY std::unique_ptr<Projector> sparse_projector(const BasisState& basis,
                                                           const Table& raw, const Rows& rows,
                                                           const Fitted& fit);

/// Fails if a raw row has a bad value, or a bad code for a level.
LINBAYES_ENTRY void check_raw_row(const BasisState& basis, const Table& x, Index row);

/// Has waves that were given no length read this many columns.
LINBAYES_ENTRY BasisState with_inputs(const BasisState& basis, Index inputs);

/// With the bounds and the knots that it left to these rows.
LINBAYES_ENTRY BasisState place_basis(const BasisState& basis, const Rows& raw,
                                      const InputRange& range);

/// With the length scales that it left open. The callback writes a basis's log evidence.
LINBAYES_ENTRY BasisState choose_lengths(const BasisState& basis, bool is_self_tuned,
                                         Callback<const BasisState&, double&> find_evidence);

/// With functions that suit a precision for each term.
LINBAYES_ENTRY BasisState stand_in(const BasisState& basis, const Rows& raw,
                                   const InputRange& range, Intercept intercept);

/// With powers about the middle of the range, where they may be.
LINBAYES_ENTRY BasisState centre_powers(const BasisState& basis, const InputRange& range,
                                        Intercept intercept);

/// Its terms of more than one function.
LINBAYES_ENTRY UnitGroups unit_groups(const BasisState& basis);

/// From coefficients on the basis's functions to those on the functions that the user asked for.
LINBAYES_ENTRY CoefficientChange to_asked_functions(const BasisState& basis, Intercept intercept);

/// Whether raw rows between these bounds can be learned with no extension. It fails if none would
/// do.
LINBAYES_ENTRY bool covers(const BasisState& basis, const double* lower, const double* upper);

/// Adds spans until they can, also to a posterior if one is given. If it fails, that is left
/// damaged.
LINBAYES_ENTRY BasisState extend(const BasisState& basis, const double* lower, const double* upper,
                                 PosteriorState* posterior);

/// The functions of part k, with the others held at these values.
LINBAYES_ENTRY BasisState isolate_part(const BasisState& basis, Index k, const Vector& values);

/// For each row of part k alone, the leverage that allows for the doubt in its tuned precisions.
/// `centre` is the leverage at the inputs' means.
LINBAYES_ENTRY Vector tuning_doubt(const BasisState& basis, Index k, const PosteriorState& state,
                                   const Vector& means, double centre, const Rows& rows);

/// `inputs` has a name for each column of x.
LINBAYES_ENTRY CurveReport report_on(const BasisState& basis, const PosteriorState& state,
                                     const std::vector<std::string>& inputs);

/// Whether some part is raw powers that the prior treats alike about any centre: it is flat in all
/// of them, and in the intercept.
LINBAYES_ENTRY bool has_flat_powers(const BasisState& basis, const CoefficientPrior& prior);

/// Takes such powers about this raw row. Their coefficients change by a triangular matrix of
/// determinant 1, so the prior and the evidence do not.
LINBAYES_ENTRY void centre_flat_powers(BasisState& basis, const CoefficientPrior& prior,
                                       const double* row);

/// Whether the rows that a posterior remembers have left the centre of such powers far behind.
LINBAYES_ENTRY bool have_left_centre(const BasisState& basis, const PosteriorState& posterior);

/// Then moves the centre to those rows' mean.
LINBAYES_ENTRY BasisState follow_rows(BasisState basis, PosteriorState& posterior);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/bases/asked_functions.hpp"
#include "linbayes/detail/bases/expansion.hpp"
#include "linbayes/detail/bases/flat_powers.hpp"
#include "linbayes/detail/bases/following.hpp"
#include "linbayes/detail/bases/lengths.hpp"
#include "linbayes/detail/bases/report.hpp"
#include "linbayes/detail/bases/sparse_expansion.hpp"
#include "linbayes/detail/bases/stand_ins.hpp"
#include "linbayes/detail/bases/tuning_doubt.hpp"
#endif
