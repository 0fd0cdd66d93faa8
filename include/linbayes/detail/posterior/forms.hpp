#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include "linbayes/detail/posterior/posterior_state.hpp"
#include "linbayes/detail/wide/growth.hpp"

// The choice between a posterior's two forms.
namespace linbayes::detail {

/// Calls `use` with the TallForm or the WideForm.
template <class Use>
  requires std::invocable<Use, TallForm> && std::invocable<Use, WideForm>
LINBAYES_INLINE auto with_form(const PosteriorState& state, const Use& use) {
  return state.wide ? use(WideForm(state.prior, state.wide, state.factored))
                    : use(TallForm(state.factored));
}

/// The one test of whether a posterior with this many rows takes the wide form.
inline bool suits_wide_form(const PosteriorState& state, Index rows) {
  return !state.has_fixed_size && state.terms().is_diagonal() &&
         are_wide(rows, state.terms().size() - 1);
}

LINBAYES_COLD inline void keep(PosteriorState& state, WidePosterior&& next) {
  state.factored = std::move(next.reduced);
  state.wide = std::move(next.wide);
}

/// Calls `change` with the tall form, and keeps that if it succeeds.
LINBAYES_OUTLINE inline void change_as_tall(PosteriorState& state,
                                            Callback<FactoredPosterior&> change) {
  if (!state.wide) {
    change(state.factored);
    return;
  }
  FactoredPosterior tall = to_tall({state.prior, state.wide, state.factored});
  change(tall);
  state.factored = std::move(tall);
  state.wide.reset();
}

/// Learns from at most this many rows. If the posterior stays wide, `hold` adds them to held rows.
/// If not, `add` puts them into its factor, and writes their tally.
LINBAYES_OUTLINE inline void learn_rows(PosteriorState& state, Index rows, Callback<HeldRows&> hold,
                                        Callback<FactoredRows&> add) {
  if (state.wide && suits_wide_form(state, state.wide->rows.size() + rows)) {
    HeldRows added(state.terms().size() - 1, state.outputs());
    hold(added);
    if (added.size() == 0) {
      return;
    }
    if (std::optional<WidePosterior> next =
            grow({state.prior, state.wide, state.factored}, added)) {
      keep(state, std::move(*next));
      return;
    }
  }
  change_as_tall(state, [&](FactoredPosterior& tall) { learn_batch(tall, add); });
}

}  // namespace linbayes::detail
