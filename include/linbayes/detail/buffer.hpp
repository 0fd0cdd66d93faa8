#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

#include "linbayes/detail/memory.hpp"

namespace linbayes::detail {

/// Doubles in a cache line, and in the widest vector.
inline constexpr Index line = 8;

/// Uninitialised doubles that start on a cache line. Up to `Inline` of them take no allocation.
template <Index Inline>
class Buffer {
 public:
  explicit Buffer(Index size) : size_(size) {
    if (size > Inline) {
      auto space = static_cast<std::size_t>(size + line) * sizeof(double);
      heap_.reset(static_cast<double*>(::operator new(space, std::nothrow)));
      if (!heap_) {
        fail_memory(Need::of(size));
      }
      void* start = heap_.get();
      data_ = static_cast<double*>(std::align(line * sizeof(double), 1, start, space));
    }
  }

  Buffer(const Buffer& other) : Buffer(other.size_) { std::copy_n(other.data_, size_, data_); }
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  ~Buffer() = default;

  Buffer& operator=(const Buffer& other) {
    if (size_ != other.size_) {
      *this = Buffer(other);
    } else if (this != &other) {
      std::copy_n(other.data_, size_, data_);
    }
    return *this;
  }

  Buffer& operator=(Buffer&& other) noexcept {
    if (this != &other) {
      size_ = std::exchange(other.size_, 0);
      heap_ = std::move(other.heap_);
      double* const source = std::exchange(other.data_, other.local_.data());
      data_ = heap_ ? source : local_.data();
      std::copy_n(source, heap_ ? 0 : size_, data_);
    }
    return *this;
  }

  [[nodiscard]] double* data() { return data_; }
  [[nodiscard]] const double* data() const { return data_; }
  void set_zero() { std::fill_n(data_, size_, 0.0); }

 private:
  struct Release {
    void operator()(double* memory) const { ::operator delete(memory); }
  };

  alignas(line * sizeof(double)) std::array<double, static_cast<std::size_t>(Inline)> local_;
  Index size_ = 0;
  std::unique_ptr<double, Release> heap_;
  double* data_ = local_.data();
};

inline constexpr Index scratch_size = 1024;

/// Working memory for the length of one call.
using Scratch = Buffer<scratch_size>;

}  // namespace linbayes::detail
