#pragma once

#include <atomic>
#include <concepts>

// The heap, as heap.cpp sees it. That file stands in for the C library's allocator, so it sees
// Eigen's calls and every form of operator new.
namespace heap {

inline std::atomic<long> allocations = 0;
inline std::atomic<long> bytes = 0;  ///< In use.
inline std::atomic<long> peak_bytes = 0;

/// Allocations numbered from the first up to the last, which is left out, fail.
inline std::atomic<long> first_to_fail = 0;
inline std::atomic<long> last_to_fail = 0;

template <std::invocable Call>
long count_allocations(Call call) {
  const long before = allocations;
  call();
  return allocations - before;
}

/// The most that is in use during the call, beyond what was before.
template <std::invocable Call>
double peak_during(const Call& call) {
  const long before = bytes;
  peak_bytes = before;
  static_cast<void>(call());
  return static_cast<double>(peak_bytes - before);
}

/// While it lasts, `count` allocations fail, after the next `spared`.
class Shortage {
 public:
  Shortage(long spared, long count) {
    first_to_fail = allocations + spared;
    last_to_fail = first_to_fail + count;
  }
  Shortage(const Shortage&) = delete;
  Shortage(Shortage&&) = delete;
  Shortage& operator=(const Shortage&) = delete;
  Shortage& operator=(Shortage&&) = delete;
  ~Shortage() { last_to_fail = 0; }
};

}  // namespace heap
