#pragma once

// Everything but input and output, whose headers are in linbayes/io.

// IWYU pragma: begin_exports
#include "linbayes/core/data.hpp"
#include "linbayes/core/posterior.hpp"
#include "linbayes/core/prior.hpp"
#include "linbayes/core/summary.hpp"
#include "linbayes/core/weights.hpp"
#include "linbayes/diagnostics/calibration.hpp"
#include "linbayes/diagnostics/check.hpp"
#include "linbayes/diagnostics/leave_one_out.hpp"
#include "linbayes/diagnostics/predictive_check.hpp"
#include "linbayes/error.hpp"
#include "linbayes/fit.hpp"
#include "linbayes/models/bases.hpp"
#include "linbayes/models/fit_curve.hpp"
#include "linbayes/models/invert.hpp"
#include "linbayes/models/mixture.hpp"
#include "linbayes/models/robust.hpp"
#include "linbayes/models/varying_noise.hpp"
#include "linbayes/models/window.hpp"
#include "linbayes/tuning/ard.hpp"
#include "linbayes/tuning/mackay.hpp"
#include "linbayes/tuning/tune.hpp"
// IWYU pragma: end_exports
