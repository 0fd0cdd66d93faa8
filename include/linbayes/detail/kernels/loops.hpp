#pragma once

#include <cmath>

#include "linbayes/detail/kernels/lanes.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Loops over unpadded values, two at a time. Compilers would not vectorise them at -O2.
namespace linbayes::detail {

/// target[i] = formula(sources[i]...). The formula is given doubles, and registers of them.
template <class Formula, class... Sources>
LINBAYES_INLINE void transform(Index count, double* target, const Formula& formula,
                               const Sources*... sources) {
  Index i = 0;
  for (; i + PortableLanes::width <= count; i += PortableLanes::width) {
    PortableLanes{formula(PortableLanes::load(sources + i).values...)}.store(target + i);
  }
  if (i < count) {
    target[i] = formula(sources[i]...);
  }
}

/// target = scale * source
LINBAYES_OUTLINE inline void copy_scaled(double* target, double scale, const double* source,
                                         Index count) {
  transform(count, target, [scale](const auto& value) { return scale * value; }, source);
}

/// target += scale * source
LINBAYES_OUTLINE inline void add_multiple(double* target, double scale, const double* source,
                                          Index count) {
  transform(
      count, target, [scale](const auto& sum, const auto& value) { return sum + scale * value; },
      target, source);
}

/// target += scale * source^2
inline void add_squares(double* target, double scale, const double* source, Index count) {
  transform(
      count, target,
      [scale](const auto& sum, const auto& value) { return sum + scale * value * value; }, target,
      source);
}

/// target = scale * sqrt(shift + source), where that sum is not negative.
inline void write_roots(double* target, double scale, double shift, const double* source,
                        Index count) {
  Index i = 0;
#ifdef __SSE2__  // Compilers leave std::sqrt scalar, since it may set errno.
  for (; i + 2 <= count; i += 2) {
    const __m128d roots = _mm_sqrt_pd(_mm_add_pd(_mm_set1_pd(shift), _mm_loadu_pd(source + i)));
    _mm_storeu_pd(target + i, _mm_mul_pd(_mm_set1_pd(scale), roots));
  }
#endif
  for (; i < count; ++i) {
    target[i] = scale * std::sqrt(shift + source[i]);
  }
}

inline void take_roots(double* values, Index count) { write_roots(values, 1, 0, values, count); }

LINBAYES_OUTLINE inline double dot(const double* left, const double* right, Index count) {
  using L = PortableLanes;
  L even = L::all(0);
  L odd = L::all(0);
  Index i = 0;
  for (; i + 2 * L::width <= count; i += 2 * L::width) {
    even.add_product(L::load(left + i), L::load(right + i));
    odd.add_product(L::load(left + i + L::width), L::load(right + i + L::width));
  }
  double sum = (even + odd).sum();
  for (; i < count; ++i) {
    sum += left[i] * right[i];
  }
  return sum;
}

inline double squared_norm(const double* values, Index count) { return dot(values, values, count); }

/// It is finite only if they all are.
LINBAYES_OUTLINE inline double sum_of(const double* values, Index count) {
  using L = PortableLanes;
  L even = L::all(0);
  L odd = L::all(0);
  Index i = 0;
  for (; i + 2 * L::width <= count; i += 2 * L::width) {
    even = even + L::load(values + i);
    odd = odd + L::load(values + i + L::width);
  }
  double sum = (even + odd).sum();
  for (; i < count; ++i) {
    sum += values[i];
  }
  return sum;
}

}  // namespace linbayes::detail
