#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "linbayes/detail/diagnostics/residuals.hpp"
#include "linbayes/detail/diagnostics/robust.hpp"
#include "linbayes/detail/diagnostics/trend.hpp"

namespace linbayes::detail {

/// Looks for each kind of Finding in turn, and takes what it finds out of the residuals, so that
/// one fault is not also taken for the next. Each test raises a false alarm about 2% of the time.
class Examination {
 public:
  Examination(const Rows& raw, const Indices& keys, const Residuals& residuals,
              const RobustRows& robust)
      : raw_(raw),
        keys_(keys),
        residuals_(residuals),
        scores_(residuals.standardized),
        turns_(scores_.size()),
        marks_(scores_.size(), 1),
        wave_(Trend::half_wave(scores_.size())) {
    if (robust.dof == 0) {
      return;
    }
    // Outliers can hide one another, and pass for any other fault. A robust fit sets them aside.
    Vector clean(scores_.size());
    for (Index i = 0; i < clean.size(); ++i) {
      clean[i] = robust.scores[item(residuals.rows, i)];
    }
    if (mark_usual(clean, robust.dof, 0.003)) {
      scores_ = std::move(clean);
    }
  }

  LINBAYES_COLD std::vector<Finding> run() {
    Keys found = strongest(true);
    const bool is_bent = found.bend.has_value();
    if (found.bend) {
      take_bend(*found.bend);
      found = strongest(false);
    }
    const bool is_spread = found.spread.has_value();
    if (found.spread) {
      take_spread(*found.spread);
    }
    if (is_bent || is_spread || !has_outliers()) {
      mark_usual(scaled_to_usual(), residuals_.dof, is_bent || is_spread ? 1e-4 : 0.01);
    }
    find_serial();
    report_outliers();
    return std::move(findings_);
  }

 private:
  static constexpr double alarm = 0.02;
  static constexpr Index by_fitted = -1;

  [[nodiscard]] Index count() const { return scores_.size(); }
  [[nodiscard]] bool has_outliers() const {
    return count_nonzero(marks_.data(), count()) < count();
  }

  /// Marks the scores that chance would give, but for this share of data sets. Returns whether any
  /// is not.
  bool mark_usual(const Vector& scores, double dof, double chance) {
    const double bound =
        -StandardT(std::max(dof - 1, 1.0)).quantile(chance / 2 / static_cast<double>(count()));
    for (Index i = 0; i < count(); ++i) {
      marks_[i] = std::abs(scores[i]) > bound ? 0 : 1;
    }
    return has_outliers();
  }

  /// By all but the largest, which may be an outlier.
  [[nodiscard]] Vector scaled_to_usual() const {
    double largest = 0;
    for (const double score : scores_) {
      largest = std::max(largest, square(score));
    }
    const double squares = squared_norm(scores_.data(), count()) - largest;
    Vector scaled(count());
    copy_scaled(scaled.data(),
                squares > 0 ? std::sqrt(static_cast<double>(count() - 1) / squares) : 0,
                scores_.data(), count());
    return scaled;
  }

  [[nodiscard]] Trend trend_of(Index key) const {
    Vector values = residuals_.fitted;
    for (Index i = 0; i < count() && key != by_fitted; ++i) {
      values[i] = raw_.x.at(item(residuals_.rows, i), key);
    }
    return {values, wave_};
  }

  struct Keys {
    std::optional<Index> bend;
    std::optional<Index> spread;
  };

  /// The keys along which the scores and their sizes have their strongest trends, if those are
  /// beyond chance. A bend ends the search for a spread. Products of inputs show along the fitted
  /// values.
  [[nodiscard]] Keys strongest(bool seeks_bend) const {
    Indices keys = keys_;
    keys.push_back(by_fitted);
    const bool is_lone = keys_.size() == 1 && raw_.x.columns() == 1;
    double least_spread = alarm / static_cast<double>(keys.size());
    double least_bend = is_lone ? alarm : least_spread;
    const Vector spreads = sizes();
    Keys found;
    for (const Index key : keys) {
      const auto offer = [key](double chance, double& least, std::optional<Index>& best) {
        if (chance < (best ? least / 2 : least)) {
          least = chance;
          best = key;
        }
      };
      const Trend trend = trend_of(key);
      if (seeks_bend && (!is_lone || key != by_fitted)) {
        offer(trend.chance(scores_, marks_, true), least_bend, found.bend);
      }
      if (!found.bend) {
        offer(trend.chance(spreads, marks_, false), least_spread, found.spread);
      }
    }
    return found;
  }

  [[nodiscard]] std::string name_of(Index key) const {
    if (key == by_fitted) {
      return "the fitted value";
    }
    return raw_.x.columns() == 1 ? "x" : "input " + std::to_string(key);
  }

  /// What was set aside may be only the ends of the fault that has been found.
  void take_back_outliers() {
    if (has_outliers()) {
      scores_ = residuals_.standardized;
      marks_ = Vector(count(), 1);
    }
  }

