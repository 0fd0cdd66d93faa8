#include <Eigen/SparseCore>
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

/// Every other row and column of a larger matrix.
void fit_strided(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data({2 * shape.rows, 2 * shape.inputs});
  using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  const Eigen::Map<const Eigen::MatrixXd, 0, Strides> x(data.x.data(), shape.rows, shape.inputs,
                                                        Strides(4 * shape.rows, 2));
  workload::time(state, [&] { return lb::fit(x, data.y.head(shape.rows)); });
}

void summarize(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  workload::time(state, [&] { return lb::summarize(data.x, data.y); });
}

void update(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  lb::Posterior<> model = lb::fit(data.x, data.y);
  workload::time(state, [&] {
    model.update(data.x, data.y);
    return model.count();
  });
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

/// One-hot groups of ten columns each.
template <bool Predict>
void sparse(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const Eigen::MatrixXd dense =
      Eigen::MatrixXd::NullaryExpr(shape.rows, shape.inputs, [&](Eigen::Index i, Eigen::Index j) {
        return static_cast<Eigen::Index>(1e3 * std::abs(data.x(i, j - j % 10))) % 10 == j % 10
                   ? 1.0
                   : 0.0;
      });
  const Eigen::SparseMatrix<double> x = dense.sparseView();
  const lb::Posterior<> model = lb::fit(x, data.y);
  workload::time(state,
                 [&] { return Predict ? model.predict(x).dof() : lb::fit(x, data.y).dof(); });
}

void evaluate_draw(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Posterior<> model = lb::fit(data.x, data.y);
  std::mt19937_64 engine;
  workload::time(state, [&] { return model.sample_function(engine).evaluate(data.x); });
}

/// Across at most 1,000 rows, since the result has their square.
void predict_joint(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data(shape);
  const lb::Posterior<> model = lb::fit(data.x, data.y);
  const auto x = data.x.topRows(std::min<Eigen::Index>(shape.rows, 1000));
  workload::time(state, [&] { return model.predict_joint(x).scale_matrix(); });
}

template <bool Predict>
void four_outputs(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data({shape.rows, shape.inputs + 4});
  const auto x = data.x.leftCols(shape.inputs);
  const Eigen::MatrixXd y = data.x.rightCols(4).colwise() + data.y;
  const auto model = lb::fit(x, y);
  workload::time(state, [&] { return Predict ? model.predict(x).dof() : lb::fit(x, y).dof(); });
}

/// Fits `shape.inputs` functions of one input.
template <class Make>
workload::Case fit_basis(const char* name, Make make) {
  return {name, [make](benchmark::State& state, Shape shape) {
            const workload::Data data = workload::make_data({shape.rows, 1});
            const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(shape.rows, 0, 1);
            const lb::Basis basis = make(std::max<Eigen::Index>(shape.inputs / 2 * 2, 4));
            workload::time(state, [&] { return lb::fit(basis, x, data.y); });
          }};
}

/// Of five polynomials, at no more than 10,000 rows.
template <bool Quantiles>
void mixture(benchmark::State& state, Shape shape) {
  const workload::Data data = workload::make_data({std::min<Eigen::Index>(shape.rows, 10000), 1});
  lb::Mixture<> mixed;
  for (int degree = 1; degree <= 5; ++degree) {
    mixed.add(lb::fit(lb::Polynomial(degree), data.x.topRows(12), data.y.head(12)));
  }
  const auto batch = mixed.predict(data.x);
  workload::time(state,
                 [&] { return Quantiles ? batch.quantile(0.95) : mixed.predict(data.x).mean(); });
}

}  // namespace

int main(int argc, char** argv) {
  return workload::run(
      argc, argv,
      {{"fit", fit<Eigen::MatrixXd>},
       {"fit_row_major", fit<RowMajor>},
       {"fit_correlated", fit<Eigen::MatrixXd, Kind::correlated>},
       {"fit_clean", fit<Eigen::MatrixXd, Kind::clean>},
       {"fit_float", fit<Eigen::MatrixXf>},
       {"fit_weighted", fit_weighted},
       {"fit_strided", fit_strided},
       {"summarize", summarize},
       {"update", update},
       {"tune", tune},
       {"mackay", mackay},
       {"ard", ard},
       {"fit_ard", fit_ard<Kind::sparse>},
       {"fit_ard_dense", fit_ard<Kind::plain>},
       {"leave_one_out", leave_one_out},
       {"predict", predict<Eigen::MatrixXd>},
       {"predict_row_major", predict<RowMajor>},
       {"intervals", intervals},
       {"coefficients", coefficients},
       {"fit_sparse", sparse<false>},
       {"predict_sparse", sparse<true>},
       {"evaluate_draw", evaluate_draw},
       {"predict_joint", predict_joint},
       {"fit_four_outputs", four_outputs<false>},
       {"predict_four_outputs", four_outputs<true>},
       fit_basis("fit_polynomial", [](Eigen::Index d) { return lb::Polynomial(d); }),
       fit_basis("fit_spline", [](Eigen::Index d) { return lb::BSpline(d); }),
       fit_basis("fit_radial", [](Eigen::Index d) { return lb::GaussianRadial(d); }),
       fit_basis("fit_fourier", [](Eigen::Index d) { return lb::Fourier(d / 2, 1); }),
       fit_basis("fit_random_fourier",
                 [](Eigen::Index d) {
                   std::mt19937_64 engine;
                   return lb::RandomFourier(d, 0.1, engine);
                 }),
       {"mixture_mean", mixture<false>},
       {"mixture_quantile", mixture<true>}});
}
