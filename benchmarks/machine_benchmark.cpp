// What one core can do at best, on the instruction set that the kernels use.

#include <linbayes/detail/kernels/tiles.hpp>

#include "workload.hpp"

namespace {

namespace detail = linbayes::detail;
using workload::Shape;

/// `count` floating-point operations in independent sums, all in registers.
struct MultiplyAndAdd {
  template <class L>
  LINBAYES_INLINE static void run(double* values, Eigen::Index count) {
    detail::Tile<L, detail::panel_width> sums(values, detail::BlockView::row_step);
    const L factor = L::load(values);
    for (; count > 0; count -= 2 * std::ssize(sums.lanes.cells) * L::width) {
      LINBAYES_UNROLL
      for (L& sum : sums.lanes.cells) {
        sum.add_product(factor, sum);
      }
    }
    sums.store(values, detail::BlockView::row_step);
  }
};

/// A million operations.
void arithmetic(benchmark::State& state, Shape /*shape*/) {
  Eigen::VectorXd values = Eigen::VectorXd::Zero(detail::panel_width * detail::BlockView::row_step);
  workload::time(state, [&] {
    benchmark::DoNotOptimize(values.data());
    detail::dispatch<MultiplyAndAdd>(values.data(), Eigen::Index{1'000'000});
    return values[0];
  });
}

/// Reads four runs at once, which keeps the most loads in flight.
struct Read {
  template <class L>
  LINBAYES_INLINE static double run(const double* values, Eigen::Index count) {
    const Eigen::Index quarter = detail::round_down(count / 4, detail::line);
    const auto sums =
        detail::dot_products<L, 4, 4, true>(values, quarter, values, quarter, quarter);
    return sums(0, 0) + sums(1, 1) + sums(2, 2) + sums(3, 3);
  }
};

/// One pass over a matrix of this shape, from whichever cache holds it.
void memory(benchmark::State& state, Shape shape) {
  const Eigen::VectorXd values = Eigen::VectorXd::Ones(shape.rows * shape.inputs);
  workload::time(state, [&] { return detail::dispatch<Read>(values.data(), values.size()); });
}

}  // namespace

int main(int argc, char** argv) {
  return workload::run(argc, argv, {{"arithmetic", arithmetic}, {"memory", memory}});
}
