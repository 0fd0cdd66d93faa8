#pragma once

#include <algorithm>
#include <cmath>
#include <variant>

#include "linbayes/detail/bases/basis_state.hpp"

namespace linbayes::detail {

inline void expand_part(const BasisPart& part, const double* x, BlockView values) {
  const Index rows = values.rows;
  Scratch storage(rows * part.inputs());
  const BlockView z{storage.data(), rows, rows, part.inputs()};
  for (Index j = 0; j < z.columns; ++j) {
    const double* const raw = x + item(part.columns, j) * rows;
    const double centre = part.centre[j];
    const double radius = part.radius[j];
    transform(rows, z.column(j), [=](const auto& value) { return (value - centre) / radius; }, raw);
    // Whole periods are taken from x, not from z, so that whole numbers keep their exact phase.
    for (Index i = 0; std::holds_alternative<Harmonics>(part.functions) && i < rows; ++i) {
      z.data[i] = (raw[i] - centre - std::floor(z.data[i]) * radius) / radius;
    }
  }
  std::visit([&](const auto& family) { family.expand(z, values); }, part.functions);
}

LINBAYES_ENTRY void expand(const BasisState& basis, const double* x, Index rows, double* values) {
  for (const BasisPart& part : basis.parts) {
    expand_part(part, x, {values, rows, rows, part.size()});
    values += rows * part.size();
  }
}

LINBAYES_ENTRY void find_blurs(const BasisState& basis, const double* lower, const double* upper,
                               double rounding, double* blurs) {
  for (const BasisPart& part : basis.parts) {
    Scratch sizes(2 * part.inputs());
    double* const errors = sizes.data() + part.inputs();
    for (Index j = 0; j < part.inputs(); ++j) {
      const double least = lower[item(part.columns, j)];
      const double greatest = upper[item(part.columns, j)];
      sizes[j] = std::max(greatest - part.centre[j], part.centre[j] - least) / part.radius[j];
      errors[j] = rounding * std::max(greatest, -least) / part.radius[j];
    }
    std::visit([&](const auto& family) { family.blur(sizes.data(), errors, blurs); },
               part.functions);
    blurs += part.size();
  }
}

LINBAYES_ENTRY void expand_checked(const BasisState& basis, const Table& x, double* values) {
  check_columns("x", x, basis.inputs);
  const Index rows = x.rows();
  Matrix raw(rows, basis.inputs);
  for (Index j = 0; j < basis.inputs; ++j) {
    x.copy_column(j, 0, rows, raw.column(j));
  }
  for (Index row = 0; row < rows; ++row) {
    x.check_row("x", row, Selection{basis.inputs}, largest_value);
  }
  expand(basis, raw.data(), rows, values);

  // These values leave without their errors, so a wave that is 0 to rounding must be 0.
  const InputRange range = find_range({x, {basis.inputs}, nullptr, nullptr, WeightKind::none});
  Vector blurs(basis.size);
  find_blurs(basis, range.lower.data(), range.upper.data(), range.rounding, blurs.data());
  Index j = 0;
  for (const BasisPart& part : basis.parts) {
    for (const Index end = j + part.size(); j < end; ++j) {
      if (std::holds_alternative<Harmonics>(part.functions) &&
          first_not_below(values + j * rows, rows, blurs[j]) == rows) {
        std::fill_n(values + j * rows, rows, 0.0);
      }
    }
  }
}

}  // namespace linbayes::detail
