#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <new>
#include <utility>

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/base/heap.hpp"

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

inline bool is_countable(Need need) {
  return need.bytes() < static_cast<double>(std::numeric_limits<Index>::max());
}

[[noreturn]] inline void fail_memory([[maybe_unused]] Need need) {
  if constexpr (has_static_memory) {
    fail("out of static memory: raise LINBAYES_STATIC_BYTES, or set it to 0 to use the heap");
  } else {
    report(OutOfMemory(need.bytes()));
  }
}

/// Null if there is not that much, or if no Index could count it.
inline void* take_memory(Need need) noexcept {
  return is_countable(need) ? take_memory(static_cast<std::size_t>(need.values) * sizeof(double))
                            : nullptr;
}

/// Doubles in a cache line, and in the widest vector.
inline constexpr Index line = 8;

/// Memory that starts on a cache line, within what must later be given back.
struct AlignedMemory {
  void* whole;
  double* start;

  explicit AlignedMemory(Index doubles) : whole(take_memory(Need::of(doubles) + Need::of(line))) {
    if (whole == nullptr) {
      fail_memory(Need::of(doubles));
    }
    constexpr std::size_t alignment = line * sizeof(double);
    const std::size_t skipped =
        (alignment - reinterpret_cast<std::uintptr_t>(whole) % alignment) / sizeof(double);
    start = static_cast<double*>(whole) + skipped;
  }
};

/// rows * columns, as a number of doubles. On 32 bits that can overflow.
inline Index checked_size(Index rows, Index columns) {
  if (sizeof(Index) < 8 && !is_countable(Need::of(rows, columns))) {
    fail_memory(Need::of(rows, columns));
  }
  return rows * columns;
}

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
    void* volatile const room = take_memory(need);
    if (room == nullptr) {
      return Status::out_of_memory;
    }
    give_back(room);
  }
  return call();
#endif
}

}  // namespace linbayes::detail
