#pragma once

#include <cmath>

#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/kernels/rotate.hpp"
#include "linbayes/detail/kernels/solve.hpp"
#include "linbayes/detail/linalg/factor.hpp"

// The kernels on single rows, unrolled for a number of columns that is known at compile time.
namespace linbayes::detail {

/// With more columns, loops cost little beside their arithmetic.
inline constexpr Index most_short_columns = has_static_memory ? 0 : 20;

/// The raw values of the columns after the constant.
template <Index Count>
using RawValues = Grid<double, 1, Count>;

/// A padded row of a factor with this many columns.
template <class L, Index Columns>
struct ShortRow {
  Grid<double, 1, round_up(Columns, panel_width)> values;

  /// Columns past the raw values are 0. Those are read one by one, since a vector load would wait
  /// for the stores that have just made them.
  template <Index Count>
  LINBAYES_INLINE ShortRow(Frame frame, const RawValues<Count>& raw, double scale) {
    const auto at = [&](Index j) {
      if (j == 0 || j > Count) {
        return j == 0 ? frame.constant : 0;
      }
      return static_cast<const volatile double&>(raw(0, j - 1)) - frame.origin[j];
    };
    LINBAYES_UNROLL
    for (Index j = 0; j < Columns; j += L::width) {
      (L::generate([&](Index lane) { return at(j + lane); }) * scale).store(&values(0, j));
    }
  }

  template <class Value>
  LINBAYES_INLINE static TriangleView<Value> sized(TriangleView<Value> view) {
    return {view.unit, view.pivots, Triangle::stride_for(Columns), Columns};
  }
};

/// The rows of the next panel, when this many are left. The last takes in one or two more.
constexpr Index panel_rows(Index left) { return left <= panel_width + 2 ? left : panel_width; }

/// Rotate's short steps. Returns the first column that needs more than those, or else Columns. What
/// is left of the row is then in the pending row.
template <Index Columns>
struct RotateShortRow : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static Index run(Factor* factor, const RawValues<Columns - 1>* raw,
                                   double scale) {
    ShortRow<L, Columns> row(factor->frame(), *raw, scale);
    double t = 1;
    const Index done = from<L, 0>(row.sized(factor->view()), row.values.cells.data(), t);
    for (Index j = done; j < Columns; ++j) {
      factor->pending_row()[j] = row.values(0, j) / std::sqrt(t);
    }
    return done;
  }

 private:
  template <class L, Index First>
  LINBAYES_INLINE static Index from(TriangleView<double> factor, double* x, double& t) {
    constexpr Index rows = panel_rows(Columns - First);
    if (!Rotate::short_steps<L, rows>(factor.from(First), x + First, t)) {
      return First;
    }
    if constexpr (First + rows < Columns) {
      return from<L, First + rows>(factor, x, t);
    } else {
      return Columns;
    }
  }
};

/// SolveRow, for one output. Writes its fitted value, and returns the leverage.
template <Index Columns>
struct SolveShortRow : NarrowKernel {
  template <class L>
  LINBAYES_INLINE static double run(const Factor* factor, const RawValues<Columns - 2>* raw,
                                    double* fitted) {
    ShortRow<L, Columns> row(factor->frame(), *raw, 1);
    double leverage = 0;
    from<L, 0>(row.sized(factor->view()), row.values.cells.data(), leverage);
    *fitted = factor->origin()[Columns - 1] - row.values(0, Columns - 1);
    return leverage;
  }

 private:
  template <class L, Index First>
  LINBAYES_INLINE static void from(TriangleView<const double> factor, double* x, double& leverage) {
    constexpr Index rows = panel_rows(Columns - First);
    SolveRow::solve_panel<L, rows>(factor.from(First), Columns - 1 - First, x + First, leverage);
    if constexpr (First + rows < Columns) {
      from<L, First + rows>(factor, x, leverage);
    }
  }
};

/// On one panel, a call costs more than wider instructions save.
template <class Kernel, Index Columns, class... Arguments>
LINBAYES_INLINE auto dispatch_short(const Arguments&... arguments) {
  if constexpr (panel_rows(Columns) == Columns) {
    return Kernel::template run<PortableLanes>(arguments...);
  } else {
    return dispatch<Kernel>(arguments...);
  }
}

}  // namespace linbayes::detail
