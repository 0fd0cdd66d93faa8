#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <memory>
#include <utility>

#include "linbayes/detail/diagnostics/noise_search.hpp"
#include "linbayes/detail/models/plain_rows.hpp"
#include "linbayes/models/bases.hpp"
#include "linbayes/models/fit_curve.hpp"

namespace linbayes {

/// Asks `fit` to learn the log of the noise variance too, as a self-tuned curve on this basis.
struct VaryingNoise {
  explicit VaryingNoise(Basis functions) : basis(std::move(functions)) {}

  Basis basis;
};

namespace detail {

/// A basis that takes this many columns, though it may not read the last.
inline Basis widened(const Basis& basis, Index inputs) {
  const bool has_open_width =
      Access::state(basis).has_set([](const FunctionSet& set) { return set.seed.has_value(); });
  return basis.inputs() < inputs && !has_open_width ? basis + Polynomial(0).on({inputs - 1})
                                                    : basis;
}

/// Fits the curve and its noise in turn. `fit_under` takes a basis and precision weights.
template <RealMatrix X, RealMatrix Y, PredictionWeights W, class FitUnder>
auto fit_with_noise(const Basis& basis, const X& x, const Y& y, const VaryingNoise& noise,
                    const W& weights, const FitUnder& fit_under) {
  return with_memory(Need::of(size_of(y), 12) + copy_of(x), [&] {
    const Eigen::VectorXd observed = checked_vector("y", y, size_of(y));
    NoiseSearch search(weights_of(weights, observed.size()));
    const Index inputs = count_inputs(x, y);
    auto curve = fit_under(
        noise.basis.inputs() > basis.inputs() ? widened(basis, noise.basis.inputs()) : basis,
        precision_weights(map_of(search.weights)));
    Basis noise_basis = widened(noise.basis, inputs);
    for (Vector fitted(observed.size()), leverages = fitted;;) {
      fit_rows(curve, x, search.weights, fitted, leverages);
      add_multiple(fitted.data(), -1, observed.data(), fitted.size());
      if (!curve.has_scale() || !search.set_targets(fitted.data(), leverages.data())) {
        return curve;
      }
      const Curve<> logs = linbayes::fit(noise_basis, x, map_of(search.targets),
                                         precision_weights(map_of(search.information)));
      noise_basis = logs.basis();
      fit_rows(logs, x, search.information, fitted, leverages);
      const bool is_settled = search.take(fitted.data());
      curve = fit_under(curve.basis(), precision_weights(map_of(search.weights)));

      Vector coefficients = Vector::copy_of(logs.posterior().coefficients().location().data(),
                                            1 + noise_basis.size());
      coefficients[0] -= search.offset;
      Access::noise(curve) = std::make_shared<const NoiseCurve>(NoiseCurve{
          Access::state(noise_basis), std::move(coefficients), search.lowest, search.highest});
      if (is_settled) {
        // The noise at one place rests on only a share of the rows (Satterthwaite 1946).
        FactoredPosterior& own = Access::state(Access::linear(curve)).factored;
        const double parameters = effective_parameters(Access::state(logs.posterior()));
        own.spent.dof +=
            is_finite(own.dof) ? own.predictive_dof() * parameters / (1 + parameters) : 0;
        return curve;
      }
    }
  });
}

}  // namespace detail

/// The self-tuned fit, with noise whose size varies smoothly with x. The curve applies that in its
/// predictions, updates and checks. Any weights that you give multiply it.
template <RealMatrix X, RealMatrix Y, PredictionWeights W = Unweighted>
  requires(detail::outputs_of<Y> == 1)
[[nodiscard]] detail::CurveOf<X, Y> fit(const Basis& basis, const X& x, const Y& y,
                                        const VaryingNoise& noise, const W& weights = {}) {
  return fit(basis, x, y, FitOptions(), noise, weights);
}

/// `how` is a Prior, FitOptions or an Intercept.
template <RealMatrix X, RealMatrix Y, detail::WayToFit How, PredictionWeights W = Unweighted>
  requires(detail::outputs_of<Y> == 1)
[[nodiscard]] auto fit(const Basis& basis, const X& x, const Y& y, const How& how,
                       const VaryingNoise& noise, const W& weights = {}) {
  return detail::fit_with_noise(
      basis, x, y, noise, weights,
      [&](const Basis& functions, const auto& own) { return fit(functions, x, y, how, own); });
}

/// For the inputs as they are.
template <RealMatrix X, RealMatrix Y, PredictionWeights W = Unweighted>
  requires(detail::outputs_of<Y> == 1)
[[nodiscard]] detail::CurveOf<X, Y> fit(const X& x, const Y& y, const VaryingNoise& noise,
                                        const W& weights = {}) {
  return fit(Linear(detail::count_inputs(x, y)), x, y, noise, weights);
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
