#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"

namespace linbayes {

/// The last `length` rows of a stream. Nothing is ever subtracted, so it equals a fresh fit of
/// those rows however wild the ones that have left. A push costs O(d^2), amortised, at any length.
///
/// It is a queue of two stacks. New rows join one Summary. When the old rows run out, the new ones
/// become old, and are summarised from the newest back, with a copy kept after every d rows or so.
template <Real Scalar = double, int Inputs = Eigen::Dynamic, int Outputs = 1>
class Window {
 public:
  /// For the library's own use. A row is its inputs, outputs and weight, and 1 if that is a count.
  struct Stacks {
    std::vector<double> old_rows;  ///< Newest first.
    std::vector<double> new_rows;  ///< Oldest first.
    Summary<Scalar, Inputs, Outputs> of_new_rows;
  };

  /// `outputs` is needed only where neither the type nor the prior gives their number.
  Window(Index length, const Prior<Scalar, Inputs, Outputs>& prior, Index outputs = 0)
      : Window(length, prior, Stacks{{}, {}, Sum(prior.inputs(), prior.checked_outputs(outputs))}) {
  }

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index inputs() const { return stacks_.of_new_rows.inputs(); }
  [[nodiscard]] Index outputs() const { return stacks_.of_new_rows.outputs(); }
  [[nodiscard]] const Prior<Scalar, Inputs, Outputs>& prior() const { return prior_; }

  /// How many rows it holds.
  [[nodiscard]] Index size() const { return rows_in(stacks_.old_rows) + rows_in(stacks_.new_rows); }

  /// Adds an observation, and drops the oldest if it is full. A row of weight 0 takes its turn, and
  /// so can stand for a missing reading.
  template <detail::RowOf<Inputs> X, detail::RowOf<Outputs> Y, RowWeights W = Unweighted>
  void push(const X& x, const Y& y, const W& weights = {}) {
    detail::check_size("x", x, inputs());
    detail::check_size("y", y, outputs());
    detail::Scratch row(width());
    detail::copy_values(x, detail::Selection{inputs()}, row.data());
    detail::copy_values(y, detail::Selection{outputs()}, row.data() + inputs());
    row.data()[width() - 2] = detail::checked_weight(weights);
    row.data()[width() - 1] = W::kind == detail::WeightKind::count ? 1 : 0;
    add_row(stacks_.of_new_rows, row.data());
    stacks_.new_rows.insert(stacks_.new_rows.end(), row.data(), row.data() + width());
    if (size() > length_) {
      if (stacks_.old_rows.empty()) {
        turn_over();
      }
      stacks_.old_rows.resize(stacks_.old_rows.size() - static_cast<std::size_t>(width()));
    }
  }

  /// The Summary of its rows, in O(d^3), for any tuner.
  [[nodiscard]] Summary<Scalar, Inputs, Outputs> summary() const {
    const Index old_rows = rows_in(stacks_.old_rows);
    Sum result = checkpoints_[static_cast<std::size_t>(old_rows / spacing())];
    for (Index i = detail::round_down(old_rows, spacing()); i < old_rows; ++i) {
      add_row(result, stacks_.old_rows.data() + i * width());
    }
    result.merge(stacks_.of_new_rows);
    return result;
  }

  /// The fit of its rows under its prior, in O(d^3).
  [[nodiscard]] Posterior<Scalar, Inputs, Outputs> posterior() const { return {prior_, summary()}; }

  // For the library's own use.
  Window(Index length, Prior<Scalar, Inputs, Outputs> prior, Stacks stacks)
      : length_(detail::checked_count("rows in a window", length, 1, Eigen::Dynamic)),
        prior_(std::move(prior)),
        stacks_(std::move(stacks)),
        checkpoints_{Sum(inputs(), outputs())} {
    summarize_old_rows();
  }
  [[nodiscard]] const Stacks& stacks() const { return stacks_; }

 private:
  using Sum = Summary<Scalar, Inputs, Outputs>;

  [[nodiscard]] Index width() const { return inputs() + outputs() + 2; }
  [[nodiscard]] Index rows_in(const std::vector<double>& stack) const {
    return std::ssize(stack) / width();
  }

  /// So that the checkpoints take about as much memory as the rows.
  [[nodiscard]] Index spacing() const { return width() + 8; }

  void add_row(Sum& sum, const double* row) const {
    const detail::ConstVectorMap x(row, inputs());
    const detail::ConstVectorMap y(row + inputs(), outputs());
    const double weight = row[width() - 2];
    if (row[width() - 1] != 0 || weight == 1) {
      sum.add_one(x, y, count_weights(weight));
    } else {
      sum.add_one(x, y, precision_weights(weight));
    }
  }

  void turn_over() {
    for (auto end = stacks_.new_rows.end(); end != stacks_.new_rows.begin(); end -= width()) {
      stacks_.old_rows.insert(stacks_.old_rows.end(), end - width(), end);
    }
    stacks_.new_rows.clear();
    stacks_.of_new_rows = checkpoints_.front();
    summarize_old_rows();
  }

  void summarize_old_rows() {
    const auto count = static_cast<std::size_t>(1 + rows_in(stacks_.old_rows) / spacing());
    checkpoints_.resize(count, stacks_.of_new_rows);
    const double* row = stacks_.old_rows.data();
    for (std::size_t k = 1; k < count; ++k) {
      checkpoints_[k] = checkpoints_[k - 1];
      for (Index i = 0; i < spacing(); ++i, row += width()) {
        add_row(checkpoints_[k], row);
      }
    }
  }

  Index length_;
  Prior<Scalar, Inputs, Outputs> prior_;
  Stacks stacks_;
  std::vector<Sum> checkpoints_;  ///< Entry k holds the first k * spacing() of the old rows.
};

}  // namespace linbayes
