// Run by mpirun: the reduction over any number of ranks equals a fit in one process.

#include <cstdlib>
#include <iostream>
#include <linbayes/linbayes.hpp>
#include <linbayes/parallel/mpi.hpp>

namespace {

namespace lb = linbayes;

/// With more than one rank, rank 1 has no rows.
bool matches_one_process(int rank, int ranks) {
  Eigen::MatrixXd x = Eigen::MatrixXd::Random(4000, 6);  // The same on each rank.
  const Eigen::VectorXd y = x.rowwise().sum() + Eigen::VectorXd::Random(4000);
  x.col(0).array() += 1.7e9;
  const Eigen::VectorXd w = Eigen::VectorXd::LinSpaced(4000, 1, 2);
  const auto start = [&](int r) { return r == 1 && ranks > 1 ? 8000 / ranks : 4000 * r / ranks; };
  const int count = start(rank + 1) - start(rank);
  const lb::Summary<> own =
      lb::summarize(x.middleRows(start(rank), count), y.segment(start(rank), count),
                    lb::precision_weights(w.segment(start(rank), count)));

  const lb::Posterior<> model = lb::fit(lb::all_reduce(own));
  const lb::Posterior<> expected = lb::fit(x, y, lb::precision_weights(w));
  double first_ranks = model.log_evidence();
  MPI_Bcast(&first_ranks, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return model.count() == 4000 && model.log_evidence() == first_ranks &&
         std::abs(model.log_evidence() - expected.log_evidence()) < 1e-8 &&
         model.predict(x).location().isApprox(expected.predict(x).location(), 1e-11);
}

bool refuses_another_width(int rank) {
  try {
    static_cast<void>(lb::all_reduce(lb::Summary<>(rank == 1 ? 4 : 3)));
  } catch (const lb::InvalidArgument& error) {
    return std::string_view(error.what()).find("from 3 to 4 inputs") != std::string_view::npos;
  }
  return false;
}

/// Wide rows are gathered, and stay wide.
bool gathers_wide_rows(int rank, int ranks) {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(Eigen::Index{5} * ranks, 300);
  const auto own = x.middleRows(Eigen::Index{5} * rank, 5);
  const lb::Summary<> all = lb::all_reduce(lb::summarize(own, own.col(0)));
  const auto prior = lb::Prior<>::ridge(300, 1);
  return lb::detail::Access::state(all).held &&
         std::abs(lb::fit(all, prior).log_evidence() - lb::fit(x, x.col(0), prior).log_evidence()) <
             1e-9;
}

bool refuses_two_groups(int rank) {
  MPI_Comm half{};
  MPI_Comm between{};
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &between);
  try {
    static_cast<void>(lb::all_reduce(lb::Summary<>(3), between));
  } catch (const lb::InvalidArgument& error) {
    return std::string_view(error.what()).contains("inter-communicator");
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const bool refuses = ranks == 1 || (refuses_another_width(rank) && refuses_two_groups(rank));
  const bool matches = matches_one_process(rank, ranks) && gathers_wide_rows(rank, ranks);
  const bool stays_empty = lb::all_reduce(lb::Summary<>(2)).count() == 0;
  MPI_Finalize();
  std::cout << "rank " << rank << ": " << refuses << matches << stays_empty << '\n';
  return refuses && matches && stays_empty ? EXIT_SUCCESS : EXIT_FAILURE;
}
