#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/kernels/loops.hpp"

// Exponentials, sines and cosines of unpadded arrays, to about two ulps. Each takes whole steps of
// log 2 or pi / 2 from its argument, and sums a Taylor series on what is left. A step is split into
// parts whose multiples are exact (Cody and Waite 1980).
namespace linbayes::detail {

/// 1 / First! + s / (First + 2)! + s^2 / (First + 4)! + ..., as far as Last!
template <int First, int Last, class L>
LINBAYES_INLINE L alternate_terms(const L& s) {
  static constexpr auto inverse_factorials = [] {
    std::array<double, Last + 1> all{};
    double factorial = 1;
    for (int k = 1; k <= Last; ++k) {
      factorial *= k;
      all.data()[k] = 1 / factorial;
    }
    return all;
  }();
  L sum = s * inverse_factorials[Last];
  LINBAYES_UNROLL
  for (int k = Last - 2; k > First; k -= 2) {
    sum = (sum + inverse_factorials.data()[k]) * s;
  }
  return sum + inverse_factorials[First];
}

/// target = Kernel::of(source), for each of the kernel's results, which lie `count` apart. The last
/// few values are padded, so that no result depends on its place.
template <class Kernel>
struct EachValue {
  template <class L>
  LINBAYES_INLINE static void run(const double* source, double* target, Index count) {
    std::array<double, 2 * L::width> last{};
    const Index whole = round_down(count, L::width);
    std::copy(source + whole, source + count, last.data());
    for (Index i = 0; i < count; i += L::width) {
      Kernel::write(L::load(i < whole ? source + i : last.data()),
                    i < whole ? target + i : last.data(), i < whole ? count : L::width);
    }
    for (Index k = 0; k < Kernel::results; ++k) {
      std::copy_n(last.data() + k * L::width, count - whole, target + k * count + whole);
    }
  }
};

/// e^x, for x that is not positive. Tails under e^-100 are cut to 0: their products would be
/// subnormal, which is very slow.
struct Decay {
  static constexpr Index results = 1;

  template <class L>
  LINBAYES_INLINE static void write(const L& x, double* target, Index /*stride*/) {
    const L steps = (x * std::numbers::log2e).rounded();
    // NOLINTNEXTLINE(modernize-use-std-numbers): only the leading bits of log 2.
    const L r = x - steps * 0x1.62e42feep-1 - steps * 0x1.a39ef35793c76p-33;
    const L s = r * r;
    const L series = r + s * (alternate_terms<2, 12>(s) + r * alternate_terms<3, 13>(s)) + 1;
    (series * steps.power_of_two()).zero_where_negative(x + 100).store(target);
  }
};

/// Of angles under the limit.
struct SineAndCosine {
  static constexpr Index results = 2;
  static constexpr double limit = 1e5;

  template <class L>
  LINBAYES_INLINE static void write(const L& x, double* target, Index stride) {
    const L steps = (x * (2 / pi)).rounded();
    const L r =
        x - steps * 0x1.921fb544p0 - steps * 0x1.0b4611a6p-34 - steps * 0x1.3198a2e037073p-69;
    const L s = r * r * -1;
    const L sine = r + r * s * alternate_terms<3, 17>(s);
    const L cosine = s * alternate_terms<2, 16>(s) + 1;

    // The steps are whole turns, and then -1, 0 or 1 half turns, and as many quarters.
    const L halves = (steps * 0.5).rounded();
    const L quarter = steps - halves * 2;
    const L half = halves - (halves * 0.5).rounded() * 2;
    const L sign = half * half * -2 + 1;
    const L step_sine = sign * quarter;
    const L step_cosine = sign - step_sine * quarter;
    (sine * step_cosine + cosine * step_sine).store(target);
    (cosine * step_cosine - sine * step_sine).store(target + stride);
  }
};

/// Writes the sines of any angles, and then their cosines.
inline void write_sines_and_cosines(const double* angles, double* target, Index count) {
  dispatch<EachValue<SineAndCosine>>(angles, target, count);
  if (is_below(squared_norm(angles, count), square(SineAndCosine::limit))) {
    return;
  }
  for (Index i = 0; i < count; ++i) {
    if (!is_below(angles[i], SineAndCosine::limit)) {
      target[i] = std::sin(angles[i]);
      target[count + i] = std::cos(angles[i]);
    }
  }
}

}  // namespace linbayes::detail
