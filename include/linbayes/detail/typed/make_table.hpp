#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <type_traits>
#include <utility>

#include "linbayes/concepts.hpp"
#include "linbayes/detail/base/memory.hpp"
#include "linbayes/detail/input/memory_table.hpp"
#include "linbayes/detail/input/sparse_rows.hpp"
#include "linbayes/detail/typed/same_alignment.hpp"

namespace linbayes::detail {

/// The relative error of a number's or a matrix's values, beyond a double's.
template <RealVector Values>
constexpr double extra_rounding() {
  if constexpr (Number<Values>) {
    return extra_rounding_of<Values>;
  } else {
    return extra_rounding_of<typename EigenOf<Values>::Scalar>;
  }
}

/// Integers, or any expression that does not lie in memory, evaluated a block at a time.
template <class Expression>
class ExpressionTable final : public Table {
 public:
  ExpressionTable(const Expression& expression, bool transposed)
      : Table(transposed ? expression.cols() : expression.rows(),
              transposed ? expression.rows() : expression.cols(), extra_rounding<Expression>()),
        expression_(expression),
        evaluator_(expression_),
        transposed_(transposed) {}

  [[nodiscard]] bool is_thread_safe() const override { return false; }

  [[nodiscard]] double at(Index row, Index column) const override {
    if (transposed_) {
      std::swap(row, column);
    }
    // By row and column, Eigen 3.4 misreads a strided vector that has been reshaped.
    if constexpr ((Evaluator::Flags & Eigen::LinearAccessBit) == 0) {
      return static_cast<double>(evaluator_.coeff(row, column));
    } else if constexpr ((Evaluator::Flags & Eigen::RowMajorBit) == 0) {
      return static_cast<double>(evaluator_.coeff(column * expression_.rows() + row));
    } else {
      return static_cast<double>(evaluator_.coeff(row * expression_.cols() + column));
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
    pack_from(Strided<double>{block.data, 1, block.stride}, Selection{selection.count}, target);
  }

 private:
  /// It computes a product inside the expression once, and all else on demand.
  using Evaluator = Eigen::internal::evaluator<Expression>;

  std::conditional_t<std::derived_from<Expression, Eigen::PlainObjectBase<Expression>>,
                     const Expression&, Expression>
      expression_;
  Evaluator evaluator_;
  bool transposed_;
};

/// The stored entries of any sparse Eigen expression.
template <SparseMatrix Sparse>
SparseRows sparse_rows_of(const Sparse& matrix, bool transposed) {
  using Evaluator = Eigen::internal::evaluator<Sparse>;
  const Evaluator evaluator(matrix);
  const bool by_row = (Evaluator::Flags & Eigen::RowMajorBit) != 0;
  const auto visit = [&](auto use) {
    for (Index outer = 0; outer < (by_row ? matrix.rows() : matrix.cols()); ++outer) {
      for (typename Evaluator::InnerIterator it(evaluator, outer); it; ++it) {
        use(transposed ? it.col() : it.row(),
            SparseEntry{transposed ? it.row() : it.col(), static_cast<double>(it.value())});
      }
    }
  };
  const Index count = transposed ? matrix.cols() : matrix.rows();
  SparseRows rows{Indices(static_cast<std::size_t>(count + 2)), {}};
  visit([&](Index row, SparseEntry /*entry*/) { ++item(rows.starts, row + 2); });
  std::partial_sum(rows.starts.begin(), rows.starts.end(), rows.starts.begin());
  rows.entries.resize(static_cast<std::size_t>(rows.starts.back()));
  visit([&](Index row, SparseEntry entry) {
    item(rows.entries, item(rows.starts, row + 1)++) = entry;
  });
  rows.starts.pop_back();

  // Eigen 3.4 does not ask a mapped matrix for sorted indices.
  const auto is_before = [](SparseEntry a, SparseEntry b) { return a.column < b.column; };
  for (Index row = 0; by_row != transposed && row < count; ++row) {
    const auto begin = rows.entries.begin() + item(rows.starts, row);
    const auto end = rows.entries.begin() + item(rows.starts, row + 1);
    if (!std::is_sorted(begin, end, is_before)) {
      std::sort(begin, end, is_before);
    }
  }
  return rows;
}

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

template <class Derived>
struct TableType {
  using type = ExpressionTable<Derived>;
};
template <SparseMatrix Derived>
struct TableType<Derived> {
  using type = SparseTable;
};
template <DenseMatrix Derived>
  requires(lies_in_memory<Derived> && Real<typename Derived::Scalar>)
struct TableType<Derived> {
  using type = MemoryTable<typename Derived::Scalar>;
};

template <RealMatrix Values>
using TableFor = typename TableType<EigenOf<Values>>::type;

template <RealMatrix Values>
TableFor<Values> table_for(const Values& values, bool transposed) {
  const auto& own = as_eigen(values);
  const Index columns = transposed ? own.rows() : own.cols();
  if constexpr (SparseMatrix<Values>) {
    return {sparse_rows_of(own, transposed), columns, extra_rounding<Values>()};
  } else if constexpr (!std::same_as<TableFor<Values>, ExpressionTable<EigenOf<Values>>>) {
    return {transposed ? own.cols() : own.rows(),
            columns,
            {own.data(), transposed ? own.colStride() : own.rowStride(),
             transposed ? own.rowStride() : own.colStride()}};
  } else {
    return {own, transposed};
  }
}

/// A table that should have `columns` columns. If that is one, a row vector is read as a column.
template <RealMatrix Values>
TableFor<Values> make_table(const Values& values, Index columns) {
  return table_for(values, EigenOf<Values>::RowsAtCompileTime == 1 && columns == 1);
}

/// An argument that has made its own table.
template <class T>
concept TableHolder = requires(const T& holder) {
  { holder.table() } -> std::convertible_to<const Table&>;
};

template <TableHolder Holder>
const auto& make_table(const Holder& holder, Index /*columns*/) {
  return holder.table();
}

/// The memory that an argument's table takes: a sparse matrix's entries are copied.
template <class Values>
Need copy_of(const Values& matrix) {
  if constexpr (requires { matrix.valuePtr(); }) {
    return Need::of(2 * matrix.nonZeros() + matrix.rows());
  } else {
    return {};
  }
}

}  // namespace linbayes::detail
