#pragma once

#include <algorithm>
#include <concepts>

#include "linbayes/detail/base/threads.hpp"
#include "linbayes/detail/kernels/block.hpp"

namespace linbayes::detail {

/// Enough rows that starting and finishing a chunk, in up to O(d^3), costs little beside them.
inline Index chunk_length(Index columns) {
  const Index capacity = Block::capacity_for(1'000'000, columns);
  return round_up(std::max(32 * capacity, 24 * columns), capacity);
}

/// Splits rows into chunks, for workers that are made from these arguments.
template <std::derived_from<Worker> Own, class... Arguments>
void for_each_chunk(Index rows, Index columns, const Threads* threads, Arguments&&... arguments) {
  const Index length = chunk_length(columns);
  if (threads != nullptr && rows > length && threads->count() > 1) {
    // Narrow chunks are quick and small, so a thread takes several between waits.
    threads->run(rows, length, columns <= 200 ? 16 : 1,
                 [&](Worker*& worker) { worker = new Own(arguments...); });
    return;
  }
  Own worker(arguments...);
  for (Index first = 0; first < rows; first += length) {
    worker.work(first, std::min(length, rows - first));
    worker.finish();
  }
}

}  // namespace linbayes::detail
