// What a user would write by hand in Eigen for single rows, built with linbayes's own flags.

#include <Eigen/Cholesky>
#include <cmath>

#include "workload.hpp"

namespace {

using workload::Shape;

constexpr int with_constant(int inputs) { return inputs == Eigen::Dynamic ? inputs : inputs + 1; }

/// The mean, the covariance and the misfit, by Sherman and Morrison's update.
template <int Inputs>
void update_one(benchmark::State& state, Shape shape) {
  constexpr int size = with_constant(Inputs);
  const Eigen::Index count = shape.inputs + 1;
  Eigen::Matrix<double, size, size> covariance = Eigen::MatrixXd::Identity(count, count);
  Eigen::Vector<double, size> mean = Eigen::VectorXd::Zero(count);
  Eigen::Vector<double, size> row = Eigen::VectorXd::Ones(count);
  Eigen::Vector<double, size> gain(count);
  double misfit = 0;
  workload::time_rows<Inputs>(state, shape, [&](const auto& x, double y) {
    row.template segment<Inputs>(1, x.size()) = x;
    gain.noalias() = covariance * row;
    const double weight = 1 / (1 + row.dot(gain));
    const double error = y - row.dot(mean);
    mean += weight * error * gain;
    covariance.noalias() -= (weight * gain) * gain.transpose();
    return misfit += weight * error * error;
  });
}

template <int Size>
struct KeptCholesky {
  explicit KeptCholesky(Shape shape) : mean(shape.inputs + 1), work(shape.inputs + 1) {
    const Eigen::MatrixXd x = workload::make_data({shape.rows, shape.inputs + 1}).x;
    precision.compute(x.transpose() * x + Eigen::MatrixXd::Identity(x.cols(), x.cols()));
    mean.setOnes();
  }

  Eigen::LLT<Eigen::Matrix<double, Size, Size>> precision;
  Eigen::Vector<double, Size> mean;
  Eigen::Vector<double, Size> work;
};

template <int Inputs>
void predict_one(benchmark::State& state, Shape shape) {
  KeptCholesky<with_constant(Inputs)> model(shape);
  workload::time_rows<Inputs>(state, shape, [&](const auto& x, double /*y*/) {
    model.work << 1, x.transpose();
    const double location = model.work.dot(model.mean);
    model.precision.matrixL().solveInPlace(model.work);
    return location + std::sqrt(1 + model.work.squaredNorm());
  });
}

void sample(benchmark::State& state, Shape shape) {
  const KeptCholesky<Eigen::Dynamic> model(shape);
  std::mt19937_64 engine;
  std::normal_distribution<double> normal;
  std::gamma_distribution<double> gamma(static_cast<double>(shape.rows) / 2);
  workload::time(state, [&] {
    const double noise = 1 / std::sqrt(gamma(engine));
    Eigen::VectorXd draw =
        Eigen::VectorXd::NullaryExpr(model.mean.size(), [&] { return noise * normal(engine); });
    model.precision.matrixU().solveInPlace(draw);
    draw += model.mean;
    return draw;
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
                        {"predict_one", predict_one<Eigen::Dynamic>},
                        {"sample", sample}});
}
