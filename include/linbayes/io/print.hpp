#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iterator>
#include <limits>
#include <ostream>
#include <string>
#include <vector>

#include "linbayes/detail/io/text.hpp"
#include "linbayes/models/mixture.hpp"

namespace linbayes {

struct PrintOptions {
  std::vector<std::string> names = {};  ///< One for each input. Without them: x0, x1, ...
  double level = 0.95;                  ///< The probability that each interval holds.
};

namespace detail {

using TextRow = std::vector<std::string>;

/// The first column is set to the left, and the others to the right.
inline void print_table(std::ostream& out, const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      widths[j] = std::max(widths[j], text_width(row[j]));
    }
  }
  for (const TextRow& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      const std::string padding(widths[j] - text_width(row[j]), ' ');
      out << (j == 0 ? row[j] + padding : "  " + padding + row[j]);
    }
    out << '\n';
  }
}

inline TextRow input_names(const PrintOptions& options, Index inputs) {
  if (!options.names.empty() && std::ssize(options.names) != inputs) {
    fail("names must have one entry for each of the ", inputs, " inputs, but it has ",
         options.names.size());
  }
  TextRow names = options.names;
  while (std::ssize(names) < inputs) {
    names.push_back(text('x', names.size()));
  }
  return names;
}

/// How many digits of a value reach the second digit of its scale, up to what its type holds.
template <Real Scalar>
int digits_for(Scalar value, Scalar scale) {
  constexpr int most = std::numeric_limits<Scalar>::digits10 + 1;
  if (!is_positive(std::abs(value)) || !is_finite(scale)) {
    return 0;
  }
  const auto place = [](double size) { return static_cast<int>(std::floor(std::log10(size))); };
  return scale > 0 ? std::min(place(std::abs(value)) - place(scale) + 2, most) : most;
}

/// With at least five digits. Any beyond those are shown even if they are zeros, unless the value
/// is exact.
template <Real Scalar>
std::string text_to_scale(Scalar value, Scalar scale) {
  const int digits = digits_for(value, scale);
  if (digits <= 5) {
    return text(value);
  }
  std::string shown =
      text(scale > 0 ? std::showpoint : std::noshowpoint, std::setprecision(digits), value);
  if (shown.back() == '.') {
    shown.pop_back();
  }
  return shown;
}

template <Real Scalar>
void print_output(std::ostream& out, const CoefficientPrior& prior, const Vector& shares,
                  const MultivariateT<Scalar>& coefficients, const InverseGamma& noise,
                  const TextRow& names, double level) {
  const double tail = 50 * (1 - level);
  std::vector<TextRow> rows{
      {"", "estimate", "scale", text(tail, '%'), text(100 - tail, '%'), "from data"}};
  for (Index column = prior.first(); column < prior.size(); ++column) {
    const StudentT<Scalar> t = coefficients.marginal(prior.coefficient_index(column));
    const auto [lower, upper] = t.interval(level);
    rows.push_back({column == 0 ? "(intercept)"
                                : names[static_cast<std::size_t>(prior.selection()[column - 1])],
                    text_to_scale(t.location(), t.scale()), text(t.scale()),
                    text_to_scale(lower, t.scale()), text_to_scale(upper, t.scale()),
                    text(std::lround(100 * shares[prior.coefficient_index(column)]), '%')});
  }
  print_table(out, rows);
  const auto [lower, upper] = noise.interval(level);
  out << "\nNoise standard deviation: ";
  if (is_finite(noise.shape())) {
    const double estimate = std::sqrt(noise.estimate());
    const auto shown = [scale = estimate / std::sqrt(4 * noise.shape())](double variance) {
      return text_to_scale(std::sqrt(variance), scale);
    };
    out << text(shown(noise.estimate()), " (", shown(lower), " to ", shown(upper), ")\n");
  } else {
    out << text(std::sqrt(noise.estimate()), " (known)\n");
  }
}

