#pragma once

// Marks an entry point of the core. With linbayes::compiled, users' files only declare these.
#if defined(LINBAYES_COMPILED) || defined(LINBAYES_COMPILING)
#define LINBAYES_ENTRY
#else
#define LINBAYES_ENTRY inline
#endif

// A kernel takes the instruction set of the function that it is inlined into, and its tiles stay
// in registers only when their loops are unrolled. LINBAYES_OUTLINE is for helpers that are called
// from many places, where copies would only lengthen the build, and for overrides, which g++ would
// otherwise compile into each virtual call as a guess. LINBAYES_COLD is for bookkeeping
// beside long loops, which is then compiled for size, and so sooner.
#if defined(__GNUC__) || defined(__clang__)
#define LINBAYES_INLINE [[gnu::always_inline]] inline
#define LINBAYES_OUTLINE [[gnu::noinline]]
#define LINBAYES_COLD [[gnu::noinline, gnu::cold]]
#define LINBAYES_UNROLL _Pragma("GCC unroll 12")
#define LINBAYES_UNROLL_TWICE _Pragma("GCC unroll 2")
#define LINBAYES_UNROLL_THRICE _Pragma("GCC unroll 3")
#define LINBAYES_PREFETCH(address) __builtin_prefetch(address, 0, 2)
#else  // MSVC, which unrolls short loops of known length unasked.
#define LINBAYES_INLINE __forceinline
#define LINBAYES_OUTLINE __declspec(noinline)
#define LINBAYES_COLD __declspec(noinline)
#define LINBAYES_UNROLL
#define LINBAYES_UNROLL_TWICE
#define LINBAYES_UNROLL_THRICE
#define LINBAYES_PREFETCH(address)
#define LINBAYES_NO_VECTOR_TYPES
#endif

// The bytes of static memory that stand in for the heap, or 0 to use the heap. A microcontroller's
// program that has no exceptions most likely has no heap either.
#ifndef LINBAYES_STATIC_BYTES
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(__cpp_exceptions)
#define LINBAYES_STATIC_BYTES 4096
#else
#define LINBAYES_STATIC_BYTES 0
#endif
#endif
