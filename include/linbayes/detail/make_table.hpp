#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <type_traits>
#include <utility>

#include "linbayes/detail/memory.hpp"
#include "linbayes/detail/table.hpp"

namespace linbayes::detail {

/// Numbers that lie in memory, read in place.
template <Real Source>
class MemoryTable final : public Table {
 public:
  template <class Matrix>
  MemoryTable(const Matrix& matrix, bool transposed)
      : Table(transposed ? matrix.cols() : matrix.rows(),
              transposed ? matrix.rows() : matrix.cols(), extra_rounding<Source>()),
        source_{matrix.data(), transposed ? matrix.colStride() : matrix.rowStride(),
                transposed ? matrix.rowStride() : matrix.colStride()} {}

  [[nodiscard]] bool is_thread_safe() const override { return true; }

  [[nodiscard]] double at(Index row, Index column) const override {
    return source_.data[row * source_.row_step + column * source_.column_step];
  }

  void copy_column(Index column, Index first, Index count, double* target) const override {
    for (Index i = 0; i < count; ++i) {
      target[i] = at(first + i, column);
    }
  }

  void pack(Index first, Selection selection, const PackTarget& target) const override {
    Strided<Source> rows = source_;
    rows.data += first * rows.row_step;
    dispatch<Pack>(rows, selection, &target);
  }

  [[nodiscard]] Lookahead lookahead(Index first, Index count) const override {
    constexpr Index bytes = sizeof(Source);
    constexpr Index fits_in_cache = 500'000;
    count = std::min(count, rows() - first);
    if (count <= 0 || rows() * columns() * bytes < fits_in_cache) {
      return {};
    }
    // A run that starts inside a cache line ends inside one more.
    const auto* start = reinterpret_cast<const char*>(source_.data + first * source_.row_step);
    if (source_.row_step == 1) {
      return {start, count * bytes + 64, source_.column_step * bytes, columns()};
    }
    if (source_.row_step == columns() && source_.column_step == 1) {
      return {start, count * columns() * bytes, 0, 1};
    }
    return {start, columns() * bytes + 64, source_.row_step * bytes,
            source_.column_step == 1 ? count : 0};
  }

 private:
  Strided<Source> source_;
};

/// Any other expression, evaluated a block at a time.
template <class Expression>
class ExpressionTable final : public Table {
 public:
  ExpressionTable(const Expression& expression, bool transposed)
      : Table(transposed ? expression.cols() : expression.rows(),
              transposed ? expression.rows() : expression.cols(), extra_rounding<Expression>()),
        expression_(expression),
        evaluator_(expression_),
        transposed_(transposed) {}

  [[nodiscard]] bool is_thread_safe() const override {
    return std::same_as<Expression, Eigen::VectorXd::ConstantReturnType>;
  }

  [[nodiscard]] double at(Index row, Index column) const override {
    if (transposed_) {
      std::swap(row, column);
    }
    // By row and column, Eigen 3.4 misreads a strided vector that has been reshaped.
    if constexpr ((Evaluator::Flags & Eigen::LinearAccessBit) == 0) {
      return evaluator_.coeff(row, column);
    } else if constexpr ((Evaluator::Flags & Eigen::RowMajorBit) == 0) {
      return evaluator_.coeff(column * expression_.rows() + row);
    } else {
      return evaluator_.coeff(row * expression_.cols() + column);
    }
  }

  void copy_column(Index column, Index first, Index count, double* target) const override {
    for (Index i = 0; i < count; ++i) {
      target[i] = at(first + i, column);
    }
  }

  void pack(Index first, Selection selection, const PackTarget& target) const override {
    const BlockView block = target.block;
    for (Index j = 0; j < selection.count; ++j) {
      copy_column(selection[j], first, block.rows, block.column(j));
    }
    dispatch<Pack>(Strided<double>{block.data, 1, block.stride}, Selection{selection.count},
                   &target);
  }

 private:
  /// It computes a product inside the expression once, and all else on demand.
  using Evaluator = Eigen::internal::evaluator<Expression>;

  Expression expression_;
  Evaluator evaluator_;
  bool transposed_;
};

template <class Matrix>
class SparseTable;

/// Whether `data()` and the strides describe it. Eigen's DirectAccessBit claims that of slices and
/// reshaped views too, but their strides can be wrong.
template <class T>
inline constexpr bool lies_in_memory = std::derived_from<T, Eigen::PlainObjectBase<T>>;
template <class T>
inline constexpr bool lies_in_memory<const T> = lies_in_memory<T>;
template <class T, int Options, class Strides>
inline constexpr bool lies_in_memory<Eigen::Map<T, Options, Strides>> = lies_in_memory<T>;
template <class T, int Options, class Strides>
inline constexpr bool lies_in_memory<Eigen::Ref<T, Options, Strides>> = lies_in_memory<T>;
template <class T, int Rows, int Columns, bool IsPanel>
inline constexpr bool lies_in_memory<Eigen::Block<T, Rows, Columns, IsPanel>> = lies_in_memory<T>;
template <class T>
inline constexpr bool lies_in_memory<Eigen::Transpose<T>> = lies_in_memory<T>;
template <class T>
inline constexpr bool lies_in_memory<Eigen::ArrayWrapper<T>> = lies_in_memory<T>;
template <class T>
inline constexpr bool lies_in_memory<Eigen::MatrixWrapper<T>> = lies_in_memory<T>;

template <RealMatrix Matrix, class Derived = DerivedOf<Matrix>>
using TableFor = std::conditional_t<
    SparseMatrix<Matrix>, SparseTable<Derived>,
    std::conditional_t<lies_in_memory<Derived>, MemoryTable<typename Matrix::Scalar>,
                       ExpressionTable<Derived>>>;

/// A table that should have `columns` columns. If that is one, a row vector is read as a column.
template <RealMatrix Matrix>
TableFor<Matrix> make_table(const Matrix& matrix, Index columns) {
  return {matrix.derived(), Matrix::RowsAtCompileTime == 1 && columns == 1};
}

/// An argument that has made its own table.
template <class T>
concept TableHolder = requires(const T& holder) {
  { holder.table() } -> std::same_as<const Table&>;
};

template <TableHolder Holder>
const Table& make_table(const Holder& holder, Index /*columns*/) {
  return holder.table();
}

/// The memory that an argument's table takes: a sparse matrix's entries are copied.
template <class Matrix>
Need copy_of(const Matrix& matrix) {
  if constexpr (requires { matrix.valuePtr(); }) {
    return Need::of(2 * matrix.nonZeros() + matrix.rows());
  } else {
    return {};
  }
}

}  // namespace linbayes::detail
