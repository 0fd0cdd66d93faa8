#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>

#include "linbayes/detail/base/compiler.hpp"

// Where the memory of priors and of the core's arrays comes from.
namespace linbayes::detail {

inline constexpr bool has_static_memory = LINBAYES_STATIC_BYTES > 0;

#if LINBAYES_STATIC_BYTES > 0
/// Hands out the first run of blocks that is long enough. It serves one thread.
class StaticMemory {
 public:
  void* take(std::size_t bytes) noexcept {
    const std::size_t wanted = bytes / sizeof(Block) + 1;
    for (std::size_t first = 0, end = 0; end < count;) {
      if (lengths_[end] > 0) {
        first = end += lengths_[end];
      } else if (++end - first == wanted) {
        lengths_[first] = wanted;
        return &blocks_[first];
      }
    }
    return nullptr;
  }

  void give_back(void* memory) noexcept {
    lengths_[static_cast<std::size_t>(static_cast<Block*>(memory) - blocks_.data())] = 0;
  }

 private:
  using Block = std::array<double, 8>;
  static constexpr std::size_t count = LINBAYES_STATIC_BYTES / sizeof(Block);

  std::array<Block, count> blocks_{};
  std::array<std::size_t, count>
      lengths_{};  ///< Of the run that starts at each block, if it is taken.
};

inline constinit StaticMemory static_memory;

inline void* take_memory(std::size_t bytes) noexcept { return static_memory.take(bytes); }
inline void give_back(void* memory) noexcept { static_memory.give_back(memory); }
#else
/// Null if there is none.
inline void* take_memory(std::size_t bytes) noexcept { return ::operator new(bytes, std::nothrow); }
inline void give_back(void* memory) noexcept { ::operator delete(memory); }
#endif

}  // namespace linbayes::detail
