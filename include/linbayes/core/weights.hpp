#pragma once

#include <Eigen/Core>
#include <type_traits>
#include <utility>

#include "linbayes/detail/arguments.hpp"
#include "linbayes/detail/one_row.hpp"
#include "linbayes/detail/rows.hpp"
#include "linbayes/detail/threads.hpp"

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

/// A new observation has a precision, but no count.
template <class T>
concept PredictionWeights = RowWeights<T> && (T::kind != detail::WeightKind::count);

namespace detail {

template <RealMatrix Values>
TableFor<Values> make_weight_table(const Values& values, Index /*rows*/) {
  return make_table(values, 1);
}

/// One number for every row.
template <Number Value>
ExpressionTable<Eigen::VectorXd::ConstantReturnType> make_weight_table(Value value, Index rows) {
  return {Eigen::VectorXd::Constant(rows, static_cast<double>(value)), false};
}

/// Calls `use` with the checked Rows of one call. `y` is null for predictions.
template <class X, RowWeights W, std::invocable<const Rows&> Use>
auto with_rows(const Layout& layout, const X& x, const Table* y, const W& weights, Use use) {
  const Table& inputs = make_table(x, layout.inputs);
  const auto run = [&](const Table* weight_table) {
    const Rows rows{inputs, layout.kept, y, weight_table, W::kind, W::threads};
    rows.check_sizes(layout.inputs, layout.outputs);
    return use(rows);
  };
  if constexpr (W::kind == WeightKind::none) {
    return run(nullptr);
  } else {
    const auto weight_table = make_weight_table(weights.values, inputs.rows());
    return run(&weight_table);
  }
}

/// The same for rows with outputs.
template <class X, class Y, RowWeights W, std::invocable<const Rows&> Use>
auto with_observations(const Layout& layout, const X& x, const Y& y, const W& weights, Use use) {
  const Table& outputs = make_table(y, layout.outputs);
  return with_rows(layout, x, &outputs, weights, use);
}

/// The weight of a single row, if it was given just one.
template <RowWeights W>
bool read_weight(const W& weights, double& weight) {
  const bool is_single = has_size(weights.values, 1);
  if (is_single) {
    copy_values(weights.values, Selection{1}, &weight);
  }
  return is_single;
}

template <RowWeights W>
double checked_weight(const W& weights) {
  double weight = 1;
  if (!read_weight(weights, weight)) {
    check_size("weights", weights.values, 1);
  }
  return weight;
}

template <RealVector X, RealVector Y, RowWeights W>
RowNotes checked_notes(const W& weights) {
  return {checked_weight(weights), W::kind, RowErrors::of<X, Y>()};
}

/// For a call on many rows that takes no weights, but must still be a template over their type.
template <class T>
concept NoWeights = RowWeights<T> && (T::kind == WeightKind::none);

}  // namespace detail
}  // namespace linbayes
