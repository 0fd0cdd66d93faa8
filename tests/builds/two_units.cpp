// Compiled twice, at different optimisation levels, with UNIT as 1 and as 2. The two must link,
// which they would not if a header defined something twice, and must agree.

#include <cmath>
#include <linbayes/io/print.hpp>
#include <linbayes/io/serialize.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

double scale_from_second_unit(const linbayes::Summary<>& summary);

#if UNIT == 2
double scale_from_second_unit(const linbayes::Summary<>& summary) {
  return linbayes::fit(summary).predict_one(Eigen::Vector3d(1, 2, 3)).scale();
}
#else
int main() {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(900, 4);
  const linbayes::Summary<> summary = linbayes::summarize(x.leftCols(3), x.rowwise().sum().eval());
  const double scale = linbayes::fit(summary).predict(Eigen::RowVector3d(1, 2, 3)).scale()[0];
  return std::abs(scale / scale_from_second_unit(summary) - 1) < 1e-12 ? 0 : 1;
}
#endif
