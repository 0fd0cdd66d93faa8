#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "linbayes/detail/base/huge_pages.hpp"
#include "linbayes/detail/base/memory.hpp"

namespace linbayes::detail {

/// Doubles in a cache line, and in the widest vector.
inline constexpr Index line = 8;

/// Uninitialised doubles that start on a cache line. They lie in a given room if they fit, and
/// otherwise on the heap.
class Storage {
 public:
  Storage(const Storage&) = delete;
  Storage(Storage&&) = delete;
  Storage& operator=(const Storage&) = delete;
  Storage& operator=(Storage&&) = delete;

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] double* data() { return data_; }
  [[nodiscard]] const double* data() const { return data_; }
  double& operator[](Index i) { return data_[i]; }
  const double& operator[](Index i) const { return data_[i]; }
  [[nodiscard]] double* begin() { return data_; }
  [[nodiscard]] const double* begin() const { return data_; }
  [[nodiscard]] double* end() { return data_ + size_; }
  [[nodiscard]] const double* end() const { return data_ + size_; }
  void set_zero() { std::fill_n(data_, size_, 0.0); }

  /// Moves into a room that its owner lends it, which is large enough for all that it will hold. It
  /// may then be moved only to a Storage with as much room.
  void use_room(double* room, Index room_size) {
    std::copy_n(data_, size_, room);
    release();
    data_ = room_ = room;
    room_size_ = room_size;
  }

 protected:
  Storage(double* room, Index room_size, Index size)
      : room_(room), room_size_(room_size), data_(room), size_(size) {
    if (size > room_size) {
      allocate(size);
    }
  }
  ~Storage() { release(); }

  LINBAYES_OUTLINE void copy(const Storage& other) {
    if (other.size_ > room_size_ && other.size_ != size_) {
      allocate(other.size_);
    } else if (other.size_ <= room_size_) {
      release();
      data_ = room_;
    }
    size_ = other.size_;
    if (this != &other) {
      std::copy_n(other.data_, size_, data_);
    }
  }

  LINBAYES_OUTLINE void take(Storage& other) noexcept {
    if (other.heap_ == nullptr || other.size_ <= room_size_) {
      copy(other);
    } else if (this != &other) {
      release();
      heap_ = std::exchange(other.heap_, nullptr);
      data_ = std::exchange(other.data_, other.room_);
      size_ = std::exchange(other.size_, 0);
    }
  }

 private:
  LINBAYES_OUTLINE void allocate(Index size) {
    constexpr std::size_t alignment = line * sizeof(double);
    void* const memory =
        ::operator new(static_cast<std::size_t>(size) * sizeof(double) + alignment, std::nothrow);
    if (memory == nullptr) {
      fail_memory(Need::of(size));
    }
    release();
    heap_ = memory;
    const std::size_t skipped = alignment - reinterpret_cast<std::uintptr_t>(memory) % alignment;
    data_ = static_cast<double*>(memory) + skipped / sizeof(double);
    ask_for_huge_pages(data_, size);
  }

  void release() {
    if (heap_ != nullptr) {
      ::operator delete(std::exchange(heap_, nullptr));
    }
  }

  double* room_;
  Index room_size_;
  void* heap_ = nullptr;
  double* data_;
  Index size_;
};

/// A Storage with its own room for `Inline` doubles.
template <Index Inline>
class Buffer : public Storage {
 public:
  explicit Buffer(Index size) : Storage(local_, Inline, size) {}
  Buffer(const Buffer& other) : Buffer(0) { copy(other); }
  Buffer(Buffer&& other) noexcept : Buffer(0) { take(other); }
  ~Buffer() = default;

  Buffer& operator=(const Buffer& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    copy(other);
    return *this;
  }

  Buffer& operator=(Buffer&& other) noexcept {
    take(other);
    return *this;
  }

 private:
  alignas(line * sizeof(double)) double local_[Inline];  // NOLINT(modernize-avoid-c-arrays)
};

inline constexpr Index scratch_size = 1024;

/// Working memory for the length of one call.
using Scratch = Buffer<scratch_size>;

}  // namespace linbayes::detail
