#pragma once

#include <Eigen/Core>
#include <algorithm>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/input/row_notes.hpp"
#include "linbayes/detail/typed/make_table.hpp"

// Checks and reads small arguments. Nothing here allocates, unless it fails or is given a product
// or a sparse vector.
namespace linbayes::detail {

/// Whether two compile-time sizes can be equal at run time.
constexpr bool sizes_fit(int first, int second) {
  return first == Eigen::Dynamic || second == Eigen::Dynamic || first == second;
}

static_assert(any_size == Eigen::Dynamic);

/// A batch has this many columns, or is a vector that can be read as one column.
template <class Values, int Columns>
concept BatchOf =
    TableHolder<Values> ||
    (RealMatrix<Values> && (sizes_fit(EigenOf<Values>::ColsAtCompileTime, Columns) ||
                            (EigenOf<Values>::RowsAtCompileTime == 1 && Columns == 1)));

/// One observation has this many values.
template <class Values, int Size>
concept RowOf = (Number<Values> && sizes_fit(1, Size)) ||
                (RealMatrix<Values> && sizes_fit(EigenOf<Values>::SizeAtCompileTime, Size));

template <RealVector Values>
bool has_size(const Values& values, Index size) {
  if constexpr (Number<Values>) {
    return size == 1;
  } else {
    return size_of(values) == size && (rows_of(values) <= 1 || as_eigen(values).cols() <= 1);
  }
}

template <RealVector Values>
void check_size(const char* name, const Values& values, Index size) {
  if (has_size(values, size)) {
    return;
  }
  if constexpr (Number<Values>) {
    fail(name, " must be a vector of ", size, " values, but it is one number");
  } else {
    fail(name, " must be a vector of ", size, " values, but it is ", rows_of(values), " x ",
         as_eigen(values).cols());
  }
}

/// Copies the selected entries of a vector whose size has been checked.
template <RealVector Values>
void copy_values(const Values& values, Selection selection, double* target) {
  if constexpr (Number<Values>) {
    std::fill_n(target, selection.count, static_cast<double>(values));
  } else {
    const auto copy = [&] {
      const TableFor<Values> column = table_for(values, rows_of(values) == 1);
      for (Index j = 0; j < selection.count; ++j) {
        target[j] = column.at(selection[j], 0);
      }
    };
    if constexpr (lies_in_memory<EigenOf<Values>>) {
      copy();
    } else {
      with_memory(Need::of(size_of(values), 2), copy);
    }
  }
}

template <RealMatrix Values>
Eigen::VectorXd checked_vector(const char* name, const Values& values, Index size) {
  check_size(name, values, size);
  return with_memory(Need::of(size), [&] {
    Eigen::VectorXd copy(size);
    copy_values(values, Selection{size}, copy.data());
    return copy;
  });
}

template <RealMatrix Values>
Eigen::VectorXd finite_vector(const char* name, const Values& values, Index size) {
  Eigen::VectorXd copy = checked_vector(name, values, size);
  for (Index row = 0; row < size; ++row) {
    if (!is_below(copy[row], square(largest_value))) {
      fail_value(name, copy[row], row, 0);
    }
  }
  return copy;
}

/// A copy in the core's own type.
template <RealMatrix Values>
Matrix matrix_of(const Values& values, bool transposed = false) {
  const TableFor<Values> table = table_for(values, transposed);
  Matrix copy(table.rows(), table.columns());
  for (Index j = 0; j < copy.columns(); ++j) {
    table.copy_column(j, 0, copy.rows(), copy.column(j));
  }
  return copy;
}

inline void check_same_shape(const char* name, Index inputs, Index outputs, const Layout& layout) {
  if (inputs != layout.inputs || outputs != layout.outputs) {
    fail(name, " must have ", layout.inputs, " inputs and ", layout.outputs,
         " outputs, but it has ", inputs, " and ", outputs);
  }
}

}  // namespace linbayes::detail
