#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "linbayes/detail/tuning/close_pairs.hpp"
#include "linbayes/detail/tuning/shared_variance.hpp"
#include "linbayes/detail/tuning/slope_fits.hpp"
#include "linbayes/detail/tuning/twins.hpp"

namespace linbayes::detail {

/// Finds a prior variance t_k for each of K terms. A term is one input, or a group that shares a
/// unit, scaled to a total variance of 1. With the noise integrated out, it climbs
///
///     log evidence - (nu / 2) sum_k [log(t_k / tau) + tau / t_k]
///                  + log(snr / (1 + snr)) - w log(1 + K tau + z) + a log(c / (1 + 3 c)).
///
/// The sum is an inverse-gamma prior on each t_k, so slopes are a priori Student-t: terms share a
/// level tau, and a strong one escapes it. snr is the sum of the t_k, and its term keeps them from
/// vanishing. The next keeps the level from taking the noise for signal. It leaves out terms that
/// have escaped, which would hide the level.
///
/// On collinear inputs the prior covariance also has c (X'X)^-1, which explains z = c d / n. That
/// lets a signal be found in a direction in which the inputs barely vary, and the last term keeps
/// that possible. With few spare rows it would blur every slope, and ClosePairs serves instead.
///
/// A faint curve would be smoothed flat, and its band with it. So each term of many functions
/// also adds log(t_k) / 4.
///
/// Each step sets a variance to itself times the positive part of the objective's slope, over the
/// negative part (MacKay 1992).
class TermSearch {
 public:
  /// `terms` gives each of the root's inputs its term, or -1. They are scaled by `scales`.
  TermSearch(const TuningData& data, const Vector& scales, Indices terms, const InputUnits& units,
             const UnitGroups& groups)
      : data_(data),
        fits_(data, scales, groups),
        terms_(std::move(terms)),
        curves_(units.curves),
        variances_(units.term_count),
        columns_(std::ssize(terms_)),
        sums_(2 * units.term_count),
        largest_(data.largest_prior_variance(scales)),
        outputs_(static_cast<double>(data.outputs())),
        nu_(0.7 + 2.5 * std::min(1.0, static_cast<double>(units.term_count) / data.count())),
        is_collinear_(data.is_collinear()),
        has_zellner_(is_collinear_ && groups.empty() && has_rows_for_zellner(data)) {}

  /// Whether the inputs are nearly orthogonal. Then least squares is a good start, and one slope's
  /// prior hardly changes what the data say of another.
  [[nodiscard]] bool is_loosely_coupled() const {
    return !is_collinear_ && data_.has_full_rank() &&
           data_.free_rows() >= 4 * static_cast<double>(data_.rank()) &&
           data_.log_correlation_determinant() > -0.15 * static_cast<double>(data_.rank());
  }

  [[nodiscard]] bool has_level_blocks() const { return fits_.has_level_blocks(); }

  /// So each fit can serve many steps, and the first is often enough.
  void climb_from_least_squares() {
    fit_ = fits_.least_squares();
    Vector shares(columns_.size());  // The prior's, in that fit.
    double level = 0;
    for (Index j = 0; j < columns_.size(); ++j) {
      level +=
          fit_.resolutions[j] > 0 ? (fit_.strengths[j] / outputs_ + 1) / fit_.resolutions[j] : 0;
    }
    start(level / static_cast<double>(data_.rank()), data_.rank());
    const double coupling =
        -2 * data_.log_correlation_determinant() / static_cast<double>(data_.rank());
    for (int fits = 1;; ++fits) {
      for (int steps = 0; steps < most_steps && step(&shares) > tolerance; ++steps) {
      }
      // By about this many of its standard errors, each estimate has been moved by the others.
      double moved = 0;
      for (Index j = 0; j < columns_.size(); ++j) {
        const double share = prior_share(j);
        moved += square(share - std::exchange(shares[j], share)) * fit_.strengths[j];
      }
      if (fits == most_steps || coupling * moved < 0.02 * static_cast<double>(data_.rank())) {
        return;
      }
      fit_ = fits_.under(columns_, 0);
    }
  }

  /// From one variance for all inputs, with a fit for every few steps.
  LINBAYES_COLD void climb_from(double variance, Index rank) {
    start(variance, rank);
    reversals_ = sizes_ = Vector(variances_.size());
    for (const Index term : terms_) {
      sizes_[std::max<Index>(term, 0)] += term >= 0 ? 1 : 0;
    }
    if (has_zellner_) {
      c_ = std::min(std::max(variance * data_.count(), data_.mean_square_ratio()) / 2, largest_);
    }
    climb();
    if (!has_zellner_ && (is_collinear_ || !data_.has_full_rank()) &&
        ClosePairs::suit(columns_.size(), data_.free_rows(), rank_)) {
      release_close_pairs();
    }
  }

