// Lets quality.py give linbayes the very data that it gives scikit-learn.

#include <linbayes/linbayes.hpp>
#include <string_view>

namespace lb = linbayes;
using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace {

lb::Posterior<> fit_by(std::string_view name, const lb::Summary<>& summary) {
  if (name == "mackay") {
    return lb::fit(summary, lb::mackay(summary).prior);
  }
  return name == "fit_ard" ? lb::fit_ard(summary)
                           : lb::fit(summary, lb::FitOptions{.shared_unit = name == "shared_unit"});
}

}  // namespace

/// Fits the first `rows` of x by the named method, and predicts the `new_rows` after them. Writes
/// the slopes and the noise's standard deviation; and for each new row, its location, the
/// half-widths of the 95% intervals for an observation and for the noise-free value, and the log
/// density of its y.
extern "C" void fit_and_predict(const char* method, const double* x, const double* y, int rows,
                                int inputs, int new_rows, double* estimates, double* predictions) {
  const Eigen::Map<const Rows> all(x, rows + new_rows, inputs);
  const lb::Summary<> summary =
      lb::summarize(all.topRows(rows), Eigen::Map<const Eigen::VectorXd>(y, rows));
  const lb::Posterior<> model = fit_by(method, summary);
  Eigen::Map<Eigen::VectorXd>(estimates, inputs + 1)
      << model.coefficients().location().tail(inputs),
      model.noise_stddev();
  const auto observed = model.predict(all.bottomRows(new_rows));
  Eigen::Map<Eigen::MatrixXd>(predictions, new_rows, 4) << observed.location(),
      observed.quantile(0.975) - observed.location(),
      model.latent(all.bottomRows(new_rows)).quantile(0.975) - observed.location(),
      observed.log_pdf(Eigen::Map<const Eigen::VectorXd>(y + rows, new_rows));
}
