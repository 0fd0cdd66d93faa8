// Built with -fno-exceptions -fno-rtti. The real-time calls must not allocate, and an error must
// print its message and then abort.

#undef NDEBUG
#define EIGEN_RUNTIME_NO_MALLOC  // Eigen calls malloc itself, and asserts if that is forbidden.

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <linbayes/linbayes.hpp>
#include <random>

namespace {

namespace lb = linbayes;

long allocations = 0;

template <std::invocable Call>
long count_allocations(Call call) {
  const long before = allocations;
  Eigen::internal::set_is_malloc_allowed(false);
  call();
  Eigen::internal::set_is_malloc_allowed(true);
  return allocations - before;
}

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
  const long before = allocations;
  feed(0);
  // The first test shows that the counter works.
  return allocations > before && count_allocations([&] { feed(200); }) == 0;
}

}  // namespace

void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }

int main() {
  if (!runs_without_allocating(lb::Prior<float, 3>::flat(3)) ||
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
