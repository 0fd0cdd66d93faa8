// The calls that take one row at a time.

#include <linbayes/io/serialize.hpp>
#include <linbayes/linbayes.hpp>
#include <sstream>

#include "workload.hpp"

namespace {

namespace lb = linbayes;
using workload::Shape;

template <int Inputs = Eigen::Dynamic>
lb::Posterior<double, Inputs> fitted(Shape shape, lb::Intercept intercept = lb::Intercept::yes) {
  const workload::Data data = workload::make_data(shape);
  return lb::fit(data.x, data.y, lb::Prior<double, Inputs>::ridge(shape.inputs, 1, intercept));
}

template <int Inputs>
void update_one(benchmark::State& state, Shape shape) {
  auto model = fitted<Inputs>(shape);
  workload::time_rows<Inputs>(state, shape, [&](const auto& x, double y) {
    model.update_one(x, y);
    return model.count();
  });
}

/// With an update, and like dlib's model without an intercept.
void forget(benchmark::State& state, Shape shape) {
  auto model = fitted(shape, lb::Intercept::no);
  workload::time_rows(state, shape, [&](const auto& x, double y) {
    model.forget(0.98);
    model.update_one(x, y);
    return model.count();
  });
}

template <int Inputs>
void predict_one(benchmark::State& state, Shape shape) {
  const auto model = fitted<Inputs>(shape);
  workload::time_rows<Inputs>(state, shape,
                              [&](const auto& x, double /*y*/) { return model.predict_one(x); });
}

void sample(benchmark::State& state, Shape shape) {
  const auto model = fitted(shape);
  std::mt19937_64 engine;
  workload::time(state, [&] { return model.sample(engine); });
}

/// The window is as long as the shape has rows.
void window_push(benchmark::State& state, Shape shape) {
  lb::Window<> window(shape.rows, lb::Prior<>::ridge(shape.inputs, 1));
  workload::time_rows(state, shape, [&](const auto& x, double y) {
    window.push(x, y);
    return window.size();
  });
}

void window_posterior(benchmark::State& state, Shape shape) {
  lb::Window<> window(shape.rows, lb::Prior<>::ridge(shape.inputs, 1));
  workload::time_rows(state, shape, [&](const auto& x, double y) {
    window.push(x, y);
    return window.posterior();
  });
}

/// A self-tuned polynomial with as many functions as the shape has inputs.
lb::Curve<> polynomial(Shape shape) {
  const workload::Data data = workload::make_data({shape.rows, 1});
  return lb::fit(lb::Polynomial(shape.inputs), data.x, data.y);
}

void curve_predict_one(benchmark::State& state, Shape shape) {
  const lb::Curve<> curve = polynomial(shape);
  workload::time_rows(state, {shape.rows, 1},
                      [&](const auto& x, double /*y*/) { return curve.predict_one(x); });
}

void curve_sample(benchmark::State& state, Shape shape) {
  const lb::Curve<> curve = polynomial(shape);
  std::mt19937_64 engine;
  workload::time(state, [&] { return curve.sample(engine); });
}

/// Of five members.
void mixture_update_one(benchmark::State& state, Shape shape) {
  lb::Mixture<> mixture;
  for (Eigen::Index extra = 0; extra < 5; ++extra) {
    mixture.add(polynomial({shape.rows, shape.inputs + extra}));
  }
  workload::time_rows(state, {shape.rows, 1}, [&](const auto& x, double y) {
    mixture.update_one(x, y);
    return mixture.size();
  });
}

void save_and_load(benchmark::State& state, Shape shape) {
  const auto model = fitted(shape);
  workload::time(state, [&] {
    std::stringstream stream;
    lb::save(stream, model);
    return lb::load<lb::Posterior<>>(stream);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return workload::run(argc, argv,
                       {{"update_one", update_one<Eigen::Dynamic>},
                        workload::fixed_case("update_one_fixed",
                                             []<int Inputs>(benchmark::State& state, Shape shape) {
                                               update_one<Inputs>(state, shape);
                                             }),
                        workload::fixed_case("predict_one_fixed",
                                             []<int Inputs>(benchmark::State& state, Shape shape) {
                                               predict_one<Inputs>(state, shape);
                                             }),
                        {"forget", forget},
                        {"predict_one", predict_one<Eigen::Dynamic>},
                        {"sample", sample},
                        {"window_push", window_push},
                        {"window_posterior", window_posterior},
                        {"curve_predict_one", curve_predict_one},
                        {"curve_sample", curve_sample},
                        {"mixture_update_one", mixture_update_one},
                        {"save_and_load", save_and_load}});
}
