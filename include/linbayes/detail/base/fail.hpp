#pragma once

#include <array>
#include <concepts>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string>

#include "linbayes/detail/base/compiler.hpp"
#include "linbayes/error.hpp"
#include "linbayes/types.hpp"

namespace linbayes::detail {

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

/// Some words of a message, or a number and its format.
struct MessagePart {
  explicit MessagePart(const char* words) : text(words) {}
  template <Number Value>
  explicit MessagePart(Value value)
      : format(std::integral<Value> ? "%.0f" : "%g"), number(static_cast<double>(value)) {}

  const char* text = nullptr;
  const char* format = nullptr;
  double number = 0;
};

LINBAYES_COLD inline std::string join_message(std::initializer_list<MessagePart> parts) {
  std::string message = "linbayes: ";
  for (const MessagePart& part : parts) {
    std::array<char, 32> digits{};
    if (part.format != nullptr) {
      std::snprintf(digits.data(), digits.size(), part.format, part.number);
    }
    message += part.format != nullptr ? digits.data() : part.text;
  }
  return message;
}

template <class Kind>
[[noreturn]] LINBAYES_COLD void report_message(std::initializer_list<MessagePart> parts) {
  report(Kind(join_message(parts)));
}

/// Reports the parts, joined. They are taken by value, so that literals of all lengths share an
/// instantiation.
template <class Kind = InvalidArgument, class... Parts>
[[noreturn]] void fail(Parts... parts) {
  report_message<Kind>({MessagePart(parts)...});
}

}  // namespace linbayes::detail
