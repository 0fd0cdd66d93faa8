#pragma once

#include <concepts>
#include <cstddef>

namespace linbayes {

/// The same type as Eigen::Index.
using Index = std::ptrdiff_t;

/// The types that a model reports in. Its state is always double.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// A plain number, where a call takes one value.
template <class T>
concept Number = std::is_arithmetic_v<T>;

/// Whether a model has a constant term. If so, it is coefficient 0.
enum class Intercept : bool { no, yes };

namespace detail {
inline constexpr Index most_inputs_anywhere = 50'000;
}  // namespace detail

/// The most inputs, outputs or basis functions that a model may have. With at least as many rows,
/// that many take 20 GB to hold, or on 32 bits 0.8 GB.
inline constexpr Index most_inputs = sizeof(Index) < 8 ? 10'000 : detail::most_inputs_anywhere;

}  // namespace linbayes
