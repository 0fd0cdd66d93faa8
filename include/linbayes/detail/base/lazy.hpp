#pragma once

#include <atomic>
#include <concepts>
#include <memory>

namespace linbayes::detail {

/// A value that is made when it is first read, safely from any thread. A copy starts empty.
template <class Value>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy& /*other*/) {}
  Lazy(Lazy&& /*other*/) noexcept {}
  ~Lazy() { clear(); }

  Lazy& operator=(const Lazy& /*other*/) {  // NOLINT(bugprone-unhandled-self-assignment)
    clear();
    return *this;
  }

  Lazy& operator=(Lazy&& /*other*/) noexcept {
    clear();
    return *this;
  }

  /// Threads that race each make it, and all keep the first.
  template <std::invocable Make>
  const Value& get(const Make& make) const {
    const Value* known = value_.load();
    if (known == nullptr) {
      auto made = std::make_unique<const Value>(make());
      if (value_.compare_exchange_strong(known, made.get())) {
        known = made.release();
      }
    }
    return *known;
  }

  void clear() {
    delete value_.load(std::memory_order_relaxed);
    value_.store(nullptr, std::memory_order_relaxed);
  }

 private:
  mutable std::atomic<const Value*> value_ = nullptr;
};

}  // namespace linbayes::detail
