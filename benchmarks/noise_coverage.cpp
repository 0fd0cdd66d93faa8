// Prints how inversion, checks, robust fits, varying noise and a bandit do, in simulation.

#include <print>
#include <utility>

#include "../tests/support/noise_study.hpp"

namespace {

namespace study = noise_study;
using study::Fault;
using study::Wild;

void print_inversion() {
  std::println("\n| `invert` | flat prior | with 4 replicates | self-tuned |\n|---|--:|--:|--:|");
  for (const int degree : {1, 2}) {
    std::println("| {} | {:.3f} | {:.3f} | {:.3f} |", degree == 1 ? "line" : "parabola",
                 study::cover_inversion(degree, 1, true, 4000),
                 study::cover_inversion(degree, 4, true, 4000),
                 study::cover_inversion(degree, 1, false, 4000));
  }
}

void print_findings() {
  std::println(
      "\n| `check` | false alarm | bend | spread | serial | an outlier | masked outliers "
      "|\n|---|--:|--:|--:|--:|--:|--:|");
  for (const auto& [rows, inputs] : {std::pair{20, 1}, {50, 1}, {100, 1}, {100, 5}, {500, 3}}) {
    std::print("| {} x {} |", rows, inputs);
    for (const auto& [fault, kind] : {std::pair{Fault::none, 4},
                                      {Fault::bend, 0},
                                      {Fault::spread, 1},
                                      {Fault::serial, 2},
                                      {Fault::outliers, 3},
                                      {Fault::masked, 3}}) {
      std::print(" {:.2f} |", study::count_findings(fault, rows, inputs, 400)[kind]);
    }
    std::println("");
  }
  std::println("| A spline, 100 rows | {:.2f} | | | | {:.2f} | |",
               study::count_findings(Fault::none, 100, 1, 400, true)[4],
               study::count_findings(Fault::outliers, 100, 1, 400, true)[3]);
}

void print_robust() {
  std::println(
      "\n| `fit_robust` | clean | y, both ways | y, one way | x | a far cluster | that, 25% "
      "|\n|---|--:|--:|--:|--:|--:|--:|");
  for (const auto& [rows, inputs] : {std::pair{20, 1}, {40, 3}, {100, 3}, {200, 10}, {3000, 5}}) {
    std::print("| {} x {} |", rows, inputs);
    for (const auto& [wild, share] : {std::pair{Wild::none, 0.0},
                                      {Wild::y_both_ways, 0.2},
                                      {Wild::y_one_way, 0.2},
                                      {Wild::x, 0.2},
                                      {Wild::cluster, 0.2},
                                      {Wild::cluster, 0.25}}) {
      const Eigen::Vector2d scores =
          study::score_robust(wild, share, rows, inputs, rows < 1000 ? 400 : 100);
      std::print(" {:.2f} / {:.2f} |", scores[0], scores[1]);
    }
    std::println("");
  }
}

void print_varying() {
  std::println("\n| `VaryingNoise` | growing linearly | exponentially |\n|---|--:|--:|");
  for (const int rows : {50, 200, 1000}) {
    const Eigen::Vector2d first = study::cover_varying(rows, true, 200);
    const Eigen::Vector2d second = study::cover_varying(rows, false, 200);
    std::println("| {} rows | {:.2f} / {:.2f} | {:.2f} / {:.2f} |", rows, first[0], first[1],
                 second[0], second[1]);
  }
}

void print_bandit() {
  std::println(
      "\n| Starved in 500 runs | by `is_proper` | by `has_scale`, in units of 1e-9, 1 and 1e9 "
      "|\n|---|--:|--:|");
  for (const bool share : {true, false}) {
    std::println(
        "| {} | {} | {}, {}, {} |", share ? "one model" : "a model for each arm",
        study::count_starved(500, 1, share, false), study::count_starved(500, 1e-9, share, true),
        study::count_starved(500, 1, share, true), study::count_starved(500, 1e9, share, true));
  }
}

}  // namespace

int main() {
  print_inversion();
  print_findings();
  print_robust();
  print_varying();
  print_bandit();
}
