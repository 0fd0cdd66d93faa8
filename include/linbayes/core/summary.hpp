#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "linbayes/core/row_store.hpp"
#include "linbayes/detail/owned.hpp"

namespace linbayes {

/// All that the rows say about a linear model, in memory that grows only up to O(d^2).
/// It knows no prior, so one Summary serves any prior and any tuner, with or without an intercept.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Summary {
 public:
  using Store = detail::RowStore<Inputs, Outputs>;
  using State = typename Store::State;

  Summary()
    requires(Inputs != Eigen::Dynamic && Outputs != Eigen::Dynamic)
      : Summary(Inputs, Outputs) {}

  explicit Summary(Index inputs)
    requires(Outputs != Eigen::Dynamic)
      : Summary(inputs, Outputs) {}

  Summary(Index inputs, Index outputs)
      : store_(detail::Need::of(inputs), [=] { return Store(inputs, outputs); }) {}

  [[nodiscard]] Index inputs() const { return layout().inputs; }
  [[nodiscard]] Index outputs() const { return layout().outputs; }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return tally().count; }
  [[nodiscard]] double total_weight() const { return store_->total_weight(); }

  /// Adds a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void add(const X& x, const Y& y, const W& weights = {}) {
    detail::with_memory(peak(x.rows()) + detail::copy_of(x), [&] {
      detail::with_observations(layout(), x, y, weights,
                                [this](const detail::Rows& rows) { store_->add(rows); });
    });
  }

  /// Adds one observation, in O(d^2).
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void add_one(const X& x, const Y& y, const W& weights = {}) {
    add_noted(x, y, detail::checked_notes<X, Y>(weights));
  }

  /// Adds the rows that another Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void merge(const Summary<OtherScalar, OtherInputs, OtherOutputs>& other) {
    detail::check_same_shape("the other summary", other.inputs(), other.outputs(), layout());
    detail::with_memory(peak() + other.peak(), [&] {
      if (static_cast<const void*>(&other) == this) {
        store_->merge(Store(*store_), layout());
      } else {
        store_->merge(*other.store_, layout());
      }
    });
  }

  /// The Summary of the same rows with only these inputs, in this order.
  [[nodiscard]] Summary<Scalar, Eigen::Dynamic, Outputs> select(
      const std::vector<Index>& columns) const {
    for (const Index column : columns) {
      detail::check_index("a selected column", column, inputs());
    }
    Summary<Scalar, Eigen::Dynamic, Outputs> result(std::ssize(columns), outputs());
    detail::with_memory(result.peak(), [&] {
      result.store_->merge(*store_, {inputs(), outputs(), {std::ssize(columns), columns.data()}});
    });
    return result;
  }

  // For the library's own use.
  Summary(Index inputs, const detail::Accumulator<Eigen::Dynamic>& state)
      : store_(Store(inputs, state)) {}
  explicit Summary(detail::HeldRows rows) : store_(Store(std::move(rows))) {}

  [[nodiscard]] const detail::Tally& tally() const { return store_->tally(); }
  [[nodiscard]] detail::Need footprint() const { return store_->footprint(); }
  [[nodiscard]] detail::Need peak(Index rows = 0) const { return store_->peak(rows); }

  /// Null unless the rows are so few beside the inputs that they are kept as they came.
  [[nodiscard]] const detail::HeldRows* held_rows() const { return store_->held_rows(); }

  /// As a factor. For held rows, that takes O(d^2) memory.
  [[nodiscard]] const State& state() const { return store_->state(); }

  /// Adds the rows to a state whose inputs are `layout.kept` of those here.
  template <int Columns>
  void add_to(detail::Accumulator<Columns>& state, const detail::Layout& layout) const {
    store_->add_to(state, layout);
  }

  template <RealVector X, RealVector Y>
  void add_noted(const X& x, const Y& y, const detail::RowNotes& notes) {
    detail::with_memory([this] { return peak(1); },
                        [&] {
                          if (store_->try_add_one(x, y, notes) != Status::ok) {
                            detail::fail_row(layout(), x, y, notes.weight);
                          }
                        });
  }

 private:
  template <Real, int, int>
  friend class Summary;

  [[nodiscard]] detail::Layout layout() const { return store_->layout(); }

  detail::Owned<Store> store_;
};

}  // namespace linbayes
