// Prints how well the intervals of `fit` and `fit_ard` hold, in simulation. An argument multiplies
// the number of fits.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <format>
#include <print>
#include <string>
#include <utility>
#include <vector>

#include "../tests/support/coverage_study.hpp"

namespace {

namespace study = coverage_study;
using study::Cell;
using study::Inputs;
using study::Method;
using study::Scores;
using study::Truth;

constexpr std::array input_names{"independent", "correlated", "near-duplicate", "skewed",
                                 "one-hot"};
constexpr std::array truth_names{"dense", "one", "few", "decaying", "difference", "none"};
constexpr std::array methods{Method::fit, Method::fit_ard};

/// Large fits vary less.
int fits_for(const Cell& cell, double effort) {
  const double large = cell.inputs <= 32 ? 400 : 60;
  return static_cast<int>(effort * (cell.inputs <= 10 ? 1500 : large));
}

std::vector<Cell> cells_of(Eigen::Index rows, Eigen::Index inputs) {
  std::vector<Cell> cells;
  for (std::size_t kind = 0; kind < input_names.size(); ++kind) {
    for (const Truth truth :
         {Truth::dense, Truth::one, Truth::few, Truth::decaying, Truth::difference}) {
      for (const double snr : {0.05, 0.3, 1.0, 10.0, 1e3, 1e6}) {
        cells.push_back({rows, inputs, snr, static_cast<Inputs>(kind), truth});
      }
    }
    cells.push_back({rows, inputs, 0, static_cast<Inputs>(kind), Truth::none});
  }
  return cells;
}

/// Each shape's worst cells, and then each cell under 0.92 for observations or 0.90 for the
/// noise-free value.
void print_grid(double effort) {
  std::println("| n x d | `fit` | cells short | `fit_ard` | cells short |\n|---|--:|--:|--:|--:|");
  std::string short_cells;
  for (const auto& [rows, inputs] : {std::pair{6, 1},
                                     {6, 3},
                                     {12, 10},
                                     {30, 3},
                                     {30, 26},
                                     {100, 30},
                                     {300, 100},
                                     {6, 10},
                                     {30, 32},
                                     {50, 100}}) {
    std::print("| {} x {} |", rows, inputs);
    for (const Method method : methods) {
      Scores worst{1, 1};
      int count = 0;
      for (const Cell& cell : cells_of(rows, inputs)) {
        const Scores scores = study::measure(cell, method, fits_for(cell, effort));
        worst = {std::min(worst.observation, scores.observation),
                 std::min(worst.latent, scores.latent)};
        if (scores.observation < 0.92 || scores.latent < 0.90) {
          short_cells += std::format("{}, {} x {}, {}, {}, snr {:g}: {:.3f} / {:.3f}\n",
                                     method == Method::fit ? "fit" : "fit_ard", rows, inputs,
                                     input_names.at(static_cast<std::size_t>(cell.kind)),
                                     truth_names.at(static_cast<std::size_t>(cell.truth)),
                                     cell.signal_to_noise, scores.observation, scores.latent);

          ++count;
        }
      }
      std::print(" {:.3f} / {:.3f} | {} |", worst.observation, worst.latent, count);
    }
    std::println("");
  }
  std::print("\n{}", short_cells);
}

void print_slopes(double effort) {
  std::println(
      "\n| Inputs | Truth | n x d, snr | largest slope covered | by one precision | error over "
      "that |\n|---|---|---|--:|--:|--:|");
  for (const Inputs kind : {Inputs::independent, Inputs::correlated}) {
    for (const Cell& cell :
         {Cell{100, 30, 1, kind, Truth::one}, Cell{300, 100, 1, kind, Truth::one},
          Cell{50, 100, 5, kind, Truth::one}, Cell{100, 30, 10, kind, Truth::few},
          Cell{30, 26, 10, kind, Truth::few}, Cell{100, 30, 1, kind, Truth::dense},
          Cell{60, 30, 10, kind, Truth::dense}}) {
      const Scores own = study::measure(cell, Method::fit, static_cast<int>(500 * effort));
      const Scores shared =
          study::measure(cell, Method::one_precision, static_cast<int>(500 * effort));
      std::print("| {} | {} | {} x {}, {:g} | {:.2f} | {:.2f} | {:.2f} |\n",
                 input_names.at(static_cast<std::size_t>(kind)),
                 truth_names.at(static_cast<std::size_t>(cell.truth)), cell.rows, cell.inputs,
                 cell.signal_to_noise, own.largest_slope, shared.largest_slope,
                 own.error / shared.error);
    }
  }
}

template <class Measure>
void print_both(const std::string& name, const Measure& measure) {
  std::print("| {} |", name);
  for (const Method method : methods) {
    const Scores scores = measure(method);
    std::print(" {:.2f} / {:.2f} |", scores.observation, scores.latent);
  }
  std::println("");
}

void print_odd_rows(double effort) {
  const auto fits = static_cast<int>(600 * effort);
  std::println("\n| Rows | `fit` | `fit_ard` |\n|---|--:|--:|");
  for (const auto& [name, copies] : {std::pair{"three rows twice", study::Copies::three_rows_twice},
                                     {"all twice", study::Copies::all_twice},
                                     {"a bootstrap resample", study::Copies::bootstrap}}) {
    for (const Cell& cell : {Cell{30, 32, 5, Inputs::independent, Truth::dense, copies},
                             Cell{60, 30, 5, Inputs::independent, Truth::dense, copies}}) {
      print_both(std::to_string(cell.rows) + " x " + std::to_string(cell.inputs) + ", " + name,
                 [&](Method method) { return study::measure(cell, method, fits); });
    }
  }
  for (const int levels : {5, 20, 50}) {
    print_both("An unseen level, of " + std::to_string(levels),
               [&](Method method) { return study::measure_unseen_level(levels, method, fits); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const double effort = argc > 1 ? std::strtod(argv[1], nullptr) : 1;
  print_grid(effort);
  print_slopes(effort);
  print_odd_rows(effort);
}
