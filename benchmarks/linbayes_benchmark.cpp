#include <linbayes/linbayes.hpp>

#include "workload.hpp"

namespace {

namespace lb = linbayes;
using workload::Kind;
using workload::Shape;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class Matrix, Kind DataKind = Kind::plain>
void fit(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape, DataKind);
  const Matrix x = data.x.cast<typename Matrix::Scalar>();
  const Eigen::VectorX<typename Matrix::Scalar> y = data.y.cast<typename Matrix::Scalar>();
  workload::time(state, [&] { return lb::fit(x, y); });
}

void fit_weighted(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const Eigen::VectorXd w = Eigen::VectorXd::LinSpaced(shape.rows, 0.5, 2);
  workload::time(state, [&] { return lb::fit(data.x, data.y, lb::precision_weights(w)); });
}

void tune(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Summary<> summary = lb::summarize(data.x, data.y);
  workload::time(state, [&] { return lb::tune(summary); });
}

void mackay(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Summary<> summary = lb::summarize(data.x, data.y);
  workload::time(state, [&] { return lb::mackay(summary); });
}

void ard(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape, Kind::sparse);
  const lb::Summary<> summary = lb::summarize(data.x, data.y);
  workload::time(state, [&] { return lb::ard(summary); });
}

template <Kind DataKind>
void fit_ard(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape, DataKind);
  workload::time(state, [&] { return lb::fit_ard(data.x, data.y); });
}

void leave_one_out(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Posterior<> model = lb::fit(data.x, data.y);
  workload::time(state, [&] { return lb::leave_one_out(model, data.x, data.y); });
}

template <class Matrix>
void predict(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Posterior<> model = lb::fit(data.x, data.y);
  const Matrix x = data.x;
  workload::time(state, [&] { return model.predict(x); });
}

void intervals(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const auto batch = lb::fit(data.x, data.y).predict(data.x);
  workload::time(state, [&] { return batch.interval(0.95); });
}

void coefficients(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Posterior<> model = lb::fit(data.x, data.y);
  workload::time(state, [&] { return model.coefficients(); });
}

/// Times a call on one row after another.
template <class Call>
void each_row(benchmark::State& state, Shape shape, Call call) {
  const workload::Data data = workload::make_data(shape);
  lb::Posterior<> model = lb::fit(data.x, data.y);
  const RowMajor x = data.x;
  Eigen::Index row = 0;
  workload::time(state, [&] {
    row = row + 1 < shape.rows ? row + 1 : 0;
    return call(model, x.row(row), data.y[row]);
  });
}

void update_one(benchmark::State& state, Shape shape) {
  each_row(state, shape, [](lb::Posterior<>& model, const auto& x, double y) {
    model.update_one(x, y);
    return model.count();
  });
}

void predict_one(benchmark::State& state, Shape shape) {
  each_row(state, shape, [](const lb::Posterior<>& model, const auto& x, double /*y*/) {
    return model.predict_one(x);
  });
}

}  // namespace

int main(int argc, char** argv) {
  return workload::run(argc, argv,
                       {{"fit", fit<Eigen::MatrixXd>},
                        {"fit_row_major", fit<RowMajor>},
                        {"fit_correlated", fit<Eigen::MatrixXd, Kind::correlated>},
                        {"fit_clean", fit<Eigen::MatrixXd, Kind::clean>},
                        {"fit_float", fit<Eigen::MatrixXf>},
                        {"fit_weighted", fit_weighted},
                        {"tune", tune},{"mackay", mackay},{"ard", ard},{"fit_ard", fit_ard<Kind::sparse>},{"fit_ard_dense", fit_ard<Kind::plain>},{"leave_one_out", leave_one_out},
                        {"predict", predict<Eigen::MatrixXd>},
                        {"predict_row_major", predict<RowMajor>},
                        {"intervals", intervals},
                        {"coefficients", coefficients},
                        {"update_one", update_one},
                        {"predict_one", predict_one}});
}
