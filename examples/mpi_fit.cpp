// Each rank summarises its own rows, and all end with the same model: mpirun -n 4 mpi_fit

#include <cstdint>
#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/linbayes.hpp>
#include <linbayes/parallel/mpi.hpp>

#include "gaussian.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  Gaussian gaussian;
  gaussian.engine.seed(static_cast<std::uint64_t>(rank));
  const Eigen::MatrixXd x = gaussian(100'000, 20);
  const Eigen::VectorXd y = 2 * x.col(3) - x.col(11) + gaussian(100'000);

  const auto model = linbayes::fit_ard(linbayes::all_reduce(linbayes::summarize(x, y)));
  if (rank == 0) {
    std::cout << model;
  }
  MPI_Finalize();
  return model.coefficients().marginal(1 + 3).cdf(1.98) < 0.01 && model.noise_stddev() < 1.02 ? 0
                                                                                              : 1;
}
