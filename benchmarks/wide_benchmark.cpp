// Every call on a wide model, with its peak heap memory. Give it a shape such as 200x20000.

#include <Eigen/SparseCore>
#include <linbayes/io/print.hpp>
#include <linbayes/io/serialize.hpp>
#include <linbayes/linbayes.hpp>
#include <sstream>

#include "support/heap.hpp"
#include "workload.hpp"

namespace {

namespace lb = linbayes;

struct Problem {
  Eigen::MatrixXd x;
  Eigen::VectorXd y;
  Eigen::SparseMatrix<double> sparse;  ///< Five entries in each row.
  lb::Posterior<> tuned;
  lb::Posterior<> weak;  ///< Each row nearly settles its own fitted value.
  std::mt19937_64 engine = std::mt19937_64(1);

  [[nodiscard]] static Problem of(workload::Shape shape) {
    const auto [x, y] = workload::make_data(shape, workload::Kind::sparse);
    Eigen::MatrixXd few = Eigen::MatrixXd::Zero(shape.rows, shape.inputs);
    std::mt19937_64 places(2);
    for (Eigen::Index i = 0; i < 5 * shape.rows; ++i) {
      few(i / 5, std::uniform_int_distribution<Eigen::Index>(0, shape.inputs - 1)(places)) = 1;
    }
    return {x, y, few.sparseView(), lb::fit(x, y),
            lb::fit(x, y, lb::Prior<>::ridge(shape.inputs, 0.1))};
  }
};

template <std::invocable<Problem&> Call>
workload::Case timed(const char* name, Call call) {
  return {name, [call](benchmark::State& state, workload::Shape shape) {
            Problem problem = Problem::of(shape);
            state.counters["megabytes"] = heap::peak_during([&] { return call(problem); }) / 1e6;
            workload::time(state, [&] { return call(problem); });
          }};
}

/// Of a copy, which shares the rows.
template <std::invocable<lb::Posterior<>&, const Problem&> Change>
workload::Case timed_change(const char* name, Change change) {
  return timed(name, [change](const Problem& problem) {
    lb::Posterior<> model = problem.tuned;
    change(model, problem);
    return model;
  });
}

}  // namespace

int main(int argc, char** argv) {
  using Model = lb::Posterior<>;
  return workload::run(
      argc, argv,
      {timed("fit", [](Problem& p) { return lb::fit(p.x, p.y); }),
       timed("fit_ridge",
             [](Problem& p) { return lb::fit(300 * p.x, p.y, lb::Prior<>::ridge(p.x.cols(), 1)); }),
       timed("fit_isotropic",
             [](Problem& p) {
               return lb::fit(p.x, p.y,
                              lb::Prior<>::isotropic(p.x.cols(), 1, lb::InverseGamma(2, 1)));
             }),
       timed("fit_four_outputs", [](Problem& p) { return lb::fit(p.x, p.x.leftCols(4)); }),
       timed("fit_sparse", [](Problem& p) { return lb::fit(p.sparse, p.y); }),
       timed("fit_ard", [](Problem& p) { return lb::fit_ard(p.x, p.y); }),
       timed("mackay", [](Problem& p) { return lb::mackay(lb::summarize(p.x, p.y)); }),
       timed("predict", [](Problem& p) { return p.tuned.predict(p.x); }),
       timed("predict_one", [](Problem& p) { return p.tuned.predict_one(p.x.row(0).reverse()); }),
       timed("predict_joint", [](Problem& p) { return p.tuned.predict_joint(p.x).log_pdf(p.y); }),
       timed_change("update", [](Model& model,
                                 const Problem& p) { model.update(p.x.rowwise().reverse(), p.y); }),
       timed_change(
           "update_one",
           [](Model& model, const Problem& p) { model.update_one(p.x.row(0).reverse(), 1); }),
       timed_change("forget", [](Model& model, const Problem& /*p*/) { model.forget(0.9); }),
       timed("sample", [](Problem& p) { return p.tuned.sample(p.engine); }),
       timed("evaluate_draw",
             [](Problem& p) { return p.tuned.sample_function(p.engine).evaluate(p.x); }),
       timed("leave_one_out", [](Problem& p) { return lb::leave_one_out(p.weak, p.x, p.y); }),
       timed("marginals", [](Problem& p) { return p.tuned.coefficients().marginals(); }),
       timed("coefficients_log_pdf",
             [](Problem& p) {
               const auto coefficients = p.tuned.coefficients();
               return coefficients.log_pdf(coefficients.sample(p.engine));
             }),
       timed("print",
             [](Problem& p) {
               std::ostringstream out;
               out << p.tuned;
               return out.tellp();
             }),
       timed("mixture_add",
             [](Problem& p) {
               lb::Mixture<> mixture;
               mixture.add(p.tuned);
               mixture.add(p.weak);
               return mixture;
             }),
       timed("save_and_load",
             [](Problem& p) {
               std::stringstream stream;
               lb::save(stream, p.tuned);
               return lb::load<Model>(stream);
             })},
      {"200x20000"});
}
