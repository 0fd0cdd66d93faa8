#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <new>
#include <utility>

#include "linbayes/detail/base/fail.hpp"

// Eigen and the standard library report a lack of memory by std::bad_alloc, with no size. Every
// public call that allocates runs inside `with_memory`, which supplies one.
namespace linbayes::detail {

/// An amount of memory, in doubles. It is real, so that no product of sizes overflows.
struct Need {
  double values = 0;

  [[nodiscard]] static Need of(Index rows, Index columns = 1) {
    return {static_cast<double>(rows) * static_cast<double>(columns)};
  }

  /// With a little for the bookkeeping that any call has.
  [[nodiscard]] double bytes() const { return (values + 32) * sizeof(double); }

  friend Need operator+(Need first, Need second) { return {first.values + second.values}; }
  friend Need operator*(double count, Need each) { return {count * each.values}; }
};

[[noreturn]] inline void fail_memory(Need need) { report(OutOfMemory(need.bytes())); }

/// Returns `call()`, which should take about `find_need()`. That is asked only if memory runs out.
template <std::invocable FindNeed, std::invocable Call>
decltype(auto) with_memory([[maybe_unused]] const FindNeed& find_need, const Call& call) {
#ifdef __cpp_exceptions
  try {
    return call();
  } catch (const std::bad_alloc&) {
    fail_memory(find_need());
  } catch (const OutOfMemory& error) {
    report(OutOfMemory(std::max(find_need().bytes(), error.bytes())));
  }
#else
  return call();
#endif
}

template <std::invocable Call>
decltype(auto) with_memory(Need need, const Call& call) {
  return with_memory([need] { return need; }, call);
}

/// Changes a copy, and keeps it only if that succeeds.
template <class State, std::invocable<State&> Change>
void change_whole(State& state, const Change& change) {
  State next = state;
  change(next);
  state = std::move(next);
}

/// Like with_memory, for a call that returns a Status. Without exceptions, a lack of memory can
/// only be foreseen, by asking for all of it first.
template <std::invocable Call>
Status try_with_memory([[maybe_unused]] Need need, const Call& call) noexcept {
#ifdef __cpp_exceptions
  try {
    return call();
  } catch (...) {
    return Status::out_of_memory;
  }
#else
  if (need.values > 0) {
    void* volatile const room =
        ::operator new(static_cast<std::size_t>(need.bytes()), std::nothrow);
    if (room == nullptr) {
      return Status::out_of_memory;
    }
    ::operator delete(room);
  }
  return call();
#endif
}

}  // namespace linbayes::detail
