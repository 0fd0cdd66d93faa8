#pragma once

#include <Eigen/Core>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/core/held_rows.hpp"
#include "linbayes/detail/lazy.hpp"

namespace linbayes {

/// All that the rows say about a linear model, in memory that grows only up to O(d^2).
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
        held_(Inputs == Eigen::Dynamic && detail::HeldRows::suit(0, inputs)
                  ? std::optional(detail::HeldRows(inputs, outputs))
                  : std::nullopt),
        state_{{held_ ? 0 : 1 + inputs + outputs, Intercept::yes}, {}} {}

  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }

  /// The number of rows of positive precision weight, plus the sum of all counts.
  [[nodiscard]] double count() const { return tally().count; }
  [[nodiscard]] double total_weight() const {
    return held_ ? held_->total_weight() : state_.factor.total_weight();
  }

  /// Adds a row of X and of y for each observation.
  template <detail::BatchOf<Inputs> X, detail::BatchOf<Outputs> Y, RowWeights W = Unweighted>
  void add(const X& x, const Y& y, const W& weights = {}) {
    detail::with_observations(layout(), x, y, weights,
                              [this](const detail::Rows& rows) { add(rows); });
  }

  /// Adds one observation, in O(d^2).
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void add_one(const X& x, const Y& y, const W& weights = {}) {
    if (held_rows() == nullptr) {
      state_.add_one(layout(), x, y, weights);
      return;
    }
    detail::check_size("x", x, inputs_);
    detail::check_size("y", y, outputs_);
    Eigen::MatrixXd row(1, inputs_ + outputs_);
    detail::copy_values(x, detail::Selection{inputs_}, row.data());
    detail::copy_values(y, detail::Selection{outputs_}, row.data() + inputs_);
    add(row.leftCols(inputs_), row.rightCols(outputs_), weights);
  }

  /// Adds the rows that another Summary has seen.
  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void merge(const Summary<OtherScalar, OtherInputs, OtherOutputs>& other) {
    detail::check_same_shape("the other summary", other.inputs(), other.outputs(), layout());
    if (static_cast<const void*>(&other) == this) {
      merge(Summary(*this), layout());
    } else {
      merge(other, layout());
    }
  }

  /// The Summary of the same rows with only these inputs, in this order.
  [[nodiscard]] Summary<Scalar, Eigen::Dynamic, Outputs> select(
      const std::vector<Index>& columns) const {
    for (const Index column : columns) {
      detail::check_index("a selected column", column, inputs_);
    }
    Summary<Scalar, Eigen::Dynamic, Outputs> result(std::ssize(columns), outputs_);
    result.merge(*this, {inputs_, outputs_, {std::ssize(columns), columns.data()}});
    return result;
  }

  // For the library's own use.
  Summary(Index inputs, const detail::Accumulator<Eigen::Dynamic>& state)
      : inputs_(detail::checked_dimension("inputs", inputs, 0, Inputs)),
        outputs_(
            detail::checked_dimension("outputs", state.factor.size() - 1 - inputs, 1, Outputs)),
        state_{state.factor, state.tally} {}
  explicit Summary(detail::HeldRows rows) : Summary(rows.inputs(), rows.outputs()) {
    if (held_) {
      held_ = std::move(rows);
    } else {
      rows.add_to(state_, {inputs_});
    }
  }

  [[nodiscard]] const detail::Tally& tally() const { return held_ ? held_->tally() : state_.tally; }

  /// Null unless the rows are so few beside the inputs that they are kept as they came.
  [[nodiscard]] const detail::HeldRows* held_rows() const {
    return Inputs == Eigen::Dynamic && held_ ? &*held_ : nullptr;
  }

  /// As a factor. For held rows, that takes O(d^2) memory.
  [[nodiscard]] const State& state() const {
    return held_rows() != nullptr ? factored_.get([this] { return factor_held(); }) : state_;
  }

  /// Adds the rows to a state whose inputs are `layout.kept` of those here.
  template <int Columns>
  void add_to(detail::Accumulator<Columns>& state, const detail::Layout& layout) const {
    if (held_rows() != nullptr) {
      held_rows()->add_to(state, layout.kept);
    } else {
      state.merge(layout, state_);
    }
  }

 private:
  template <Real, int, int>
  friend class Summary;

  [[nodiscard]] detail::Layout layout() const {
    const Index inputs = Inputs == Eigen::Dynamic ? inputs_ : Inputs;
    return {inputs, Outputs == Eigen::Dynamic ? outputs_ : Outputs, {inputs}};
  }

  [[nodiscard]] State factor_held() const {
    State state{{1 + inputs_ + outputs_, Intercept::yes}, {}};
    add_to(state, layout());
    return state;
  }

  /// The held rows, if they would still be few with this many more.
  [[nodiscard]] detail::HeldRows* room_for(Index rows) {
    factored_.clear();
    return Inputs == Eigen::Dynamic && held_ &&
                   detail::HeldRows::suit(held_->size() + rows, inputs_)
               ? &*held_
               : nullptr;
  }

  template <std::invocable<State&> Change>
  void change_factor(Change change) {
    if (held_rows() == nullptr) {
      change(state_);
      return;
    }
    State next = factor_held();
    change(next);
    state_ = std::move(next);
    held_.reset();
    factored_.clear();
  }

  void add(const detail::Rows& rows) {
    if (detail::HeldRows* const held = room_for(rows.size())) {
      held->add(rows);
    } else {
      change_factor([&](State& state) { state.add(rows); });
    }
  }

  template <class Other>
  void merge(const Other& other, const detail::Layout& layout) {
    const detail::HeldRows* const theirs = other.held_rows();
    if (detail::HeldRows* const held = theirs != nullptr ? room_for(theirs->size()) : nullptr) {
      held->add(*theirs, layout.kept);
    } else {
      change_factor([&](State& state) { other.add_to(state, layout); });
    }
  }

  Index inputs_;
  Index outputs_;
  std::optional<detail::HeldRows> held_;
  State state_;  ///< Of no columns while rows are held.
  detail::Lazy<State> factored_;
};

}  // namespace linbayes
