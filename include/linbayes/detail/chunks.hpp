#pragma once

#include <algorithm>
#include <exception>
#include <limits>
#include <optional>

#include "linbayes/detail/block.hpp"

namespace linbayes::detail {

#ifdef _OPENMP
/// An exception must not leave a parallel region, so the first is kept until after it.
class FirstError {
 public:
  template <std::invocable Call>
  void guard(Call call) noexcept {
#ifdef __cpp_exceptions
    try {
      if (!error_) {
        call();
      }
    } catch (...) {
      error_ = std::current_exception();
    }
#else
    call();
#endif
  }

  void rethrow() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
  }

 private:
  std::exception_ptr error_;
};
#endif

/// Enough rows that starting and finishing a chunk, in up to O(d^3), costs little beside them.
inline Index chunk_length(Index columns) {
  const Index capacity = Block::capacity_for(std::numeric_limits<int>::max(), columns);
  return round_up(std::max(32 * capacity, 24 * columns), capacity);
}

/// Splits rows into chunks of `length`. For each, calls `worker.work(first, count)` and then
/// `worker.finish()`. With OpenMP, each thread makes its own worker, but `finish` is still called
/// for one chunk at a time and in order. So results do not depend on the number of threads.
template <std::invocable MakeWorker>
void for_each_chunk(Index rows, Index length, [[maybe_unused]] bool is_thread_safe,
                    MakeWorker make_worker) {
#ifdef _OPENMP
  if (is_thread_safe && rows > length) {
    FirstError error;
#pragma omp parallel
    {
      std::optional<decltype(make_worker())> worker;
      FirstError own;
#pragma omp for ordered schedule(dynamic)
      for (Index first = 0; first < rows; first += length) {
        own.guard([&] {
          if (!worker) {
            worker.emplace(make_worker());
          }
          worker->work(first, std::min(length, rows - first));
        });
#pragma omp ordered
        error.guard([&] {
          own.rethrow();
          worker->finish();
        });
      }
    }
    error.rethrow();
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
