#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <concepts>
#include <utility>
#include <vector>

#include "linbayes/core/weights.hpp"
#include "linbayes/detail/coefficient_prior.hpp"
#include "linbayes/models/basis.hpp"
#include "linbayes/models/input_range.hpp"

namespace linbayes::detail {

/// Calls `use` with the raw rows of x.
template <RealMatrix X, RowWeights W, std::invocable<const Rows&> Use>
auto with_raw_rows(const Basis& basis, const X& x, const W& weights, Use use) {
  return with_rows({basis.inputs(), 0, {basis.inputs()}}, x, nullptr, weights, use);
}

/// The basis with the bounds that it left to the data. `adapt` may then change each part.
template <RealMatrix X, RowWeights W, std::invocable<BasisPart&, const InputRange&> Adapt>
Basis adapt_basis(const Basis& basis, const X& x, const W& weights, const Adapt& adapt) {
  return with_memory(basis.footprint() + copy_of(x), [&] {
    const InputRange range = with_raw_rows(basis, x, weights, find_range);
    std::vector<BasisPart> parts = basis.parts();
    for (BasisPart& part : parts) {
      if (part.awaits_range()) {
        part.take_range(range);
      }
      adapt(part, range);
    }
    return Basis(std::move(parts));
  });
}

/// Whether powers may be centred. A curve with a user's own functions is saved as its posterior
/// alone, which must then suit the basis as it was given.
inline bool may_centre(const std::vector<BasisPart>& parts) {
  return std::ranges::none_of(parts, &BasisPart::is_custom);
}

/// Calls `use` with each part of raw powers that the prior treats alike about any centre: it is
/// flat in all of them, and in the intercept.
template <class Parts, class Use>
void for_each_flat_powers(Parts& parts, const CoefficientPrior& prior, const Use& use) {
  if (prior.intercept == Intercept::no || prior.pivots[0] > 0 || prior.unit.size() > 0 ||
      prior.size() != 1 + prior.inputs || !may_centre(parts)) {
    return;
  }
  Index first = 1;
  for (auto& part : parts) {
    if (part.has_higher_powers() && prior.pivots.segment(first, part.size()).isZero(0)) {
      use(part, first);
    }
    first += part.size();
  }
}

/// The basis with such powers taken about this raw row. Their coefficients change by a triangular
/// matrix of determinant 1, so the prior and the evidence do not.
inline Basis centre_flat_powers(const Basis& basis, const CoefficientPrior& prior,
                                const Eigen::VectorXd& row) {
  std::vector<BasisPart> parts = basis.parts();
  for_each_flat_powers(parts, prior,
                       [&](BasisPart& part, Index /*first*/) { part.centre_on(row); });
  return Basis(std::move(parts));
}

/// Whether the rows that a factor remembers have left the centre of such powers far behind.
inline bool has_left_centre(const BasisPart& part, Index first, const Factor<>& factor) {
  for (Index j = first; j < first + part.inputs(); ++j) {
    double squares = 0;
    for (Index i = 1; i <= j; ++i) {
      squares += square(factor.root(i, j));
    }
    const double step = factor.mean(j) * part.radius[j - first];
    if (factor.mean_squares(j) > 256 * squares &&
        std::abs(step) > epsilon<> * std::abs(part.centre[j - first])) {
      return true;
    }
  }
  return false;
}

/// Moves their centre to those rows' mean. Returns the new functions' coefficients on [1, the old].
inline Eigen::MatrixXd follow_rows(BasisPart& part, Index first, const Factor<>& factor) {
  Eigen::VectorXd steps(part.inputs());
  for (Index j = 0; j < part.inputs(); ++j) {
    const double last = part.centre[j];
    part.centre[j] += factor.mean(first + j) * part.radius[j];
    steps[j] = (part.centre[j] - last) / part.radius[j];
  }
  part.is_stand_in = true;
  return std::get<Polynomials>(part.functions)
      .to_powers(steps, Eigen::VectorXd::Ones(part.inputs()));
}

}  // namespace linbayes::detail
