#pragma once

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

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

/// Swaps in functions of the same span that suit one shared precision. Powers, which depend on the
/// origin and are nearly collinear, become Chebyshev polynomials over the data. B-splines become
/// their running sums, under which the prior favours smooth curves. Both moves lean on the
/// intercept, so without one, powers are only scaled.
LINBAYES_ENTRY void stand_in(BasisPart& part, const InputRange& range, Intercept intercept);

/// From coefficients on the basis's functions to those on the functions that the user asked for.
LINBAYES_ENTRY SharedChange to_asked_functions(const BasisState& basis, Intercept intercept);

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
LINBAYES_ENTRY void follow_rows(BasisState& basis, PosteriorState& posterior);

}  // namespace linbayes::detail

#ifndef LINBAYES_COMPILED
#include "linbayes/detail/bases/expansion.hpp"
#include "linbayes/detail/bases/stand_ins.hpp"
#endif
