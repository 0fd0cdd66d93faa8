#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <variant>

#include "linbayes/detail/base/callback.hpp"
#include "linbayes/detail/bases/basis_state.hpp"

namespace linbayes::detail {

/// Finds the length scales of one set of bumps or waves, and of its copies, by the evidence. It
/// first scans one length for all inputs, since the evidence may have several peaks, and then
/// climbs in each. Lengths lie on a grid, so that rounding does not move them.
class LengthSearch {
 public:
  LengthSearch(BasisParts& parts, FunctionSet set,
               Callback<const BasisState&, double&> find_evidence)
      : parts_(parts), set_(std::move(set)), find_evidence_(find_evidence), best_(set_.inputs()) {}

  void run() {
    const bool is_spaced = set_.length == Length::spacing;
    const double lowest = is_spaced ? -0.5 : -7;
    for (int octave = is_spaced ? 0 : -7; octave <= highest; ++octave) {
      offer(Vector(set_.inputs(), octave));
    }
    for (const double step : {0.5, 0.25}) {
      const double middle = best_[0];
      for (const double next : {middle - step, middle + step}) {
        if (lowest <= next && next <= highest) {
          offer(Vector(set_.inputs(), next));
        }
      }
    }
    for (const double step : {1.0, 1.0, 0.5}) {
      for (Index j = 0; j < set_.inputs() && set_.inputs() > 1; ++j) {
        if (!climb(j, step)) {
          climb(j, -step);
        }
      }
    }
    parts_ = stretched(best_);
  }

 private:
  /// Lengths are in octaves over half of the data's range, or over the bumps' spacing.
  static constexpr double highest = 2;

  [[nodiscard]] BasisParts stretched(const Vector& octaves) const {
    BasisParts parts = parts_;
    for_each_set(parts, [&](FunctionSet& set) {
      if (!(set == set_)) {
        return;
      }
      set.length = Length::given;
      set.limit /= std::exp2(octaves[0]);
      for (Index j = 0; j < set.inputs(); ++j) {
        set.radius[j] *= std::exp2(octaves[j]);
        if (auto* const bumps = std::get_if<Bumps>(&set.functions)) {
          copy_scaled(bumps->centres.column(j), std::exp2(-octaves[j]), bumps->centres.column(j),
                      bumps->size());
        }
      }
    });
    return parts;
  }

  /// A few rows say little of a length, so it has a weak prior that leans to short ones, whose
  /// bands are wider.
  bool offer(Vector octaves) {
    double score = 0;
    find_evidence_(BasisState(stretched(octaves)), score);
    for (const double octave : octaves) {
      score -= square((octave + (set_.length == Length::spacing ? 0 : 2)) / 2) / 2;
    }
    const bool is_better = score > best_score_ + 1e-6;
    if (is_better) {
      best_score_ = score;
      best_ = std::move(octaves);
    }
    return is_better;
  }

  /// Returns whether it moved.
  bool climb(Index input, double step) {
    for (int moves = 0;; ++moves) {
      Vector next = best_;
      next[input] += step;
      if (std::abs(next[input]) > 8 || !offer(std::move(next))) {
        return moves > 0;
      }
    }
  }

  BasisParts& parts_;
  FunctionSet set_;
  Callback<const BasisState&, double&> find_evidence_;
  Vector best_;
  double best_score_ = std::numeric_limits<double>::lowest();
};

LINBAYES_ENTRY BasisState choose_lengths(const BasisState& basis, bool is_self_tuned,
                                         Callback<const BasisState&, double&> find_evidence) {
  BasisParts parts = basis.parts;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (std::size_t s = 0; s < parts[k].sets.size(); ++s) {
      FunctionSet& set = parts[k].sets[s];
      if (set.length == Length::evidence || (set.length == Length::spacing && is_self_tuned)) {
        LengthSearch(parts, set, find_evidence).run();
      } else {
        set.length = Length::given;
      }
    }
  }
  return BasisState(std::move(parts));
}

}  // namespace linbayes::detail
