#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "linbayes/detail/tuning/slope_fits.hpp"

namespace linbayes::detail {

/// A signal in the difference of two similar inputs shows in neither alone, so a climb never raises
/// their variances. This weighs each such pair, by its Bayes factor over the better of the two,
/// against an even chance that there is none. Closer pairs are likelier.
class ClosePairs {
 public:
  /// Comparing all pairs takes O(n d^2), which must not outlast the climb. And in few dimensions,
  /// many inputs have close pairs by chance.
  static bool suit(Index inputs, double free_rows, double rank) {
    return free_rows > 3 &&
           static_cast<double>(inputs) <= std::min(std::max(1000.0, 10 * free_rows), rank * rank);
  }

  /// Inputs whose squares are 0 are left out.

  LINBAYES_COLD ClosePairs(const WhitenedColumns& columns, double free_rows)
      : columns_(columns), rows_(free_rows) {
    const Matrix& all = columns.directions;
    if (all.rows() > all.columns()) {  // Chance alone gives a mean of 1 / rank.
      least_similarity_ = std::max(least_similarity_, 2 / static_cast<double>(all.columns()));
    }
    for_each_negated_product(
        all.data(), all.rows(), all.columns(), [this](Index first, BlockView block) {
          for (Index j = 0; j < block.columns; ++j) {
            for (Index i = std::max<Index>(j + 1 - first, 0); i < block.rows; ++i) {
              if (const double negated = block.column(j)[i]; square(negated) > least_similarity_) {
                weigh(first + i, j, -negated);
              }
            }
          }
        });
  }

  /// For each input, the mean square slope that likely pairs give it, relative to the noise.
  [[nodiscard]] Vector mean_squares() const {
    double largest = 0;
    for (const Pair& pair : pairs_) {
      largest = std::max(largest, pair.log_factor);
    }
    double total = total_weight_ * std::exp(-largest);
    for (const Pair& pair : pairs_) {
      total += pair.weight * std::exp(pair.log_factor - largest);
    }
    Vector squares(columns_.squares.size());
    for (const Pair& pair : pairs_) {
      if (const double chance = pair.weight * std::exp(pair.log_factor - largest) / total;
          chance > least_chance) {
        squares[pair.first] += chance * pair.first_square;
        squares[pair.second] += chance * pair.second_square;
      }
    }
    return squares;
  }

 private:
  static constexpr double least_chance = 0.02;

  struct Pair {
    Index first;
    Index second;
    double weight;  ///< Its prior probability, up to a factor.
    double log_factor;
    double first_square;  ///< Of its slope, by least squares on the pair.

    double second_square;
  };

  /// 1 - correlation^2, with no cancellation.
  [[nodiscard]] double squares_apart(Index i, Index j, double correlation) const {
    if (1 - square(correlation) > 1e-4) {
      return 1 - square(correlation);
    }
    double squares = 0;
    for (Index k = 0; k < columns_.directions.columns(); ++k) {
      squares += square(columns_.directions(i, k) - correlation * columns_.directions(j, k));
    }
    return squares;
  }

  LINBAYES_OUTLINE void weigh(Index i, Index j, double correlation) {
    const double apart = std::min(columns_.squares[i], columns_.squares[j]) > 0
                             ? squares_apart(i, j, correlation)
                             : 0;
    if (apart < 1e-10) {  // Copies, as far as whitened columns can tell.
      return;
    }
    const double weight = (square(correlation) - least_similarity_) / apart;
    total_weight_ += weight;
    // The shares of y that the first explains alone, and that each adds to the other.
    double first_alone = 0;

    double first_adds = 0;
    double second_adds = 0;
    for (Index output = 0; output < columns_.correlations.columns(); ++output) {
      const double first = columns_.correlations(i, output);
      const double second = columns_.correlations(j, output);
      first_alone += square(first);

      first_adds += square(first - correlation * second) / apart;
      second_adds += square(second - correlation * first) / apart;
    }
    // A little is always left, above the errors of that difference.
    const double left = std::max(1 - first_alone - second_adds, 0.0) + 1e-5;
    const double ratio = 1 + std::min(first_adds, second_adds) / left;
    if ((ratio - 1) * rows_ > 2) {
      const double scale = (rows_ - 2) / (left * apart);
      pairs_.push_back({i, j, weight, (rows_ - 3) / 2 * std::log(ratio) - std::log(rows_) / 2,
                        scale * first_adds / columns_.squares[i],
                        scale * second_adds / columns_.squares[j]});
    }
  }

  const WhitenedColumns& columns_;
  double rows_;
  double least_similarity_ = 0.25;  ///< A squared correlation.
  double total_weight_ = 0;
  std::vector<Pair> pairs_;
};

}  // namespace linbayes::detail
