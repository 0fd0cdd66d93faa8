#pragma once

#include <concepts>
#include <utility>

#include "linbayes/detail/base/memory.hpp"

namespace linbayes::detail {

[[noreturn]] inline void fail_moved_from() {
  fail("this object has been moved from; assign to it before using it again");
}

/// All the state of a public class. A copy is made whole or not at all, and a use after a move is
/// an error. `Value::footprint()` is the memory that a copy needs.
template <class Value>
class Owned {
 public:
  /// Holds `make()`.
  template <std::invocable Make>
  Owned(Need need, const Make& make) : value_(with_memory(need, make)) {}
  explicit Owned(Value&& value) : value_(std::move(value)) {}

  Owned(const Owned& other)
      : value_(with_memory(other.is_whole_ ? other.value_.footprint() : Need(),
                           [&] { return other.value_; })),
        is_whole_(other.is_whole_) {}
  Owned(Owned&& other) noexcept
      : value_(std::move(other.value_)), is_whole_(std::exchange(other.is_whole_, false)) {}
  ~Owned() = default;

  Owned& operator=(const Owned& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    *this = Owned(other);
    return *this;
  }

  Owned& operator=(Owned&& other) noexcept {
    if (this != &other) {
      value_ = std::move(other.value_);
      is_whole_ = std::exchange(other.is_whole_, false);
    }
    return *this;
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }

  const Value& operator*() const { return check(), value_; }
  Value& operator*() { return check(), value_; }
  const Value* operator->() const { return &**this; }
  Value* operator->() { return &**this; }

 private:
  void check() const {
    if (!is_whole_) {
      fail_moved_from();
    }
  }

  Value value_;
  bool is_whole_ = true;
};

}  // namespace linbayes::detail
