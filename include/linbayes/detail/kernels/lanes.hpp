#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <type_traits>
#include <utility>

#include "linbayes/detail/base/compiler.hpp"
#include "linbayes/detail/base/numeric.hpp"

#ifdef LINBAYES_NO_VECTOR_TYPES
#include "linbayes/detail/kernels/packet.hpp"
#endif

namespace linbayes::detail {

/// One vector register of doubles: the only type that the kernels are written over.
template <class Register>
struct Lanes {
  static constexpr Index width = sizeof(Register) / sizeof(double);

  static constexpr bool is_packet = std::is_class_v<Register>;

  Register values;

  /// source[0], source[step], source[2 * step], ...
  template <Real Source>
  LINBAYES_INLINE static Lanes gather(const Source* source, Index step) {
    return gather(source, step, std::make_integer_sequence<Index, width>());
  }

  /// value(0), value(1), ...
  template <std::invocable<Index> Value>
  LINBAYES_INLINE static Lanes generate(const Value& value) {
    return generate(value, std::make_integer_sequence<Index, width>());
  }

  LINBAYES_INLINE static Lanes all(double value) {
    if constexpr (is_packet) {
      return {value};
    } else {
      return gather(&value, 0);
    }
  }

  /// 1 from this lane on, and 0 before it. The lane may be negative.
  LINBAYES_INLINE static Lanes from_lane(Index first) {
    static constexpr std::array<double, 16> steps{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1};
    return load(steps.data() + 8 - std::max<Index>(first, 0));
  }

  LINBAYES_INLINE static Lanes load(const float* source) { return gather(source, 1); }

  LINBAYES_INLINE static Lanes load(const double* source) {
    if constexpr (is_packet) {
      return {Register::load(source)};
    } else {
      Lanes result;
      std::memcpy(&result.values, source, sizeof(Register));
      return result;
    }
  }

  /// For a value with several uses. Given the choice, g++ reads it from memory again for each.
  LINBAYES_INLINE static Lanes load_once(const double* source) {
    if constexpr (is_packet) {
      return load(source);
    } else {
      struct [[gnu::packed, gnu::may_alias]] Unaligned {
        Register values;
      };
      return {reinterpret_cast<const volatile Unaligned*>(source)->values};
    }
  }

  LINBAYES_INLINE void store(double* target) const {
    if constexpr (is_packet) {
      values.store(target);
    } else {
      std::memcpy(target, &values, sizeof(Register));
    }
  }

  LINBAYES_INLINE Lanes operator+(const Lanes& other) const { return {values + other.values}; }
  LINBAYES_INLINE Lanes operator-(const Lanes& other) const { return {values - other.values}; }
  LINBAYES_INLINE Lanes operator*(const Lanes& other) const { return {values * other.values}; }
  // Numbers are taken as they are: given `all(number)`, g++ may fill it one lane at a time.
  LINBAYES_INLINE Lanes operator*(double scale) const { return {values * scale}; }
  LINBAYES_INLINE Lanes operator+(double shift) const { return {values + shift}; }
  LINBAYES_INLINE Lanes operator-(double shift) const { return {values - shift}; }

  // Single expressions, so that compilers may fuse them.
  LINBAYES_INLINE void add_product(const Lanes& a, const Lanes& b) {
    if constexpr (is_packet) {
      values.add_product(a.values, b.values);
    } else {
      values += a.values * b.values;
    }
  }
  LINBAYES_INLINE void add_product(double a, const Lanes& b) {
    if constexpr (is_packet) {
      values.add_product(a, b.values);
    } else {
      values += a * b.values;
    }
  }
  LINBAYES_INLINE void subtract_product(double a, const Lanes& b) {
    if constexpr (is_packet) {
      values.add_product(-a, b.values);
    } else {
      values -= a * b.values;
    }
  }

