// Compiled once for each UNIT below, with that one's flags, and linked in both orders. Models pass
// between the files, and each call behaves as its own file's flags say.

#include <filesystem>
#include <iostream>
#include <linbayes/linbayes.hpp>

namespace lb = linbayes;

lb::Posterior<> fit_plain(const Eigen::VectorXd& x);
lb::Posterior<> fit_threaded(const Eigen::VectorXd& x);
lb::Posterior<> fit_without_exceptions(const Eigen::VectorXd& x);
double use_plain(lb::Posterior<>& model, const Eigen::VectorXd& x);
double use_threaded(lb::Posterior<>& model, const Eigen::VectorXd& x);
double use_without_exceptions(lb::Posterior<>& model, const Eigen::VectorXd& x);

// Every file makes the same calls, so that the linker has copies to choose from.
lb::Posterior<> FIT(const Eigen::VectorXd& x) { return lb::fit(x, x); }
double USE(lb::Posterior<>& model, const Eigen::VectorXd& x) {
  model.forget(x[0]);
  return model.predict_one(1).quantile(x[1]) + model.latent(x).scale().sum();
}

#ifdef PLAIN
namespace {

bool has_started_threads() {
  using Tasks = std::filesystem::directory_iterator;
  return std::distance(Tasks("/proc/self/task"), Tasks()) > 1;
}

template <std::invocable Call>
bool throws(const Call& call) {
  try {
    call();
  } catch (const lb::InvalidArgument&) {
    return true;
  }
  return false;
}

}  // namespace

int main() {
  int failures = 0;
  const auto check = [&](bool holds, const char* claim) {
    if (!holds) {
      std::cerr << "not so: " << claim << '\n';
      ++failures;
    }
  };
  const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(50'000, 0.5, 9).array().sin().abs();
  lb::Posterior<> plain = fit_plain(x);
  lb::Posterior<> bare = fit_without_exceptions(x);
  const double expected = use_plain(bare, x);
  check(use_without_exceptions(plain, x) == expected, "models pass between files");
  check(!has_started_threads(), "files without OpenMP use no threads");

  lb::Posterior<> threaded = fit_threaded(x);
  check(has_started_threads(), "a file with OpenMP uses threads");
  check(use_threaded(threaded, x) == expected, "threads give the same result");

  check(throws([] { fit_plain(Eigen::VectorXd::Ones(1)); }), "a tuner's error is thrown");
  check(throws([&] { fit_plain(1e200 * x); }), "a batch's error is thrown");
  check(throws([&] { fit_threaded(1e200 * x); }), "an error is thrown under threads");
  check(throws([&] { use_plain(plain, Eigen::Vector2d(2, 0.5)); }), "a model's error is thrown");
  check(throws([&] { use_plain(plain, Eigen::Vector2d(1, 2)); }), "a quantile's error is thrown");
  return failures;
}
#endif