  void take_bend(Index key) {
    findings_.push_back(
        {Finding::Kind::bend,
         "The residuals bend along " + name_of(key) + ", so the model misses part of the curve.",
         key == by_fitted
             ? "Add curves or products of the inputs, as with BSpline and *, or transform y."
             : "Give that input a curve, such as BSpline(20) or a higher Polynomial."});
    take_back_outliers();
    // Noise that drifts looks like a bend of many turns, so its test keeps all but a cubic.
    const Trend trend = trend_of(key);
    turns_ = trend.fitted(scores_, true);
    add_multiple(scores_.data(), -1, turns_.data(), count());
    add_multiple(turns_.data(), -1, trend.fitted(turns_, true, 4).data(), count());
  }

  /// These powers of normal values are nearly normal too.
  [[nodiscard]] Vector sizes() const {
    Vector values = scores_;
    for (double& value : values) {
      value = std::cbrt(square(value));
    }
    return values;
  }

  void take_spread(Index key) {
    findings_.push_back(
        {Finding::Kind::varying_spread,
         "The spread of the residuals varies with " + name_of(key) +
             ", so intervals are too wide in some places and too narrow in others.",
         "Fit with VaryingNoise, pass precision_weights if you know them, or take the log of y."});
    take_back_outliers();
    const Vector own = sizes();
    const Vector usual = trend_of(key).fitted(own, false);
    const double least = sum_of(own.data(), count()) / static_cast<double>(2 * count());
    for (Index i = 0; i < count(); ++i) {
      const double spread = std::pow(std::max(usual[i], least), 1.5);
      scores_[i] /= spread;
      turns_[i] /= spread;
    }
  }

  /// Fitting makes neighbours' residuals oppose each other a little, so only agreement counts.
  void find_serial() {
    double products = 0;
    double squares = 0;
    double last = 0;
    for (Index i = 0; i < count(); ++i) {
      const double score = marks_[i] > 0 ? scores_[i] + turns_[i] : 0;
      products += score * std::exchange(last, score);
      squares += square(score);
    }
    if (products * std::sqrt(sum_of(marks_.data(), count())) >
        -StandardT(infinity).quantile(alarm) * squares) {
      findings_.push_back(
          {Finding::Kind::serial_correlation,
           "Each residual tends to follow the one before it (their correlation is " +
               std::string(text_of(products / squares, 2).data()) +
               "), so the rows say less than their number suggests, and intervals are too narrow.",
           "Add a BSpline of time or the last row's y as an input, add Groups for batches, or "
           "track the drift with forget."});
    }
  }

  void report_outliers() {
    constexpr std::size_t most_listed = 10;
    std::vector<Index> rows;
    std::string list;
    for (Index i = 0; i < count(); ++i) {
      if (marks_[i] == 0) {
        rows.push_back(item(residuals_.rows, i));
        list += rows.size() <= most_listed
                    ? (list.empty() ? "" : ", ") + std::to_string(rows.back())
                    : "";
      }
    }
    if (!rows.empty()) {
      list += rows.size() > most_listed
                  ? " and " + std::to_string(rows.size() - most_listed) + " more"
                  : "";
      findings_.push_back({Finding::Kind::outliers,
                           (rows.size() == 1 ? "Row " + list + " is an outlier"
                                             : "Rows " + list + " are outliers") +
                               ", far from what the other rows predict.",
                           "Look for a mistake there, or use fit_robust.", std::move(rows)});
    }
  }

  const Rows& raw_;
  const Indices& keys_;
  const Residuals& residuals_;
  Vector scores_;
  Vector turns_;  ///< What a bend had beyond a cubic.
  Vector marks_;  ///< 0 for an outlier.
  Vector wave_;
  std::vector<Finding> findings_;
};

LINBAYES_ENTRY std::vector<Finding> examine(const PosteriorState& model, const Rows& rows,
                                            const Rows& raw, const Indices& keys,
                                            const UnitGroups& groups, const Residuals& residuals) {
  if (residuals.are_rounding || residuals.dof < 3) {
    return {};
  }
  // A robust fit needs rows to spare.
  const bool can_refit =
      static_cast<double>(residuals.rows.size()) > 2 * effective_parameters(model) + 6;
  Vector ones(rows.size());
  for (const Index row : residuals.rows) {
    ones[row] = 1;
  }
  const MemoryTable<double> once = table_of(ones.data(), ones.size());
  Rows all = rows.kind == WeightKind::count ? rows.with_weights(once, WeightKind::precision) : rows;
  all.inputs = {rows.x.columns()};
  const bool reads_all = model.terms().size() == 1 + model.terms().inputs;
  return Examination(raw, keys, residuals,
                     can_refit && reads_all ? weigh_robustly(all, model.terms().intercept, groups)
                                            : RobustRows())
      .run();
}

}  // namespace linbayes::detail
