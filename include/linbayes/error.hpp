#pragma once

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

/// What a `try_` call returns in place of throwing.
enum class Status : std::uint8_t {
  ok,
  wrong_size,  ///< x or y has the wrong number of entries.
  bad_value,   ///< An entry is NaN, infinite or too large.
  bad_weight,  ///< The weight is negative, NaN, infinite or too large.
};

namespace detail {

/// Throws `Kind` with the parts joined. Without exceptions, prints the message and aborts.
/// Parts are taken by value, so that literals of all lengths share an instantiation.
template <class Kind = InvalidArgument, class... Parts>
[[noreturn]] void fail(Parts... parts) {  // NOLINT(performance-unnecessary-value-param)
  std::ostringstream message;
  ((message << "linbayes: ") << ... << parts);
#ifdef __cpp_exceptions
  throw Kind(message.str());
#else
  std::fprintf(stderr, "%s\n", message.str().c_str());
  std::abort();
#endif
}

}  // namespace detail
}  // namespace linbayes
