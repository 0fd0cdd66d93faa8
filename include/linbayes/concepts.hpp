#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <concepts>
#include <initializer_list>
#include <iterator>
#include <type_traits>
#include <utility>

#include "linbayes/types.hpp"

namespace linbayes {

static_assert(std::same_as<Index, Eigen::Index> && Eigen::MatrixXd::IsRowMajor == 0,
              "linbayes needs Eigen's own default index type and storage order");

namespace detail {

template <class T>
using DerivedOf = std::remove_cvref_t<decltype(std::declval<const T&>().derived())>;

/// Not a triangular or self-adjoint view, whose evaluator would show the whole matrix.
template <class T>
concept DenseMatrix = std::derived_from<DerivedOf<T>, Eigen::DenseBase<DerivedOf<T>>>;

template <class T>
concept SparseMatrix = std::derived_from<DerivedOf<T>, Eigen::SparseMatrixBase<DerivedOf<T>>>;

/// A number that is data, and not a character.
template <class T>
concept Datum = Real<T> || (std::integral<T> && !std::same_as<T, char>);

template <class T>
concept EigenData = Datum<typename T::Scalar> && (DenseMatrix<T> || SparseMatrix<T>);

template <class T>
using ElementOf = std::remove_cvref_t<decltype(*std::data(std::declval<const T&>()))>;

template <class T>
concept NumberRange = !requires { typename T::Scalar; } && Datum<ElementOf<T>> &&
                      requires(const T& range) { std::size(range); };

}  // namespace detail

/// Any dense or sparse Eigen matrix, array, map, block or expression; or as one column, a
/// std::vector, std::array, std::span or other contiguous range. It holds float, double or
/// integers.
template <class T>
concept RealMatrix = detail::EigenData<T> || detail::NumberRange<T>;

namespace detail {

/// The same numbers, in place, as an Eigen type.
template <RealMatrix T>
decltype(auto) as_eigen(const T& values) {
  if constexpr (NumberRange<T>) {
    return Eigen::Map<const Eigen::VectorX<ElementOf<T>>>(std::data(values),
                                                          static_cast<Index>(std::size(values)));
  } else {
    return values.derived();
  }
}

template <RealMatrix T>
using EigenOf = std::remove_cvref_t<decltype(as_eigen(std::declval<const T&>()))>;

/// Of a matrix, or of anything else that has rows.
template <class T>
Index rows_of(const T& values) {
  if constexpr (RealMatrix<T>) {
    return as_eigen(values).rows();
  } else {
    return values.rows();
  }
}

template <RealMatrix T>
Index size_of(const T& values) {
  return as_eigen(values).size();
}

/// What a list in braces is taken as.
using Braces = std::initializer_list<double>;

}  // namespace detail

/// One observation's inputs or outputs: a row, a column, or a number if there is only one.
template <class T>
concept RealVector = RealMatrix<T> || Number<T>;

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
