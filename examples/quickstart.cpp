// Fits two small data sets with the self-tuned default, and prints what the models believe.

#include <iomanip>
#include <iostream>
#include <linbayes/io/print.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

namespace {

namespace lb = linbayes;

// Simulated: marks = 30 + 5 * hours, plus noise of standard deviation 5.
bool students() {
  const Eigen::VectorXd hours{
      {7.601, 4.579, 7.834, 1.566, 5.251, 3.635, 6.613, 2.222, 7.101, 4.808, 7.316, 4.340}};
  const Eigen::VectorXd marks{{69.590, 55.449, 61.703, 49.093, 46.679, 53.686, 61.417, 36.705,
                               62.226, 50.678, 68.478, 51.150}};

  const lb::Posterior<> model = lb::fit(hours, marks);

  std::cout << "Exam marks of twelve students, by hours of study\n\n";
  lb::print(std::cout, model, {.names = {"hours"}});
  std::cout << '\n';
  for (const int studied : {2, 5, 12}) {
    const auto mark = model.predict_one(studied);
    const auto [lower, upper] = mark.interval(0.95);
    std::cout << std::setw(2) << studied << " hours: " << mark.mean() << " marks, 95% between "
              << lower << " and " << upper << "; doubt about the line is " << std::setw(4)
              << 100 * mark.coefficient_share() << "% of the variance\n";
  }

  lb::Plot({.x_label = "hours of study", .y_label = "marks", .width = 620, .height = 340})
      .points(hours, marks, "students")
      .bands(model, 0, 12, {.label = "a new student, 95%", .levels = {0.95}})
      .bands(model, 0, 12, {.label = "the line, 95%", .levels = {0.95}, .latent = true})
      .save("students.svg");
  std::cout << "\nThe picture is in students.svg\n";
  const auto [least, most] = model.coefficients().marginal(1).interval(0.99);
  return least < 5 && 5 < most;
}

// 21 days at a plant that oxidises ammonia. Stack loss is the ammonia that escapes, in tenths of a
// percent. Public domain, from K. A. Brownlee, Statistical Theory and Methodology in Science and
// Engineering, 2nd edition, Wiley, 1965.
bool stack_loss() {
  // Air flow, cooling water temperature, acid concentration, stack loss.
  const Eigen::MatrixXd days{{80, 27, 89, 42}, {80, 27, 88, 37}, {75, 25, 90, 37}, {62, 24, 87, 28},
                             {62, 22, 87, 18}, {62, 23, 87, 18}, {62, 24, 93, 19}, {62, 24, 93, 20},
                             {58, 23, 87, 15}, {58, 18, 80, 14}, {58, 18, 89, 14}, {58, 17, 88, 13},
                             {58, 18, 82, 11}, {58, 19, 93, 12}, {50, 18, 89, 8},  {50, 18, 86, 7},
                             {50, 19, 72, 8},  {50, 19, 79, 8},  {50, 20, 80, 9},  {56, 20, 82, 15},
                             {70, 20, 91, 15}};

  const lb::Posterior<> model = lb::fit(days.leftCols(3), days.col(3));

  std::cout << "\n\nAmmonia lost from a plant on 21 days (Brownlee 1965)\n\n";
  lb::print(std::cout, model, {.names = {"air flow", "water temperature", "acid concentration"}});
  std::cout << '\n';
  const Eigen::MatrixXd plans{{60, 20, 85}, {75, 26, 90}, {95, 17, 85}};
  const auto losses = model.predict(plans);
  const auto [lower, upper] = losses.interval(0.95);
  for (Eigen::Index i = 0; i < plans.rows(); ++i) {
    std::cout << "air " << plans(i, 0) << ", water " << plans(i, 1) << ", acid " << plans(i, 2)
              << ": loss " << losses.location()[i] << ", 95% between " << std::setw(4) << lower[i]
              << " and " << upper[i] << '\n';
  }
  return model.noise_stddev() < 3.5;  // Least squares leaves 3.2.
}

}  // namespace

int main() {
  std::cout << std::fixed << std::setprecision(1);
  return students() && stack_loss() ? 0 : 1;
}
