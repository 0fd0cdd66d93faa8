#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <optional>

#include "linbayes/distributions/inverse_gamma.hpp"
#include "linbayes/tuning/maximize.hpp"
#include "linbayes/tuning/progress.hpp"
#include "linbayes/tuning/sweep.hpp"

namespace linbayes {

struct ArdOptions {
  Intercept intercept = Intercept::yes;
  std::optional<KnownNoise> noise = std::nullopt;  ///< Without it, the noise is integrated out.

  /// Maximise the evidence alone, with no prior on the number of inputs kept. That keeps about a
  /// third of the inputs that do not matter.
  bool plain_evidence = false;
  ProgressCallback progress = nullptr;
};

namespace detail {

/// The precisions that ARD chose, in the inputs' own units.
struct Relevances {
  Eigen::VectorXd precisions;
  double effective_parameters = 0;
  Index iterations = 0;
  bool converged = true;
};

/// The sequential search of Tipping and Faul (2003): always make the one change of a precision that
/// gains most. With v an input's prior share, p its pull, m outputs and f free rows, moving to v'
/// changes the log evidence by
///
///     (m / 2) log(v' / v) - (f / 2) log(1 + (v' - v) p),
///
/// or with known noise by (m / 2) log(v' / v) - (v' - v) p / 2.
class ArdSearch {
 public:
  /// The least precisions are in the inputs' own units.
  ArdSearch(const TuningData& data, const ArdOptions& options, const Eigen::VectorXd& least)
      : data_(data),
        options_(options),
        least_((least.array() > 0)
                   .select(least.array() / (data.count() * data.variances().array()), 0)),
        weakest_(1 / data.largest_prior_variance(data.unit_length_scales())),
        varying_(data.varying_inputs()),
        most_kept_(most_kept(data, options)),
        sweep_(data, options.noise ? std::optional(options.noise->variance()) : std::nullopt,
               most_kept_),
        without_inputs_(sweep_.log_evidence()) {}

  /// The better of two starts, since the one from no inputs can stall.
  Relevances run() {
    climb(!options_.plain_evidence, most_kept_ + 1);
    Relevances best = relevances();
    const double first_score = score();
    if (converged_) {
      start_large();
      climb(!options_.plain_evidence, most_kept_ + 1);
    }
    if (score() > first_score + 100 * tolerance + 100 * epsilon<> * std::abs(first_score)) {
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

  [[nodiscard]] Index kept() const { return std::ssize(sweep_.kept()); }

  /// The log evidence, plus log Beta(k + 1, d - k + 1): every number of inputs is equally likely.
  [[nodiscard]] double score() const {
    const auto k = static_cast<double>(kept());
    const double log_size_prior =
        log_gamma(k + 1) + log_gamma(static_cast<double>(varying_) - k + 1);
    return sweep_.log_evidence() + (options_.plain_evidence ? 0 : log_size_prior);
  }

  /// What the size prior charges for one input more than `count`. Past half of the inputs it would
  /// pay, but only an input that the evidence wants can be kept. The small fixed charge removes an
  /// input that no longer does anything.
  [[nodiscard]] double size_cost(Index count, bool sparse) const {
    const double odds = static_cast<double>(varying_ - count) / static_cast<double>(count + 1);
    return 2 * tolerance + (sparse && odds > 1 ? std::log(odds) : 0);
  }

  [[nodiscard]] double gain(const Sweep::Standing& standing, double prior_share) const {
    const double step = (prior_share - standing.prior_share) * standing.pull;
    const double misfit =
        options_.noise ? step : data_.free_rows() * std::log1p(std::max(step, epsilon<> - 1));
    return (static_cast<double>(data_.outputs()) * std::log(prior_share / standing.prior_share) -
            misfit) /
           2;
  }

  /// The best precision for this input, by the evidence alone.
  [[nodiscard]] Move optimum(Index input) const {
    const Sweep::Standing standing = sweep_.standing(input);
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
    for (Index input = 0; input < data_.inputs() && kept() < most_kept_; ++input) {
      const double pull = sweep_.is_kept(input) ? 0 : sweep_.standing(input).pull;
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
    for (const Index input : sweep_.kept()) {
      Move move = optimum(input);
      move.merit = move.gain;
      const double removal = gain(sweep_.standing(input), 1);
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
    const Eigen::VectorXd before = sweep_.precisions();
    const double evidence_before = sweep_.log_evidence();
    Eigen::VectorXd after = before;
    for (const Index input : sweep_.kept()) {
      const double best = optimum(input).precision;
      after[input] = may_prune || is_finite(best) ? best : before[input];
    }
    sweep_.reset(after);
    const bool gained = sweep_.log_evidence() > evidence_before + tolerance;
    if (!gained && !may_prune) {
      sweep_.reset(before);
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
        if (sweep_.is_fresh()) {
          return;
        }
        sweep_.reset(sweep_.precisions());
        if (score() <= confirmed + tolerance) {
          return;
        }
        confirmed = score();
        continue;
      }
      const bool is_adjustment = sweep_.is_kept(move.input) && is_finite(move.precision);
      if (together_gains && is_adjustment && unsettled > 4 + sweep_.rank() / 4) {
        together_gains = move_together(false);
      } else {
        sweep_.change(move.input, move.precision, move.gain);
      }
      count_iteration();
    }
  }

  void count_iteration() {
    ++iterations_;
    converged_ =
        iterations_ < 10'000 + 200 * most_kept_ &&
        (!options_.progress ||
         options_.progress({iterations_, kept(), sweep_.log_evidence() - without_inputs_}));
  }

  /// Least squares on all inputs, or on wide data the best n / 5 by the evidence alone.
  void start_large() {
    if (data_.is_wide()) {
      climb(false, static_cast<Index>(data_.count() / 5));
      return;
    }
    constexpr double nearly_flat = 1e-20;
    sweep_.reset((data_.variances().array() > 0)
                     .select(least_.array().max(std::max(nearly_flat, weakest_)),
                             Eigen::ArrayXd::Constant(data_.inputs(), infinity)));
    move_together(true);
  }

  [[nodiscard]] Relevances relevances() const {
    Relevances result{sweep_.precisions()};
    for (const Index input : sweep_.kept()) {
      result.effective_parameters += 1 - sweep_.standing(input).prior_share;
      result.precisions[input] *= data_.count() * data_.variances()[input];
    }
    return result;
  }

  const TuningData& data_;
  const ArdOptions& options_;
  Eigen::VectorXd least_;  ///< For inputs of unit length.
  double weakest_;         ///< The least precision of any input.
  Index varying_;
  Index most_kept_;
  Sweep sweep_;
  double without_inputs_;
  Index iterations_ = 0;
  bool converged_ = true;
};

inline Relevances find_relevances(const TuningData& data, const ArdOptions& options,
                                  const Eigen::VectorXd& least_precisions) {
  data.check_no_input_underflowed();
  if (data.varying_inputs() == 0 || data.has_constant_output()) {
    return {Eigen::VectorXd::Constant(data.inputs(), infinity)};
  }
  return ArdSearch(data, options, least_precisions).run();
}

}  // namespace detail
}  // namespace linbayes
