#pragma once

#include <cmath>
#include <cstdint>

#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/base/numeric.hpp"

// What rows bring besides their values: weights, and errors.
namespace linbayes::detail {

enum class WeightKind : std::uint8_t { none, precision, count };

/// What must be known of the rows, beyond their factor.
struct Tally {
  double count = 0;        ///< Rows of positive precision weight, plus all counts. Exact to 2^53.
  double log_weights = 0;  ///< The sum of the logs of the positive precision weights.

  /// How many times a factor's entries have been rounded: once for each row of positive weight,
  /// and more if they took a route that loses digits.
  double roundings = 0;

  Tally& operator+=(const Tally& other) {
    count += other.count;
    log_weights += other.log_weights;
    roundings += other.roundings;
    return *this;
  }
};

inline bool is_valid_weight(const double& weight) {
  return is_below(weight, square(largest_value)) && weight >= 0;
}

/// The size that the values in a row of this weight must stay under.
inline double value_limit(double weight) {
  return weight > 1 ? largest_value / std::sqrt(weight) : largest_value;
}

/// An estimated error, kept as small as values must be.
inline double bounded_blur(const double& blur, double weight) {
  return is_below(blur, value_limit(weight)) ? blur : value_limit(weight);
}

[[noreturn]] inline void fail_weight(double weight, Index row) {
  fail("weights must be finite, not negative and under ", square(largest_value), ", but row ", row,
       " has ", weight);
}

/// How the columns that users pass map to a factor's.
struct Layout {
  Index inputs;
  Index outputs;
  Selection kept;  ///< The inputs that the factor has.

  /// Column j of the factor's [X Y], among those of the user's.
  [[nodiscard]] Index source_of(Index j) const {
    return j < kept.count ? kept[j] : inputs + j - kept.count;
  }
};

/// The errors that one row comes with, beyond a double's rounding.
struct RowErrors {
  double inputs = 0;             ///< Relative to each value.
  double outputs = 0;            ///< The same.
  const double* blur = nullptr;  ///< If not null, the size of each input's error.

  [[nodiscard]] bool has_any() const { return inputs > 0 || outputs > 0 || blur != nullptr; }

  /// Adds the weighted squares of those of a row of [X Y].
  void add_to(double* errors, const Layout& layout, const double* row, double weight) const {
    for (Index j = 0; j < layout.kept.count + layout.outputs; ++j) {
      const bool is_input = j < layout.kept.count;
      errors[j] +=
          weight * (is_input && blur != nullptr ? square(bounded_blur(blur[layout.kept[j]], weight))
                                                : square((is_input ? inputs : outputs) * row[j]));
    }
  }
};

/// What one observation brings.
struct RowNotes {
  double weight;
  WeightKind kind;
  RowErrors errors;

  // For a positive weight.
  [[nodiscard]] double count() const { return kind == WeightKind::count ? weight : 1; }
  [[nodiscard]] Tally tally() const {
    return {.count = count(),
            .log_weights = kind == WeightKind::precision ? std::log(weight) : 0,
            .roundings = 1};
  }
};

}  // namespace linbayes::detail
