#include <dlib/svm/rls.h>

#include "workload.hpp"

namespace {

/// Like linbayes, dlib puts back the share of the prior that forgetting removes.
void forget(benchmark::State& state, workload::Shape shape) {
  dlib::rls model(0.98, 1);
  dlib::matrix<double, 0, 1> row(shape.inputs);
  workload::time_rows(state, shape, [&](const auto& x, double y) {
    std::copy(x.data(), x.data() + x.size(), row.begin());
    model.train(row, y);
    return model.get_w()(0);
  });
}

}  // namespace

int main(int argc, char** argv) { return workload::run(argc, argv, {{"forget", forget}}); }
