#pragma once

#include <memory>

#include "linbayes/detail/factored/factored_posterior.hpp"
#include "linbayes/detail/linalg/rank.hpp"

namespace linbayes::detail {

struct WideRows;

/// A Posterior's state, in one of two forms. In the tall form, its factor is over the inputs that
/// its prior keeps. In the wide form, that is over a few coordinates of them: see
/// wide/subspace.hpp. Either way the factor knows the count, the noise and the evidence. forms.hpp
/// has all that differs.
struct PosteriorState {
  SharedPrior prior;
  FactoredPosterior factored;
  std::shared_ptr<const WideRows> wide;  ///< Null in the tall form.
  bool has_fixed_size = false;

  /// Whether its columns stand in for the functions that a Curve was asked for.
  bool is_over_stand_ins = false;

  [[nodiscard]] const CoefficientPrior& terms() const { return prior->coefficients; }
  [[nodiscard]] Index outputs() const { return factored.outputs(); }
  [[nodiscard]] Layout layout() const { return {terms().inputs, outputs(), terms().selection()}; }
  [[nodiscard]] const Tally& tally() const { return factored.rows.tally; }

  /// The factor of the inputs themselves, if it has one.
  [[nodiscard]] const Factor* tall_factor() const { return wide ? nullptr : &factored.factor(); }

  /// The prior whose kept inputs alone have means that are not 0, if that is so.
  [[nodiscard]] const CoefficientPrior* selecting_prior() const {
    const auto& widening = factored.widening;
    return widening && widening->count == tally().count ? &widening->sparse->coefficients : nullptr;
  }

  /// Where a row [X Y] may be written with no allocation, if anywhere.
  [[nodiscard]] double* pending_row() {
    return wide ? nullptr : factored.rows.factor.pending_row() + 1;
  }

  /// Whether the next row's errors could decide if a direction is settled.
  [[nodiscard]] bool may_have_open_directions() const {
    return factored.unsettled.has_flat || !factored.unsettled.asleep.empty() || wide;
  }

  /// The memory of a copy, which shares any wide rows.
  [[nodiscard]] Need footprint() const {
    return factored.factor().footprint() + Need::of(factored.factor().size(), 12);
  }

  /// The most that a call needs which adds this many rows, apart from its results.
  [[nodiscard]] Need peak(Index rows = 0) const {
    const Index size = terms().size() + outputs();
    const Index held = factored.factor().size() + rows;
    return wide && rows <= size / 3 ? 5 * Need::of(held + 100, size) : FactoredRows::peak(size);
  }

  // As Storage::use_room, for this many columns of [1 X Y].
  static constexpr Index room_for(Index columns) {
    return Triangle::storage_for(columns) + columns + RankScan::room_for(columns);
  }
  void use_room(double* room, Index columns) {
    factored.rows.factor.use_room(room, Triangle::storage_for(columns));
    factored.past.largest_pivots.use_room(room + Triangle::storage_for(columns), columns);
    factored.scan_room.use_room(room + Triangle::storage_for(columns) + columns,
                                RankScan::room_for(columns));
  }
};

}  // namespace linbayes::detail
