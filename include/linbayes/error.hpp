#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstdio>
#include <stdexcept>

namespace linbayes {

namespace detail {

/// With this many significant digits, in any locale.
inline std::array<char, 32> text_of(double number, int digits) {
  std::array<char, 32> text{};
  std::to_chars(text.data(), &text.back(), number, std::chars_format::general, digits);
  return text;
}

}  // namespace detail

/// The base of everything that linbayes throws. A call that throws has changed nothing.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument broke a rule. The message names both and, for data, the row and the column.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// The prior and the rows so far do not yet make a distribution. The message says what is missing.
class ImproperPosterior : public Error {
 public:
  using Error::Error;
};

/// A stream or a file could not be written, or does not hold what it should.
class IoError : public Error {
 public:
  using Error::Error;
};

/// Memory ran out. The message says how much was needed, and is itself kept off the heap.
class OutOfMemory : public Error {
 public:
  explicit OutOfMemory(double bytes) : Error(""), bytes_(bytes) {
    std::snprintf(message_.data(), message_.size(),
                  "linbayes: out of memory: this call needs about %s bytes (%s GB)",
                  detail::text_of(bytes, 19).data(), detail::text_of(bytes / 1e9, 3).data());
  }

  /// An estimate of what the call needs at its peak.
  [[nodiscard]] double bytes() const { return bytes_; }
  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  double bytes_;
  std::array<char, 128> message_{};
};

/// What a `try_` call returns in place of throwing.
enum class Status : std::uint8_t {
  ok,
  wrong_size,     ///< x or y has the wrong number of entries.
  bad_value,      ///< An entry is NaN, infinite or too large.
  bad_weight,     ///< The weight is negative, NaN, infinite or too large.
  out_of_memory,  ///< Only wide models, and arguments that are products or sparse, allocate.
  moved_from,     ///< The model has been moved from.
};

}  // namespace linbayes
