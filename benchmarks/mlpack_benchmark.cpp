#include <mlpack/methods/bayesian_linear_regression.hpp>

#include "workload.hpp"

namespace {

using workload::Kind;
using workload::Shape;
using Model = mlpack::BayesianLinearRegression<>;

/// In mlpack's own layout: a column for each observation.
struct Data {
  arma::mat x;
  arma::rowvec y;
};

Data make_columns(Shape shape, Kind kind = Kind::plain) {
  const workload::Data data = workload::make_data(shape, kind);
  const auto rows = static_cast<arma::uword>(shape.rows);
  return {arma::mat(data.x.data(), rows, static_cast<arma::uword>(shape.inputs)).t(),
          arma::rowvec(data.y.data(), rows)};
}

template <Kind DataKind>
void fit(benchmark::State& state, Shape shape) {
  const Data data = make_columns(shape, DataKind);
  workload::time(state, [&] {
    Model model;
    return model.Train(data.x, data.y);
  });
}

void predict(benchmark::State& state, Shape shape) {
  const Data data = make_columns(shape);
  Model model;
  model.Train(data.x, data.y);
  workload::time(state, [&] {
    arma::rowvec means;
    arma::rowvec deviations;
    model.Predict(data.x, means, deviations);
    return means[0] + deviations[0];
  });
}

}  // namespace

int main(int argc, char** argv) {
  benchmark::AddCustomContext("mlpack", mlpack::util::GetVersion());
  return workload::run(argc, argv,
                       {{"fit", fit<Kind::plain>},
                        {"fit_correlated", fit<Kind::correlated>},
                        {"fit_clean", fit<Kind::clean>},
                        {"predict", predict}});
}
