#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "linbayes/detail/base/huge_pages.hpp"
#include "linbayes/detail/base/memory.hpp"

namespace linbayes::detail {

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
  /// Unless the size stays, the values are lost.
  LINBAYES_OUTLINE void resize(Index size) {
    if (size > room_size_ && size != size_) {
      allocate(size);
    } else if (size <= room_size_) {
      release();
      data_ = room_;
    }
    size_ = size;
  }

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
    resize(other.size_);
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
    const AlignedMemory memory(size);
    release();
    heap_ = memory.whole;
    data_ = memory.start;
    ask_for_huge_pages(data_, size);
  }

  void release() {
    if (heap_ != nullptr) {
      give_back(std::exchange(heap_, nullptr));
    }
  }

  double* room_;
  Index room_size_;
  void* heap_ = nullptr;
  double* data_;
  Index size_;
};

/// Where memory is static, there are no wide vectors to align for, and no stack to spare.
inline constexpr std::size_t room_alignment = (has_static_memory ? 1 : line) * sizeof(double);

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
  alignas(room_alignment) double local_[Inline];  // NOLINT(modernize-avoid-c-arrays)
};

/// Where memory is static, the stack is small too.
inline constexpr Index scratch_size = has_static_memory ? line : 1024;

/// Working memory for the length of one call.
using Scratch = Buffer<scratch_size>;

}  // namespace linbayes::detail
