// Lets terms.R give linbayes the very data that it gives mgcv and lme4.

#include <cmath>
#include <linbayes/linbayes.hpp>

namespace lb = linbayes;

namespace {

/// A column's kind is 0 for a line, a spline's number of functions, or minus a number of groups.
lb::Basis basis_of(const int* kinds, int inputs, int harmonics) {
  lb::Basis basis = lb::Fourier(harmonics, 1);
  for (int j = 0; j < inputs; ++j) {
    if (kinds[j] == 0) {
      basis = basis + lb::Linear(1).on({j});
    } else {
      basis =
          basis + (kinds[j] > 0 ? lb::BSpline(kinds[j]).on({j}) : lb::Groups(-kinds[j]).on({j}));
    }
  }
  return basis;
}

}  // namespace

/// `sizes` has the rows to fit, the rows after them to predict, the inputs, and the harmonics of a
/// season of period 1 in the first. Writes the new rows' locations, scales and degrees of freedom.
extern "C" void predict_by_terms(const int* sizes, const int* kinds, const double* x,
                                 const double* y, double* predictions) {
  const Eigen::Map<const Eigen::MatrixXd> all(x, sizes[0] + sizes[1], sizes[2]);
  const auto curve = lb::fit(basis_of(kinds, sizes[2], sizes[3]), all.topRows(sizes[0]),
                             Eigen::VectorXd::Map(y, sizes[0]));
  if (sizes[1] > 0) {
    const auto batch = curve.predict(all.bottomRows(sizes[1]));
    Eigen::MatrixXd::Map(predictions, sizes[1], 3) << batch.location(), batch.scale(),
        Eigen::VectorXd::Constant(sizes[1], batch.dof());
  }
}

/// For lines, and then groups in the last column. Writes the slopes, their scales, and the standard
/// deviations of the groups and of the noise.
extern "C" void fit_groups(const int* sizes, const int* kinds, const double* x, const double* y,
                           double* estimates) {
  const int lines = sizes[2] - 1;
  const auto curve =
      lb::fit(basis_of(kinds, sizes[2], 0), Eigen::MatrixXd::Map(x, sizes[0], sizes[2]),
              Eigen::VectorXd::Map(y, sizes[0]));
  const auto coefficients = curve.coefficients();
  for (int j = 0; j < lines; ++j) {
    estimates[j] = coefficients.marginal(1 + j).location();
    estimates[lines + j] = coefficients.marginal(1 + j).scale();
  }
  Eigen::Vector2d::Map(estimates + lines + lines)
      << curve.noise_stddev() / std::sqrt(curve.prior().precision()(1 + lines, 1 + lines)),
      curve.noise_stddev();
}
