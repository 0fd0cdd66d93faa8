#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <limits>
#include <optional>
#include <vector>

#include "linbayes/detail/block.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace linbayes::detail {

/// Enough rows that starting and finishing a chunk, in up to O(d^3), costs little beside them.
inline Index chunk_length(Index columns) {
  const Index capacity = Block::capacity_for(std::numeric_limits<int>::max(), columns);
  return round_up(std::max(32 * capacity, 24 * columns), capacity);
}

#ifdef _OPENMP
/// An exception must not leave a parallel region, so it is returned.
template <std::invocable Call>
std::exception_ptr capture_error(const Call& call) noexcept {
#ifdef __cpp_exceptions
  try {
    call();
  } catch (...) {
    return std::current_exception();
  }
#else
  call();
#endif
  return nullptr;
}

/// Works on a wave of chunks at once, each with its own worker, and then finishes them in order.
template <std::invocable MakeWorker>
void for_each_chunk_in_waves(Index rows, Index columns, const MakeWorker& make_worker) {
  struct Slot {
    std::optional<decltype(make_worker())> worker;
    std::exception_ptr error;
  };
  const Index length = chunk_length(columns);
  // Narrow chunks are quick and small, so a thread takes several between waits.
  const Index wave = omp_get_max_threads() * (columns <= 200 ? Index{16} : Index{1});
  std::vector<Slot> slots;
  for (Index start = 0; start < rows; start += wave * length) {
    const Index chunks = std::min(wave, (rows - start + length - 1) / length);
    slots.resize(static_cast<std::size_t>(chunks));
#pragma omp parallel for schedule(dynamic)
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      Slot& slot = slots[static_cast<std::size_t>(chunk)];
      const Index first = start + chunk * length;
      slot.error = capture_error([&] {
        (slot.worker ? *slot.worker : slot.worker.emplace(make_worker()))
            .work(first, std::min(length, rows - first));
      });
    }
    for (Slot& slot : slots) {
      if (slot.error || !slot.worker) {
        std::rethrow_exception(slot.error);
      }
      slot.worker->finish();
    }
  }
}
#endif

/// Splits rows into chunks. For each, calls `worker.work(first, count)` and then `worker.finish()`.
/// With OpenMP, several workers work at once, but they still finish one at a time and in order. So
/// results do not depend on the number of threads.
template <std::invocable MakeWorker>
void for_each_chunk(Index rows, Index columns, [[maybe_unused]] bool is_thread_safe,
                    const MakeWorker& make_worker) {
  const Index length = chunk_length(columns);
#ifdef _OPENMP
  if (is_thread_safe && rows > length && omp_get_max_threads() > 1) {
    for_each_chunk_in_waves(rows, columns, make_worker);
    return;
  }
#endif
  auto worker = make_worker();
  for (Index first = 0; first < rows; first += length) {
    worker.work(first, std::min(length, rows - first));
    worker.finish();
  }
}

}  // namespace linbayes::detail
