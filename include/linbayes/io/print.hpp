#pragma once

#include "linbayes/detail/base/hide_macros.hpp"
#include "linbayes/diagnostics/check.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <iterator>
#include <limits>
#include <memory>
#include <ostream>
#include <string>
#include <utility>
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
void print_coefficients(std::ostream& out, const CoefficientPrior& prior, const Vector& shares,
                        const MultivariateT<Scalar>& coefficients, const CurveReport& report,
                        double level) {
  const double tail = 50 * (1 - level);
  std::vector<TextRow> rows{
      {"", "estimate", "scale", text(tail, '%'), text(100 - tail, '%'), "from data"}};
  for (Index column = prior.first(); column < prior.size(); ++column) {
    if (column > 0 && !item(report.functions, prior.selection()[column - 1])) {
      continue;
    }
    const StudentT<Scalar> t = coefficients.marginal(prior.coefficient_index(column));
    const auto [lower, upper] = t.interval(level);
    rows.push_back({column == 0
                        ? "(intercept)"
                        : item(report.functions, prior.selection()[column - 1]).value_or(""),
                    text_to_scale(t.location(), t.scale()), text(t.scale()),
                    text_to_scale(lower, t.scale()), text_to_scale(upper, t.scale()),
                    text(std::lround(100 * shares[prior.coefficient_index(column)]), '%')});
  }
  print_table(out, rows);
}

inline void print_terms(std::ostream& out, const CurveReport& report, Index output) {
  std::vector<TextRow> rows{{"Term", "effective parameters", "standard deviation"}};
  for (const auto& [name, parameters, deviations] : report.terms) {
    rows.push_back(
        {name, text(std::fixed, std::setprecision(2), parameters), text(deviations[output])});
  }
  if (!report.terms.empty()) {
    print_table(out << '\n', rows);
  }
}

inline void print_noise(std::ostream& out, const InverseGamma& noise, double level) {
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

template <Real Scalar, int Inputs, int Outputs>
void print_model(std::ostream& out, const Posterior<Scalar, Inputs, Outputs>& model,
                 const SharedChange& change, const CurveReport& report, double level) {
  const PosteriorState& state = Access::state(model);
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
  const auto coefficients =
      coefficients_of<decltype(model.coefficients()), Scalar, Outputs>(state, change);
  for (Index output = 0; output < model.outputs(); ++output) {
    if constexpr (Outputs == 1) {
      print_coefficients(out, prior, shares, coefficients, report, level);
    } else {
      out << text("Output ", output, '\n');
      print_coefficients(out, prior, shares, coefficients.column(output), report, level);
    }
    print_terms(out, report, output);
    print_noise(out, model.noise_variance(output), level);
    out << (Outputs == 1 ? "" : "\n");
  }
  if (const Index pruned = prior.inputs - prior.selection().count; pruned > 0) {
    out << text("Pruned inputs: ", pruned, " of ", prior.inputs, '\n');
  }
  const auto rounded = [&](double value) { return count(std::round(100 * value) / 100); };
  out << text("Effective parameters: ", rounded(effective_parameters(state)), " of ", report.slopes,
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
    const detail::TextRow names = detail::input_names(options, model.inputs());
    detail::print_model(out, model, nullptr, {{names.begin(), names.end()}, {}, model.inputs()},
                        options.level);
  });
}

/// The names are those of the raw inputs. A self-tuned curve also has a line for each term of many
/// functions, in place of the coefficients of splines, groups, bumps and random features.
template <Real Scalar, int Outputs>
void print(std::ostream& out, const Curve<Scalar, Outputs>& curve,
           const PrintOptions& options = {}) {
  detail::with_memory(detail::Need::of(curve.basis().size(), 32), [&] {
    const bool is_lone = options.names.empty() && curve.inputs() == 1;
    const detail::TextRow inputs =
        is_lone ? detail::TextRow{"x"} : detail::input_names(options, curve.inputs());
    const detail::BasisState& basis = detail::Access::state(curve.basis());
    const detail::PosteriorState& state = detail::Access::state(curve.posterior());
    detail::CoefficientChange change = detail::to_asked_functions(basis, state.terms().intercept);
    change.shown.clear();
    detail::print_model(out, curve.posterior(),
                        std::make_shared<const detail::CoefficientChange>(std::move(change)),
                        detail::report_on(basis, state, inputs), options.level);
    if (const detail::SharedNoise& noise = detail::Access::noise(curve)) {
      out << detail::text("The noise varies with x, from ", std::setprecision(3),
                          std::exp(noise->lowest / 2), " to ", std::exp(noise->highest / 2),
                          " times that above.\n");
    }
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

/// Prints what was seen, and its remedy.
inline void print(std::ostream& out, const Finding& finding) {
  out << "- " << finding.text << "\n  " << finding.remedy << '\n';
}

/// Prints R-squared, and each finding.
inline void print(std::ostream& out, const Report& report) {
  detail::with_memory({}, [&] {
    out << detail::text(
        "R-squared: ",
        std::setprecision(std::clamp(
            3 - static_cast<int>(std::log10(std::max(1 - report.r_squared, 1e-12))), 3, 15)),
        report.r_squared, " over ", report.rows.size(), " rows\n");
  });
  if (report.findings.empty()) {
    out << "The residuals show no bend, varying spread, serial correlation or outliers.\n";
  }
  for (const Finding& finding : report.findings) {
    print(out, finding);
  }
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

#include "linbayes/detail/base/restore_macros.hpp"
