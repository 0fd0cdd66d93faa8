#pragma once

#include <algorithm>
#include <utility>

#include "linbayes/detail/kernels/dispatch.hpp"
#include "linbayes/detail/kernels/gram.hpp"
#include "linbayes/detail/linalg/factor.hpp"

namespace linbayes::detail {

/// The sums of products of rows [1, values - origin], before they are factored. Only the upper
/// triangle counts. It lies in the memory of the Factor that it will become.
class Gram {
 public:
  LINBAYES_OUTLINE Gram(Index size, Intercept intercept, const double* origin)
      : sums_(size, intercept) {
    if (intercept == Intercept::yes) {
      sums_.move_origin(origin);
    }
    for (Index j = 0; j < size; ++j) {
      row(j)[j] = 0;
    }
  }

  [[nodiscard]] Index size() const { return sums_.size(); }
  [[nodiscard]] Frame frame() const { return sums_.frame(); }
  [[nodiscard]] double* row(Index i) { return sums_.row(i); }
  [[nodiscard]] double squares(Index j) const { return sums_.unit(j, j); }

  void add(BlockView block, Lookahead ahead = {}) { dispatch<AddGram>(block, sums_.view(), ahead); }

  /// Adds another's sums, and clears them.
  void take(Gram& part) {
    for (Index i = 0; i < size(); ++i) {
      add_multiple(row(i) + i, 1, part.row(i) + i, size() - i);
      std::fill_n(part.row(i) + i, size() - i, 0.0);
    }
  }

  /// A pivot that is not positive, or is under its least value if those are given, becomes 0.
  [[nodiscard]] LINBAYES_OUTLINE Factor factored(const double* least_pivots = nullptr) && {
    Scratch room(panel_width * sums_.stride());
    dispatch<Cholesky>(sums_.view(), room.data(), least_pivots);
    return std::move(sums_);
  }

 private:
  Factor sums_;
};

}  // namespace linbayes::detail
