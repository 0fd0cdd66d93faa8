#pragma once

#include <cmath>
#include <cstddef>
#include <cstdlib>

#include "linbayes/detail/tuning/slope_fits.hpp"

namespace linbayes::detail {

/// Inputs that are copies of one another share their effect equally. That is a saddle of the
/// search's objective, from which rounding would tip it one way or the other, and so by the inputs'
/// units. This keeps their fits equal, for as long as they agree.
class Twins {
 public:
  LINBAYES_COLD void tie(SlopeFit& fit) {
    if (order_.size() == 0) {
      sort(fit.strengths);
    }
    const auto agree = [](double a, double b) { return std::abs(a - b) <= 1e-6 * a; };
    for (Index k = 1; k < order_.columns(); ++k) {
      const auto first = static_cast<Index>(order_(1, k - 1));
      const auto second = static_cast<Index>(order_(1, k));
      if (agree(fit.strengths[first], fit.strengths[second]) &&
          agree(fit.resolutions[first], fit.resolutions[second])) {
        fit.strengths[second] = fit.strengths[first];
        fit.resolutions[second] = fit.resolutions[first];
      }
    }
  }

 private:
  void sort(const Vector& strengths) {
    order_ = Matrix(2, strengths.size());
    for (Index j = 0; j < strengths.size(); ++j) {
      order_(0, j) = strengths[j];
      order_(1, j) = static_cast<double>(j);
    }
    std::qsort(order_.data(), static_cast<std::size_t>(strengths.size()), 2 * sizeof(double),
               [](const void* a, const void* b) {
                 const double gap = *static_cast<const double*>(a) - *static_cast<const double*>(b);
                 return static_cast<int>(gap > 0) - static_cast<int>(gap < 0);
               });
  }

  Matrix
      order_;  ///< Each input's strength in the first fit, and its index. So twins are neighbours.
};

}  // namespace linbayes::detail
