// Every call on each kind of model, with its peak heap memory. A case's name is kind.call.

#include <Eigen/SparseCore>
#include <linbayes/io/print.hpp>
#include <linbayes/io/serialize.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>
#include <memory>
#include <sstream>

#include "support/heap.hpp"
#include "workload.hpp"

namespace {

namespace lb = linbayes;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using workload::Shape;

template <class Model, class X = MatrixXd, class Y = VectorXd>
struct Problem {
  X x;
  Y y;
  Model model;
  Index inputs = x.cols();  ///< For a curve, its functions.
  X new_x = x.bottomRows(std::min<Index>(x.rows(), 1000)) * 0.9;
  VectorXd row = MatrixXd(x.topRows(1)).reshaped().reverse();
  std::mt19937_64 engine = std::mt19937_64(1);
};

/// Adds one kind's cases. They share a problem, which is made when the first of them runs.
template <class P>
class Kind {
 public:
  Kind(std::vector<workload::Case>& cases, std::string name, std::function<P(Shape)> make)
      : cases_(&cases), name_(std::move(name)), make_(std::move(make)) {}

  template <std::invocable<P&> Call>
  void add(const std::string& name, const Call& call) {
    add_erased(name, [call](P& problem) {
      auto result = call(problem);
      benchmark::DoNotOptimize(result);
      return 0;
    });
  }

  /// The time includes a copy of the model.
  template <class Change>
  void add_change(const std::string& name, Change change) {
    add(name, [change](const P& problem) {
      auto model = problem.model;
      change(model, problem);
      return model;
    });
  }

 private:
  void add_erased(const std::string& name, const std::function<int(P&)>& call) {
    cases_->push_back({name_ + "." + name,
                       [call, make = make_, kept = kept_](benchmark::State& state, Shape shape) {
                         if (!kept->problem || kept->shape.rows != shape.rows ||
                             kept->shape.inputs != shape.inputs) {
                           *kept = {shape, std::make_unique<P>(make(shape))};
                         }
                         const auto run = [&] { return call(*kept->problem); };
                         state.counters["megabytes"] = heap::peak_during([&] {
                                                         workload::time(state, run);
                                                         return 0;
                                                       }) /
                                                       1e6;
                       }});
  }

  struct Kept {
    Shape shape;
    std::unique_ptr<P> problem;
  };

