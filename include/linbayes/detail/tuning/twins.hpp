#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>

#include "linbayes/detail/tuning/slope_fits.hpp"

namespace linbayes::detail {

/// Inputs that are copies of one another share their effect equally. That is a saddle of the
/// search's objective, from which rounding would tip it one way or the other, and so by the inputs'
/// units. This keeps their fits equal, for as long as they agree.
class Twins {
 public:
  LINBAYES_COLD void tie(SlopeFit& fit) {
    if (order_.empty()) {
      sort(fit.strengths);
    }
    const auto agree = [](double a, double b) { return std::abs(a - b) <= 1e-6 * a; };
    for (Index k = 1; k < std::ssize(order_); ++k) {
      const Index first = item(order_, k - 1);
      const Index second = item(order_, k);
      if (agree(fit.strengths[first], fit.strengths[second]) &&
          agree(fit.resolutions[first], fit.resolutions[second])) {
        fit.strengths[second] = fit.strengths[first];
        fit.resolutions[second] = fit.resolutions[first];
      }
    }
  }

 private:
  void sort(const Vector& strengths) {
    order_ = first_indices(strengths.size());
    const auto is_weaker = [&](Index a, Index b) { return strengths[a] < strengths[b]; };
    std::make_heap(order_.begin(), order_.end(), is_weaker);
    std::sort_heap(order_.begin(), order_.end(), is_weaker);
  }

  Indices order_;  ///< By strength in the first fit, so twins are neighbours.
};

}  // namespace linbayes::detail
