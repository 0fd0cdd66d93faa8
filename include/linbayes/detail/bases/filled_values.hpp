#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <variant>

#include "linbayes/detail/bases/expansion.hpp"

namespace linbayes::detail {

/// The B-splines that a set is made of, if each row has few of them.
inline const Splines* local_splines(const FunctionSet& set) {
  const auto* const smooth = std::get_if<Smooth>(&set.functions);
  const auto* const splines =
      smooth != nullptr ? &smooth->splines() : std::get_if<Splines>(&set.functions);
  return splines != nullptr && splines->is_local() ? splines : nullptr;
}

/// Calls `use` with each row, the first of degree + 1 neighbouring functions, and their values.
template <std::invocable<Index, Index, const double*> Use>
void for_each_local_row(const Splines& splines, BlockView z, const Use& use) {
  splines.for_each_row(z, [&](Index row, Index span, double* local) {
    local[splines.degree() + 1] = 0;  // B_0 is left out, so the first span has one to spare.
    use(row, std::max<Index>(span - 1, 0), local + (span == 0 ? 1 : 0));
  });
}

/// Those values of some functions that may not be 0: as many in each row, in rising order.
struct FilledValues {
  Matrix values;
  Indices places;  ///< Of each value among the functions, in the same layout.

  FilledValues(Index rows, Index count)
      : values(rows, count), places(static_cast<std::size_t>(values.size())) {}

  /// Leaves out the other levels. If `is_local`, a spline is the few B-splines at each row, even if
  /// it is a Smooth. With `ends_only` it has just the tails and cubics of that.
  static FilledValues of(const FunctionSet& set, const double* x, Index rows, bool is_local,
                         bool ends_only = false) {
    if (set.is<Levels>()) {
      FilledValues filled(rows, 1);
      std::fill_n(filled.values.data(), rows, 1.0);
      std::transform(x + set.column(0) * rows, x + (set.column(0) + 1) * rows,
                     filled.places.begin(), [](double code) { return static_cast<Index>(code); });
      return filled;
    }
    const Splines* const splines = is_local ? local_splines(set) : nullptr;
    if (splines == nullptr) {
      FilledValues filled(rows, set.size());
      expand_set(set, x, rows, filled.values.data());
      filled.number_from(0, 0);
      return filled;
    }
    Scratch room(rows);
    const BlockView z = standardize(set, x, rows, room.data());
    const auto* const smooth = std::get_if<Smooth>(&set.functions);
    const Index own = ends_only ? 0 : splines->degree() + 1;
    const Index ends =
        smooth != nullptr && smooth->reaches_ends(z) ? set.size() - splines->size() : 0;
    FilledValues filled(rows, own + ends);
    if (own > 0) {
      for_each_local_row(*splines, z, [&](Index row, Index first, const double* local) {
        for (Index k = 0; k < own; ++k) {
          filled.values(row, k) = local[k];
          item(filled.places, k * rows + row) = first + k;
        }
      });
    }
    if (ends > 0) {
      smooth->expand_ends(z, {filled.values.column(own), rows, rows, ends});
      filled.number_from(own, splines->size());
    }
    return filled;
  }

  /// The products with those of a set of this size.
  [[nodiscard]] FilledValues times(const FilledValues& other, Index size) const {
    const Index rows = values.rows();
    const Index count = other.values.columns();
    FilledValues product(rows, values.columns() * count);
    for (Index j = 0; j < product.values.columns(); ++j) {
      for (Index i = 0; i < rows; ++i) {
        product.values(i, j) = values(i, j / count) * other.values(i, j % count);
        item(product.places, j * rows + i) =
            item(places, j / count * rows + i) * size + item(other.places, j % count * rows + i);
      }
    }
    return product;
  }

 private:
  void number_from(Index column, Index place) {
    for (; column < values.columns(); ++column) {
      std::fill_n(places.begin() + column * values.rows(), values.rows(), place++);
    }
  }
};

}  // namespace linbayes::detail
