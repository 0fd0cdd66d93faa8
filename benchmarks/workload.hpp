#pragma once

#include <benchmark/benchmark.h>

#include <Eigen/Core>
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "linbayes/detail/kernels/dispatch.hpp"

// The data and the command line that all the benchmarks share.
namespace workload {

struct Shape {
  Eigen::Index rows = 0;
  Eigen::Index inputs = 0;
};

enum class Kind : std::uint8_t {
  plain,       ///< Independent Gaussian inputs and coefficients, and unit noise.
  correlated,  ///< The inputs differ from one another by one part in 10,000.
  clean,       ///< Noise 1e-8.
  sparse,      ///< Only one input in ten matters, and at most 20.
};

struct Data {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
};

/// speed.py makes data for scikit-learn by the same recipe.
inline Data make_data(Shape shape, Kind kind = Kind::plain) {
  std::mt19937_64 engine(1);
  std::normal_distribution<double> normal;
  const auto draw = [&](Eigen::Index rows, Eigen::Index columns) -> Eigen::MatrixXd {
    return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return normal(engine); });
  };
  Data data{draw(shape.rows, shape.inputs), draw(shape.rows, 1)};
  if (kind == Kind::correlated) {
    data.x = (1e-4 * data.x).colwise() + Eigen::VectorXd(draw(shape.rows, 1));
  }
  data.y *= kind == Kind::clean ? 1e-8 : 1;
  const Eigen::Index relevant =
      kind == Kind::sparse ? std::min<Eigen::Index>((shape.inputs + 9) / 10, 20) : shape.inputs;
  data.y += data.x.leftCols(relevant) * Eigen::VectorXd(draw(relevant, 1));
  return data;
}

struct Case {
  std::string name;
  std::function<void(benchmark::State&, Shape)> run;
};

/// Runs every case at each shape on the command line, such as 1000x10, or at the usual ones.
inline int run(int argc, char** argv, const std::vector<Case>& cases,
               const std::vector<std::string>& usual_shapes = {"1000x10", "100000x100"}) {
  benchmark::Initialize(&argc, argv);
  if (std::getenv("LINBAYES_AVX2") != nullptr) {
    auto& active = linbayes::detail::active_instruction_set;
    active = std::min(active, linbayes::detail::InstructionSet::avx2);
  }
  const std::span<char*> arguments = std::span(argv, static_cast<std::size_t>(argc)).subspan(1);
  std::vector<std::string> shapes(arguments.begin(), arguments.end());
  if (shapes.empty()) {
    shapes = usual_shapes;
  }
  for (const std::string& text : shapes) {
    Shape shape;
    char times = 0;
    if (!(std::istringstream(text) >> shape.rows >> times >> shape.inputs) || times != 'x') {
      std::cerr << "expected a shape such as 1000x10, but got " << text << '\n';
      return 1;
    }
    for (const Case& each : cases) {
      benchmark::RegisterBenchmark((each.name + "/" + text).c_str(), each.run, shape)
          ->Unit(benchmark::kMicrosecond);
    }
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}

/// The timed loop.
template <std::invocable Call>
void time(benchmark::State& state, Call call) {
  for ([[maybe_unused]] auto iteration : state) {
    auto result = call();
    benchmark::DoNotOptimize(result);
  }
}

/// The number of inputs in the cases whose sizes are fixed at compile time.
inline constexpr int fixed_inputs = 8;

/// Times a call on one row after another.
template <int Inputs = Eigen::Dynamic, class Call>
void time_rows(benchmark::State& state, Shape shape, Call call) {
  const Data data = make_data({shape.rows, Inputs == Eigen::Dynamic ? shape.inputs : Inputs});
  const Eigen::Matrix<double, Eigen::Dynamic, Inputs, Eigen::RowMajor> x = data.x;
  Eigen::Index row = 0;
  time(state, [&] {
    row = row + 1 < shape.rows ? row + 1 : 0;
    return call(x.row(row), data.y[row]);
  });
}

}  // namespace workload
