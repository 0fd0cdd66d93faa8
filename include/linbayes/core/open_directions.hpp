#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/core/accumulator.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/detail/rank.hpp"

namespace linbayes::detail {

/// What a posterior remembers of the directions that its rows have not settled.
struct Unsettled {
  bool has_flat = true;            ///< One in which the prior is flat, which makes it improper.
  double next_scan = 0;            ///< The Tally's roundings at which to look again.
  std::vector<Index> asleep = {};  ///< The prior's dormant columns that have still not varied.
};

/// Keeps rounding errors out of a posterior's factor. A direction at rounding level is left to the
/// prior: to its precision, or to a dormant column's stand-in, or to nothing if it is flat.
/// Nothing here allocates after construction.
template <int Columns>
class OpenDirections {
 public:
  using State = Accumulator<Columns>;

  OpenDirections(Unsettled unsettled, Index size) : unsettled_(std::move(unsettled)), scan_(size) {}

  [[nodiscard]] const Unsettled& unsettled() const { return unsettled_; }

  /// Calls `change`, with the sleeping columns flat. Returns how many of them it woke.
  template <std::invocable Change>
  Index wake_by(State& state, const CoefficientPrior& prior, const Change& change) {
    std::vector<Index>& asleep = unsettled_.asleep;
    const Lifted lifted(state.factor, prior, asleep);
    const double roundings = state.tally.roundings;
    const double weight = state.factor.total_weight();
    change();
    const auto is_touched = [&](Index j) { return !is_zero(state.factor.pivot(j)); };
    if (std::ranges::none_of(asleep, is_touched)) {
      return 0;
    }
    // Earlier rows' errors have been dropped, so only the new rows' count, with a margin of 4.
    const auto new_share = [](double before, double now) {
      return now > before ? 1 - before / now : 0;
    };
    const double share = std::max(new_share(roundings, state.tally.roundings),
                                  new_share(weight, state.factor.total_weight()));
    scan_.take_all_errors(state.factor, state.tally.roundings,
                          share > 0 ? std::min(16 * share, 1.0) : 1);
    scan_.for_each_pivot(state.factor, asleep.back() + 1, [&](Index j, double error) {
      if (scan_.is_lost(state.factor.pivot(j), error) && std::ranges::binary_search(asleep, j)) {
        scan_.drop(state.factor, j);
      }
      return true;
    });
    return static_cast<Index>(std::erase_if(asleep, is_touched));
  }

  /// Whether new rows call for a review. Errors grow slowly unless a row is `surprising`.
  [[nodiscard]] bool is_due(const State& state, bool surprising) const {
    return surprising || unsettled_.has_flat || state.tally.roundings >= unsettled_.next_scan;
  }

  /// Forgetting has floors of its own, and never makes a posterior improper again.
  void review(State& state, const CoefficientPrior& prior, bool has_forgotten) {
    if (unsettled_.has_flat || !has_forgotten) {
      unsettled_.has_flat = first_flat(state, prior).has_value();
    }
    const bool dropped = !unsettled_.has_flat && drop_drift(state, prior);
    unsettled_.next_scan = dropped ? 0 : 1.25 * state.tally.roundings;
  }

  /// The first column of [1 X] in which the prior is flat and the rows say nothing.
  [[nodiscard]] std::optional<Index> first_flat(const State& state, const CoefficientPrior& prior) {
    if (prior.intercept == Intercept::yes && state.factor.total_weight() == 0) {
      return 0;
    }
    if (prior.has_proper_slopes()) {
      return std::nullopt;
    }
    scan_.take_all_errors(state.factor, state.tally.roundings);
    return scan_.first_lost(state.factor, prior.size(),
                            [&](Index j) { return j > 0 && prior.pivots[j] == 0; });
  }

 private:
  /// A sleeping column's row of the factor holds its stand-in precision and nothing else, so that
  /// can be taken out, and put back, exactly.
  class Lifted {
   public:
    Lifted(Factor<Columns>& factor, const CoefficientPrior& prior, const std::vector<Index>& asleep)
        : factor_(factor), prior_(prior), asleep_(asleep) {
      for (const Index j : asleep_) {
        factor_.view().pivots[j] = 0;
      }
    }
    Lifted(const Lifted&) = delete;
    Lifted(Lifted&&) = delete;
    Lifted& operator=(const Lifted&) = delete;
    Lifted& operator=(Lifted&&) = delete;
    ~Lifted() {
      for (const Index j : asleep_) {
        factor_.view().pivots[j] = prior_.pivots[j];
      }
    }

   private:
    Factor<Columns>& factor_;
    const CoefficientPrior& prior_;
    const std::vector<Index>& asleep_;
  };

  /// Under a proper prior the data are taken as exact, but a prior can be too weak to hold a
  /// direction against the errors of arithmetic. Its precision then takes their place. That is
  /// raised above the errors of predicting, if it can be and still be negligible. With fewer rows
  /// than columns, rotations leave no such errors.
  bool drop_drift(State& state, const CoefficientPrior& prior) {
    constexpr double negligible_precision = 1e-8;
    if (state.tally.count < static_cast<double>(prior.size()) ||
        prior.pivots.tail(prior.size() - 1).isZero(0) ||
        !scan_.take_drift(state.factor, prior.size(), state.tally.roundings)) {
      return false;
    }
    bool dropped = false;
    scan_.for_each_pivot(state.factor, prior.size(), [&](Index j, double error) {
      if (prior.pivots[j] > 0 && scan_.is_lost(state.factor.pivot(j), error)) {
        scan_.drop(state.factor, j);
        const double raised =
            is_below(1e8 * error, negligible_precision) ? 1e8 * error : negligible_precision;
        state.factor.view().pivots[j] = std::max(prior.pivots[j], raised);
        dropped = true;
      }
      return true;
    });
    return dropped;
  }

  Unsettled unsettled_;
  RankScan<inline_columns(Columns)> scan_;
};

}  // namespace linbayes::detail
