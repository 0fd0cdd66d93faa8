#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstdint>
#include <utility>

#include "linbayes/detail/ingest/held_rows.hpp"
#include "linbayes/detail/input/rows.hpp"

namespace linbayes::detail {

/// Tells whether a few rows have been entered more than once. Such copies fit one another exactly,
/// and would pass for evidence that there is no noise. It keeps a hash of x and of y for each
/// distinct row, in O(d) memory, and closes for good once copies cannot matter or cannot be meant:
///
/// - with over three distinct rows for each coefficient, which leave enough true residuals;
/// - when one x has had two y, so that repeats are measurements;
/// - past ten copies of each row on average, which suggest that there really is no noise.
class RowCensus {
 public:
  /// Closed.
  RowCensus() = default;
  explicit RowCensus(Index inputs) : hashes_(room_for(inputs)), distinct_(0) {}

  static constexpr Index most_distinct(Index inputs) { return 3 * (1 + inputs); }
  static constexpr Index room_for(Index inputs) { return 2 * most_distinct(inputs); }
  void use_room(double* room, Index inputs) { hashes_.use_room(room, room_for(inputs)); }

  [[nodiscard]] bool is_open() const { return distinct_ >= 0; }
  [[nodiscard]] Index distinct() const { return std::max<Index>(distinct_, 0); }

  /// Those of x and of y, for each distinct row in turn.
  [[nodiscard]] const double* hashes() const { return hashes_.data(); }

  /// How many of `count` rows are not copies.
  [[nodiscard]] double originals(double count) const {
    const auto found = static_cast<double>(distinct());
    return found < count && count <= most_copies * found ? found : count;
  }

  /// Nothing here allocates.
  LINBAYES_OUTLINE void add(double x_hash, double y_hash) {
    for (Index i = 0; i < 2 * distinct_; i += 2) {
      if (hashes_[i] == x_hash) {
        distinct_ = hashes_[i + 1] == y_hash ? distinct_ : closed;
        return;
      }
    }
    if (!is_open() || distinct_ == capacity()) {
      distinct_ = closed;
      return;
    }
    hashes_[2 * distinct_] = x_hash;
    hashes_[2 * distinct_++ + 1] = y_hash;
  }

  /// A row of [X Y].
  void add(const double* row, Index inputs, Index outputs) {
    add(hash(inputs, [&](Index j) { return row[j]; }),
        hash(outputs, [&](Index j) { return row[inputs + j]; }));
  }

  /// `count` is that of all rows so far, with these.
  LINBAYES_OUTLINE void add(const Rows& rows, double count) {
    if (is_open() &&
        (count > most_copies * static_cast<double>(capacity()) || has_too_many_outputs(rows))) {
      distinct_ = closed;
    }
    for (Index row = 0; row < rows.size() && is_open(); ++row) {
      if (rows.weight(row) > 0) {
        add(hash(rows.inputs.count, [&](Index j) { return rows.x.at(row, j); }),
            hash(rows.outputs(), [&](Index j) { return rows.y->at(row, j); }));
      }
    }
  }

  LINBAYES_OUTLINE void add(const HeldRows& rows, Index first) {
    for (Index row = first; row < rows.size() && is_open(); ++row) {
      const HeldRows::Inputs& x = rows.stored(row);
      std::uint64_t sum = 0;
      for (Index k = 0; k < x.values.size(); ++k) {
        sum += mix(x.values[k], x.columns.empty() ? k : item(x.columns, k));
      }
      add(as_real(sum), hash(rows.outputs(), [&](Index j) { return rows.y(row)[j]; }));
    }
  }

  void add(const RowCensus& other) {
    distinct_ = other.is_open() ? distinct_ : closed;
    for (Index i = 0; i < other.distinct(); ++i) {
      add(other.hashes_[2 * i], other.hashes_[2 * i + 1]);
    }
  }

 private:
  static constexpr Index closed = -1;
  static constexpr double most_copies = 10;

  [[nodiscard]] Index capacity() const { return hashes_.size() / 2; }

  /// Whether y alone shows too many distinct rows. That is usual, and spares reading X.
  [[nodiscard]] bool has_too_many_outputs(const Rows& rows) const {
    if (rows.size() <= capacity()) {
      return false;
    }
    // Different places hold different values.
    const std::uint64_t places = std::bit_ceil(static_cast<std::uint64_t>(4 * capacity()));
    Scratch is_taken(static_cast<Index>(places));
    is_taken.set_zero();
    double found = 0;
    for (Index row = 0; row < rows.size() && found <= static_cast<double>(capacity()); ++row) {
      if (rows.weight(row) > 0) {
        const auto place = static_cast<Index>(mix(rows.y->at(row, 0), 0) >> 32U & (places - 1));
        found += 1 - std::exchange(is_taken[place], 1);
      }
    }
    return found > static_cast<double>(capacity());
  }

  /// 0 for a value of 0, so that sparse rows hash as dense ones do. It is part of the saved format.
  static std::uint64_t mix(const double& value, Index column) {
    std::uint64_t bits = is_zero(value) ? 0 : std::bit_cast<std::uint64_t>(value);
    bits =
        (bits ^ bits >> 32U) * (0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(2 * column + 1));
    return bits ^ bits >> 29U;
  }

  static double as_real(std::uint64_t sum) { return static_cast<double>(sum >> 11U); }

  template <std::invocable<Index> Value>
  static double hash(Index count, const Value& value) {
    std::uint64_t sum = 0;
    for (Index j = 0; j < count; ++j) {
      sum += mix(value(j), j);
    }
    return as_real(sum);
  }

  Vector hashes_;
  Index distinct_ = closed;
};

}  // namespace linbayes::detail
