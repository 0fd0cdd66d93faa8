#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <cstdint>
#include <string>
#include <vector>

#include "linbayes/types.hpp"

namespace linbayes {

/// Something in the residuals that the model's assumptions do not explain.
struct Finding {
  enum class Kind : std::uint8_t { bend, varying_spread, serial_correlation, outliers };

  Kind kind;
  std::string text;              ///< What was seen, in plain words.
  std::string remedy;            ///< What to do about it.
  std::vector<Index> rows = {};  ///< The outliers.
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
