#pragma once

#include "linbayes/detail/base/sorting.hpp"
