#include <omp.h>

#include <linbayes/fit.hpp>

#include "workload.hpp"

namespace {

template <int Threads, bool Predict>
void on_threads(benchmark::State& state, workload::Shape shape) {
  omp_set_num_threads(Threads);
  const workload::Data data = workload::make_data(shape);
  const linbayes::Posterior<> model = linbayes::fit(data.x, data.y);
  workload::time(state, [&] {
    return Predict ? model.predict(data.x).dof() : linbayes::fit(data.x, data.y).dof();
  });
}

}  // namespace

int main(int argc, char** argv) {
  return workload::run(argc, argv,
                       {{"fit_1", on_threads<1, false>},
                        {"fit_2", on_threads<2, false>},
                        {"predict_1", on_threads<1, true>},
                        {"predict_2", on_threads<2, true>}});
}
