#pragma once

#include <algorithm>
#include <concepts>

#include "linbayes/core/weights.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"
#include "linbayes/detail/typed/one_row.hpp"

// From a call's arguments to the core's Rows and RowNotes.
namespace linbayes::detail {

template <RealMatrix Values>
TableFor<Values> make_weight_table(const Values& values, Index /*rows*/) {
  return make_table(values, 1);
}

/// One number for every row.
class ConstantTable final : public Table {
 public:
  ConstantTable(double value, Index rows) : Table(rows, 1, 0), value_(value) {}

  [[nodiscard]] bool is_thread_safe() const override { return true; }
  [[nodiscard]] double at(Index /*row*/, Index /*column*/) const override { return value_; }
  void copy_column(Index /*column*/, Index /*first*/, Index count, double* target) const override {
    std::fill_n(target, count, value_);
  }
  void pack(Index /*first*/, Selection selection, const PackTarget& target) const override {
    pack_from(Strided<double>{&value_, 0, 0}, selection, target);
  }

 private:
  double value_;
};

template <Number Value>
ConstantTable make_weight_table(Value value, Index rows) {
  return {static_cast<double>(value), rows};
}

inline const SparseRoutes* routes_for(const Table& /*x*/) { return nullptr; }
inline const SparseRoutes* routes_for(const SparseTable& /*x*/) { return &sparse_routes(); }

/// Rows of a curve whose noise may vary.
template <class X>
concept MayWeigh = requires(const X& x) { x.has_own_weights(); };

/// Calls `use` with the checked Rows of one call. `y` is null for predictions.
template <class X, RowWeights W, std::invocable<const Rows&> Use>
auto with_rows(const Layout& layout, const X& x, const Table* y, const W& weights, Use use) {
  const auto& inputs = make_table(x, layout.inputs);
  const auto run = [&](const Table* weight_table) {
    const Rows rows{inputs, layout.kept, y, weight_table, W::kind, W::threads, routes_for(inputs)};
    rows.check_sizes(layout.inputs, layout.outputs);
    if constexpr (MayWeigh<X>) {
      const Vector own = x.has_own_weights() ? x.weigh(rows) : Vector();
      const MemoryTable<double> table = table_of(own.data(), own.size());
      return use(x.has_own_weights() ? rows.with_weights(table, WeightKind::precision) : rows);
    } else {
      return use(rows);
    }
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
  const auto& outputs = make_table(y, layout.outputs);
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
RowNotes notes_of(double weight) {
  return {weight, W::kind, {extra_rounding<X>(), extra_rounding<Y>()}};
}

/// For a call on many rows that takes no weights, but must still be a template over their type.
template <class T>
concept NoWeights = RowWeights<T> && (T::kind == WeightKind::none);

}  // namespace linbayes::detail
