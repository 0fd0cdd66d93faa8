#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>

#include "linbayes/detail/linalg/one_row.hpp"

// The one notion of numerical rank. Each column j of [1 X Y] has an error of length e_j, as
// tolerances.hpp gives it. A combination v of the columns is at rounding level if |[1 X Y] v|^2 <=
// the sum of (e_j v_j)^2.
namespace linbayes::detail {

/// A quick proof, in O(count), that nothing among columns 1 to count - 1 is at rounding level,
/// given their centred squares and the largest e^2 relative to those. The least eigenvalue of their
/// correlation matrix is over a third of its determinant.
inline bool is_clear_of_rounding(const Factor& factor, Index count, const double* squares,
                                 double error) {
  double determinant = 1;
  for (Index j = 1; j < count && determinant > error; ++j) {
    determinant *= squares[j] > 0 ? factor.pivot(j) / squares[j] : 1;
  }
  return determinant > 10 * error;
}

/// Finds and removes a factor's directions at rounding level.
class RankScan {
 public:
  /// What a search returns if it finds no column.
  static constexpr Index none = -1;

  /// How much room a scan must be given, if it is not to allocate.
  static constexpr Index room_for(Index size) {
    return (2 + probes) * size > scratch_size ? (2 + probes) * size : 0;
  }

  explicit RankScan(Index size, Storage* room = nullptr)
      : size_(size),
        own_room_(room != nullptr && room->size() > 0 ? 0 : (2 + probes) * size),
        room_(own_room_.size() > 0 || room == nullptr ? own_room_.data() : room->data()) {
    std::fill_n(room_, size, 0.0);
  }
  RankScan(const RankScan&) = delete;
  RankScan(RankScan&&) = delete;
  RankScan& operator=(const RankScan&) = delete;
  RankScan& operator=(RankScan&&) = delete;
  ~RankScan() = default;

  /// The e^2 of each column, to be set before a scan.
  [[nodiscard]] double* errors() const { return room_; }

  /// Sets them to `share` of all the errors that the factor has.
  LINBAYES_OUTLINE void take_all_errors(const Factor& factor, double roundings,
                                        double share = 1) const {
    const double drift = squared_drift(roundings, size_);
    factor.write_centred_squares(errors());
    for (Index j = 1; j < size_; ++j) {
      errors()[j] = share * squared_error(factor.given_errors()[j], errors()[j],
                                          factor.mean_squares(j), drift);
    }
  }

  /// Sets them to those of arithmetic alone, as if the data were exact. Returns false if they are
  /// sure not to matter among the first `count` columns.
  [[nodiscard]] bool take_drift(const Factor& factor, Index count, double roundings) const {
    const double drift = squared_drift(roundings, size_);
    factor.write_centred_squares(errors());
    const bool is_clear = is_clear_of_rounding(factor, count, errors(), drift);
    copy_scaled(errors(), drift, errors(), size_);
    return !is_clear;
  }

  /// Calls `visit` with each of the first `count` columns and what errors add to its pivot, until
  /// that returns false. It may drop that pivot.
  ///
  /// Pivot j is the squared length of the columns combined by column j of U^-1. The same
  /// combination of a few arbitrary error vectors estimates what earlier columns add, in O(size^2).
  template <std::predicate<Index, double> Visit>
  void for_each_pivot(const Factor& factor, Index count, Visit visit) {
    std::fill_n(probe(0), count * probes, 0.0);
    state_ = 1;
    for (Index j = 0; j < count && visit(j, errors()[j] + squared_norm(probe(j), probes)); ++j) {
      if (j + 1 < count && !is_zero(factor.pivot(j)) && (j > 0 || errors()[0] > 0)) {
        pass_on(factor, j, count);
      }
    }
  }

  /// The first of `count` columns that is chosen, and whose pivot is not above its errors.
  template <std::predicate<Index> Choose>
  Index first_lost(const Factor& factor, Index count, Choose is_chosen) {
    Index lost = none;
    for_each_pivot(factor, count, [&](Index j, double error) {
      if (!is_below(error, factor.pivot(j)) && is_chosen(j)) {
        lost = j;
      }
      return lost == none;
    });
    return lost;
  }

