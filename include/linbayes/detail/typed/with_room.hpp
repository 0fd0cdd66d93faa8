#pragma once

#include <concepts>
#include <type_traits>
#include <utility>

#include "linbayes/detail/base/buffer.hpp"
#include "linbayes/detail/base/checks.hpp"

namespace linbayes::detail {

/// A state whose arrays lie inside it, so that it is copied with no heap memory.
template <class State, int Columns>
class WithRoom : public State {
 public:
  /// `start` is given it blank.
  template <std::invocable<State&> Start>
  WithRoom(std::in_place_t /*tag*/, const Start& start) {
    this->use_room(room_, Columns);
    start(*this);
  }

  // NOLINTBEGIN(google-explicit-constructor, bugprone-copy-constructor-init)
  WithRoom(const State& other) {
    this->use_room(room_, Columns);
    State::operator=(other);
  }
  WithRoom(const WithRoom& other) : WithRoom(static_cast<const State&>(other)) {}
  // NOLINTEND(google-explicit-constructor, bugprone-copy-constructor-init)
  WithRoom(WithRoom&& other) noexcept {
    this->use_room(room_, Columns);
    State::operator=(std::move(other));
  }
  ~WithRoom() = default;

  WithRoom& operator=(const WithRoom& other) = delete;
  WithRoom& operator=(WithRoom&& other) noexcept {
    State::operator=(std::move(other));
    return *this;
  }

 private:
  // NOLINTNEXTLINE(modernize-avoid-c-arrays)
  alignas(room_alignment) double room_[State::room_for(Columns)];
};

/// What holds the state of a model of these sizes. Past 66 columns, it would crowd the stack.
template <class State, int Inputs, int Outputs>
using StateFor =
    std::conditional_t<(Inputs != any_size && Outputs != any_size && Inputs + Outputs <= 65),
                       WithRoom<State, 1 + Inputs + Outputs>, State>;

}  // namespace linbayes::detail
