#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <concepts>
#include <type_traits>
#include <utility>

#include "linbayes/concepts.hpp"
#include "linbayes/detail/base/threads.hpp"
#include "linbayes/detail/input/row_notes.hpp"

namespace linbayes {
inline namespace LINBAYES_BUILD {

/// Weights and what they mean. Make them with precision_weights or count_weights. They refer to a
/// named vector and own a temporary one.
template <detail::WeightKind Kind, class Values>
struct Weights {
  static constexpr detail::WeightKind kind = Kind;
  static constexpr const detail::Threads* threads = detail::ThisBuild::threads;
  Values values;
};

/// Every row has weight 1.
struct Unweighted {
  static constexpr detail::WeightKind kind = detail::WeightKind::none;
  static constexpr const detail::Threads* threads = detail::ThisBuild::threads;
  static constexpr double values = 1;
};

/// Row i has noise variance s2 / w[i]. A row of weight 0 is ignored; a number weighs every row.
template <class Values>
  requires RealVector<std::remove_cvref_t<Values>>
[[nodiscard]] Weights<detail::WeightKind::precision, Values> precision_weights(Values&& w) {
  return {std::forward<Values>(w)};
}

/// Row i was seen w[i] times, which need not be a whole number.
template <class Values>
  requires RealVector<std::remove_cvref_t<Values>>
[[nodiscard]] Weights<detail::WeightKind::count, Values> count_weights(Values&& w) {
  return {std::forward<Values>(w)};
}

}  // namespace LINBAYES_BUILD

/// What precision_weights or count_weights returns. A bare vector is not one.
template <class T>
concept RowWeights = std::same_as<decltype(T::kind), const detail::WeightKind>;

namespace detail {

/// What a deleted overload takes, so that the compiler's one line says what is wrong.
struct Wrap_them_in_precision_weights_or_count_weights {  // NOLINT(readability-identifier-naming)
  template <RealVector Values>
  // NOLINTNEXTLINE(google-explicit-constructor)
  Wrap_them_in_precision_weights_or_count_weights(const Values& /*weights*/);
};
using BareWeights = Wrap_them_in_precision_weights_or_count_weights;

}  // namespace detail

/// A new observation has a precision, but no count.
template <class T>
concept PredictionWeights = RowWeights<T> && (T::kind != detail::WeightKind::count);

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
