#pragma once

#include <Eigen/Core>
#include <optional>
#include <utility>

#include "linbayes/core/held_rows.hpp"
#include "linbayes/detail/lazy.hpp"

namespace linbayes::detail {

/// A Summary's state: one factor, or wide rows as they came. A call that fails changes nothing.
template <int Inputs, int Outputs>
class RowStore {
 public:
  using State = Accumulator<column_count(Inputs, Outputs)>;

  RowStore(Index inputs, Index outputs)
      : inputs_(checked_dimension("inputs", inputs, 0, Inputs)),
        outputs_(checked_dimension("outputs", outputs, 1, Outputs)),
        held_(Inputs == Eigen::Dynamic && HeldRows::suit(0, inputs)
                  ? std::optional(HeldRows(inputs, outputs))
                  : std::nullopt),
        state_{{held_ ? 0 : 1 + inputs + outputs, Intercept::yes}, {}} {}

  RowStore(Index inputs, const Accumulator<Eigen::Dynamic>& state)
      : inputs_(checked_dimension("inputs", inputs, 0, Inputs)),
        outputs_(checked_dimension("outputs", state.factor.size() - 1 - inputs, 1, Outputs)),
        state_{state.factor, state.tally} {}

  explicit RowStore(HeldRows rows) : RowStore(rows.inputs(), rows.outputs()) {
    if (held_) {
      held_ = std::move(rows);
    } else {
      rows.add_to(state_, {inputs_});
    }
  }

  [[nodiscard]] Layout layout() const {
    const Index inputs = Inputs == Eigen::Dynamic ? inputs_ : Inputs;
    return {inputs, Outputs == Eigen::Dynamic ? outputs_ : Outputs, {inputs}};
  }

  [[nodiscard]] const Tally& tally() const { return held_ ? held_->tally() : state_.tally; }
  [[nodiscard]] double total_weight() const {
    return held_ ? held_->total_weight() : state_.factor.total_weight();
  }

  [[nodiscard]] const HeldRows* held_rows() const {
    return Inputs == Eigen::Dynamic && held_ ? &*held_ : nullptr;
  }

  [[nodiscard]] const State& state() const {
    return held_rows() != nullptr ? factored_.get([this] { return factor_held(); }) : state_;
  }

  [[nodiscard]] Need footprint() const {
    return held_ ? held_->footprint() : state_.factor.footprint();
  }

  /// The most that adding this many rows needs, and then tuning and fitting.
  [[nodiscard]] Need peak(Index rows = 0) const {
    const Index size = 1 + inputs_ + outputs_;
    return has_room_for(rows) ? 6 * Need::of(held_rows()->size() + rows + 8, size)
                              : State::peak(size);
  }

  /// Adds the rows to a state whose inputs are `layout.kept` of those here.
  template <int Columns>
  void add_to(Accumulator<Columns>& state, const Layout& layout) const {
    if (held_rows() != nullptr) {
      held_rows()->add_to(state, layout.kept);
    } else {
      state.merge(layout, state_);
    }
  }

  void add(const Rows& rows) {
    change(
        rows.size(), [&](HeldRows& held) { return held.add(rows), Status::ok; },
        [&](State& state) { return state.add(rows), Status::ok; });
  }

  template <RealVector X, RealVector Y>
  Status try_add_one(const X& x, const Y& y, const RowNotes& notes) {
    bool surprising = false;
    return change(
        1, [&](HeldRows& held) { return held.try_add_one(x, y, notes); },
        [&](State& state) { return state.try_add_one(layout(), x, y, notes, surprising); });
  }

  /// Adds the rows of another, not itself, whose inputs `layout.kept` are the inputs here.
  template <int OtherInputs, int OtherOutputs>
  void merge(const RowStore<OtherInputs, OtherOutputs>& other, const Layout& layout) {
    const HeldRows* const theirs = other.held_rows();
    change(
        theirs != nullptr ? theirs->size() : inputs_,
        [&](HeldRows& held) { return held.add(*theirs, layout.kept), Status::ok; },
        [&](State& state) { return other.add_to(state, layout), Status::ok; });
  }

 private:
  /// Whether rows are held, and would still be few with this many more.
  [[nodiscard]] bool has_room_for(Index rows) const {
    return held_rows() != nullptr && HeldRows::suit(held_rows()->size() + rows, inputs_);
  }

  [[nodiscard]] State factor_held() const {
    State state{{1 + inputs_ + outputs_, Intercept::yes}, {}};
    add_to(state, layout());
    return state;
  }

  /// Adds this many rows, by whichever of the two calls suits the form that should hold them.
  template <std::invocable<HeldRows&> ChangeHeld, std::invocable<State&> ChangeFactor>
  Status change(Index rows, const ChangeHeld& change_held, const ChangeFactor& change_factor) {
    if (held_rows() == nullptr) {
      return change_factor(state_);
    }
    factored_.clear();
    if (held_ && has_room_for(rows)) {
      return change_held(*held_);
    }
    State next = factor_held();
    const Status status = change_factor(next);
    if (status == Status::ok) {
      state_ = std::move(next);
      held_.reset();
    }
    return status;
  }

  Index inputs_;
  Index outputs_;
  std::optional<HeldRows> held_;
  State state_;  ///< Of no columns while rows are held.
  Lazy<State> factored_;
};

}  // namespace linbayes::detail
