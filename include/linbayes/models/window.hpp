#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/detail/models/window_stacks.hpp"

namespace linbayes {

/// The last `length` rows of a stream. Nothing is ever subtracted, so it equals a fresh fit of
/// those rows however wild the ones that have left. A push costs O(d^2), amortised, at any length.
///
/// It is a queue of two stacks. New rows join one Summary. When the old rows run out, the new ones
/// become old, and are summarised from the newest back, with a copy kept after every d rows or so.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Window {
 public:
  /// `outputs` is needed only where neither the type nor the prior gives their number.
  Window(Index length, const Prior<Scalar, Inputs, Outputs>& prior, Index outputs = 0)
      : Window(length, prior,
               Stacks{{}, {}, Sum(prior.inputs(), detail::checked_outputs(prior, outputs))}) {}

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index inputs() const { return stacks().of_new_rows.inputs(); }
  [[nodiscard]] Index outputs() const { return stacks().of_new_rows.outputs(); }
  [[nodiscard]] const Prior<Scalar, Inputs, Outputs>& prior() const& { return prior_; }
  [[nodiscard]] Prior<Scalar, Inputs, Outputs> prior() const&& { return prior_; }

  /// How many rows it holds.
  [[nodiscard]] Index size() const {
    return rows_in(stacks().old_rows) + rows_in(stacks().new_rows);
  }

  /// Adds an observation, and drops the oldest if it is full. A row of weight 0 takes its turn, and
  /// so can stand for a missing reading.
  template <detail::RowOf<Inputs> X = detail::Braces, detail::RowOf<Outputs> Y = detail::Braces,
            RowWeights W = Unweighted>
  void push(const X& x, const Y& y, const W& weights = {}) {
    detail::check_size("x", x, inputs());
    detail::check_size("y", y, outputs());
    detail::Scratch row(width());
    detail::with_memory(
        detail::Need::of(2 * size() + 2, width()) +
            detail::Access::state(stacks().of_new_rows).peak(1),
        [&] {
          detail::copy_values(x, detail::Selection{inputs()}, row.data());
          detail::copy_values(y, detail::Selection{outputs()}, row.data() + inputs());
          row.data()[width() - 2] = detail::checked_weight(weights);
          row.data()[width() - 1] = (W::kind == detail::WeightKind::count ? detail::counted : 0) |
                                    (detail::extra_rounding<X>() > 0 ? detail::float_inputs : 0) |
                                    (detail::extra_rounding<Y>() > 0 ? detail::float_outputs : 0);
          push_row(row.data());
        });
  }

  /// The Summary of its rows, in O(d^3), for any tuner.
  [[nodiscard]] Summary<Scalar, Inputs, Outputs> summary() const {
    const Index old_rows = rows_in(stacks().old_rows);
    Sum result = state_->checkpoints[static_cast<std::size_t>(old_rows / spacing())];
    for (Index i = detail::round_down(old_rows, spacing()); i < old_rows; ++i) {
      add_row(result, stacks().old_rows.data() + i * width());
    }
    result.merge(stacks().of_new_rows);
    return result;
  }

  /// The fit of its rows under its prior, in O(d^3).
  [[nodiscard]] Posterior<Scalar, Inputs, Outputs> posterior() const { return {prior_, summary()}; }

 private:
  friend detail::Access;

  using Sum = Summary<Scalar, Inputs, Outputs>;
  using Stacks = detail::WindowStacks<Sum>;

  Window(Index length, const Prior<Scalar, Inputs, Outputs>& prior, Stacks all_stacks)
      : state_(Queue{std::move(all_stacks), {}}),
        length_(detail::checked_count("rows in a window", length, 1)),
        prior_(prior) {
    state_->checkpoints =
        detail::with_memory(state_->footprint(), [this] { return summarize(stacks().old_rows); });
  }
  [[nodiscard]] const Stacks& stacks() const { return state_->stacks; }

  struct Queue {
    Stacks stacks;
    std::vector<Sum> checkpoints;  ///< Entry k holds the first k * spacing() of the old rows.

    [[nodiscard]] detail::Need footprint() const {
      return detail::Need::of(std::ssize(stacks.old_rows) + std::ssize(stacks.new_rows)) +
             static_cast<double>(1 + checkpoints.size()) *
                 detail::Access::state(stacks.of_new_rows).footprint();
    }
  };

  [[nodiscard]] Index width() const { return inputs() + outputs() + 2; }
  [[nodiscard]] Index rows_in(const std::vector<double>& stack) const {
    return std::ssize(stack) / width();
  }

  /// So that the checkpoints take about as much memory as the rows.
  [[nodiscard]] Index spacing() const { return width() + 8; }

  void add_row(Sum& sum, const double* row) const {
    const Eigen::Map<const Eigen::VectorXd> x(row, inputs());
    const Eigen::Map<const Eigen::VectorXd> y(row + inputs(), outputs());
    const double weight = row[width() - 2];
    const auto marks = static_cast<unsigned>(row[width() - 1]);
    const auto rounding = [marks](detail::RowMark mark) {
      return (marks & mark) != 0 ? detail::rounding_of<float> : 0;
    };
    // A weight of 1 means the same as either kind, and a count takes no logarithm.
    const bool is_count = (marks & detail::counted) != 0 || weight == 1;
    detail::add_one(detail::Access::state(sum), x, y,
                    {weight,
                     is_count ? detail::WeightKind::count : detail::WeightKind::precision,
                     {rounding(detail::float_inputs), rounding(detail::float_outputs)}});
  }

  /// All that can fail comes before the first change.
  void push_row(const double* row) {
    Stacks& own = state_->stacks;
    const auto step = static_cast<std::size_t>(width());
    if (size() == length_ && own.old_rows.empty()) {
      turn_over(row);
      return;
    }
    if (own.new_rows.size() + step > own.new_rows.capacity()) {
      own.new_rows.reserve(2 * own.new_rows.size() + step);
    }
    add_row(own.of_new_rows, row);
    own.new_rows.insert(own.new_rows.end(), row, row + width());
    if (size() > length_) {
      own.old_rows.resize(own.old_rows.size() - step);
    }
  }

  /// Makes this row and the new ones old, but for the oldest, which leaves.
  void turn_over(const double* row) {
    Stacks& own = state_->stacks;
    Sum empty = state_->checkpoints.front();
    Sum check = empty;
    add_row(check, row);
    std::vector<double> old_rows(row, row + width());
    old_rows.reserve(own.new_rows.size());
    for (auto end = own.new_rows.end(); end - width() != own.new_rows.begin(); end -= width()) {
      old_rows.insert(old_rows.end(), end - width(), end);
    }
    state_->checkpoints = summarize(old_rows);
    own.old_rows = std::move(old_rows);
    own.new_rows.clear();
    own.of_new_rows = std::move(empty);
  }

  /// The checkpoints of these old rows.
  [[nodiscard]] std::vector<Sum> summarize(const std::vector<double>& old_rows) const {
    const auto count = static_cast<std::size_t>(1 + rows_in(old_rows) / spacing());
    std::vector<Sum> checkpoints;
    checkpoints.reserve(count);
    checkpoints.emplace_back(inputs(), outputs());
    for (const double* row = old_rows.data(); checkpoints.size() < count;) {
      checkpoints.push_back(checkpoints.back());
      for (Index i = 0; i < spacing(); ++i, row += width()) {
        add_row(checkpoints.back(), row);
      }
    }
    return checkpoints;
  }

  detail::Owned<Queue> state_;  ///< First, since only its assignment can fail.
  Index length_;
  Prior<Scalar, Inputs, Outputs> prior_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
