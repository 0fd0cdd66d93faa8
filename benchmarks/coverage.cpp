// Prints the default fit's worst coverage for each shape, over signal-to-noise ratios.

#include <algorithm>
#include <iomanip>
#include <iostream>

#include "../tests/support/coverage_study.hpp"

int main() {
  const auto inputs = {1, 3, 10, 30, 100};
  std::cout << "| rows |";
  for (const int d : inputs) {
    std::cout << " d = " << d << " |";
  }
  std::cout << "\n|--:|--:|--:|--:|--:|--:|\n" << std::fixed << std::setprecision(3);
  for (const int n : {6, 12, 20, 30, 50, 100, 300}) {
    std::cout << "| " << n << " |";
    for (const int d : inputs) {
      double worst = 1;
      for (const double signal_to_noise : {0.05, 0.3, 1.0, 5.0, 30.0, 200.0}) {
        worst = std::min(worst, coverage_study::measure({n, d, signal_to_noise}).worst());
      }
      std::cout << ' ' << worst << " |";
    }
    std::cout << '\n';
  }
}
