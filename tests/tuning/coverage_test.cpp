// The cells of benchmarks/coverage.cpp in which one precision, or intervals that ignore a
// selection, fail.

#include "support/coverage_study.hpp"
#include "support/data.hpp"

namespace coverage_test {

using coverage_study::Cell;
using coverage_study::Copies;
using coverage_study::Inputs;
using coverage_study::measure;
using coverage_study::Method;
using coverage_study::Scores;
using coverage_study::Truth;

}  // namespace coverage_test

TEST_CASE("the tuned fits' 95% intervals cover, whatever the shape of the truth", "[long]") {
  using namespace coverage_test;
  for (const Cell& cell :
       {Cell{6, 3, 0.3}, Cell{12, 10, 5}, Cell{12, 10, 1e6}, Cell{30, 26, 10}, Cell{20, 40, 5},
        Cell{12, 1, 0.05}, Cell{100, 10, 0.05}, Cell{30, 26, 1e6, Inputs::one_hot, Truth::few},
        Cell{30, 10, 1, Inputs::skewed, Truth::decaying},
        Cell{100, 30, 0.3, Inputs::correlated, Truth::difference},
        Cell{30, 3, 1, Inputs::near_duplicate, Truth::difference},
        Cell{100, 30, 1, Inputs::near_duplicate, Truth::difference},
        Cell{6, 10, 1e3, Inputs::correlated, Truth::difference},
        Cell{30, 32, 1, Inputs::correlated, Truth::difference},
        Cell{30, 70, 1e6, Inputs::near_duplicate, Truth::difference}}) {
    for (const Method method : {Method::fit, Method::fit_ard}) {
      CAPTURE(cell.rows, cell.inputs, cell.signal_to_noise, method == Method::fit);
      const Scores scores = measure(cell, method, 400);
      CHECK(scores.observation >= 0.92);
      CHECK(scores.latent >= 0.90);
    }
  }
}

TEST_CASE("a strong slope escapes the others' shrinkage, at little cost when all matter",
          "[long]") {
  using namespace coverage_test;
  const auto error_ratio = [](const Cell& cell) {
    return measure(cell, Method::fit, 200).error / measure(cell, Method::one_precision, 200).error;
  };
  const Cell lone{100, 30, 1, Inputs::independent, Truth::one};
  CHECK(measure(lone, Method::fit, 300).largest_slope >= 0.88);
  CHECK(measure({100, 30, 1, Inputs::correlated, Truth::one}, Method::fit, 300).largest_slope >=
        0.8);
  CHECK(error_ratio(lone) <= 0.5);
  CHECK(error_ratio({100, 30, 1}) <= 1.2);
  CHECK(measure({12, 10, 1e6}, Method::fit, 400).error < 0.02 * 1e6);  // Clean data are not shrunk.
}

TEST_CASE("intervals cover with repeated rows, and at a level that has no rows", "[long]") {
  using namespace coverage_test;
  for (const Method method : {Method::fit, Method::fit_ard}) {
    for (const Copies copies : {Copies::three_rows_twice, Copies::all_twice, Copies::bootstrap}) {
      const Scores scores =
          measure({30, 32, 5, Inputs::independent, Truth::dense, copies}, method, 200);
      CHECK(std::min(scores.observation, scores.latent) >= 0.88);
    }
    for (const Index levels : {5, 30}) {
      const Scores scores = coverage_study::measure_unseen_level(levels, method, 300);
      CHECK(std::min(scores.observation, scores.latent) >= 0.88);
    }
  }
}
