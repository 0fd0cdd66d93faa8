// Prints how well self-tuned curves do, in simulation.

#include <print>
#include <random>
#include <utility>

#include "../tests/support/terms_study.hpp"

namespace lb = linbayes;
namespace study = terms_study;

int main() {
  std::println(
      "\n| Effects' bands | wave | bump | line | nothing | their sum |\n|---|--:|--:|--:|--:|--:|");
  for (const int rows : {50, 200, 1000}) {
    for (const double size : {0.5, 5.0}) {
      std::print("| {} rows, effects of size {:g} |", rows, size);
      for (const double covered : study::cover_effects(rows, size, 300)) {
        std::print(" {:.2f} |", covered);
      }
      std::println("");
    }
  }

  std::println("\n| A level with no rows | spread 0.3 | 1 | 10 |\n|---|--:|--:|--:|");
  for (const int levels : {3, 5, 10, 30, 100}) {
    std::print("| {} others |", levels);
    for (const double spread : {0.3, 1.0, 10.0}) {
      const Eigen::Vector2d covered = study::cover_unseen_group(levels, spread, 2000);
      std::print(" {:.2f} / {:.2f} |", covered[1], covered[0]);
    }
    std::println("");
  }

  std::println("\n| A streamed spline | noise 0.01 | 0.1 | 0.5 |\n|---|--:|--:|--:|");
  for (const int ranges : {3, 20}) {
    std::print("| {} times its first range |", ranges);
    for (const double noise : {0.01, 0.1, 0.5}) {
      const Eigen::Vector2d scores = study::compare_stream(ranges, noise, 20);
      std::print(" {:.2f} / {:.2f} |", scores[0], scores[1]);
    }
    std::println("");
  }

  std::println(
      "\n| sin(k x) | `RandomFourier(100, engine)` | at length 1 / k | `GaussianRadial(30)` | "
      "`BSpline(30)` |\n|---|--:|--:|--:|--:|");
  for (const auto& [rows, frequency] : {std::pair{10, 3.0}, {40, 1.0}, {40, 8.0}, {300, 20.0}}) {
    const auto print = [&](const auto& make_basis) {
      const Eigen::Vector2d scores = study::score_lengths(make_basis, rows, frequency, 200);
      std::print(" {:.3f} / {:.2f} |", scores[0], scores[1]);
    };
    std::print("| {} rows, k = {:g} |", rows, frequency);
    print([](std::mt19937_64& engine) { return lb::RandomFourier(100, engine); });
    print([&](std::mt19937_64& engine) { return lb::RandomFourier(100, 1 / frequency, engine); });
    print([](std::mt19937_64& /*engine*/) { return lb::GaussianRadial(30); });
    print([](std::mt19937_64& /*engine*/) { return lb::BSpline(30); });
    std::println("");
  }
}