  /// With 0 in each lane where `test` is negative, which NaN is not.
  [[nodiscard]] LINBAYES_INLINE Lanes zero_where_negative(const Lanes& test) const {
    if constexpr (is_packet) {
      return {values.zero_where_negative(test.values)};
    } else {
      // By bits, since g++ would compare eight lanes one at a time. Without their sign, only NaN's
      // are above infinity's.
      using Bits = decltype(values < 0);
      const auto bits = reinterpret_cast<Bits>(test.values);
      const Bits is_negative = (bits & ((bits & LLONG_MAX) - (0x7FFLL << 52) - 1)) >> 63;
      return {reinterpret_cast<Register>(reinterpret_cast<Bits>(values) & ~is_negative)};
    }
  }

  /// To the nearest whole numbers, for values under 2^51.
  [[nodiscard]] LINBAYES_INLINE Lanes rounded() const {
    if constexpr (is_packet) {
      return {values.rounded()};
    } else {
      // The masks change nothing, but keep -ffast-math from regrouping the terms.
      using Bits = decltype(values < 0);
      const auto sum =
          reinterpret_cast<Register>(reinterpret_cast<Bits>(values + whole_shift) | 1LL << 62);
      return {reinterpret_cast<Register>(reinterpret_cast<Bits>(sum - whole_shift) & ~1LL)};
    }
  }

  /// 2 to the power of whole numbers in double's normal range.
  [[nodiscard]] LINBAYES_INLINE Lanes power_of_two() const {
    if constexpr (is_packet) {
      return {values.power_of_two()};
    } else {
      const auto bits = reinterpret_cast<decltype(values < 0)>(values + (whole_shift + 1023));
      return {reinterpret_cast<Register>(bits << 52)};
    }
  }

  [[nodiscard]] LINBAYES_INLINE double sum() const { return sum<0, 1>(); }

  /// Halves two vectors into one: in each group of 2 * Step lanes, the first half is that group of
  /// `a` added up, and the second is that of `b`.
  template <Index Step>
  LINBAYES_INLINE static Lanes fold(const Lanes& a, const Lanes& b) {
    return fold<Step>(a, b, std::make_integer_sequence<Index, width>());
  }

 private:
  /// A sum with this keeps no fraction, and has the whole part in its lowest bits.
  static constexpr double whole_shift = 0x1.8p52;

  template <Index Step, Index... Lane>
  LINBAYES_INLINE static Lanes fold(const Lanes& a, const Lanes& b,
                                    std::integer_sequence<Index, Lane...> /*lanes*/) {
    const Register low{((Lane & Step) == 0 ? a.values[Lane] : b.values[Lane ^ Step])...};
    const Register high{((Lane & Step) == 0 ? a.values[Lane ^ Step] : b.values[Lane])...};
    return {low + high};
  }

  template <Real Source, Index... Lane>
  LINBAYES_INLINE static Lanes gather(const Source* source, Index step,
                                      std::integer_sequence<Index, Lane...> /*lanes*/) {
    return {Register{static_cast<double>(source[Lane * step])...}};
  }

  template <std::invocable<Index> Value, Index... Lane>
  LINBAYES_INLINE static Lanes generate(const Value& value,
                                        std::integer_sequence<Index, Lane...> /*lanes*/) {
    return {Register{value(Lane)...}};
  }

  /// Lanes First, First + Step, ..., added as a tree.
  template <Index First, Index Step>
  [[nodiscard]] LINBAYES_INLINE double sum() const {
    if constexpr (Step == width) {
      return values[First];
    } else {
      return sum<First, 2 * Step>() + sum<First + Step, 2 * Step>();
    }
  }
};

/// The base of kernels on single rows. They wait on latency, which wider vectors only add to, so
/// they get at most four lanes.
struct NarrowKernel {};

#ifdef LINBAYES_NO_VECTOR_TYPES
using PortableLanes = Lanes<Packet<2>>;
using FourLanes = Lanes<Packet<4>>;
using EightLanes = Lanes<Packet<8>>;
#else
using PortableLanes = Lanes<double __attribute__((vector_size(16)))>;
using FourLanes = Lanes<double __attribute__((vector_size(32)))>;
using EightLanes = Lanes<double __attribute__((vector_size(64)))>;
#endif

}  // namespace linbayes::detail