  /// For each term.
  [[nodiscard]] const Vector& variances() const { return variances_; }
  [[nodiscard]] double zellner_scale() const { return c_; }
  [[nodiscard]] double signal_to_noise() const {
    return sum_of(variances_.data(), variances_.size()) + zellner_signal();
  }

  /// How many slopes the data determine.
  [[nodiscard]] double effective_parameters() const {
    double sum = 0;
    for (Index j = 0; j < columns_.size(); ++j) {
      sum += 1 - prior_share(j);
    }
    return sum + zellner_parameters(sum);
  }

  /// A slope's mean square under the posterior.
  [[nodiscard]] double second_moment(Index j) const {
    const double share = prior_share(j);
    return columns_[j] * share * (1 + (1 - share) * fit_.strengths[j] / outputs_);
  }

 private:
  static constexpr int most_steps = 200;

  /// Similar inputs that all step by one old fit overshoot together, and might never settle.
  static constexpr double most_reversals = 2;
  static constexpr double tolerance = 0.03;
  static constexpr double zellner_weight = 0.15;  ///< a

  static bool has_rows_for_zellner(const TuningData& data) {
    const auto rank = static_cast<double>(data.rank());
    return data.free_rows() - rank >= std::min(2 * rank, 50.0);
  }

  LINBAYES_COLD void climb() {
    Vector last_moves(1 + variances_.size());
    double stride = 1;
    Twins twins;
    for (int steps = 1;; ++steps) {
      fit_ = fits_.under(columns_, c_);
      twins.tie(fit_);
      Vector moves(last_moves.size(), c_);
      std::copy(variances_.begin(), variances_.end(), moves.begin());

      if (step(nullptr) <= tolerance || steps == most_steps) {
        return;
      }
      // A few more steps serve strong inputs well. c would not follow them.
      for (int more = 0; more < 3 && c_ == 0; ++more) {
        step(nullptr, true);
      }
      stride = stride_on(moves, last_moves, stride);
      last_moves = std::move(moves);
    }
  }

  /// Pairs are of inputs that are terms by themselves.
  LINBAYES_COLD void release_close_pairs() {
    if (std::count(sizes_.begin(), sizes_.end(), 1.0) < 2) {
      return;
    }
    WhitenedColumns whitened = fits_.whitened(columns_);
    const auto term_of = [&](Index j) { return item(terms_, item(whitened.inputs, j)); };
    for (Index j = 0; j < whitened.squares.size(); ++j) {
      whitened.squares[j] *= term_of(j) >= 0 && sizes_[term_of(j)] == 1 ? 1 : 0;
    }
    const Vector squares = ClosePairs(whitened, data_.free_rows()).mean_squares();
    floors_ = Vector(variances_.size());
    bool has_moved = false;
    for (Index j = 0; j < squares.size(); ++j) {
      if (const Index term = term_of(j); squares[j] > 0) {
        floors_[term] = std::min(squares[j] / outputs_, largest_);
        has_moved = has_moved || floors_[term] > variances_[term];
        variances_[term] = std::max(variances_[term], floors_[term]);
      }
    }
    if (has_moved) {
      spread_variances();
      climb();
    }
  }

  [[nodiscard]] double prior_share(Index j) const {
    return 1 / (1 + columns_[j] * fit_.resolutions[j]);
  }
  [[nodiscard]] double zellner_signal() const { return c_ * rank_ / data_.count(); }
  [[nodiscard]] double zellner_parameters(double others) const {
    return c_ / (1 + c_) * std::max(rank_ - others, 0.0);
  }

  void start(double variance, Index rank) {
    rank_ = static_cast<double>(rank);
    w_ = data_.noise_guard(2, rank);
    level_ = std::min(variance, largest_);
    std::fill(variances_.begin(), variances_.end(), level_);
    spread_variances();
  }

  void spread_variances() {
    for (Index j = 0; j < columns_.size(); ++j) {
      columns_[j] = item(terms_, j) >= 0 ? variances_[item(terms_, j)] : 0;
    }
  }

