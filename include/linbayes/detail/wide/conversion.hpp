#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/factored/evidence.hpp"
#include "linbayes/detail/factored/learning.hpp"
#include "linbayes/detail/factored/widening.hpp"
#include "linbayes/detail/wide/wide_form.hpp"

// From one form of a posterior to another.
namespace linbayes::detail {

/// Forgetting fades the held rows' weights, which gives a new factor of them the right precision.
/// This gives it the rest: any widening, the mean and the scatter, and the evidence so
/// far. If `target` is wide, `form` reads it.
LINBAYES_COLD inline void carry_over(const WideForm& source, FactoredPosterior& target,
                                     const WideForm* form = nullptr) {
  const double* const origin = form != nullptr ? form->origin() : target.factor().origin();
  const FactoredPosterior& old = source.reduced;
  const Index size = source.prior->coefficients.size();
  const Index first = target.first_output();
  Factor& factor = target.rows.factor;
  for (Index k = 0; old.widening && k < old.widening->rows.columns(); ++k) {
    const double* const whole = old.widening->rows.column(k);
    Vector row =
        form != nullptr ? form->subspace().reduce_row(whole) : Vector::copy_of(whole, size);
    copy_scaled(row.data(), std::sqrt(old.widening_weight), row.data(), first);
    remove_row(factor, first, row);
  }
  for (Index output = 0; output < old.outputs(); ++output) {
    Vector mean(std::max(size, first));
    source.solve(output, mean.data());
    mean[0] += source.origin()[size + output] - origin[size + output];
    for (Index j = 1; j < size; ++j) {
      mean[0] += (origin[j] - source.origin()[j]) * mean[j];
    }
    if (form != nullptr) {
      form->reduce(output, mean.data());
    }
    set_mean(target, output, mean.data());
    const Index from = old.first_output() + output;
    factor.pivots()[first + output] = old.factor().pivot(from);
    std::copy_n(old.factor().row(from) + old.first_output(), old.outputs(),
                factor.row(first + output) + first);
  }
  target.rows.tally = old.rows.tally;
  target.dof = old.dof;
  target.spent = old.spent;
  target.widening = old.widening;
  target.widening_weight = old.widening_weight;
  target.unsettled.has_flat = old.unsettled.has_flat;
  target.past.has_forgotten = old.past.has_forgotten;
  target.past.lost_evidence = old.past.lost_evidence;
  target.past.lost_evidence.sum +=
      static_cast<double>(old.outputs()) * (log_growth(target) - log_growth(old));
}

/// The one way from the wide form to the tall. It takes O(d^2) memory.
LINBAYES_COLD inline FactoredPosterior to_tall(const WideForm& source) {
  const HeldRows& rows = source.wide->rows;
  FactoredPosterior tall = factor_prior(source.prior, rows.outputs());
  if (rows.size() > 0) {
    learn_batch(tall, [&](FactoredRows& next) { add_held(next, rows, rows.layout()); });
  }
  if (source.reduced.has_history()) {
    carry_over(source, tall);
  }
  return tall;
}

}  // namespace linbayes::detail
