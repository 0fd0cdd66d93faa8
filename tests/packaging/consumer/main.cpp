#include <cmath>
#include <linbayes/linbayes.hpp>

#if defined(WANTS_OWN_EIGEN) && !defined(HAS_OWN_EIGEN)
#error "linbayes did not use the consumer's own Eigen target"
#endif

// Reaches Eigen through linbayes's target alone.
int main() {
  const auto line = linbayes::fit(Eigen::Vector3d(1, 2, 3), Eigen::Vector3d(2, 5, 5));
  return std::abs(line.predict_one(2).mean() - 4) < 1e-12 ? 0 : 1;
}
