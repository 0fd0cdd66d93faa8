#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "linbayes/detail/tuning/results.hpp"
#include "linbayes/detail/tuning/running_evidence.hpp"

namespace linbayes::detail {

/// The sequential search of Tipping and Faul (2003): always make the one change of a precision that
/// gains most. With v an input's prior share and p its pull, moving to v' multiplies the
/// determinant of the coefficients' precision, over the prior's, by v / v'. It multiplies an
/// unknown noise's misfit by 1 + (v' - v) p, or adds (v' - v) p to a known one's. Inputs are
/// counted among those of the root.
class ArdSearch {
 public:
  /// The least precisions are in the inputs' own units.
  ArdSearch(const TuningData& data, const ArdOptions& options, const Vector& least)
      : data_(data),
        options_(options),
        inputs_(data.root_inputs()),
        rule_(data.evidence_rule(options.noise.has_value())),
        least_(inputs_.count),
        weakest_(1 / data.largest_prior_variance(data.unit_length_scales())),
        varying_(data.varying_inputs()),
        most_kept_(most_kept(data, options)),
        evidence_(data, options.noise ? std::optional(options.noise->variance()) : std::nullopt,
                  most_kept_),
        without_inputs_(evidence_.log_evidence()) {
    for (Index input = 0; input < inputs_.count; ++input) {
      least_[input] = least[inputs_[input]] > 0 ? least[inputs_[input]] / squares(input) : 0;
    }
  }

  /// The better of two starts, since the one from no inputs can stall.
  Relevances run() {
    climb(!options_.plain_evidence, most_kept_ + 1);
    Relevances best = relevances();
    const double first_score = score();
    if (converged_) {
      start_large();
      climb(!options_.plain_evidence, most_kept_ + 1);
    }
    if (score() > first_score + 100 * tolerance + rounding_bound<> * std::abs(first_score)) {
      best = relevances();
    }
    best.iterations = iterations_;
    best.converged = converged_;
    return best;
  }

 private:
  /// In nats, so it has no unit.
  static constexpr double tolerance = 1e-8;

  struct Move {
    Index input = 0;
    double precision = infinity;
    double gain = 0;   ///< In log evidence.
    double merit = 0;  ///< The gain, less the cost of the change in size.
  };

  /// Wide data can be fitted exactly, so half of their rows are left for an unknown noise.
  static Index most_kept(const TuningData& data, const ArdOptions& options) {
    const double rows = options.noise ? data.free_rows() : data.free_rows() / 2;
    return data.is_wide() ? std::min(data.varying_inputs(), static_cast<Index>(rows))
                          : data.varying_inputs();
  }

  [[nodiscard]] double squares(Index input) const {
    return data_.count() * data_.variances()[inputs_[input]];
  }
  [[nodiscard]] Index kept() const { return std::ssize(evidence_.kept()); }

  /// The log evidence, plus log Beta(k + 1, d - k + 1): every number of inputs is equally likely.
  [[nodiscard]] double score() const {
    const auto k = static_cast<double>(kept());
    const double log_size_prior =
        log_gamma(k + 1) + log_gamma(static_cast<double>(varying_) - k + 1);
    return evidence_.log_evidence() + (options_.plain_evidence ? 0 : log_size_prior);
  }

  /// What the size prior charges for one input more than `count`. Past half of the inputs it would
  /// pay, but only an input that the evidence wants can be kept. The small fixed charge removes an
  /// input that no longer does anything.
  [[nodiscard]] double size_cost(Index count, bool sparse) const {
    const double odds = static_cast<double>(varying_ - count) / static_cast<double>(count + 1);
    return 2 * tolerance + (sparse && odds > 1 ? std::log(odds) : 0);
  }

  [[nodiscard]] double gain(const RunningEvidence::Standing& standing, double prior_share) const {
    const double step = (prior_share - standing.prior_share) * standing.pull;
    return rule_(std::log(standing.prior_share / prior_share),
                 options_.noise ? step : std::log1p(std::max(step, epsilon<> - 1)));
  }

  /// The best precision for this input, by the evidence alone. The gain's slope in v' is 0 where
  /// v' = outputs / demand, and the precision is resolution * v' / (1 - v').
  [[nodiscard]] Move optimum(Index input) const {
    const RunningEvidence::Standing standing = evidence_.standing(input);
    const auto outputs = static_cast<double>(data_.outputs());
    // A misfit that would all but vanish is not resolved yet, so it is approached in stages.
    const double left = std::max(1 - standing.prior_share * standing.pull, 1e-8);
    const double demand =
        options_.noise ? standing.pull : standing.pull * (data_.free_rows() - outputs) / left;
    if (demand <= outputs) {
      return {input, infinity, gain(standing, 1)};
    }
    const double precision =
        std::max({standing.resolution * outputs / (demand - outputs), least_[input], weakest_});
    return {input, precision, gain(standing, precision / (precision + standing.resolution))};
  }

