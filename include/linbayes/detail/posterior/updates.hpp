#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "linbayes/detail/factored/forgetting.hpp"
#include "linbayes/detail/posterior/forms.hpp"

namespace linbayes::detail {

LINBAYES_ENTRY PosteriorState make_posterior(const SharedPrior& prior, Index outputs,
                                             bool has_fixed_size, Index rows) {
  PosteriorState state{prior, {}, nullptr, has_fixed_size};
  // With no rows in sight, a factor of up to 32 MB is worth having: single rows then never
  // allocate.
  constexpr Index most_to_stream = 2000;
  if (suits_wide_form(state, rows) && (rows > 0 || state.terms().size() > 1 + most_to_stream)) {
    keep(state, empty_wide(*prior, outputs));
  } else {
    start(state.factored, prior, outputs);
  }
  return state;
}

LINBAYES_ENTRY void fix_size(PosteriorState& state) {
  change_as_tall(state, [](FactoredPosterior& /*tall*/) {});
  state.has_fixed_size = true;
}

LINBAYES_ENTRY void add_to_posterior(PosteriorState& state, const Rows& rows) {
  learn_rows(
      state, rows.size(), [&](HeldRows& held) { held = hold(rows); },
      [&](FactoredRows& next) { next.tally = add_rows(next.factor, rows); });
}

LINBAYES_ENTRY void add_to_posterior(PosteriorState& state, const SummaryState& summary) {
  const Layout layout = state.layout();
  if (!summary.held) {  // A merge needs no copy to be safe.
    change_as_tall(state, [&](FactoredPosterior& tall) {
      learn(tall, [&] {
        add_summary(tall.rows, summary, layout);
        tall.count_rows(summary.tally().count);
        return true;
      });
    });
    return;
  }
  learn_rows(
      state, summary.held->size(), [&](HeldRows& held) { held.add(*summary.held, layout); },
      [&](FactoredRows& next) { add_summary(next, summary, layout); });
}

LINBAYES_OUTLINE inline void add_unpending(PosteriorState& state, const double* row,
                                           const RowNotes& notes) {
  const Layout layout = state.layout();
  learn_rows(
      state, 1, [&](HeldRows& held) { held.add(row, notes, layout); },
      [&](FactoredRows& next) {
        std::copy_n(row, layout.kept.count + layout.outputs, next.factor.pending_row() + 1);
        add_pending(next, layout, notes);
      });
}

LINBAYES_ENTRY void add_observation(PosteriorState& state, const double* row,
                                    const RowNotes& notes) {
  if (row == state.pending_row()) {
    learn_pending(state.factored, notes);
  } else {
    add_unpending(state, row, notes);
  }
}

LINBAYES_ENTRY void forget(PosteriorState& state, double g, double least_pivot) {
  const auto change = [&](FactoredPosterior& factored) {
    // More rows at once are faster, but may take the heap.
    const Index columns = factored.factor().size();
    Scratch saved(columns + factored.first_output() * factored.outputs());
    Scratch rows(FactoredPosterior::forgetting_room(columns, state.has_fixed_size ? 1 : 16));
    forget(factored, g, least_pivot, saved, rows);
  };
  if (!state.wide || awaits_rows(state.terms(), state.wide->rows.size())) {
    change_as_tall(state, change);
    return;
  }
  auto wide = std::make_shared<WideRows>(*state.wide);
  wide->rows.fade(g);
  wide->is_one_batch = false;
  change(state.factored);
  state.wide = std::move(wide);
}

}  // namespace linbayes::detail
