#pragma once

#include <array>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

namespace linbayes {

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
                  "linbayes: out of memory: this call needs about %.0f bytes (%.3g GB)", bytes,
                  bytes / 1e9);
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

namespace detail {

// Files built with and without exceptions share their inline functions, and the linker keeps one
// copy of each. So none that reports an error may differ between them. Instead, any file that has
// exceptions leaves a way to throw, before main starts.
template <class Kind>
inline void (*thrower)(const Kind&) = nullptr;

#ifdef __cpp_exceptions
template <class Kind>
[[noreturn]] void throw_error(const Kind& error) {
  throw Kind(error);
}

template <class... Kinds>
bool install_throwers() noexcept {
  ((thrower<Kinds> = throw_error<Kinds>), ...);
  return true;
}

inline const bool has_throwers =
    install_throwers<InvalidArgument, ImproperPosterior, IoError, OutOfMemory>();
#endif

/// Throws the error. In a program without exceptions, prints its message and aborts.
template <class Kind>
[[noreturn]] void report(const Kind& error) {
  if (thrower<Kind> != nullptr) {
    thrower<Kind>(error);
  }
  std::fprintf(stderr, "%s\n", error.what());
  std::abort();
}

/// Reports the parts, joined. They are taken by value, so that literals of all lengths share an
/// instantiation.
template <class Kind = InvalidArgument, class... Parts>
[[noreturn]] void fail(Parts... parts) {  // NOLINT(performance-unnecessary-value-param)
  std::ostringstream message;
  ((message << "linbayes: ") << ... << parts);
  report(Kind(message.str()));
}

}  // namespace detail
}  // namespace linbayes