/// `model` is the posterior itself, or a Curve that holds it.
template <class Model>
void print_model(std::ostream& out, const Model& model, const PosteriorState& state,
                 const SharedChange& change, const TextRow& names, double level) {
  check_probability("level", level);
  const auto count = [](double value) { return text(std::setprecision(15), value); };
  if (!model.is_proper()) {
    out << "Rows: " << count(model.count()) << ". The posterior is still improper.\n";
    return;
  }

  // Pruned inputs are counted, not listed.
  const CoefficientPrior& prior =
      state.selecting_prior() != nullptr ? *state.selecting_prior() : state.terms();
  const Vector shares = data_shares(state, change);
  const auto coefficients = model.coefficients();
  if constexpr (requires { coefficients.marginal(0); }) {
    print_output(out, prior, shares, coefficients, model.noise_variance(), names, level);
  } else {
    for (Index output = 0; output < model.outputs(); ++output) {
      out << text("Output ", output, '\n');
      print_output(out, prior, shares, coefficients.column(output), model.noise_variance(output),
                   names, level);
      out << '\n';
    }
  }
  if (const Index pruned = prior.inputs - prior.selection().count; pruned > 0) {
    out << text("Pruned inputs: ", pruned, " of ", prior.inputs, '\n');
  }
  const auto rounded = [&](double value) { return count(std::round(100 * value) / 100); };
  out << text("Effective parameters: ", rounded(effective_parameters(state)), " of ", prior.inputs,
              " slopes\n");
  out << text("Rows: ", count(model.count()), "   Degrees of freedom: ", rounded(model.dof()),
              "   Log evidence: ", std::fixed, std::setprecision(3), model.log_evidence(), '\n');
}

}  // namespace detail

/// Prints each coefficient with its interval, and the share of its prior variance that the data
/// have removed. Then come the noise, how many slopes the data determine, the rows and the
/// evidence.
template <Real Scalar, int Inputs, int Outputs>
void print(std::ostream& out, const Posterior<Scalar, Inputs, Outputs>& model,
           const PrintOptions& options = {}) {
  detail::with_memory(detail::Need::of(model.inputs(), 32), [&] {
    detail::print_model(out, model, detail::Access::state(model), nullptr,
                        detail::input_names(options, model.inputs()), options.level);
  });
}

/// The names are those of the raw inputs.
template <Real Scalar, int Outputs>
void print(std::ostream& out, const Curve<Scalar, Outputs>& curve,
           const PrintOptions& options = {}) {
  detail::with_memory(detail::Need::of(curve.basis().size(), 32), [&] {
    const bool is_lone = options.names.empty() && curve.inputs() == 1;
    const detail::TextRow inputs =
        is_lone ? detail::TextRow{"x"} : detail::input_names(options, curve.inputs());
    detail::TextRow names;
    for (const detail::BasisPart& part : detail::Access::state(curve.basis()).parts) {
      part.append_names(inputs, names);
    }
    const detail::PosteriorState& state = detail::Access::state(curve.posterior());
    detail::print_model(
        out, curve, state,
        detail::to_asked_functions(detail::Access::state(curve.basis()), state.terms().intercept),
        names, options.level);
  });
}

/// Prints the members from the most probable down. The names are those of the members.
template <Real Scalar>
void print(std::ostream& out, const Mixture<Scalar>& mixture,
           const std::vector<std::string>& names = {}) {
  if (!names.empty() && std::ssize(names) != mixture.size()) {
    detail::fail("names must have one entry for each of the ", mixture.size(),
                 " members, but it has ", names.size());
  }
  detail::with_memory(detail::Need::of(mixture.size(), 32), [&] {
    const Eigen::VectorXd weights = mixture.weights();
    std::vector<detail::TextRow> rows{{"", "weight", "log evidence"}};
    for (const Index k : mixture.ranking()) {
      rows.push_back(
          {names.empty() ? detail::text("member ", k) : names[static_cast<std::size_t>(k)],
           detail::text(std::setprecision(3), weights[k]),
           detail::text(std::fixed, std::setprecision(3), mixture[k].log_evidence())});
    }
    detail::print_table(out, rows);
  });
}

template <class Model>
  requires requires(std::ostream& out, const Model& model) { linbayes::print(out, model); }
std::ostream& operator<<(std::ostream& out, const Model& model) {
  print(out, model);
  return out;
}

template <Real Scalar>
std::ostream& operator<<(std::ostream& out, const StudentT<Scalar>& t) {
  const std::streamsize precision = out.precision();
  out.precision(std::max<std::streamsize>(precision, detail::digits_for(t.location(), t.scale())));
  out << "StudentT(location " << t.location();
  out.precision(precision);
  return out << ", scale " << t.scale() << ", dof " << t.dof() << ')';
}

}  // namespace linbayes
