#pragma once

// Marks an entry point of the core. With linbayes::compiled, users' files only declare these.
#if defined(LINBAYES_COMPILED) || defined(LINBAYES_COMPILING)
#define LINBAYES_ENTRY
#else
#define LINBAYES_ENTRY inline
#endif

// A kernel takes the instruction set of the function that it is inlined into, and its tiles stay
// in registers only when their loops are unrolled. LINBAYES_OUTLINE is for helpers that are called
// from many places, where copies would only lengthen the build. LINBAYES_COLD is for bookkeeping
// beside long loops, which is then compiled for size, and so sooner.
#ifdef __GNUC__
#define LINBAYES_INLINE [[gnu::always_inline]] inline
#define LINBAYES_OUTLINE [[gnu::noinline]]
#define LINBAYES_COLD [[gnu::noinline, gnu::cold]]
#define LINBAYES_UNROLL _Pragma("GCC unroll 12")
#define LINBAYES_UNROLL_TWICE _Pragma("GCC unroll 2")
#define LINBAYES_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else
#define LINBAYES_INLINE inline
#define LINBAYES_OUTLINE
#define LINBAYES_COLD
#define LINBAYES_UNROLL
#define LINBAYES_UNROLL_TWICE
#define LINBAYES_PREFETCH(address)
#endif
