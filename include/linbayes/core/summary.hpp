#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <iterator>
#include <utility>
#include <vector>

#include "linbayes/detail/base/owned.hpp"
#include "linbayes/detail/typed/access.hpp"
#include "linbayes/detail/typed/with_room.hpp"
#include "linbayes/detail/typed/with_rows.hpp"

namespace linbayes {

/// All that the rows say about a linear model, in memory that grows only up to O(d^2).
/// It knows no prior, so one Summary serves any prior and any tuner, with or without an intercept.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Summary {
 public:
  Summary()
    requires(Inputs != Eigen::Dynamic && Outputs != Eigen::Dynamic)
      : Summary(Inputs, Outputs) {}

  explicit Summary(Index inputs)
    requires(Outputs != Eigen::Dynamic)
      : Summary(inputs, Outputs) {}

  Summary(Index inputs, Index outputs)
      : state_(detail::Need::of(inputs), [=] {
          return detail::make_summary(detail::checked_dimension("inputs", inputs, 0, Inputs),
                                      detail::checked_dimension("outputs", outputs, 1, Outputs),
                                      Inputs == Eigen::Dynamic);
        }) {}

  [[nodiscard]] Index inputs() const { return layout().inputs; }
  [[nodiscard]] Index outputs() const { return layout().outputs; }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return state_->tally().count; }
  [[nodiscard]] double total_weight() const { return state_->total_weight(); }

  /// Adds a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void add(const X& x, const Y& y, const W& weights = {}) {
    detail::with_memory(state_->peak(detail::rows_of(x)) + detail::copy_of(x), [&] {
      detail::with_observations(layout(), x, y, weights, [this](const detail::Rows& rows) {
        detail::add_to_summary(*state_, rows);
      });
    });
  }

  /// Adds one observation, in O(d^2).
  template <detail::RowOf<Inputs> X = detail::Braces, detail::RowOf<Outputs> Y = detail::Braces,
            RowWeights W = Unweighted>
  void add_one(const X& x, const Y& y, const W& weights = {}) {
    detail::add_one(*state_, x, y, detail::notes_of<X, Y, W>(detail::checked_weight(weights)));
  }

  template <class X, class Y>
  void add(const X&, const Y&, detail::BareWeights) = delete;
  template <class X, class Y>
  void add_one(const X&, const Y&, detail::BareWeights) = delete;

  /// Adds the rows that another Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void merge(const Summary<OtherScalar, OtherInputs, OtherOutputs>& other) {
    detail::check_same_shape("the other summary", other.inputs(), other.outputs(), layout());
    detail::with_memory(state_->peak() + other.state_->peak(), [&] {
      if (static_cast<const void*>(&other) == this) {
        detail::merge_summaries(*state_, detail::SummaryState(*state_), layout());
      } else {
        detail::merge_summaries(*state_, *other.state_, layout());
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
    detail::with_memory(result.state_->peak(), [&] {
      detail::merge_summaries(*result.state_, *state_,
                              {inputs(), outputs(), {std::ssize(columns), columns.data()}});
    });
    return result;
  }

 private:
  friend detail::Access;
  template <Real, int, int>
  friend class Summary;

  /// A type of fixed size holds no rows.
  explicit Summary(detail::SummaryState&& state)
      : state_(detail::Need(), [&] {
          detail::checked_dimension("inputs", state.inputs, 0, Inputs);
          detail::checked_dimension("outputs", state.outputs, 1, Outputs);
          return Inputs != Eigen::Dynamic ? detail::factored_summary(state) : std::move(state);
        }) {}

  [[nodiscard]] detail::Layout layout() const { return state_->layout(); }

  detail::Owned<detail::StateFor<detail::SummaryState, Inputs, Outputs>> state_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
