#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>

#include "linbayes/detail/factor.hpp"

// The one notion of numerical rank. Each column j of [1 X Y] has an error of length e_j. A
// combination v of the columns is at rounding level if |[1 X Y] v|^2 <= the sum of (e_j v_j)^2.
namespace linbayes::detail {

/// The square of the error, relative to a column's spread, that arithmetic leaves in a factor of
/// `size` columns after this many roundings. They mostly add up as a random walk, but on millions
/// of regular rows a small bias shows. On sorted, periodic and spiked rows, by every route, errors
/// were measured at under half of this length.
inline double squared_drift(double roundings, Index size) {
  return square(epsilon<>) * (roundings + static_cast<double>(size) + square(roundings / 256));
}

/// A column's e^2. Its values were rounded relative to their size, which `given` adds to if they
/// were not plain doubles, and then the factor was rounded relative to their spread.
inline double squared_error(double given, double centred_squares, double mean_squares,
                            double drift) {
  return given + square(rounding_of<double>) * (centred_squares + mean_squares) +
         drift * centred_squares;
}

/// A quick proof, in O(count), that nothing among columns 1 to count - 1 is at rounding level,
/// given their centred squares and the largest e^2 relative to those. The least eigenvalue of their
/// correlation matrix is over a third of its determinant.
template <int Columns>
bool is_clear_of_rounding(const Factor<Columns>& factor, Index count, const double* squares,
                          double error) {
  double determinant = 1;
  for (Index j = 1; j < count && determinant > error; ++j) {
    determinant *= squares[j] > 0 ? factor.pivot(j) / squares[j] : 1;
  }
  return determinant > 10 * error;
}

/// Finds and removes a factor's directions at rounding level. It allocates only when it is made,
/// and not for up to `Inline` columns.
template <Index Inline = scratch_size / 10>
class RankScan {
 public:
  explicit RankScan(Index size) : size_(size), room_((2 + probes) * size) { room_.set_zero(); }

  /// The e^2 of each column, to be set before a scan.
  [[nodiscard]] double* errors() { return room_.data(); }

  /// Sets them to `share` of all the errors that the factor has.
  template <int Columns>
  void take_all_errors(const Factor<Columns>& factor, double roundings, double share = 1) {
    const double drift = squared_drift(roundings, size_);
    factor.write_centred_squares(errors());
    for (Index j = 1; j < size_; ++j) {
      errors()[j] = share * squared_error(factor.given_errors()[j], errors()[j],
                                          factor.mean_squares(j), drift);
    }
  }

  /// Sets them to those of arithmetic alone, as if the data were exact. Returns false if they are
  /// sure not to matter among the first `count` columns.
  template <int Columns>
  bool take_drift(const Factor<Columns>& factor, Index count, double roundings) {
    const double drift = squared_drift(roundings, size_);
    factor.write_centred_squares(errors());
    const bool is_clear = is_clear_of_rounding(factor, count, errors(), drift);
    VectorMap(errors(), size_) *= drift;
    return !is_clear;
  }

  /// Calls `visit` with each of the first `count` columns and what errors add to its pivot, until
  /// that returns false. It may drop that pivot.
  ///
  /// Pivot j is the squared length of the columns combined by column j of U^-1. The same
  /// combination of a few arbitrary error vectors estimates what earlier columns add, in O(size^2).
  template <int Columns, std::predicate<Index, double> Visit>
  void for_each_pivot(const Factor<Columns>& factor, Index count, Visit visit) {
    const auto probe = [this](Index j) {
      return Eigen::Map<Probe>(errors() + 2 * size_ + j * probes);
    };
    std::fill_n(probe(0).data(), count * probes, 0.0);
    std::uint64_t state = 1;
    for (Index j = 0; j < count && visit(j, errors()[j] + probe(j).square().sum()); ++j) {
      if (j + 1 < count && !is_zero(factor.pivot(j)) && (j > 0 || errors()[0] > 0)) {
        const Probe error = probe(j) + std::sqrt(errors()[j]) * next_probe(state);
        for (Index k = j + 1; k < count; ++k) {
          probe(k) -= factor.unit(j, k) * error;
        }
      }
    }
  }

  /// The first of `count` columns that is chosen, and whose pivot is not above its errors.
  template <int Columns, std::predicate<Index> Choose>
  std::optional<Index> first_lost(const Factor<Columns>& factor, Index count, Choose is_chosen) {
    std::optional<Index> lost;
    for_each_pivot(factor, count, [&](Index j, double error) {
      if (!is_below(error, factor.pivot(j)) && is_chosen(j)) {
        lost = j;
      }
      return !lost;
    });
    return lost;
  }

  /// The first that is, to rounding, a combination of those before it.
  template <int Columns>
  std::optional<Index> first_dependent(const Factor<Columns>& factor, Index count) {
    return first_lost(factor, count,
                      [&](Index j) { return j > 0 || factor.intercept() == Intercept::yes; });
  }

  /// Drops every lost pivot among the first `count`.
  template <int Columns>
  void drop_all_lost(Factor<Columns>& factor, Index count) {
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
  template <int Columns>
  void drop(Factor<Columns>& factor, Index j) {
    const TriangleView<double> view = factor.view();
    const double length = std::sqrt(view.pivots[j]);
    double* const row = factor.pending_row();
    std::fill_n(row, j, 0.0);
    VectorMap(row + j, size_ - j) = length * ConstVectorMap(view.row(j) + j, size_ - j);
    const Index first = view.pivots[j] > 100 * errors()[j] ? 1 : j;
    if (first < j) {
      VectorMap v(errors() + size_, j + 1);
      v.setUnit(j);
      factor.back_substitute(j + 1, v.data());
      const auto pulls = ConstVectorMap(errors(), j + 1).cwiseProduct(v);
      if (const double total = pulls.dot(v); is_positive(total)) {
        VectorMap(row, j + 1) -= length * (pulls / total);
      }
    }
    // The row goes back in. An immense pivot lets it pass, so empty rows stay empty.
    constexpr double immense = 1e300;
    factor.clear_row(j);
    std::replace(view.pivots + first, view.pivots + j + 1, 0.0, immense);
    factor.rotate_pending_row(first);
    for (Index i = first; i <= j; ++i) {
      if (view.pivots[i] >= immense) {
        factor.clear_row(i);
      }
    }
  }

 private:
  static constexpr Index probes = 8;
  using Probe = Eigen::Array<double, probes, 1>;

  /// Uniform values whose squares add up to about 1, from a fixed sequence so that results repeat.
  static Probe next_probe(std::uint64_t& state) {
    Probe probe;
    for (Index i = 0; i < probes; i += 4) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      for (Index part = 0; part < 4; ++part) {
        probe[i + part] = static_cast<std::int16_t>(state >> (48 - 12 * part));
      }
    }
    return probe * (std::sqrt(12.0 / probes) * 0x1p-16);
  }

  Index size_;
  Buffer<(2 + probes) * Inline> room_;  ///< The errors, a combination, and the probes.
};

/// The first of the leading `count` columns that is, to rounding, a combination of those before it.
inline std::optional<Index> first_dependent_column(const Factor<>& factor, Index count,
                                                   double roundings) {
  RankScan scan(factor.size());
  scan.take_all_errors(factor, roundings);
  return scan.first_dependent(factor, count);
}

inline std::string describe_dependence(Index input) {
  return "column " + std::to_string(input) +
         " of X (or of its basis's values) is constant or collinear with the columns before it, "
         "to the precision of the data";
}

}  // namespace linbayes::detail