  /// Of inputs that tie to rounding, the first is taken, so that units do not decide. The
  /// strongest pull gains most, unless its precision is held at its least.
  [[nodiscard]] Move best_addition(bool sparse) const {
    Move held;
    Index strongest = -1;
    double strongest_pull = 0;
    for (Index input = 0; input < inputs_.count && kept() < most_kept_; ++input) {
      const double pull = evidence_.is_kept(input) ? 0 : evidence_.standing(input).pull;
      if (pull <= strongest_pull * (1 + 1e-9)) {
        continue;
      }
      if (least_[input] == 0) {
        strongest = input;
        strongest_pull = pull;
      } else if (const Move own = optimum(input); own.gain > held.gain * (1 + 1e-9)) {
        held = own;
      }
    }
    Move move = strongest < 0 ? Move() : optimum(strongest);
    move = held.gain > move.gain ? held : move;
    move.merit = move.gain - size_cost(kept(), sparse);
    return move;
  }

  /// Also counts the kept inputs whose precisions are not yet at their best.
  [[nodiscard]] Move best_move(bool sparse, Index& unsettled) const {
    Move best = best_addition(sparse);
    const double refund = kept() > 0 ? size_cost(kept() - 1, sparse) : 0;
    for (const Index input : evidence_.kept()) {
      Move move = optimum(input);
      move.merit = move.gain;
      const double removal = gain(evidence_.standing(input), 1);
      if (removal + refund > move.merit) {
        move = {input, infinity, removal, removal + refund};
      }
      unsettled += is_finite(move.precision) && move.merit > tolerance ? 1 : 0;
      best = move.merit > best.merit ? move : best;
    }
    return best;
  }

  /// Gives every kept input its best precision at once, and says whether that gained.
  bool move_together(bool may_prune) {
    const Vector before = evidence_.precisions();
    const double evidence_before = evidence_.log_evidence();
    Vector after = before;
    for (const Index input : evidence_.kept()) {
      const double best = optimum(input).precision;
      after[input] = may_prune || is_finite(best) ? best : before[input];
    }
    evidence_.reset(after);
    const bool gained = evidence_.log_evidence() > evidence_before + tolerance;
    if (!gained && !may_prune) {
      evidence_.reset(before);
    }
    return gained;
  }

  /// Moves until nothing gains, or `enough` inputs are kept.
  void climb(bool sparse, Index enough) {
    bool together_gains = true;
    double confirmed = -infinity;
    while (converged_ && kept() < enough) {
      Index unsettled = 0;
      const Move move = best_move(sparse, unsettled);
      if (move.merit <= tolerance) {
        // Confirm on accurate numbers. No gain since the last time means that rounding is left.
        if (evidence_.is_fresh()) {
          return;
        }
        evidence_.reset(evidence_.precisions());
        if (score() <= confirmed + tolerance) {
          return;
        }
        confirmed = score();
        continue;
      }
      const bool is_adjustment = evidence_.is_kept(move.input) && is_finite(move.precision);
      if (together_gains && is_adjustment && unsettled > 4 + evidence_.rank() / 4) {
        together_gains = move_together(false);
      } else {
        evidence_.change(move.input, move.precision, move.gain);
      }
      count_iteration();
    }
  }

  void count_iteration() {
    ++iterations_;
    converged_ =
        iterations_ < 10'000 + 200 * most_kept_ &&
        (!options_.progress ||
         options_.progress({iterations_, kept(), evidence_.log_evidence() - without_inputs_}));
  }

  /// Least squares on all inputs, or on wide data the best n / 5 by the evidence alone.
  void start_large() {
    if (data_.is_wide()) {
      climb(false, static_cast<Index>(data_.count() / 5));
      return;
    }
    constexpr double nearly_flat = 1e-20;
    Vector precisions(inputs_.count);
    for (Index input = 0; input < inputs_.count; ++input) {
      precisions[input] =
          squares(input) > 0 ? std::max({least_[input], nearly_flat, weakest_}) : infinity;
    }
    evidence_.reset(precisions);
    move_together(true);
  }

  [[nodiscard]] Relevances relevances() const {
    Relevances result{Vector(data_.inputs(), infinity)};
    for (const Index input : evidence_.kept()) {
      result.effective_parameters += 1 - evidence_.standing(input).prior_share;
      result.precisions[inputs_[input]] = evidence_.precisions()[input] * squares(input);
    }
    return result;
  }

  const TuningData& data_;
  const ArdOptions& options_;
  Selection inputs_;
  EvidenceRule rule_;
  Vector least_;    ///< For inputs of unit length.
  double weakest_;  ///< The least precision of any input.
  Index varying_;
  Index most_kept_;
  RunningEvidence evidence_;
  double without_inputs_;
  Index iterations_ = 0;
  bool converged_ = true;
};

}  // namespace linbayes::detail
