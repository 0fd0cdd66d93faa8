#pragma once

#include <exception>
#include <functional>

#include "linbayes/detail/numeric.hpp"

#ifdef _OPENMP
#include <omp.h>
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

/// The threads that a call may use.
struct Threads {
  int (*count)();

  /// Runs tasks 0 to `tasks` - 1. If any throw, so does this, with the first one's error.
  void (*run)(Index tasks, const std::function<void(Index)>& task);
};

inline namespace LINBAYES_BUILD {

#ifdef _OPENMP
inline void run_on_threads(Index tasks, const std::function<void(Index)>& task) {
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

inline constexpr Threads openmp_threads{[]() -> int { return omp_get_max_threads(); },
                                        run_on_threads};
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
