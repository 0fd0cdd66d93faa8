// Wraps glibc's allocator, to count allocations and to make them fail.

#include "support/heap.hpp"

#include <malloc.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {
void* __libc_malloc(std::size_t size);
void* __libc_calloc(std::size_t count, std::size_t size);
void* __libc_realloc(void* memory, std::size_t size);
void* __libc_memalign(std::size_t alignment, std::size_t size);
void __libc_free(void* memory);
}

namespace {

long size_of(void* memory) { return static_cast<long>(malloc_usable_size(memory)); }

template <class Allocate>
void* counted(Allocate allocate, long released = 0) {
  const long number = heap::allocations++;
  if (number >= heap::first_to_fail && number < heap::last_to_fail) {
    errno = ENOMEM;
    return nullptr;
  }
  void* const memory = allocate();
  heap::peak_bytes = std::max<long>(heap::peak_bytes, heap::bytes += size_of(memory) - released);
  return memory;
}

}  // namespace

extern "C" {
void* malloc(std::size_t size) noexcept {
  return counted([=] { return __libc_malloc(size); });
}
void* calloc(std::size_t count, std::size_t size) noexcept {
  return counted([=] { return __libc_calloc(count, size); });
}
void* realloc(void* memory, std::size_t size) noexcept {
  return counted([=] { return __libc_realloc(memory, size); }, size_of(memory));
}
void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return counted([=] { return __libc_memalign(alignment, size); });
}
int posix_memalign(void** memory, std::size_t alignment, std::size_t size) noexcept {
  *memory = aligned_alloc(alignment, size);
  return *memory != nullptr ? 0 : ENOMEM;
}
void free(void* memory) noexcept {
  heap::bytes -= size_of(memory);
  __libc_free(memory);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
