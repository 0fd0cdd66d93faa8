// Built with -fno-exceptions -fno-rtti. It must print an error's message and then abort.

#include <csignal>
#include <cstdlib>
#include <linbayes/linbayes.hpp>

namespace lb = linbayes;

int main() {
  lb::Posterior<float, 2> model(lb::Prior<float, 2>::ridge(2, 1, lb::InverseGamma(2, 3)));
  const Eigen::Vector2f x(1, 2);
  if (model.try_update_one(x, 3) != lb::Status::ok ||
      model.try_update_one(x, 3, lb::count_weights(-1)) != lb::Status::bad_weight ||
      model.predict_one(x).interval(0.9).upper <= 3) {
    return EXIT_FAILURE;
  }
  std::signal(SIGABRT, [](int /*signal*/) { std::_Exit(EXIT_SUCCESS); });
  model.update_one(x, 3, lb::count_weights(-1));
  std::puts("did not abort");
  return EXIT_FAILURE;
}
