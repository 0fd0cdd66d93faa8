#pragma once

#include <Eigen/Core>

// Eigen allocates in one way under AVX and in another without. If files of both kinds are linked,
// one's memory is freed by the other's code, and the program crashes. This makes the link fail
// instead. A Linux linker refuses a symbol that is thread-local in only some files, and prints its
// name.

// NOLINTBEGIN(misc-definitions-in-headers, readability-identifier-naming)
namespace linbayes::detail {

#ifdef _MSC_VER
#pragma detect_mismatch("Eigen's alignment: define EIGEN_MAX_ALIGN_BYTES as 64 in all files", \
                        EIGEN_MAKESTRING(EIGEN_DEFAULT_ALIGN_BYTES))
#elif defined(__linux__)
[[gnu::weak, gnu::visibility("hidden")]]
#if EIGEN_DEFAULT_ALIGN_BYTES >= 32
thread_local
#endif
    char files_differ_in_AVX_so_define_EIGEN_MAX_ALIGN_BYTES_as_64_in_all;

[[gnu::weak, gnu::visibility("hidden")]]
#if EIGEN_DEFAULT_ALIGN_BYTES >= 64
thread_local
#endif
    char files_differ_in_AVX512_so_define_EIGEN_MAX_ALIGN_BYTES_as_64_in_all;
#endif

}  // namespace linbayes::detail
// NOLINTEND(misc-definitions-in-headers, readability-identifier-naming)
