#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>

#include "support/heap.hpp"
#include "support/routes.hpp"

namespace memory_test {

/// Fails each of the call's allocations in turn, alone and with all that follow. Each time the call
/// must say what it needed, leak nothing, and leave `state()` as it was.
inline void fail_each_allocation(const std::string& name, const std::function<void()>& call,
                                 const std::function<std::string()>& state,
                                 const std::function<void()>& restore) {
  INFO(name);
  const std::string before = state();
  long failures = 0;
  for (const long count : {1L, 1'000'000L}) {
    for (long spared = 0;; ++spared, ++failures) {
      bool says_size = false;
      try {
        const heap::Shortage shortage(spared, count);
        call();
        if (heap::allocations <= heap::first_to_fail) {
          break;
        }
      } catch (const lb::OutOfMemory& error) {
        says_size = std::string_view(error.what()).find(" bytes") != std::string_view::npos;
      } catch (const std::exception& error) {
        UNSCOPED_INFO(error.what());
      }
      if (!says_size || state() != before) {
        CAPTURE(spared, count, says_size);
        FAIL_CHECK("a failed allocation was not reported, or changed something");
        break;
      }
    }
    restore();
  }
  CHECK(failures > 0);
}

inline void check_reading(const std::string& name, const std::function<void()>& call) {
  fail_each_allocation(name, call, [] { return std::string(); }, [] {});
}

inline std::string state_of(const lb::Mixture<>& mixture) {
  std::string state = std::to_string(mixture.log_evidence());
  for (Index k = 0; k < mixture.size(); ++k) {
    state += bytes_of(mixture[k]);
  }
  return state;
}
inline std::string state_of(const lb::Plot& plot) { return plot.svg(); }
inline std::string state_of(const lb::Saveable auto& model) { return bytes_of(model); }

template <class Model>
void check_changing(const std::string& name, const Model& original,
                    const std::type_identity_t<std::function<void(Model&)>>& change) {
  Model model = original;
  fail_each_allocation(
      name, [&] { change(model); }, [&] { return state_of(model); }, [&] { model = original; });
}

/// Takes and drops all that is written.
struct Sink : std::streambuf {
 protected:
  int_type overflow(int_type byte) override { return byte; }
};

}  // namespace memory_test

