// With one of these macros defined, this must fail to compile, briefly. Without, it compiles.

#include <linbayes/fit.hpp>
#include <vector>

int main() {
#ifdef INTEGER_MATRIX
  const Eigen::MatrixXi x = Eigen::MatrixXi::Random(9, 3);
#elif defined(STD_VECTOR)
  const std::vector<double> x(9);
#else
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(9, 3);
#endif
  const auto tuned = linbayes::fit(x, Eigen::VectorXd::Ones(9));

  linbayes::Posterior<double, 3> fixed(linbayes::Prior<double, 3>::flat(3));
#ifdef WRONG_SIZE
  fixed.update_one(Eigen::Vector2d(1, 2), tuned.count());
#else
  fixed.update_one(Eigen::Vector3d(1, 2, 3), tuned.count());
#endif
}
