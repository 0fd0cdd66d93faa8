// Built with -fno-exceptions -fno-rtti. The real-time calls must not allocate, and an error must
// print its message and then abort.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <linbayes/linbayes.hpp>
#include <memory>
#include <random>

#include "support/heap.hpp"

namespace {

namespace lb = linbayes;

using heap::count_allocations;

/// From the first row on, through the stage in which a flat prior is improper.
template <class Scalar, int Inputs, int Outputs>
bool runs_without_allocating(const lb::Prior<Scalar, Inputs, Outputs>& prior) {
  lb::Posterior<Scalar, Inputs, Outputs> model(prior);
  std::mt19937 engine(1);
  double total = 0;
  const long count = count_allocations([&] {
    for (int step = 0; step < 2 * Inputs + 20; ++step) {
      const Eigen::Vector<Scalar, Inputs> x = Eigen::Vector<Scalar, Inputs>::Random();
      const Eigen::Vector<Scalar, Outputs> y = Eigen::Vector<Scalar, Outputs>::Random();
      model.forget(0.98);
      model.update_one(x, y, lb::precision_weights(2));
      total += model.try_update_one(x, y, lb::count_weights(-1)) == lb::Status::bad_weight ? 1 : 0;
      if (model.is_proper()) {
        total += model.sample(engine).coefficients.norm();
        if constexpr (Outputs == 1) {
          total += model.predict_one(x).interval(0.95).upper + model.latent_one(x).cdf(0);
        } else {
          total += model.predict_one(x).marginal(1).interval(0.95).upper;
        }
      }
    }
  });
  return count == 0 && model.is_proper() && std::isfinite(total);
}

bool warm_dynamic_updates_do_not_allocate() {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(400, 150);
  lb::Posterior<> model(lb::Prior<>::flat(150));
  const auto feed = [&](Eigen::Index first) {
    for (Eigen::Index row = first; row < first + 200; ++row) {
      model.update_one(x.row(row), 1.0);
    }
  };
  feed(0);
  return count_allocations([&] { feed(200); }) == 0;
}

/// Through the step at which a constant input starts to vary.
bool waking_does_not_allocate() {
  Eigen::MatrixX3d x = Eigen::MatrixX3d::Random(40, 3);
  x.col(1).head(30).setOnes();
  lb::Summary<double, 3> summary;
  summary.add(x.topRows(20), x.col(0).head(20));
  lb::Posterior<double, 3> model = lb::fit(summary);
  const long count = count_allocations([&] {
    for (Eigen::Index row = 20; row < 40; ++row) {
      model.forget(0.99);
      model.update_one(x.row(row), x(row, 0));
    }
  });
  return count == 0 && lb::detail::Access::state(model).factored.unsettled.asleep.empty();
}

bool lack_of_memory_is_a_status() {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(5, 300);
  lb::Posterior<> wide = lb::fit(x, x.col(0), lb::Prior<>::ridge(300, 1));
  const heap::Shortage shortage(0, 1);
  return wide.try_update_one(x.row(0), 1) == lb::Status::out_of_memory && wide.count() == 5;
}

bool counter_sees_every_allocator() {
  struct alignas(128) Aligned {};
  void* volatile seen = nullptr;
  return count_allocations([&] {
           const auto plain = std::make_unique<int>();
           const auto aligned = std::make_unique<Aligned>();
           Eigen::VectorXd vector(3);
           seen = plain.get();
           seen = aligned.get();
           seen = vector.data();
           seen = nullptr;
         }) == 3;
}

}  // namespace

int main() {
  if (!counter_sees_every_allocator() || !waking_does_not_allocate() ||
      !lack_of_memory_is_a_status() || !runs_without_allocating(lb::Prior<float, 3>::flat(3)) ||
      !runs_without_allocating(lb::Prior<float, 3>::ridge(3, 1)) ||
      !runs_without_allocating(
          lb::Prior<double, 80, 2>::diagonal(Eigen::VectorXd::LinSpaced(80, 0, 1))) ||
      !warm_dynamic_updates_do_not_allocate()) {
    return EXIT_FAILURE;
  }
  lb::Posterior<float, 3> model(lb::Prior<float, 3>::flat(3));
  std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(EXIT_SUCCESS); });
  model.update_one(Eigen::Vector3f(1, 2, 3), 3, lb::count_weights(-1));
  std::puts("did not abort");
  return EXIT_FAILURE;
}
