#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "linbayes/core/posterior.hpp"

namespace linbayes {

struct PrintOptions {
  std::vector<std::string> names = {};  ///< One for each input. Without them: x0, x1, ...
  double level = 0.95;                  ///< The probability that each interval holds.
};

namespace detail {

using TextRow = std::vector<std::string>;

/// Formats apart from the caller's stream, whose flags are neither used nor changed.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  ((out << std::setprecision(5)) << ... << parts);
  return out.str();
}

/// Characters rather than bytes, so that UTF-8 names line up.
inline std::size_t text_width(const std::string& cell) {
  return static_cast<std::size_t>(std::count_if(cell.begin(), cell.end(), [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
  }));
}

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

inline std::string coefficient_name(const CoefficientPrior& prior, Index column,
                                    const PrintOptions& options) {
  if (column == 0) {
    return "(intercept)";
  }
  const Index input = prior.selection()[column - 1];
  return options.names.empty() ? text('x', input) : options.names[static_cast<std::size_t>(input)];
}

template <Real Scalar>
void print_output(std::ostream& out, const CoefficientPrior& prior,
                  const MultivariateT<Scalar>& coefficients, const InverseGamma& noise,
                  const PrintOptions& options) {
  const double tail = 50 * (1 - options.level);
  std::vector<TextRow> rows{{"", "estimate", "scale", text(tail, '%'), text(100 - tail, '%')}};
  for (Index column = prior.first(); column < prior.size(); ++column) {
    const StudentT<Scalar> t = coefficients.marginal(prior.coefficient_index(column));
    const auto [lower, upper] = t.interval(options.level);
    rows.push_back({coefficient_name(prior, column, options), text(t.location()), text(t.scale()),
                    text(lower), text(upper)});
  }
  print_table(out, rows);
  const auto [lower, upper] = noise.interval(options.level);
  out << text("\nNoise standard deviation: ", std::sqrt(noise.estimate()))
      << (is_finite(noise.shape()) ? text(" (", std::sqrt(lower), " to ", std::sqrt(upper), ")\n")
                                   : " (known)\n");
}

}  // namespace detail

/// Prints each coefficient with its interval, then the noise, the rows and the evidence.
template <Real Scalar, int Inputs, int Outputs>
void print(std::ostream& out, const Posterior<Scalar, Inputs, Outputs>& model,
           const PrintOptions& options = {}) {
  if (!options.names.empty() && std::ssize(options.names) != model.inputs()) {
    detail::fail("names must have one entry for each of the ", model.inputs(),
                 " inputs, but it has ", options.names.size());
  }
  detail::check_probability("level", options.level);
  const auto count = [](double value) { return detail::text(std::setprecision(15), value); };
  if (!model.is_proper()) {
    out << "Rows: " << count(model.count()) << ". The posterior is still improper.\n";
    return;
  }

  const detail::CoefficientPrior& prior = model.prior().terms();
  const auto coefficients = model.coefficients();
  if constexpr (Outputs == 1) {
    detail::print_output(out, prior, coefficients, model.noise_variance(), options);
  } else {
    for (Index output = 0; output < model.outputs(); ++output) {
      out << detail::text("Output ", output, '\n');
      detail::print_output(out, prior, coefficients.column(output), model.noise_variance(output),
                           options);
      out << '\n';
    }
  }
  if (const Index pruned = model.inputs() - prior.selection().count; pruned > 0) {
    out << detail::text("Pruned inputs: ", pruned, " of ", model.inputs(), '\n');
  }
  out << detail::text("Rows: ", count(model.count()), "   Degrees of freedom: ", count(model.dof()),
                      "   Log evidence: ", std::fixed, std::setprecision(3), model.log_evidence(),
                      '\n');
}

template <Real Scalar, int Inputs, int Outputs>
std::ostream& operator<<(std::ostream& out, const Posterior<Scalar, Inputs, Outputs>& model) {
  print(out, model);
  return out;
}

template <Real Scalar>
std::ostream& operator<<(std::ostream& out, const StudentT<Scalar>& t) {
  return out << "StudentT(location " << t.location() << ", scale " << t.scale() << ", dof "
             << t.dof() << ')';
}

}  // namespace linbayes