  std::vector<workload::Case>* cases_;
  std::string name_;
  std::function<P(Shape)> make_;
  std::shared_ptr<Kept> kept_ = std::make_shared<Kept>();
};

template <class Model>
Model saved_and_loaded(const Model& model) {
  std::stringstream stream;
  lb::save(stream, model);
  return lb::load<Model>(stream);
}

/// What posteriors, curves and mixtures share.
template <class P>
void add_predictions(Kind<P>& kind) {
  kind.add("predict", [](P& p) { return p.model.predict(p.x); });
  kind.add("predict_one", [](P& p) { return p.model.predict_one(p.row); });
  kind.add("evaluate_draw", [](P& p) { return p.model.sample_function(p.engine).evaluate(p.x); });
  kind.add("log_evidence", [](P& p) { return p.model.log_evidence(); });
  kind.add("print", [](P& p) { return (std::ostringstream() << p.model).tellp(); });
  kind.add("copy", [](P& p) { return p.model; });
  kind.add_change("update", [](auto& model, const P& p) { model.update(p.x * 0.9, p.y); });
  kind.add_change("update_one",
                  [](auto& model, const P& p) { model.update_one(p.row, p.y.row(0)); });
  kind.add_change("forget", [](auto& model, const P& /*p*/) { model.forget(0.9); });
}

/// What posteriors and curves share.
template <class P>
void add_questions(Kind<P>& kind) {
  add_predictions(kind);
  kind.add("sample", [](P& p) { return p.model.sample(p.engine); });
  kind.add("coefficients", [](P& p) { return p.model.coefficients(); });
  kind.add("contrast", [](P& p) { return p.model.contrast(VectorXd::Ones(1 + p.inputs)); });
  kind.add("save_and_load", [](P& p) { return saved_and_loaded(p.model); });
}

template <class P>
void add_one_output(Kind<P>& kind) {
  add_questions(kind);
  kind.add("log_pdf", [](P& p) { return p.model.predict(p.x).log_pdf(p.y); });
  kind.add("marginals", [](P& p) { return p.model.coefficients().marginals(); });
  kind.add("coefficients_log_pdf", [](P& p) {
    const auto coefficients = p.model.coefficients();
    return coefficients.log_pdf(coefficients.sample(p.engine));
  });
  kind.add("predict_joint",
           [](P& p) { return p.model.predict_joint(p.new_x).log_pdf(p.y.tail(p.new_x.rows())); });
  kind.add("calibration", [](P& p) { return lb::calibration_curve(p.model.predict(p.x), p.y); });
  kind.add("leave_one_out", [](P& p) { return lb::leave_one_out(p.model, p.x, p.y); });
  kind.add("check", [](P& p) { return lb::check(p.model, p.x, p.y); });
  kind.add("predictive_check", [](P& p) {
    return lb::predictive_check(
        p.model, p.x, p.y, [](const VectorXd& y) { return y.maxCoeff(); }, p.engine, 20);
  });
  kind.add("mixture_add", [](P& p) {
    lb::Mixture<> mixture;
    mixture.add(p.model);
    mixture.add(p.model);
    return mixture;
  });
}

/// Of models of one input.
template <class P>
void add_pictures(Kind<P>& kind) {
  kind.add("invert",
           [](P& p) { return lb::invert(p.model, 0.5, {.lower = -1, .upper = 1}).interval(0.95); });
  kind.add("plot", [](P& p) {
    return lb::Plot()
        .points(p.x, p.y)
        .bands(p.model, -1, 1)
        .draws(p.model, -1, 1, 5, p.engine)
        .svg();
  });
}

template <class P>
void add_summaries(Kind<P>& kind) {
  kind.add("fit", [](P& p) { return lb::fit(p.x, p.y); });
  kind.add("fit_ard", [](P& p) { return lb::fit_ard(p.x, p.y); });
  kind.add("mackay", [](P& p) { return lb::mackay(lb::summarize(p.x, p.y)); });
  kind.add("merge_and_select", [](P& p) {
    auto summary = lb::summarize(p.x, p.y);
    summary.merge(summary);
    return summary.select({0, 1, 2});
  });
}

template <class P>
void add_linear(Kind<P> kind) {
  add_summaries(kind);
  kind.add("fit_ridge", [](P& p) { return lb::fit(p.x, p.y, lb::Prior<>::ridge(p.x.cols(), 1)); });
  kind.add("fit_robust", [](P& p) { return lb::fit_robust(p.x, p.y); });
  kind.add("fit_varying_noise",
           [](P& p) { return lb::fit(p.x, p.y, lb::VaryingNoise(lb::Linear(1))); });
  add_one_output(kind);
}

using Linear = Problem<lb::Posterior<>>;

Linear tuned(Shape shape) {
  const auto [x, y] = workload::make_data(shape, workload::Kind::sparse);
  return {x, y, lb::fit(x, y)};
}

Linear ard(Shape shape) {
  const auto [x, y] = workload::make_data(shape, workload::Kind::sparse);
  return {x, y, lb::fit_ard(x, y)};
}

/// Five entries in each row.
using Sparse = Problem<lb::Posterior<>, Eigen::SparseMatrix<double, Eigen::RowMajor>>;

Sparse sparse(Shape shape) {
  const auto [values, y] = workload::make_data({shape.rows, 5});
  std::vector<Eigen::Triplet<double, Index>> entries;
  entries.reserve(static_cast<std::size_t>(values.size()));
  for (Index i = 0; i < values.size(); ++i) {
    entries.emplace_back(i / 5, static_cast<Index>(1e9 * std::abs(values(i))) % shape.inputs, 1);
  }
  decltype(Sparse::x) x(shape.rows, shape.inputs);
  x.setFromTriplets(entries.begin(), entries.end());
  const VectorXd observed = y + x * VectorXd::LinSpaced(shape.inputs, -3, 3);
  return {x, observed, lb::fit(x, observed)};
}

/// Half as many outputs as inputs.
using Outputs = Problem<lb::Posterior<double, Eigen::Dynamic, Eigen::Dynamic>, MatrixXd, MatrixXd>;

Outputs outputs(Shape shape) {
  const MatrixXd all = workload::make_data({shape.rows, shape.inputs + shape.inputs / 2}).x;
  const MatrixXd x = all.leftCols(shape.inputs);
  const MatrixXd y = all.rightCols(shape.inputs / 2) + x.leftCols(shape.inputs / 2);
  return {x, y, lb::fit(x, y)};
}

/// A rising curve of one input in (-1, 1).
workload::Data bend(Index rows) {
  const auto [z, unused] = workload::make_data({rows, 2});
  const VectorXd x = z.col(0).array().tanh();
  return {x, x + x.array().cube().matrix() + 0.1 * z.col(1)};
}

using Curve = Problem<lb::Curve<>>;

/// With as many functions as the shape has inputs.
void add_curve(std::vector<workload::Case>& cases, const std::string& name,
               const std::function<lb::Basis(Index)>& basis) {
  Kind<Curve> kind(cases, name, [=](Shape shape) -> Curve {
    const auto [x, y] = bend(shape.rows);
    return {x, y, lb::fit(basis(shape.inputs), x, y), shape.inputs};
  });
  kind.add("fit", [=](Curve& p) { return lb::fit(basis(p.inputs), p.x, p.y); });
  kind.add("fit_ard", [=](Curve& p) { return lb::fit_ard(basis(p.inputs), p.x, p.y); });
  kind.add("fit_robust", [=](Curve& p) { return lb::fit_robust(basis(p.inputs), p.x, p.y); });
  kind.add("fit_varying_noise", [=](Curve& p) {
    return lb::fit(basis(p.inputs), p.x, p.y, lb::VaryingNoise(lb::BSpline(6)));
  });
  kind.add("effect", [](Curve& p) { return p.model.effect(0, p.x); });
  add_one_output(kind);
  add_pictures(kind);
}

/// As many members as the shape has inputs.
using Mixture = Problem<lb::Mixture<>>;

Mixture mixture(Shape shape) {
  const auto [x, y] = bend(shape.rows);
  lb::Mixture<> mixed;
  for (Index k = 0; k < shape.inputs; ++k) {
    mixed.add(lb::fit(lb::Polynomial(3 + k % 5), x, y));
  }
  return {x, y, mixed};
}

/// It is full, and as long as the shape has rows.
using Window = Problem<lb::Window<>>;

void push_all(lb::Window<>& window, const Window& p) {
  for (Index i = 0; i < p.x.rows(); ++i) {
    window.push(p.x.row(i), p.y[i]);
  }
}

Window window(Shape shape) {
  const auto [x, y] = workload::make_data(shape);
  Window p{x, y, {shape.rows, lb::Prior<>::ridge(shape.inputs, 1)}};
  push_all(p.model, p);
  p.model.push(p.row, 0);
  return p;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<workload::Case> cases;
  add_linear(Kind<Linear>(cases, "tuned", tuned));
  add_linear(Kind<Linear>(cases, "wide", tuned));
  add_linear(Kind<Sparse>(cases, "sparse", sparse));
  add_linear(Kind<Sparse>(cases, "wide_sparse", sparse));
  for (const char* name : {"ard", "wide_ard"}) {
    Kind<Linear> kind(cases, name, ard);
    add_one_output(kind);
  }

  Kind<Outputs> many(cases, "outputs", outputs);
  add_summaries(many);
  add_questions(many);
  many.add("noise_covariance", [](Outputs& p) { return p.model.noise_covariance(); });

  add_curve(cases, "spline", [](Index size) { return lb::BSpline(size); });
  add_curve(cases, "radial", [](Index size) { return lb::GaussianRadial(size); });

  Kind<Mixture> mixed(cases, "mixture", mixture);
  add_predictions(mixed);
  add_pictures(mixed);
  mixed.add("interval", [](Mixture& p) { return p.model.predict(p.x).interval(0.95); });
  mixed.add("log_pdf", [](Mixture& p) { return p.model.predict(p.x).log_pdf(p.y); });
  mixed.add("cdf", [](Mixture& p) { return p.model.predict(p.x).cdf(p.y); });
  mixed.add("add_all", [](Mixture& p) {
    lb::Mixture<> again;
    for (Index k = 0; k < p.model.size(); ++k) {
      again.add(p.model[k]);
    }
    return again;
  });

  Kind<Window> windows(cases, "window", window);
  windows.add_change("push_all", push_all);
  windows.add("posterior", [](Window& p) { return p.model.posterior(); });
  windows.add("save_and_load", [](Window& p) { return saved_and_loaded(p.model); });
  return workload::run(argc, argv, cases, {"1000x10"});
}