  /// A level that starts far off falls by the same small factor at each step. So while steps keep
  /// their direction, they are lengthened. This replaces the old variances, and then c, with the
  /// logs of their changes, and returns the new stride.
  double stride_on(Vector& moves, const Vector& last_moves, double stride) {
    const Index count = variances_.size();
    double longest = 0;
    for (Index k = 0; k <= count; ++k) {
      moves[k] = moves[k] > 0 ? std::log((k < count ? variances_[k] : c_) / moves[k]) : 0;
      longest = std::max(longest, std::abs(moves[k]));
      if (k < count && moves[k] * last_moves[k] < -0.1) {
        ++reversals_[k];
      }
    }
    const double agreement = dot(moves.data(), last_moves.data(), moves.size());
    const bool is_steady =
        agreement > 0.7 * std::sqrt(squared_norm(moves.data(), moves.size()) *
                                    squared_norm(last_moves.data(), moves.size()));
    stride = is_steady ? std::clamp(2 / longest, 1.0, std::min(1.6 * stride, 4.0)) : 1;
    for (Index k = 0; k <= count && stride > 1; ++k) {
      double& variance = k < count ? variances_[k] : c_;
      variance = std::min(variance * std::exp((stride - 1) * moves[k]), largest_);
    }
    spread_variances();
    return stride;
  }

  /// Returns the largest relative change. If the fit was under other variances, `old_shares` has
  /// the prior's shares there, and the noise is rescaled as if the inputs were orthogonal. An old
  /// fit cannot speak for a term of collinear columns, so it may move `lone_only` inputs.
  LINBAYES_OUTLINE double step(const Vector* old_shares, bool lone_only = false) {
    const Index count = variances_.size();
    double* const squares = sums_.data();
    double* const parameters = squares + count;
    sums_.set_zero();
    double growth = 0;
    for (Index j = 0; j < columns_.size(); ++j) {
      if (const Index term = item(terms_, j); term >= 0) {
        const double share = prior_share(j);
        const double data_share = columns_[j] * fit_.resolutions[j] * share;
        squares[term] += fit_.strengths[j] * share * data_share;
        parameters[term] += data_share;
        growth += old_shares != nullptr ? fit_.strengths[j] * (share - (*old_shares)[j]) : 0;
      }
    }
    const double noise = std::max(1 + growth / (outputs_ * data_.free_rows()), 0.5);

    double snr = 0;
    double precision = 0;
    for (const double variance : variances_) {
      snr += variance;
      precision += 1 / variance;
    }
    const auto terms = static_cast<double>(count);
    const double z = zellner_signal();
    for (int i = 0; i < 2; ++i) {
      level_ = nu_ * terms / (nu_ * precision + 2 * w_ * terms / (1 + terms * level_ + z));
    }

    double largest_change = 0;
    const auto update = [&](double& variance, double rise, double fall, double floor = 0) {
      const double next = std::clamp(variance * (rise / fall), floor, largest_);
      largest_change = std::max(largest_change, std::abs(next - variance) / variance);
      variance = next;
    };
    if (c_ > 0) {
      update(c_,
             c_ / (1 + c_) * std::max(fit_.span_misfit, 0.0) + 2 * zellner_weight / (1 + 3 * c_),
             outputs_ * zellner_parameters(sum_of(parameters, count)) +
                 2 * w_ * z / (1 + terms * level_ + z));
    }
    for (const Index k : curves_) {
      squares[k] += noise / 2;
    }
    const double pull = 2 / snr / (1 + snr);
    for (Index k = 0; k < count; ++k) {
      if (double& variance = variances_[k];
          !lone_only || (sizes_[k] == 1 && reversals_[k] < most_reversals)) {
        update(variance, squares[k] / noise + nu_ * level_ / variance + pull * variance,
               outputs_ * parameters[k] + nu_, floors_.size() > 0 ? floors_[k] : 0);
      }
    }
    spread_variances();
    return largest_change;
  }

  const TuningData& data_;
  SlopeFits fits_;
  Indices terms_;
  const Indices& curves_;
  Vector variances_;
  Vector columns_;  ///< Each input's variance: that of its term.
  Vector sums_;
  Vector sizes_;      ///< How many inputs each term has.
  Vector reversals_;  ///< How often each has turned back sharply.
  Vector floors_;     ///< For each term, or empty for zeros.
  SlopeFit fit_ = {};
  double largest_;
  double outputs_;
  double nu_;
  bool is_collinear_;
  bool has_zellner_;
  double rank_ = 0;
  double w_ = 0;
  double level_ = 0;
  double c_ = 0;
};

}  // namespace linbayes::detail
