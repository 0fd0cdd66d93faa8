#pragma once

#include "linbayes/detail/factored/forgetting.hpp"
#include "linbayes/detail/factored/tall_form.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY void start_tall(PosteriorState& state, const SharedPrior& prior, Index outputs) {
  state.prior = prior;
  state.has_fixed_size = true;
  start(state.factored, prior, outputs);
}

LINBAYES_ENTRY void add_pending_to_tall(PosteriorState& state, const RowNotes& notes) {
  learn_pending(state.factored, notes);
}

LINBAYES_ENTRY void finish_tall_row(PosteriorState& state, Index first) {
  Factor& factor = state.factored.rows.factor;
  if (add_row(factor, first, [](double* /*row*/) {}) || state.factored.is_review_due()) {
    review_directions(state.factored);
  }
}

LINBAYES_ENTRY void forget_tall(PosteriorState& state, double g, double least_pivot, Storage& saved,
                                Storage& rows) {
  forget(state.factored, g, least_pivot, saved, rows);
}

LINBAYES_ENTRY void solve_tall(const PosteriorState& state, Index output, double* values) {
  TallForm(state.factored).solve(output, values);
}

LINBAYES_ENTRY double project_tall_row(const PosteriorState& state, double* row, double* fitted) {
  return checked_leverage(TallForm(state.factored).project_row(row, fitted));
}

}  // namespace linbayes::detail