#define CHECK_READING(...) \
  memory_test::check_reading(#__VA_ARGS__, [&] { static_cast<void>(__VA_ARGS__); })
#define CHECK_CHANGING(original, ...) \
  memory_test::check_changing(#original ": " #__VA_ARGS__, original, [&](auto& it) { __VA_ARGS__; })

TEST_CASE("when memory runs out, a linear model says so and stays as it was", "[heap]") {
  // By the Gram route, by reflections, and as wide rows.
  const auto [rows, inputs] = GENERATE(table<Index, Index>({{400, 9}, {80, 70}, {6, 256}}));
  CAPTURE(rows, inputs);
  Data data = Random(1).regression(rows, inputs);
  data.x.col(1).setOnes();
  const MatrixXd& x = data.x;
  const VectorXd& y = data.y;
  const VectorXd row = 2 * x.row(0);
  const MatrixXd many = x.replicate(15, 1).topRows(90);
  const VectorXd many_y = y.replicate(15, 1).topRows(90);
  const Eigen::SparseMatrix<double> sparse = (x.array() > 1.5).cast<double>().matrix().sparseView();
  const lb::Summary<> summary = lb::summarize(x, y);
  const lb::Posterior<> model = lb::fit(summary);
  const lb::Posterior<> other = lb::fit(x, y, lb::Prior<>::ridge(inputs, 1));
  const Index width = inputs;
  const std::vector<Index> columns{0, 2};
  std::mt19937 engine;

  CHECK_CHANGING(summary, it.add(x, y));
  CHECK_CHANGING(summary, it.add(many, many_y));
  CHECK_CHANGING(summary, it.add(sparse, y));
  CHECK_CHANGING(summary, it.merge(it));
  CHECK_CHANGING(model, it.update(x, y));
  CHECK_CHANGING(model, it.update_one(sparse.row(0), 1));
  CHECK_CHANGING(model, it = other);
  if (inputs < rows) {  // Wide rows are shared.
    CHECK_CHANGING(summary, it = summary);
  }
  if (inputs > 9) {
    CHECK_CHANGING(model, it.update(summary));
    CHECK_CHANGING(model, it.forget(0.5));
  }
  if (inputs > rows) {
    CHECK_CHANGING(summary, it.add_one(row, 1));
    CHECK_CHANGING(model, it.update_one(row, 1));
    CHECK_CHANGING(
        model, if (it.try_update_one(row, 1) == lb::Status::out_of_memory) {
          lb::detail::fail_memory({});
        });
    CHECK_READING(model.predict_one(row));
  }

  CHECK_READING(summary.select(columns));
  CHECK_READING(lb::fit(x, y));
  CHECK_READING(lb::fit(x, y, lb::Prior<>::isotropic(width, 1, lb::InverseGamma(2, 1))));
  CHECK_READING(lb::mackay(summary));
  CHECK_READING(model.predict(x).interval(0.9));
  CHECK_READING(model.predict(sparse).log_pdf(y));
  CHECK_READING(model.predict_joint(x.topRows(5)).sample(engine));
  CHECK_READING(model.latent_joint(x.topRows(5)).covariance());
  CHECK_READING(model.coefficients().marginal(2));
  CHECK_READING(model.sample(engine));
  CHECK_READING(model.sample_function(engine).evaluate(x));
  CHECK_READING(lb::leave_one_out(model, x, y).calibration_curve());
  if (inputs == 9) {
    CHECK_READING(lb::ard(summary));
    CHECK_READING(lb::fit_ard(x, y));
    CHECK_READING(lb::evidence_curve(summary, model.predict(x).scale()));
  }
}

TEST_CASE("when memory runs out, everything else says so and stays as it was", "[heap]") {
  const Data data = twenty_points();
  const MatrixXd& x = data.x;
  const VectorXd& y = data.y;
  const MatrixXd both = y * Eigen::RowVector2d(1, 0) + x.cwiseAbs2() * Eigen::RowVector2d(0, 1);
  const MatrixXd precision{{2, 1}, {1, 3}};
  std::mt19937 engine;

  lb::Window<> window(15, lb::Prior<>::flat(1));
  for (Index i = 0; i < 15; ++i) {
    window.push(x(i), y[i]);
  }
  CHECK_CHANGING(window, it.push(1, 2));
  CHECK_CHANGING(window, it = window);
  const lb::Window<> empty_window(3, lb::Prior<>::flat(1));
  CHECK_CHANGING(empty_window, it.push(1, 2));

  const lb::Curve<> empty(lb::Polynomial(3), lb::Prior<>::flat(3));
  const lb::Curve<> curve = lb::fit(lb::Polynomial(2) + lb::BSpline(4), x, y);
  lb::Curve<> left_behind = empty;
  left_behind.update_one(-100, 0, lb::precision_weights(1e-9));
  left_behind.update(x, y);
  CHECK_CHANGING(empty, it.update(x, y));
  CHECK_CHANGING(empty, it.update_one(1, 2));
  CHECK_CHANGING(empty, it = curve);
  CHECK_CHANGING(left_behind, it.forget(0.9));
  CHECK_CHANGING(curve, it.update_one(9, 2));
  CHECK_CHANGING(curve, it.update(3 * x, y));
  CHECK_READING(curve.effect(1, x));
  CHECK_READING(curve.contrast({0, 1, 0, 0, 0, 0, 0}));
  CHECK_READING(lb::check(curve, x, y));
  CHECK_READING(lb::fit_robust(x, y));
  CHECK_READING(lb::skip_missing(x, y));
  CHECK_READING(lb::invert(lb::fit(x, x.col(0)), 0, {-1, 1}).interval(0.9));
  CHECK_READING(lb::fit(x, y, lb::VaryingNoise(lb::Linear(1))).predict(x));
  CHECK_READING(curve.coefficients().log_pdf(VectorXd::Ones(7)));
  CHECK_READING(
      lb::fit(lb::Groups(2) * lb::Linear(1) + lb::Groups(2), x.cwiseSign().cwiseMax(0), y));

  lb::Mixture<> mixture;
  mixture.add(curve);
  const lb::Posterior<> line = lb::fit(x, y);
  CHECK_CHANGING(mixture, it.add(line));
  CHECK_CHANGING(mixture, it.update_one(1, 2));
  CHECK_CHANGING(mixture, it.forget(0.9));
  CHECK_READING(mixture.predict(x).interval(0.9));
  CHECK_READING(mixture.ranking());
  CHECK_READING(mixture.sample_function(engine).evaluate(x));

  CHECK_READING(lb::fit(lb::Chebyshev(2) + lb::GaussianRadial(3), x, y).coefficients());
  CHECK_READING(lb::fit_ard(lb::Fourier(1, 3) + lb::RandomFourier(2, 1.0, engine), x, y));
  CHECK_READING(curve.basis().expand(x));
  CHECK_READING(lb::fit(x, both).predict(x)[0].log_pdf(both.row(0)));
  CHECK_READING(lb::fit(x, both).coefficients().column(1).marginals());
  CHECK_READING(lb::fit(x, both).noise_covariance().mean());
  CHECK_READING(lb::Prior<>(y.head(2), precision, lb::InverseGamma(2, 1)).precision());
  CHECK_READING(lb::Prior<>::zellner(window.summary(), 2));
  CHECK_READING(
      lb::predictive_check(line, x, y, [](const VectorXd& v) { return v[0]; }, engine, 2));

  memory_test::Sink sink;
  std::ostream out(&sink);
  std::istringstream in(bytes_of(curve));
  CHECK_READING(lb::save(out, curve));
  CHECK_READING(lb::load<lb::Curve<>>(in.seekg(0)));
  CHECK_READING(out << curve << line << mixture);
  const lb::Plot plot = lb::Plot().points(x.topRows(2), y.head(2));
  CHECK_CHANGING(plot, it.line(x, y));
  CHECK_READING(out << plot);
}

TEST_CASE("an error's stated need is near the call's true peak", "[heap]") {
  const Data data = Random(1).regression(GENERATE(300, 13'000), 500);
  const double peak = heap::peak_during([&] { return lb::fit(data.x, data.y); });
  constexpr double factor_bytes = 8 * 500 * 500;
  CHECK(peak > 2 * factor_bytes);
  CHECK(peak < 6 * factor_bytes);

  lb::Summary<> summary(500);
  double stated = 0;
  try {
    const heap::Shortage shortage(0, 1);
    summary.add(data.x, data.y);
  } catch (const lb::OutOfMemory& error) {
    stated = error.bytes();
  }
  CHECK(stated > peak / 3);
  CHECK(stated < peak * 3);
}

TEST_CASE("a fit's peak memory does not grow with its rows", "[heap]") {
  const bool collinear = GENERATE(false, true);
  const MatrixXd pattern = Random(1).normal(997, 21);
  const auto peak = [&](Index rows) {
    const auto x = MatrixXd::NullaryExpr(
        rows, 20, [&](Index i, Index j) { return pattern(i % 997, collinear ? j / 2 : j); });
    const auto y = VectorXd::NullaryExpr(rows, [&](Index i) { return pattern(i % 997, 20); });
    return heap::peak_during([&] { return lb::fit(x, y, lb::precision_weights(2)); });
  };
  CHECK(peak(20'000) > 0);
  CHECK(peak(400'000) < 1.1 * peak(20'000));
  CHECK(peak(400'000) < 100'000);
}

TEST_CASE("wide models take memory in proportion to their rows times their inputs", "[heap]") {
  const Data data = Random(1).regression(20, 20'000);
  constexpr double data_bytes = sizeof(double) * 20 * 20'000;
  const long before = heap::bytes;
  const double peak = heap::peak_during([&] {
    const lb::Summary<> summary = lb::summarize(data.x, data.y);
    const lb::Posterior<> model = lb::fit(summary);
    const lb::Posterior<> pruned = lb::fit_ard(summary);
    const auto coefficients = std::pair(model.coefficients(), pruned.coefficients());
    CHECK(coefficients.first.marginal(9).scale() + coefficients.second.marginal(0).scale() > 0);
    CHECK(model.predict(data.x).size() + pruned.predict(data.x).size() == 40);
    const auto joint = model.predict_joint(data.x.topRows(3));
    CHECK(joint.scale_matrix().trace() > 0);
    CHECK(static_cast<double>(heap::bytes - before) < 5 * data_bytes);
  });
  CHECK(peak < 10 * data_bytes);
}
