#include <malloc.h>

#include "support/data.hpp"

namespace memory_test {

inline std::size_t heap_in_use() {
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

/// The most heap that is in use, beyond what was before, while `call` reads a generated X.
template <class Call>
double peak_extra_bytes(Index rows, bool collinear, Call call) {
  constexpr Index inputs = 20;
  const MatrixXd pattern = Random(1).normal(997, inputs + 1);
  const std::size_t before = heap_in_use();
  std::size_t peak = before;
  const auto x = MatrixXd::NullaryExpr(rows, inputs, [&](Index i, Index j) {
    if (i % 500 == 499 && j == 0) {
      peak = std::max(peak, heap_in_use());
    }
    return pattern(i % 997, collinear ? j / 2 : j);
  });
  call(x, VectorXd::NullaryExpr(rows, [&](Index i) { return pattern(i % 997, inputs); }));
  return static_cast<double>(peak - before);
}

}  // namespace memory_test

TEST_CASE("a fit's extra memory does not grow with its rows", "[heap]") {
  const bool collinear = GENERATE(false, true);
  const auto fit = [](const auto& x, const auto& y) {
    return lb::fit(x, y, lb::precision_weights(2));
  };
  const double small = memory_test::peak_extra_bytes(20'000, collinear, fit);
  const double large = memory_test::peak_extra_bytes(400'000, collinear, fit);
  CHECK(small > 0);
  CHECK(large < 1.1 * small);
  CHECK(large < 100'000);
}

TEST_CASE("wide models take memory in proportion to their rows times their inputs", "[heap]") {
  const auto [x, y] = Random(1).regression(20, 20'000);
  const std::size_t before = memory_test::heap_in_use();
  const lb::Summary<> summary = lb::summarize(x, y);
  const lb::Posterior<> model = lb::fit(summary);
  const lb::Posterior<> pruned = lb::fit_ard(summary);
  const auto coefficients = std::pair(model.coefficients(), pruned.coefficients());
  CHECK(coefficients.first.marginal(9).scale() + coefficients.second.marginal(0).scale() > 0);
  CHECK(model.predict(x).size() + pruned.predict(x).size() == 40);
  const auto joint = model.predict_joint(x.topRows(3));
  CHECK(joint.scale_matrix().trace() > 0);
  CHECK(memory_test::heap_in_use() - before < 5 * sizeof(double) * 20 * 20'000);
}
