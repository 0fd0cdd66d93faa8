#pragma once

#include <algorithm>
#include <variant>

#include "linbayes/detail/bases/basis_state.hpp"

// How the rounding of raw inputs carries over to the functions of them.
namespace linbayes::detail {

/// The bounds of some raw rows, and their values' relative error.
struct RawBounds {
  const double* lower;
  const double* upper;
  double rounding;
};

/// If `sizes` is given, it also writes about how large each function is.
inline void blur_set(const FunctionSet& set, const RawBounds& raw, double* blurs, double* sizes) {
  Scratch z(2 * set.inputs());
  double* const errors = z.data() + set.inputs();
  for (Index j = 0; j < set.inputs(); ++j) {
    const double least = raw.lower[set.column(j)];
    const double greatest = raw.upper[set.column(j)];
    z[j] = std::max(greatest - set.centre[j], set.centre[j] - least) / set.radius[j];
    errors[j] = raw.rounding * std::max(greatest, -least) / set.radius[j];
  }
  std::visit(
      [&](const auto& family) {
        family.blur(z.data(), errors, blurs);
        if (sizes != nullptr && (set.is<Lines>() || (set.is<Polynomials>() && !set.shares_unit))) {
          family.expand({z.data(), 1, 1, set.inputs()}, {sizes, 1, 1, family.size()});
        } else if (sizes != nullptr) {
          std::fill_n(sizes, family.size(), set.is<CustomFunctions>() ? 0 : 1);
        }
      },
      set.functions);
}

/// By the product rule.
LINBAYES_OUTLINE inline void blur_product(const BasisPart& part, const RawBounds& raw,
                                          double* blurs) {
  Scratch sizes(part.size());
  sizes[0] = 1;
  blurs[0] = 0;
  Index count = 1;
  for (const FunctionSet& set : part.sets) {
    const Index size = set.size();
    Scratch own(2 * size);
    blur_set(set, raw, own.data(), &own[size]);
    count *= size;
    for (Index j = count - 1; j >= 0; --j) {
      blurs[j] = blurs[j / size] * own[size + j % size] + sizes[j / size] * own[j % size];
      sizes[j] = sizes[j / size] * own[size + j % size];
    }
  }
}

LINBAYES_ENTRY void find_blurs(const BasisState& basis, const double* lower, const double* upper,
                               double rounding, double* blurs) {
  for (const BasisPart& part : basis.parts) {
    if (part.sets.size() == 1) {
      blur_set(part.sets.front(), {lower, upper, rounding}, blurs, nullptr);
    } else if (part.size() > 0) {
      blur_product(part, {lower, upper, rounding}, blurs);
    }
    blurs += part.size();
  }
}

}  // namespace linbayes::detail
