#pragma once

#include <Eigen/Core>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "linbayes/detail/block.hpp"
#include "linbayes/detail/factor.hpp"
#include "linbayes/error.hpp"

namespace linbayes::detail {

/// The first of the leading `count` columns whose pivot is lost in errors of the given sizes, one
/// size for each column. Errors that reach a pivot through earlier columns count too.
///
/// Pivot j is the squared length of the columns combined by column j of U^-1. The same combination
/// of a few arbitrary error vectors estimates what the errors add to it, in O(size^2).
template <int Columns>
std::optional<Index> first_lost_pivot(const Factor<Columns>& factor, const double* errors,
                                      Index count) {
  constexpr Index probes = 12;
  constexpr bool is_inline = Columns > 0 && Columns <= scratch_size;
  InlineBlock<is_inline ? block_storage(BlockView::row_step, Columns) : scratch_size> block(
      probes, factor.size());
  const BlockView probe = block.view(probes);
  std::uint64_t state = 1;
  for (Index j = 0; j < factor.size(); ++j) {
    const double scale = errors[j] * 0x1p-16;
    for (Index i = 0; i < probes; i += 3) {
      // A fixed sequence, so that results repeat. Twelve values that are uniform on (-1/2, 1/2)
      // have squared length 1.
      state = state * 6364136223846793005U + 1442695040888963407U;
      for (Index part = 0; part < 3; ++part) {
        probe.column(j)[i + part] = scale * static_cast<std::int16_t>(state >> (48 - 16 * part));
      }
    }
  }
  dispatch<SolveBlock>(factor.view(), count, probe, block.leverages(), block.multipliers(),
                       Lookahead());
  for (Index j = 0; j < count; ++j) {
    const double error_squares = ConstVectorMap(probe.column(j), probes).squaredNorm();
    if (!is_zero(errors[j]) && !is_below(error_squares, factor.pivot(j))) {
      return j;
    }
  }
  return std::nullopt;
}

/// The first of the leading `count` columns that is, to rounding, a combination of those before it.
/// `rounding` is the epsilon of the data's own type.
template <int Columns>
std::optional<Index> first_dependent_column(const Factor<Columns>& factor, Index count, double rows,
                                            double rounding) {
  // The data were rounded relative to their size, and the factor relative to their spread.
  const double drift = epsilon<> * std::sqrt(rows + static_cast<double>(factor.size()));
  Scratch storage(factor.size());
  double* const errors = storage.data();
  factor.write_centred_squares(errors);
  for (Index j = 0; j < factor.size(); ++j) {
    const double size = std::sqrt(errors[j] + factor.mean_squares(j));
    errors[j] = rounding_epsilons * (rounding * size + drift * std::sqrt(errors[j]));
  }
  const std::optional<Index> lost = first_lost_pivot(factor, errors, count);
  for (Index j = factor.intercept() == Intercept::yes ? 0 : 1; j < lost.value_or(count); ++j) {
    if (is_zero(factor.pivot(j))) {
      return j;
    }
  }
  return lost;
}

inline std::string describe_dependence(Index input) {
  return "column " + std::to_string(input) +
         " of X (or of its basis's values) is constant or collinear with the columns before it";
}

/// Whether column j holds values, but only ones too small to square.
template <int Columns>
bool has_underflowed(const Factor<Columns>& factor, Index j) {
  double squares = factor.mean_squares(j);
  bool has_values = !is_zero(factor.mean(j));
  for (Index i = j; i > 0 && squares < square(smallest_value); --i) {
    squares += factor.pivot(i) * factor.unit(i, j) * factor.unit(i, j);
    has_values = has_values || !is_zero(factor.root(i, j));
  }
  return has_values && squares < square(smallest_value);
}

[[noreturn]] inline void fail_underflow(const char* name, Index column) {
  fail(name, " would underflow: the values in column ", column, " are all under ", smallest_value,
       " in size; rescale them");
}

}  // namespace linbayes::detail
