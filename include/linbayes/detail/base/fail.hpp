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

/// Some words of a message, or a number.
struct MessagePart {
  explicit MessagePart(const char* words) : text(words) {}
  template <Number Value>
  explicit MessagePart(Value value)
      : number(static_cast<double>(value)), digits(std::integral<Value> ? 19 : 6) {}

  const char* text = nullptr;
  double number = 0;
  int digits = 0;
};

#if LINBAYES_STATIC_BYTES > 0
/// For a debugger to read once the program has stopped. Code to print numbers would be as large as
/// a filter's own.
inline std::array<char, 160> last_error;

template <class Kind>
[[noreturn]] LINBAYES_COLD void report_message(std::initializer_list<MessagePart> parts) {
  char* next = last_error.data();
  for (const MessagePart& part : parts) {
    for (const char* text = part.text != nullptr ? part.text : "#";
         *text != 0 && next != &last_error.back();) {
      *next++ = *text++;
    }
  }
  std::_Exit(EXIT_FAILURE);  // std::abort would link the heap, for its table of signals.
}
#else
LINBAYES_COLD inline std::string join_message(std::initializer_list<MessagePart> parts) {
  std::string message = "linbayes: ";
  for (const MessagePart& part : parts) {
    message += part.text != nullptr ? part.text : text_of(part.number, part.digits).data();
  }
  return message;
}

template <class Kind>
[[noreturn]] LINBAYES_COLD void report_message(std::initializer_list<MessagePart> parts) {
  report(Kind(join_message(parts)));
}
#endif

/// Reports the parts, joined. They are taken by value, so that literals of all lengths share an
/// instantiation.
template <class Kind = InvalidArgument, class... Parts>
[[noreturn]] void fail(Parts... parts) {
  report_message<Kind>({MessagePart(parts)...});
}

}  // namespace linbayes::detail
