#pragma once

#include <Eigen/Core>
#include <concepts>
#include <type_traits>
#include <utility>

#include "linbayes/concepts.hpp"
#include "linbayes/detail/base/arrays.hpp"
#include "linbayes/detail/base/huge_pages.hpp"
#include "linbayes/detail/base/memory.hpp"

// Results, in the model's own types.
namespace linbayes::detail {

template <int Outputs, class One, class Many>
using ByOutputs = std::conditional_t<Outputs == 1, One, Many>;

/// A number for one output, and otherwise the vector or matrix of `entry(i, j)`.
template <class Result, std::invocable<Index, Index> Entry>
Result tabulate(Index rows, Index columns, const Entry& entry) {
  if constexpr (Number<Result>) {
    return static_cast<Result>(entry(0, 0));
  } else {
    Result result = with_memory(Need::of(rows, columns), [&] {
      Result sized;
      sized.resize(rows, columns);
      return sized;
    });
    for (Index j = 0; j < columns; ++j) {
      for (Index i = 0; i < rows; ++i) {
        result.data()[j * rows + i] = static_cast<typename Result::Scalar>(entry(i, j));
      }
    }
    return result;
  }
}

/// An expression's value, or an error that says how much memory that takes.
template <class Result, class Expression>
Result evaluated(const Expression& expression) {
  return with_memory(Need::of(expression.rows(), expression.cols()),
                     [&] { return Result(expression); });
}

/// For a result that is about to be written once.
template <class Result>
void allocate_output(Result& matrix, Index rows, Index columns) {
  matrix.resize(rows, columns);
  ask_for_huge_pages(matrix.data(), matrix.size());
}

/// A large result in the model's type, with no copy if that is double.
template <Real Scalar, int Columns>
Eigen::Matrix<Scalar, Eigen::Dynamic, Columns> narrowed(
    Eigen::Matrix<double, Eigen::Dynamic, Columns>&& matrix) {
  if constexpr (std::same_as<Scalar, double>) {
    return std::move(matrix);
  } else {
    return matrix.template cast<Scalar>();
  }
}

/// Fills `count` results by `write`, which writes doubles. For floats it is given `room`.
template <Real Scalar, std::invocable<double*> Write>
void write_as(Scalar* target, Index count, double* room, const Write& write) {
  if constexpr (std::same_as<Scalar, double>) {
    write(target);
  } else {
    write(room);
    for (Index i = 0; i < count; ++i) {
      target[i] = static_cast<Scalar>(room[i]);
    }
  }
}

/// The length of a row of a root that is stored by column.
template <class Root>
double row_length(const Root& root, Index row) {
  return safe_norm(root.data() + row, root.cols(), root.rows());
}

}  // namespace linbayes::detail
