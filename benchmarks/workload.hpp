#pragma once

#include <benchmark/benchmark.h>
#include <utility>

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

/// speed.py makes data for scikit-learn by the same recipe. LINBAYES_SEED draws other data.
inline Data make_data(Shape shape, Kind kind = Kind::plain) {
  const char* const seed = std::getenv("LINBAYES_SEED");
  std::mt19937_64 engine(seed != nullptr ? std::stoull(seed) : 1);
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

/// A case whose number of inputs, from 1 to 16, is fixed at compile time. `run` takes that as the
/// template argument of its call.
template <class Run>
Case fixed_case(const char* name, Run run) {
  return {name, [run](benchmark::State& state, Shape shape) {
            [&]<int... Less>(std::integer_sequence<int, Less...>) {
              const bool has_run = ((shape.inputs == 1 + Less &&
                                     (run.template operator()<1 + Less>(state, shape), true)) ||
                                    ...);
              if (!has_run) {
                state.SkipWithError("fixed sizes go up to 16");
              }
            }(std::make_integer_sequence<int, 16>());
          }};
}

/// Times a call on one row after another.
template <int Inputs = Eigen::Dynamic, class Call>
void time_rows(benchmark::State& state, Shape shape, Call call) {
  const Data data = make_data(shape);
  const Eigen::Matrix<double, Eigen::Dynamic, Inputs,
                      Inputs == 1 ? Eigen::ColMajor : Eigen::RowMajor>
      x = data.x;
  Eigen::Index row = 0;
  time(state, [&] {
    row = row + 1 < shape.rows ? row + 1 : 0;
    return call(x.row(row), data.y[row]);
  });
}

}  // namespace workload
