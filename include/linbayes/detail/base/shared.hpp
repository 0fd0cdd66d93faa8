#pragma once

#include <atomic>
#include <concepts>
#include <new>
#include <utility>

#include "linbayes/detail/base/memory.hpp"

namespace linbayes::detail {

/// A value that never changes. Copies share it, so they cannot fail, and a move is a copy, so it
/// leaves the source as it was. A std::shared_ptr would link the heap into every program.
template <class Value>
class Shared {
 public:
  /// Of no value.
  Shared() = default;

  explicit Shared(Value&& value) {
    const AlignedMemory memory(sizeof(Node) / sizeof(double) + 1);
    node_ = new (memory.start) Node{std::move(value), memory.whole};
  }

  /// Holds `make()`.
  template <std::invocable Make>
  Shared(Need need, const Make& make) : Shared(with_memory(need, [&] { return Shared(make()); })) {}

  Shared(const Shared& other) noexcept : node_(other.node_) {
    if (node_ != nullptr) {
      node_->owners.fetch_add(1, std::memory_order_relaxed);
    }
  }

  Shared& operator=(Shared other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }

  LINBAYES_OUTLINE ~Shared() {
    // A sole owner races with no other, and is spared the locked instruction.
    if (node_ != nullptr && (node_->owners.load(std::memory_order_acquire) == 1 ||
                             node_->owners.fetch_sub(1, std::memory_order_acq_rel) == 1)) {
      void* const memory = node_->memory;
      node_->~Node();
      give_back(memory);
    }
  }

  const Value& operator*() const { return node_->value; }
  const Value* operator->() const { return &node_->value; }

 private:
  struct Node {
    Value value;
    void* memory;
    std::atomic<Index> owners = 1;
  };

  Node* node_ = nullptr;
};

}  // namespace linbayes::detail
