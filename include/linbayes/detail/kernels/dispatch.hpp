#pragma once

#include <concepts>
#include <cstdint>

#include "linbayes/detail/kernels/lanes.hpp"

namespace linbayes::detail {

/// In rising order: a processor that runs one runs those before it.
enum class InstructionSet : std::uint8_t { portable, avx2, avx512 };

#if defined(__GNUC__) && defined(__x86_64__) && !defined(LINBAYES_NO_VECTOR_TYPES)
#define LINBAYES_X86_DISPATCH

template <class Kernel, class... Arguments>
[[gnu::target("avx2,fma")]] auto run_avx2(const Arguments&... arguments) {
  return Kernel::template run<FourLanes>(arguments...);
}

template <class Kernel, class... Arguments>
[[gnu::target("avx512f,avx2,fma")]] auto run_avx512(const Arguments&... arguments) {
  return Kernel::template run<EightLanes>(arguments...);
}
#endif

/// Where instructions cannot be chosen at run time, the build's own flags choose them.
#if defined(__AVX2__) && !defined(LINBAYES_X86_DISPATCH)
using BuildLanes = FourLanes;
#else
using BuildLanes = PortableLanes;
#endif

template <class Kernel, class L, class... Arguments>
auto run_portable(const Arguments&... arguments) {
  return Kernel::template run<L>(arguments...);
}

inline InstructionSet best_instruction_set() noexcept {
#ifdef LINBAYES_X86_DISPATCH
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_supports("avx512f") ? InstructionSet::avx512 : InstructionSet::avx2;
  }
#endif
  return InstructionSet::portable;
}

/// The path that the kernels take. Tests and benchmarks lower it to reach the others. A call from
/// another static initialiser may find it still `portable`, which is safe.
inline InstructionSet active_instruction_set = best_instruction_set();

/// Calls `Kernel::run<Lanes>(arguments...)`, compiled for the active instruction set. A view goes
/// by reference, since a copy on the stack would stall on the stores that have just made it.
template <class Kernel, class... Arguments>
LINBAYES_INLINE auto dispatch(const Arguments&... arguments) {
#ifdef LINBAYES_X86_DISPATCH
  const InstructionSet active = active_instruction_set;
  if constexpr (!std::derived_from<Kernel, NarrowKernel>) {
    if (active == InstructionSet::avx512) {
      return run_avx512<Kernel>(arguments...);
    }
  }
  if (active >= InstructionSet::avx2) {
    return run_avx2<Kernel>(arguments...);
  }
#endif
  return run_portable<Kernel, BuildLanes>(arguments...);
}

}  // namespace linbayes::detail
