#pragma once

#include <Eigen/Core>

#include "linbayes/detail/numeric.hpp"

// Each family of basis functions has size() and expand(z, values), where z is the inputs
// less a centre and over a radius.
namespace linbayes::detail {

using InputMap = Eigen::Map<const Eigen::ArrayXXd>;
using ValueMap = Eigen::Map<Eigen::ArrayXXd>;

}  // namespace linbayes::detail
