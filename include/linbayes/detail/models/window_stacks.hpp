#pragma once

#include <cstdint>
#include <vector>

namespace linbayes::detail {

/// A row's marks are the sum of those that hold. They are part of the saved format.
enum RowMark : std::uint8_t { counted = 1, float_inputs = 2, float_outputs = 4 };

/// What a Window must save. A row is its inputs, its outputs, its weight and its marks.
template <class Summary>
struct WindowStacks {
  std::vector<double> old_rows;  ///< Newest first.
  std::vector<double> new_rows;  ///< Oldest first.
  Summary of_new_rows;
};

}  // namespace linbayes::detail
