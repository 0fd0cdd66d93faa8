#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "linbayes/detail/base/memory.hpp"

namespace linbayes::detail {

/// The state of an immutable public class. Copies share it, so they cannot fail, and a move is a
/// copy, so it leaves the source as it was.
template <class Value>
class Shared {
 public:
  /// Holds `make()`.
  template <std::invocable Make>
  Shared(Need need, const Make& make)
      : value_(with_memory(need, [&] { return std::make_shared<const Value>(make()); })) {}
  explicit Shared(std::shared_ptr<const Value> value) : value_(std::move(value)) {}
  Shared(const Shared&) = default;
  Shared& operator=(const Shared&) = default;
  ~Shared() = default;

  [[nodiscard]] const std::shared_ptr<const Value>& pointer() const { return value_; }
  const Value& operator*() const { return *value_; }
  const Value* operator->() const { return value_.get(); }

 private:
  std::shared_ptr<const Value> value_;
};

}  // namespace linbayes::detail
