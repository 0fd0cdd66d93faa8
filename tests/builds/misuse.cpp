// With one of these macros defined, this must fail to compile, briefly. Without, it compiles.

#include <linbayes/linbayes.hpp>

int main() {
  const Eigen::MatrixXd x = Eigen::MatrixXd::Random(9, 3);
  const Eigen::VectorXd y = Eigen::VectorXd::Ones(9);
#ifdef BARE_WEIGHTS
  auto tuned = linbayes::fit(x, y, y);
#else
  auto tuned = linbayes::fit(x, y);
#endif
#ifdef BARE_CURVE_WEIGHTS
  static_cast<void>(linbayes::fit(linbayes::Linear(3), x, y, linbayes::Prior<>::flat(3), y));
#elif defined(BARE_UPDATE_WEIGHTS)
  tuned.update(x, y, y);
#endif

  linbayes::Posterior<double, 3> fixed(linbayes::Prior<double, 3>::flat(3));
#ifdef WRONG_SIZE
  fixed.update_one(Eigen::Vector2d(1, 2), tuned.count());
#else
  fixed.update_one(Eigen::Vector3d(1, 2, 3), tuned.count());
#endif
}
