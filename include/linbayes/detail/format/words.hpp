#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/detail/base/fail.hpp"
#include "linbayes/detail/input/row_notes.hpp"

// Models as flat lists of 64-bit words, for files and for messages. docs/saved-models.md gives the
// layout.
namespace linbayes::detail {

using Word = std::uint64_t;

inline constexpr Word format_version = 2;

class WordWriter {
 public:
  [[nodiscard]] std::vector<Word>& words() { return words_; }

  void integer(Index value) { words_.push_back(static_cast<Word>(value)); }
  void flag(bool value) { integer(value ? 1 : 0); }
  void real(double value) { words_.push_back(std::bit_cast<Word>(value)); }

  void reals(const double* values, Index count) {
    if (const auto size = static_cast<std::size_t>(count); size > 0) {
      words_.resize(words_.size() + size);
      std::memcpy(&words_[words_.size() - size], values, size * sizeof(Word));
    }
  }

  void matrix(const double* values, Index rows, Index columns = 1) {
    integer(rows);
    integer(columns);
    reals(values, rows * columns);
  }
  void matrix(const Matrix& values) { matrix(values.data(), values.rows(), values.columns()); }
  void vector(const Vector& values) { matrix(values.data(), values.size()); }

  void indices(const Indices& values) {
    integer(std::ssize(values));
    words_.insert(words_.end(), values.begin(), values.end());
  }

 private:
  std::vector<Word> words_;
};

/// Checks every size against the words that are left, so it allocates only in proportion to them.
/// Read once in a statement: MSVC may not keep the order within braces.
class WordReader {
 public:
  explicit WordReader(std::span<const Word> words, Word version = format_version)
      : words_(words), version_(version) {}

  [[nodiscard]] Word version() const { return version_; }

  /// Version 1 does not say what precision the data had, and took it to be the model's.
  [[nodiscard]] double assumed_rounding() const { return assumed_rounding_; }
  void assume_floats() { assumed_rounding_ = version_ == 1 ? rounding_of<float> : 0; }

  static void expect(bool holds, const char* otherwise) {
    if (!holds) {
      fail<IoError>("the saved model is damaged: ", otherwise);
    }
  }

  [[nodiscard]] Index left() const { return std::ssize(words_); }
  void need(Index count) const { expect(count <= left(), "a stated size runs past its end"); }

  Index integer(Index most) {
    const Word value = next();
    expect(std::cmp_less_equal(value, most), "a size or an index is out of range");
    return static_cast<Index>(value);
  }

  bool flag() { return integer(1) == 1; }
  double any_real() { return std::bit_cast<double>(next()); }

  double real() {
    double value = 0;
    reals(&value, 1);
    return value;
  }

  double non_negative() {
    const double value = real();
    expect(value >= 0, "a count or a precision is negative");
    return value;
  }

  void reals(double* values, Index count) {
    need(count);
    const Word* const words = words_.data();
    for (Index i = 0; i < count; ++i) {
      values[i] = std::bit_cast<double>(words[i]);
      expect(is_finite(values[i]), "a number is not finite");
    }
    words_ = words_.subspan(static_cast<std::size_t>(count));
  }

  Matrix matrix() {
    const Index rows = integer(std::max(left(), most_inputs));
    const Index columns = integer(rows > 0 ? left() / rows : most_inputs);
    Matrix values(rows, columns);
    reals(values.data(), values.size());
    return values;
  }

  Vector vector() {
    const Matrix values = matrix();
    expect(values.columns() == 1, "a vector has not one column");
    return Vector::copy_of(values.data(), values.rows());
  }

  Indices indices(Index most) {
    Indices values(static_cast<std::size_t>(integer(left())));
    for (Index& value : values) {
      value = integer(most);
    }
    return values;
  }

 private:
  Word next() {
    need(1);
    const Word word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  std::span<const Word> words_;
  Word version_;
  double assumed_rounding_ = 0;
};

inline bool is_rising(const Indices& list) {
  return std::adjacent_find(list.begin(), list.end(), [](Index a, Index b) { return a >= b; }) ==
         list.end();
}

/// Checks a row's values against its weight, and whether that may be 0.
inline void expect_valid_row(const double* values, Index count, const double& weight,
                             bool may_be_ignored) {
  WordReader::expect(is_valid_weight(weight) &&
                         (weight > 0 ? first_not_below(values, count, value_limit(weight)) == count
                                     : may_be_ignored),
                     "it holds a row that is not valid");
}

}  // namespace linbayes::detail
