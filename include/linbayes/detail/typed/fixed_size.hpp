#pragma once

#include <type_traits>
#include <utility>

#include "linbayes/detail/posterior/entry_points.hpp"
#include "linbayes/detail/typed/with_room.hpp"

// The single-row calls of a small posterior whose sizes are in its type. They take no memory but
// the stack, and only as much of that as those sizes need.
namespace linbayes::detail {

template <int Columns>
using FixedPosterior = WithRoom<PosteriorState, Columns>;

/// Enough for one padded row of a posterior.
template <class State>
inline constexpr Index row_room = scratch_size;
template <int Columns>
inline constexpr Index row_room<FixedPosterior<Columns>> =
    Triangle::stride_for(Columns) + BlockView::row_step;

/// Enough for all its outputs' coefficients, and a row more.
template <class State>
inline constexpr Index coefficient_room = scratch_size;
template <int Columns>
inline constexpr Index coefficient_room<FixedPosterior<Columns>> =
    Index{Columns} * (Columns + 4) / 4;

inline PosteriorState make_state(std::type_identity<PosteriorState> /*type*/,
                                 const SharedPrior& prior, Index outputs, bool has_fixed_size,
                                 Index rows) {
  return make_posterior(prior, outputs, has_fixed_size, rows);
}

template <int Columns>
FixedPosterior<Columns> make_state(std::type_identity<FixedPosterior<Columns>> /*type*/,
                                   const SharedPrior& prior, Index outputs, bool /*has_fixed_size*/,
                                   Index /*rows*/) {
  return {std::in_place, [&](PosteriorState& state) { start_tall(state, prior, outputs); }};
}

template <int Columns>
void add_observation(FixedPosterior<Columns>& state, const double* /*row*/, const RowNotes& notes) {
  add_pending_to_tall(state, notes);
}

template <int Columns>
void forget(FixedPosterior<Columns>& state, double g, double least_pivot) {
  constexpr Index saved_size = coefficient_room<FixedPosterior<Columns>>;
  Buffer<saved_size> saved(saved_size);
  constexpr Index rows_size = FactoredPosterior::forgetting_room(Columns, 1);
  Buffer<rows_size> rows(rows_size);
  forget_tall(state, g, least_pivot, saved, rows);
}

template <int Columns>
const double* coefficient_origin(const FixedPosterior<Columns>& state) {
  return state.factored.factor().origin();
}

template <int Columns>
void solve_coefficients(const FixedPosterior<Columns>& state, Index output, double* values) {
  solve_tall(state, output, values);
}

template <int Columns>
double project_row(const FixedPosterior<Columns>& state, double* row, double* fitted) {
  return project_tall_row(state, row, fitted);
}

}  // namespace linbayes::detail
