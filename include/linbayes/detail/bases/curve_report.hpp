#pragma once

#include <optional>
#include <string>
#include <vector>

#include "linbayes/detail/base/arrays.hpp"

namespace linbayes::detail {

/// What `print` says of a model, besides its coefficients.
struct CurveReport {
  struct Term {
    std::string name;
    double parameters;  ///< How many the data determine.
    Vector deviations;  ///< For each output.
  };

  std::vector<std::optional<std::string>>
      functions;  ///< A name for each, or nothing if it is not to be listed.
  std::vector<Term> terms;
  Index slopes = 0;  ///< How many functions rows can reach.
};

}  // namespace linbayes::detail
