#pragma once

#include <Eigen/Core>

#include "linbayes/detail/numeric.hpp"

// Each family of basis functions has size() and expand(z, values), where z is the inputs
// less a centre and over a radius. The built-in ones also have blur(size, error, blurs), which
// writes about how large each function's error is, if each z is up to `size` and off by `error`.
namespace linbayes::detail {

using InputMap = Eigen::Map<const Eigen::ArrayXXd>;
using ColumnMap = Eigen::Map<Eigen::ArrayXd>;
using ValueMap = Eigen::Map<Eigen::ArrayXXd>;

}  // namespace linbayes::detail
