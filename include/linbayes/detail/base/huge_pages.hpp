#pragma once

#include <cstddef>
#include <memory>

#include "linbayes/types.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace linbayes::detail {

/// For memory that is about to be written once. Faulting in a lot of it page by page takes longer
/// than computing it, so Linux is asked for huge pages, which it is free to refuse.
template <class Value>
void ask_for_huge_pages([[maybe_unused]] Value* values, [[maybe_unused]] Index count) {
#ifdef __linux__
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  void* start = values;
  std::size_t bytes = static_cast<std::size_t>(count) * sizeof(Value);
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) {
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace linbayes::detail
