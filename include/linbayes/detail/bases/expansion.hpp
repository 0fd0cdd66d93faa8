#pragma once

#include <algorithm>
#include <cmath>
#include <variant>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/bases/blurs.hpp"
#include "linbayes/detail/bases/input_range.hpp"

namespace linbayes::detail {

/// Writes the set's inputs z, from raw rows.
inline BlockView standardize(const FunctionSet& set, const double* x, Index rows, double* room) {
  const BlockView z{room, rows, rows, set.inputs()};
  for (Index j = 0; j < z.columns; ++j) {
    const double* const raw = x + set.column(j) * rows;
    const double centre = set.centre[j];
    const double radius = set.radius[j];
    transform(rows, z.column(j), [=](const auto& value) { return (value - centre) / radius; }, raw);
    // Whole periods are taken from x, not from z, so that whole numbers keep their exact phase.
    for (Index i = 0; set.is<Harmonics>() && i < rows; ++i) {
      z.data[i] = (raw[i] - centre - std::floor(z.data[i]) * radius) / radius;
    }
  }
  return z;
}

inline void expand_set(const FunctionSet& set, const double* x, Index rows, double* values) {
  Scratch room(rows * set.inputs());
  const BlockView z = standardize(set, x, rows, room.data());
  std::visit([&](const auto& family) { family.expand(z, {values, rows, rows, family.size()}); },
             set.functions);
}

/// Replaces `count` columns with the products of each and every column of `others`.
inline void multiply_out(double* values, Index count, BlockView others) {
  const Index rows = others.rows;
  for (Index j = count * others.columns - 1; j >= 0; --j) {
    transform(
        rows, values + j * rows, [](const auto& a, const auto& b) { return a * b; },
        values + j / others.columns * rows, others.column(j % others.columns));
  }
}

LINBAYES_ENTRY void expand(const BasisState& basis, const double* x, Index rows, double* values) {
  for (Index k = 0; const BasisPart& part : basis.parts) {
    double* const own = values + item(basis.starts, k) * rows;
    ++k;
    if (item(basis.starts, k) == item(basis.starts, k - 1)) {
      continue;
    }
    expand_set(part.sets.front(), x, rows, own);
    Index count = part.sets.front().size();
    for (auto set = part.sets.begin() + 1; set != part.sets.end(); ++set) {
      Scratch others(rows * set->size());
      expand_set(*set, x, rows, others.data());
      multiply_out(own, count, {others.data(), rows, rows, set->size()});
      count *= set->size();
    }
  }
}

LINBAYES_ENTRY void check_raw_row(const BasisState& basis, const Table& x, Index row) {
  x.check_row("x", row, Selection{x.columns()}, largest_value);
  for_each_set(basis.parts, [&](const FunctionSet& set) {
    const auto* const levels = std::get_if<Levels>(&set.functions);
    if (levels != nullptr && !levels->is_code(x.at(row, set.column(0)))) {
      fail("a group's code must be a whole number from 0 to ", levels->count - 1, ", but row ", row,
           ", column ", set.column(0), " of x is ", x.at(row, set.column(0)));
    }
  });
}

/// Copies raw rows, by column, and fails at a bad one.
inline void copy_checked(const BasisState& basis, const Table& raw, Index first, Index count,
                         double* x) {
  bool is_good = copy_raw(raw, first, count, x);
  for_each_set(basis.parts, [&](const FunctionSet& set) {
    const auto* const levels = std::get_if<Levels>(&set.functions);
    for (Index i = 0; levels != nullptr && i < count; ++i) {
      is_good = is_good && levels->is_code(x[set.column(0) * count + i]);
    }
  });
  for (Index row = first; row < first + count && !is_good; ++row) {
    check_raw_row(basis, raw, row);
  }
}

LINBAYES_ENTRY void expand_checked(const BasisState& basis, const Table& x, double* values) {
  check_columns("x", x, basis.inputs);
  const Index rows = x.rows();
  Matrix raw(rows, basis.inputs);
  copy_checked(basis, x, 0, rows, raw.data());
  expand(basis, raw.data(), rows, values);

  // These values leave without their errors, so a wave that is 0 to rounding must be 0.
  const InputRange range = find_range({x, {basis.inputs}, nullptr, nullptr, WeightKind::none});
  Vector blurs(basis.size);
  find_blurs(basis, range.lower.data(), range.upper.data(), range.rounding, blurs.data());
  Index j = 0;
  for (const BasisPart& part : basis.parts) {
    for (const Index end = j + part.size(); j < end; ++j) {
      if (part.sets.size() == 1 && part.has<Harmonics>() &&
          first_not_below(values + j * rows, rows, blurs[j]) == rows) {
        std::fill_n(values + j * rows, rows, 0.0);
      }
    }
  }
}

}  // namespace linbayes::detail
