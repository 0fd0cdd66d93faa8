// What must be the same on every platform and with every standard library.

#include <cstdlib>
#include <fstream>
#include <limits>

#include "support/bytes.hpp"
#include "support/data.hpp"
#include "support/saved_models.hpp"

namespace portability_test {

/// It meets the concept, with no `result_type`, and a range that is no power of 2.
struct BareEngine {
  unsigned state = 1;

  static constexpr unsigned min() { return 3; }
  static constexpr unsigned max() { return 1002; }
  unsigned operator()() { return 3 + ((state = 1664525 * state + 1013904223) >> 12U) % 1000; }
};

template <class Engine>
VectorXd draws_of(Engine engine) {
  const auto [x, y] = six_points();
  const auto model = lb::fit(x, y, lb::Prior<>::flat(1));
  lb::Mixture<> mixture;
  mixture.add(lb::fit(lb::Polynomial(1), x, y));
  mixture.add(lb::fit(lb::Polynomial(2), x, y));
  VectorXd all(5);
  all[0] = model.sample(engine).coefficients[1];
  all[1] = lb::StudentT(0.0, 1.0, 0.7).sample(engine);
  all[2] = lb::StudentT(0.0, 1.0, 80).sample(engine);
  all[3] = lb::RandomFourier(2, 1.0, engine).expand(x)(0, 0);
  all[4] = mixture.sample_function(engine).evaluate_one(2.5);
  return all;
}

}  // namespace portability_test

TEST_CASE("an engine and a seed give the same draws everywhere") {
  using portability_test::draws_of;
  // Recorded with libstdc++ on x86-64. The draws' distributions are tested elsewhere.
  CHECK(relative_error(draws_of(std::mt19937(1)),
                       VectorXd{{2.23993584527, 1.44215941145, 1.24907787967, -0.555978224652,
                                 4.18315992608}}) < 1e-9);
  CHECK(relative_error(draws_of(std::minstd_rand(1)),
                       VectorXd{{1.71169568152, 0.859925517328, 0.0161343900216, -0.639105714394,
                                 5.92633887076}}) < 1e-9);
  CHECK(relative_error(draws_of(portability_test::BareEngine()),
                       VectorXd{{1.76609412805, -6.05745461158, 0.571550115913, 0.780849905589,
                                 4.10826671645}}) < 1e-9);
}

TEST_CASE("draws from an engine of an odd range are uniform") {
  portability_test::BareEngine engine;
  const lb::StudentT t(0.0, 1.0, 1.5);
  CHECK(uniformity_gap(VectorXd::NullaryExpr(5000, [&] { return t.cdf(t.sample(engine)); })) <
        1.95);
}

TEST_CASE("size limits follow the width of Index") {
  CHECK(lb::Prior<>::flat(lb::most_inputs).inputs() == lb::most_inputs);
  CHECK_INVALID(lb::Summary<>(lb::most_inputs + 1),
                sizeof(Index) < 8 ? "at most 10000" : "at most 50000");
  CHECK(std::pow(static_cast<double>(lb::most_inputs) + 100, 2) * sizeof(double) <
        static_cast<double>(std::numeric_limits<Index>::max()));
  if (sizeof(Index) < 8) {
    std::ostringstream large;
    lb::detail::write_envelope(large, std::vector<lb::detail::Word>{0, 0, 20'000, 1, 0, 0});
    CHECK(fails_with<lb::IoError>([&] { return load_from<lb::Summary<>>(large.str()); },
                                  {"on this platform"}));
    CHECK(fails_with<lb::OutOfMemory>(
        [&] { return lb::Groups(9000).expand(VectorXd::Zero(500'000)); }, {"out of memory"}));
  }
}

TEST_CASE("rows in many chunks, dense and as groups, are all counted") {
  const Index rows = 300'000;
  const VectorXd codes =
      VectorXd::NullaryExpr(rows, [](Index i) { return static_cast<double>(i % 100); });
  CHECK(relative_error(lb::fit(codes, 2 * codes).predict(codes).location(), 2 * codes) < 1e-12);
  CHECK(relative_error(lb::fit(lb::Groups(100), codes, codes).predict(codes).location(), codes) <
        1e-9);
}

// .ci/platforms has each platform write a file, and then read those of all.
TEST_CASE("models are saved for other platforms", "[.write]") {
  std::ofstream file(std::getenv("LINBAYES_MODELS"), std::ios::binary);
  saved_models::make().save(file);
  CHECK(file.good());
}

TEST_CASE("models from another platform are read", "[.read]") {
  std::ifstream file(std::getenv("LINBAYES_MODELS"), std::ios::binary);
  const saved_models::All theirs = saved_models::load(file);
  const saved_models::All own = saved_models::make();
  CHECK(model_distance(theirs.curve, own.curve, saved_models::rows(5, 2)) < 1e-8);
  CHECK(model_distance(theirs.wide_posterior, own.wide_posterior, saved_models::rows(5, 256)) <
        1e-8);
  CHECK(model_distance(theirs.window.posterior(), own.window.posterior(),
                       saved_models::rows(5, 2)) < 1e-8);
}
