#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <concepts>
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

}  // namespace detail

/// Any dense or sparse Eigen matrix, array, map, block or expression of float or double.
template <class T>
concept RealMatrix =
    Real<typename T::Scalar> && (detail::DenseMatrix<T> || detail::SparseMatrix<T>);

/// One observation's inputs or outputs: a row, a column, or a number if there is only one.
template <class T>
concept RealVector = RealMatrix<T> || Number<T>;

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
