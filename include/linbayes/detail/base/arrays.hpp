#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include "linbayes/detail/base/buffer.hpp"

// The core's arrays. Eigen's would have every file that includes it instantiate their expressions.
namespace linbayes::detail {

class Vector : public Buffer<line> {
 public:
  Vector() : Buffer(0) {}
  LINBAYES_OUTLINE Vector(const Vector&) = default;
  LINBAYES_OUTLINE Vector(Vector&&) noexcept = default;
  Vector& operator=(const Vector&) = default;
  Vector& operator=(Vector&&) noexcept = default;
  LINBAYES_OUTLINE ~Vector() = default;
  LINBAYES_OUTLINE explicit Vector(Index size, double value = 0) : Buffer(size) {
    std::fill_n(data(), size, value);
  }

  [[nodiscard]] static Vector copy_of(const double* values, Index size) {
    Vector copy(size);
    std::copy_n(values, size, copy.data());
    return copy;
  }

  friend bool operator==(const Vector& a, const Vector& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
};

/// Stored by column, and 0 to begin with.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index columns)
      : rows_(rows), columns_(columns), values_(checked_size(rows, columns)) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] Index size() const { return values_.size(); }
  [[nodiscard]] double* data() { return values_.data(); }
  [[nodiscard]] const double* data() const { return values_.data(); }
  [[nodiscard]] double* column(Index j) { return data() + j * rows_; }
  [[nodiscard]] const double* column(Index j) const { return data() + j * rows_; }
  double& operator()(Index i, Index j) { return column(j)[i]; }
  const double& operator()(Index i, Index j) const { return column(j)[i]; }
  bool operator==(const Matrix&) const = default;

 private:
  Index rows_ = 0;
  Index columns_ = 0;
  Vector values_;
};

#if LINBAYES_STATIC_BYTES > 0
template <class Value>
struct StaticAllocator {
  using value_type = Value;

  StaticAllocator() = default;
  template <class Other>
  explicit StaticAllocator(StaticAllocator<Other> /*other*/) {}
  bool operator==(const StaticAllocator&) const = default;

  Value* allocate(std::size_t count) {
    void* const memory = take_memory(count * sizeof(Value));
    if (memory == nullptr) {
      fail_memory({});
    }
    return static_cast<Value*>(memory);
  }
  void deallocate(Value* memory, std::size_t /*count*/) { give_back(memory); }
};

using Indices = std::vector<Index, StaticAllocator<Index>>;
#else
using Indices = std::vector<Index>;
#endif

/// An element, by a signed index.
template <class List>
decltype(auto) item(List& list, Index i) {
  return list[static_cast<std::size_t>(i)];
}

/// 0, 1, 2, ...
inline Indices first_indices(Index count) {
  Indices indices(static_cast<std::size_t>(count));
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

inline bool is_among(Index value, const Indices& rising) {
  return std::binary_search(rising.begin(), rising.end(), value);
}

/// Some columns of a table: those listed, or with no list the first `count`.
struct Selection {
  Index count;
  const Index* indices = nullptr;

  [[nodiscard]] Index operator[](Index j) const { return indices != nullptr ? indices[j] : j; }
};

/// Numbers in memory, in any storage order.
template <Real Source>
struct Strided {
  const Source* data;
  Index row_step;
  Index column_step;
};

}  // namespace linbayes::detail
