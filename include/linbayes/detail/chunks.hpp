#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <vector>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/threads.hpp"

namespace linbayes::detail {

/// Enough rows that starting and finishing a chunk, in up to O(d^3), costs little beside them.
inline Index chunk_length(Index columns) {
  const Index capacity = Block::capacity_for(std::numeric_limits<int>::max(), columns);
  return round_up(std::max(32 * capacity, 24 * columns), capacity);
}

/// Works on a wave of chunks at once, each with its own worker, and then finishes them in order.
template <std::invocable MakeWorker>
void for_each_chunk_in_waves(Index rows, Index columns, const Threads& threads,
                             const MakeWorker& make_worker) {
  const Index length = chunk_length(columns);
  // Narrow chunks are quick and small, so a thread takes several between waits.
  const Index wave = threads.count() * (columns <= 200 ? Index{16} : Index{1});
  std::vector<std::unique_ptr<decltype(make_worker())>> workers;
  for (Index start = 0; start < rows; start += wave * length) {
    const Index chunks = std::min(wave, (rows - start + length - 1) / length);
    workers.resize(static_cast<std::size_t>(chunks));
    threads.run(chunks, [&](Index chunk) {
      auto& worker = workers[static_cast<std::size_t>(chunk)];
      if (!worker) {
        worker.reset(new auto(make_worker()));
      }
      const Index first = start + chunk * length;
      worker->work(first, std::min(length, rows - first));
    });
    for (const auto& worker : workers) {
      worker->finish();
    }
  }
}

/// Splits rows into chunks. For each, calls `worker.work(first, count)` and then `worker.finish()`.
/// With threads, several workers work at once, but they still finish one at a time and in order. So
/// results do not depend on the number of threads.
template <std::invocable MakeWorker>
void for_each_chunk(Index rows, Index columns, const Threads* threads,
                    const MakeWorker& make_worker) {
  const Index length = chunk_length(columns);
  if (threads != nullptr && rows > length && threads->count() > 1) {
    for_each_chunk_in_waves(rows, columns, *threads, make_worker);
    return;
  }
  auto worker = make_worker();
  for (Index first = 0; first < rows; first += length) {
    worker.work(first, std::min(length, rows - first));
    worker.finish();
  }
}

}  // namespace linbayes::detail
