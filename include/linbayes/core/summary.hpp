#pragma once

#include <Eigen/Core>
#include <utility>
#include <vector>

#include "linbayes/core/accumulator.hpp"

namespace linbayes {

/// All that the rows say about a linear model, in memory that does not grow with their number.
/// It knows no prior, so one Summary serves any prior and any tuner, with or without an intercept.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Summary {
 public:
  using State = detail::Accumulator<detail::column_count(Inputs, Outputs)>;

  Summary()
    requires(Inputs != Eigen::Dynamic && Outputs != Eigen::Dynamic)
      : Summary(Inputs, Outputs) {}

  explicit Summary(Index inputs)
    requires(Outputs != Eigen::Dynamic)
      : Summary(inputs, Outputs) {}

  Summary(Index inputs, Index outputs)
      : inputs_(detail::checked_dimension("inputs", inputs, 0, Inputs)),
        outputs_(detail::checked_dimension("outputs", outputs, 1, Outputs)),
        state_{{1 + inputs + outputs, Intercept::yes}, {}} {}

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return state_.tally.count; }
  [[nodiscard]] double total_weight() const { return state_.factor.total_weight(); }

  /// Adds a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void add(const X& x, const Y& y, const W& weights = {}) {
    state_.add(layout(), x, y, weights);
  }

  /// Adds one observation, in O(d^2).
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void add_one(const X& x, const Y& y, const W& weights = {}) {
    state_.add_one(layout(), x, y, weights);
  }

  /// Adds the rows that another Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void merge(const Summary<OtherScalar, OtherInputs, OtherOutputs>& other) {
    detail::check_same_shape("the other summary", other.inputs(), other.outputs(), layout());
    state_.merge(layout(), other.state());
  }

  /// The Summary of the same rows with only these inputs, in this order.
  [[nodiscard]] Summary<Scalar, Eigen::Dynamic, Outputs> select(
      const std::vector<Index>& columns) const {
    for (const Index column : columns) {
      detail::check_index("a selected column", column, inputs_);
    }
    Summary<Scalar, Eigen::Dynamic, Outputs> result(std::ssize(columns), outputs_);
    result.state_.merge({inputs_, outputs_, {std::ssize(columns), columns.data()}}, state_);
    return result;
  }

  // For the library's own use.
  Summary(Index inputs, detail::Accumulator<Eigen::Dynamic> state)
      : inputs_(detail::checked_dimension("inputs", inputs, 0, Inputs)),
        outputs_(
            detail::checked_dimension("outputs", state.factor.size() - 1 - inputs, 1, Outputs)),
        state_{std::move(state.factor), state.tally} {}
  [[nodiscard]] const State& state() const { return state_; }

 private:
  template <Real, int, int>
  friend class Summary;

  [[nodiscard]] detail::Layout layout() const {
    const Index inputs = Inputs == Eigen::Dynamic ? inputs_ : Inputs;
    return {inputs, Outputs == Eigen::Dynamic ? outputs_ : Outputs, {inputs}};
  }

  Index inputs_;
  Index outputs_;
  State state_;
};

}  // namespace linbayes
