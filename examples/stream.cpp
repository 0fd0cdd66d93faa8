// Fits 100 million generated rows in constant memory.

#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/linbayes.hpp>

#include "gaussian.hpp"

int main() {
  constexpr int batches = 10'000;
  constexpr int batch_rows = 10'000;
  Gaussian gaussian;
  linbayes::Summary<> summary(2);
  Eigen::MatrixXd x(batch_rows, 2);
  for (int batch = 0; batch < batches; ++batch) {
    x.col(0).setLinSpaced(batch, batch + 1);
    x.col(1) = gaussian(batch_rows);
    summary.add(x, 1e-4 * x.col(0) + 2 * x.col(1) + gaussian(batch_rows));
    if ((batch + 1) % 100 == 0) {
      std::cout << '\r' << summary.count() / 1e6 << " million rows" << std::flush;
    }
  }
  std::cout << "\n\n";
  const auto model = linbayes::fit(summary);
  linbayes::print(std::cout, model, {.names = {"time", "load"}});
  const auto [lower, upper] = model.coefficients().marginal(1).interval(0.9999);
  return lower < 1e-4 && 1e-4 < upper ? 0 : 1;
}
