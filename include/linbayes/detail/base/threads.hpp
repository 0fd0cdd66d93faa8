#pragma once

#include "linbayes/detail/base/callback.hpp"
#include "linbayes/types.hpp"

#ifdef _OPENMP
#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <vector>
#endif

// The linker keeps one copy of each inline function, whatever flags each file was built with. So
// whatever depends on those flags is in a namespace named after them. The types of weights are too,
// and since every call on many rows is a template over one, each kind of file gets its own copy.
#if defined(_OPENMP) && defined(__cpp_exceptions)
#define LINBAYES_BUILD threaded
#elif defined(_OPENMP)
#define LINBAYES_BUILD threaded_without_exceptions
#elif defined(__cpp_exceptions)
#define LINBAYES_BUILD serial
#else
#define LINBAYES_BUILD serial_without_exceptions
#endif

namespace linbayes::detail {

/// Takes chunks of a batch's rows. Several workers may work at once, but they finish one at a time
/// and in order. So results do not depend on the number of threads.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker(Worker&&) = delete;
  Worker& operator=(const Worker&) = delete;
  Worker& operator=(Worker&&) = delete;
  virtual ~Worker() = default;

  virtual void work(Index first, Index count) = 0;
  virtual void finish() = 0;
};

/// Sets its argument to a new worker, which the caller then owns.
using MakeWorker = Callback<Worker*&>;

/// The threads that a call may use.
struct Threads {
  int (*count)();

  /// Runs chunks of this length, in waves of `each` for each thread. If any throw, so does this,
  /// with the first one's error.
  void (*run)(Index rows, Index length, Index each, MakeWorker make);
};

inline namespace LINBAYES_BUILD {

#ifdef _OPENMP
inline void run_on_threads(Index tasks, Callback<Index> task) {
  [[maybe_unused]] Index first_failed = tasks;
  std::exception_ptr error;
#pragma omp parallel for schedule(dynamic)
  for (Index i = 0; i < tasks; ++i) {
#ifdef __cpp_exceptions
    try {
      task(i);
    } catch (...) {  // An exception must not leave a parallel region.
#pragma omp critical(linbayes_error)
      if (i < first_failed) {
        first_failed = i;
        error = std::current_exception();
      }
    }
#else
    task(i);
#endif
  }
  if (error) {
    std::rethrow_exception(error);
  }
}

inline void run_in_waves(Index rows, Index length, Index each, MakeWorker make) {
  const Index wave = omp_get_max_threads() * each;
  std::vector<std::unique_ptr<Worker>> workers;
  for (Index start = 0; start < rows; start += wave * length) {
    const Index chunks = std::min(wave, (rows - start + length - 1) / length);
    workers.resize(static_cast<std::size_t>(chunks));
    run_on_threads(chunks, [&](Index chunk) {
      auto& worker = workers[static_cast<std::size_t>(chunk)];
      if (!worker) {
        Worker* made = nullptr;
        make(made);
        worker.reset(made);
      }
      const Index first = start + chunk * length;
      worker->work(first, std::min(length, rows - first));
    });
    for (const auto& worker : workers) {
      worker->finish();
    }
  }
}

inline constexpr Threads openmp_threads{[]() -> int { return omp_get_max_threads(); },
                                        run_in_waves};
#endif

/// The flags of the file that makes a call.
struct ThisBuild {
#ifdef _OPENMP
  static constexpr const Threads* threads = &openmp_threads;
#else
  static constexpr const Threads* threads = nullptr;
#endif
};

}  // namespace LINBAYES_BUILD
}  // namespace linbayes::detail
