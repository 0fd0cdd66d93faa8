#pragma once

#include <Eigen/Core>
#include <array>
#include <concepts>

#include "linbayes/detail/base/compiler.hpp"
#include "linbayes/types.hpp"

namespace linbayes::detail {

/// Stands in for a GNU vector type, on compilers that have none. It is the widest of Eigen's
/// registers that the build's flags allow, up to `Most` doubles. That width is in its name, so that
/// files with other flags do not share its functions.
template <int Most,
          int Width = sizeof(typename Eigen::internal::find_best_packet<double, Most>::type) /
                      sizeof(double)>
struct Packet {
  using Packed = typename Eigen::internal::find_best_packet<double, Most>::type;

  Packed packed;

  Packet() = default;

  /// In every lane.
  // NOLINTNEXTLINE(google-explicit-constructor)
  LINBAYES_INLINE Packet(double value) : packed(Eigen::internal::pset1<Packed>(value)) {}

  template <std::same_as<double>... Values>
    requires(Width > 1 && sizeof...(Values) == Width)
  LINBAYES_INLINE explicit Packet(Values... values)
      : packed(load(std::array{values...}.data()).packed) {}

  LINBAYES_INLINE static Packet load(const double* source) {
    return of(Eigen::internal::ploadu<Packed>(source));
  }
  LINBAYES_INLINE void store(double* target) const { Eigen::internal::pstoreu(target, packed); }

  LINBAYES_INLINE double operator[](Index lane) const {
    std::array<double, Width> lanes;
    store(lanes.data());
    return lanes.data()[lane];
  }

  LINBAYES_INLINE friend Packet operator+(const Packet& a, const Packet& b) {
    return of(Eigen::internal::padd(a.packed, b.packed));
  }
  LINBAYES_INLINE friend Packet operator-(const Packet& a, const Packet& b) {
    return of(Eigen::internal::psub(a.packed, b.packed));
  }
  LINBAYES_INLINE friend Packet operator*(const Packet& a, const Packet& b) {
    return of(Eigen::internal::pmul(a.packed, b.packed));
  }
  LINBAYES_INLINE friend Packet operator/(const Packet& a, const Packet& b) {
    return of(Eigen::internal::pdiv(a.packed, b.packed));
  }

  /// Fused, where the processor can.
  LINBAYES_INLINE void add_product(const Packet& a, const Packet& b) {
    packed = Eigen::internal::pmadd(a.packed, b.packed, packed);
  }

  [[nodiscard]] LINBAYES_INLINE Packet zero_where_negative(const Packet& test) const {
    const Packed zero = Packet(0).packed;
    return of(Eigen::internal::pselect(Eigen::internal::pcmp_lt(test.packed, zero), zero, packed));
  }
  [[nodiscard]] LINBAYES_INLINE Packet rounded() const {
    return of(Eigen::internal::print(packed));
  }
  [[nodiscard]] LINBAYES_INLINE Packet power_of_two() const {
    return of(Eigen::internal::pldexp(Packet(1).packed, packed));
  }

 private:
  LINBAYES_INLINE static Packet of(const Packed& value) {
    Packet result;
    result.packed = value;
    return result;
  }
};

}  // namespace linbayes::detail
