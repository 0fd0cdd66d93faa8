#pragma once

#include <algorithm>
#include <limits>

#include "linbayes/detail/base/numeric.hpp"
#include "linbayes/detail/kernels/views.hpp"

namespace linbayes::detail {

/// The inputs as they are.
struct Lines {
  Index count;

  bool operator==(const Lines&) const = default;
  [[nodiscard]] Index size() const { return count; }
  void expand(BlockView z, BlockView values) const {
    std::copy_n(z.data, z.rows * count, values.data);
  }
  void blur(const double* /*sizes*/, const double* errors, double* blurs) const {
    std::copy_n(errors, count, blurs);
  }
};

/// For each level, 1 where the input is its code. A bad code makes them all NaN.
struct Levels {
  Index count;

  bool operator==(const Levels&) const = default;
  [[nodiscard]] Index size() const { return count; }

  [[nodiscard]] bool is_code(double value) const {
    return is_below(value, static_cast<double>(count)) && value >= 0 &&
           static_cast<double>(static_cast<Index>(value)) == value;
  }

  void expand(BlockView z, BlockView values) const {
    std::fill_n(values.data, z.rows * count, 0.0);
    for (Index row = 0; row < z.rows; ++row) {
      if (is_code(z.data[row])) {
        values.column(static_cast<Index>(z.data[row]))[row] = 1;
        continue;
      }
      for (Index j = 0; j < count; ++j) {
        values.column(j)[row] = std::numeric_limits<double>::quiet_NaN();
      }
    }
  }

  void blur(const double* /*sizes*/, const double* /*errors*/, double* blurs) const {
    std::fill_n(blurs, count, 0.0);
  }
};

}  // namespace linbayes::detail