  /// Drops every lost pivot among the first `count`.
  LINBAYES_OUTLINE void drop_all_lost(Factor& factor, Index count) {
    for_each_pivot(factor, count, [&](Index j, double error) {
      if (is_lost(factor.pivot(j), error)) {
        drop(factor, j);
      }
      return true;
    });
  }

  /// Whether a pivot holds something, but nothing more than errors.
  static bool is_lost(double pivot, double error) {
    return !is_zero(pivot) && !is_below(error, pivot);
  }

  /// Makes column j exactly a combination v of those before it, and leaves to later columns what
  /// its pivot seemed to explain. If the errors came by earlier columns, those are the ones to
  /// change: the least change, in units of e, takes (X v) e_i^2 v_i / sum (e v)^2 from column i.
  LINBAYES_OUTLINE void drop(Factor& factor, Index j) const {
    constexpr double immense = 1e300;
    const TriangleView<double> view = factor.view();
    const double length = std::sqrt(view.pivots[j]);
    const Index first = view.pivots[j] > 100 * errors()[j] ? 1 : j;
    add_row(factor, first, [&](double* row) {
      copy_scaled(row + j, length, view.row(j) + j, size_ - j);
      double* const v = errors() + size_;
      double total = 0;
      if (first < j) {
        std::fill_n(v, j, 0.0);
        v[j] = 1;
        back_substitute(factor, j + 1, v);
        for (Index i = 0; i <= j; ++i) {
          total += errors()[i] * v[i] * v[i];
        }
      }
      for (Index i = 0; i <= j && is_positive(total); ++i) {
        row[i] -= length * (errors()[i] * v[i] / total);
      }
      // The row goes back in. An immense pivot lets it pass, so empty rows stay empty.
      factor.clear_row(j);
      std::replace(view.pivots + first, view.pivots + j + 1, 0.0, immense);
    });
    for (Index i = first; i <= j; ++i) {
      if (view.pivots[i] >= immense) {
        factor.clear_row(i);
      }
    }
  }

 private:
  static constexpr Index probes = 8;

  [[nodiscard]] double* probe(Index j) const { return room_ + 2 * size_ + j * probes; }

  /// Adds column j's own error to its probe, and hands that on to the later columns. The error is
  /// uniform values whose squares add up to about e^2, from a fixed sequence so that results
  /// repeat.
  LINBAYES_OUTLINE void pass_on(const Factor& factor, Index j, Index count) {
    const double scale = std::sqrt(errors()[j]) * (std::sqrt(12.0 / probes) * 0x1p-16);
    Grid<double, 1, probes> error;
    for (Index i = 0; i < probes; ++i) {
      state_ = i % 4 == 0 ? state_ * 6364136223846793005U + 1442695040888963407U : state_;
      error(0, i) = probe(j)[i] + scale * static_cast<std::int16_t>(state_ >> (48 - 12 * (i % 4)));
    }
    for (Index k = j + 1; k < count; ++k) {
      add_scaled<PortableLanes>(probe(k), -factor.unit(j, k), &error(0, 0), probes);
    }
  }

  Index size_;
  Scratch own_room_;
  double* room_;  ///< The errors, a combination, and the probes.
  std::uint64_t state_ = 1;
};

/// The first of the leading `count` columns that is, to rounding, a combination of those before it.
LINBAYES_COLD inline Index first_dependent_column(const Factor& factor, Index count,
                                                  double roundings) {
  RankScan scan(factor.size());
  scan.take_all_errors(factor, roundings);
  return scan.first_lost(factor, count,
                         [&](Index j) { return j > 0 || factor.intercept() == Intercept::yes; });
}

/// Follows "column" and its number in a message.
inline constexpr const char* is_dependent =
    " of X (or of its basis's values) is constant or collinear with the columns before it, to the "
    "precision of the data";

}  // namespace linbayes::detail
