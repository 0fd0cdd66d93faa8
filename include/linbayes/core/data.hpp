#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <concepts>
#include <iterator>
#include <type_traits>
#include <utility>

#include "linbayes/core/weights.hpp"
#include "linbayes/detail/typed/with_rows.hpp"

namespace linbayes {

namespace detail {

/// Sets to 0 the weight of each row that holds a NaN.
template <std::derived_from<Table> Own>
void mark_missing(const Own& table, double* weights) {
  for (Index row = 0; row < table.rows(); ++row) {
    if constexpr (std::same_as<Own, SparseTable>) {
      for (const SparseEntry& entry : table.entries()[row]) {
        weights[row] = is_nan(entry.value) ? 0 : weights[row];
      }
    } else {
      for (Index j = 0; j < table.columns(); ++j) {
        weights[row] = is_nan(table.at(row, j)) ? 0 : weights[row];
      }
    }
  }
}

}  // namespace detail

/// Members of an array of structs, read in place, as a matrix with a column for each:
/// `members(rows, &Row::age, &Row::dose)`. It refers to the array.
template <class Range, class Row, Number... Members>
  requires(sizeof...(Members) > 0 && std::derived_from<detail::ElementOf<Range>, Row>)
[[nodiscard]] auto members(const Range& rows, Members Row::*... pointers) {
  using Matrix = Eigen::Matrix<double, Eigen::Dynamic, sizeof...(Members)>;
  const auto entry = [first = std::data(rows), pointers...](Index row, Index column) {
    double value = 0;
    static_cast<void>(
        ((column-- == 0 ? (value = static_cast<double>(first[row].*pointers), true) : false) ||
         ...));
    return value;
  };
  const auto all =
      Matrix::NullaryExpr(static_cast<Index>(std::size(rows)), Index{sizeof...(Members)}, entry);
  // Floats stay floats, so that their rounding is known.
  if constexpr ((std::same_as<Members, float> && ...)) {
    return all.template cast<float>();
  } else {
    return all;
  }
}

/// Weights of 0 for each row that holds a NaN, and of 1 for the others.
template <RealMatrix X, RealMatrix Y, detail::NoWeights W = Unweighted>
[[nodiscard]] auto skip_missing(const X& x, const Y& y) {
  return detail::with_memory(detail::Need::of(detail::size_of(y)) + detail::copy_of(x), [&] {
    const auto outputs = detail::make_table(y, 1);
    const auto inputs = detail::make_table(x, outputs.rows() > 1 ? 1 : 0);
    detail::check_rows("y", outputs, inputs.rows());
    Eigen::VectorXd weights = Eigen::VectorXd::Ones(inputs.rows());
    detail::mark_missing(inputs, weights.data());
    detail::mark_missing(outputs, weights.data());
    return precision_weights(std::move(weights));
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
