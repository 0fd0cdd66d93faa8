#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/make_table.hpp"
#include "linbayes/error.hpp"

// Checks and reads small arguments. Nothing here allocates, unless it fails or is given a product
// or a sparse vector.
namespace linbayes::detail {

/// Marks a constructor whose arguments the library has made itself.
struct Unchecked {};

inline void check_probability(const char* name, const double& p) {
  if (!is_non_negative(p) || p > 1) {
    fail(name, " must lie in [0, 1], but it is ", p);
  }
}

inline void check_not_nan(const char* name, const double& value) {
  if (is_nan(value)) {
    fail(name, " must not be NaN");
  }
}

inline void check_index(const char* name, Index index, Index size) {
  if (index < 0 || index >= size) {
    fail(name, " must be at least 0 and less than ", size, ", but it is ", index);
  }
}

/// Checks a run-time count against its least value, and against the size in the type.
inline Index checked_count(const char* name, Index count, Index least, int fixed) {
  if (count < least) {
    fail("the number of ", name, " must be at least ", least, ", but it is ", count);
  }
  if (fixed != Eigen::Dynamic && count != fixed) {
    fail("the type fixes the number of ", name, " at ", fixed, ", but it is given as ", count);
  }
  return count;
}

/// Checks a number of inputs against the limit, before anything of that size is allocated.
template <Number Count>
Index checked_width(const char* name, Count width) {
  const auto count = static_cast<double>(width);
  if (count > static_cast<double>(most_inputs)) {
    fail("the number of ", name, " must be at most ", most_inputs, ", but it is ", count,
         ", which would take ", count * count * sizeof(double) / 1e9, " GB");
  }
  return checked_count(name, static_cast<Index>(std::round(count)), 0, Eigen::Dynamic);
}

/// A model's number of inputs or of outputs.
inline Index checked_dimension(const char* name, Index count, Index least, int fixed) {
  return checked_count(name, checked_width(name, count), least, fixed);
}

template <RealVector Vector>
bool has_size(const Vector& values, Index size) {
  if constexpr (Number<Vector>) {
    return size == 1;
  } else {
    return values.size() == size && (values.rows() <= 1 || values.cols() <= 1);
  }
}

template <RealVector Vector>
void check_size(const char* name, const Vector& values, Index size) {
  if (has_size(values, size)) {
    return;
  }
  if constexpr (Number<Vector>) {
    fail(name, " must be a vector of ", size, " values, but it is one number");
  } else {
    fail(name, " must be a vector of ", size, " values, but it is ", values.rows(), " x ",
         values.cols());
  }
}

/// Copies the selected entries of a vector whose size has been checked.
template <RealVector Vector>
void copy_values(const Vector& values, Selection selection, double* target) {
  if constexpr (Number<Vector>) {
    std::fill_n(target, selection.count, static_cast<double>(values));
  } else {
    const auto copy = [&] {
      const TableFor<Vector> column(values.derived(), values.rows() == 1);
      for (Index j = 0; j < selection.count; ++j) {
        target[j] = column.at(selection[j], 0);
      }
    };
    if constexpr (lies_in_memory<DerivedOf<Vector>>) {
      copy();
    } else {
      with_memory(Need::of(values.size(), 2), copy);
    }
  }
}

template <RealMatrix Vector>
Eigen::VectorXd checked_vector(const char* name, const Vector& values, Index size) {
  check_size(name, values, size);
  return with_memory(Need::of(size), [&] {
    Eigen::VectorXd copy(size);
    copy_values(values, Selection{size}, copy.data());
    return copy;
  });
}

template <RealMatrix Vector>
Eigen::VectorXd finite_vector(const char* name, const Vector& values, Index size) {
  Eigen::VectorXd copy = checked_vector(name, values, size);
  for (Index row = 0; row < size; ++row) {
    if (!is_below(copy[row], square(largest_value))) {
      fail_value(name, copy[row], row, 0);
    }
  }
  return copy;
}

}  // namespace linbayes::detail
