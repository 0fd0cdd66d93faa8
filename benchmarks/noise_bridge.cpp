// Lets noise.R give linbayes the very data that it gives robustbase, and draws mcycle.

#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

namespace lb = linbayes;

/// `sizes` has the rows and the inputs. Writes the coefficients, their scales, and the rows'
/// weights.
extern "C" void fit_robust(const int* sizes, const double* x, const double* y, double* estimates,
                           double* weights) {
  const auto robust = lb::fit_robust(Eigen::MatrixXd::Map(x, sizes[0], sizes[1]),
                                     Eigen::VectorXd::Map(y, sizes[0]));
  const auto marginals = robust.model.coefficients().marginals();
  Eigen::MatrixXd::Map(estimates, 1 + sizes[1], 2) << marginals.location(), marginals.scale();
  Eigen::VectorXd::Map(weights, sizes[0]) = robust.weights;
}

/// Writes the least-squares value of a contrast, and its scale.
extern "C" void flat_contrast(const int* sizes, const double* x, const double* y, const double* c,
                              double* result) {
  const auto t = lb::fit(Eigen::MatrixXd::Map(x, sizes[0], sizes[1]),
                         Eigen::VectorXd::Map(y, sizes[0]), lb::Prior<>::flat(sizes[1]))
                     .contrast(Eigen::VectorXd::Map(c, 1 + sizes[1]));
  Eigen::Vector2d::Map(result) << t.location(), t.scale();
}

extern "C" void draw_mcycle(const int* rows, const double* times, const double* accelerations,
                            const char* const* path) {
  const auto x = Eigen::VectorXd::Map(times, *rows);
  const auto y = Eigen::VectorXd::Map(accelerations, *rows);
  lb::Plot({.title = "Noise that varies: MASS's mcycle",
            .x_label = "time after impact, ms",
            .y_label = "acceleration, g"})
      .points(x, y, "data")
      .bands(lb::fit(lb::BSpline(20), x, y, lb::VaryingNoise(lb::BSpline(6))), x.minCoeff(),
             x.maxCoeff(), {.label = "50%, 95%"})
      .save(*path);
}
