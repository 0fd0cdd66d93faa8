#include <linbayes/core/summary.hpp>

#if defined(WANTS_OWN_EIGEN) && !defined(HAS_OWN_EIGEN)
#error "linbayes did not use the consumer's own Eigen target"
#endif

#include <linbayes/distributions/student_t.hpp>

// Reaches Eigen and Boost through linbayes's target alone.
int main() {
  linbayes::Summary<> summary(1);
  summary.add_one(1.0, 2.0);
  return linbayes::StudentT<>(summary.count(), 1, 3).cdf(1) == 0.5 ? 0 : 1;
}
