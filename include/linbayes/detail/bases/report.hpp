#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "linbayes/detail/bases/curve_report.hpp"
#include "linbayes/detail/bases/terms.hpp"
#include "linbayes/detail/posterior/entry_points.hpp"

namespace linbayes::detail {

/// Names for the functions and the terms of a basis, given one for each column of x.
class Namer {
 public:
  explicit Namer(const std::vector<std::string>& inputs) : inputs_(inputs) {}

  [[nodiscard]] LINBAYES_COLD std::string function(const FunctionSet& set, Index j) const {
    if (const auto* const powers = std::get_if<Polynomials>(&set.functions)) {
      std::vector<std::string> own;
      own.reserve(set.columns.size());
      for (const Index column : set.columns) {
        own.push_back(item(inputs_, column));
      }
      return powers->name(j, own, set.is_stand_in || !powers->is_chebyshev());
    }
    if (set.is<Lines>()) {
      return item(inputs_, set.column(j));
    }
    if (set.is<Levels>()) {
      return item(inputs_, set.column(0)) + "=" + std::to_string(j);
    }
    const bool are_waves = set.is<Harmonics>() || set.is<Waves>();
    const char* const stem = j % 2 == 0 ? "sin" : "cos";
    return (are_waves ? stem + std::to_string(1 + j / 2) : "f" + std::to_string(1 + j)) +
           (set.inputs() == 1 ? arguments(set) : "");
  }

  /// That of function j.
  [[nodiscard]] LINBAYES_COLD std::string term(const FunctionSet& set, Index j) const {
    if (!set.shares_unit) {
      return function(set, j);
    }
    static constexpr std::array stems{"polynomial", "steps", "curve",  "radial", "season",
                                      "waves",      "",      "groups", "custom"};
    static_assert(stems.size() == std::variant_size_v<Family>);
    return (set.is<Smooth>() && j == 0 ? "line" : stems.at(set.functions.index())) + arguments(set);
  }

  /// One of those for each function of a part.
  [[nodiscard]] std::vector<std::string> names(const BasisPart& part,
                                               decltype(&Namer::term) name) const {
    return part.fold_functions(
        std::string(), [&](const std::string& earlier, const FunctionSet& set, Index j) {
          return earlier + (earlier.empty() ? "" : " * ") + (this->*name)(set, j);
        });
  }

 private:
  [[nodiscard]] std::string arguments(const FunctionSet& set) const {
    std::string text;
    for (const Index column : set.columns) {
      text.append(text.empty() ? "" : ", ").append(item(inputs_, column));
    }
    return "(" + text + ")";
  }

  const std::vector<std::string>& inputs_;
};

/// Whether a part's own coefficients would tell a reader little.
inline bool is_opaque(const BasisPart& part) {
  return part.has<Smooth>() || part.has<Splines>() || part.has<Levels>() || part.has<Bumps>() ||
         part.has<Waves>();
}

/// Levels and lines have a unit of their own, in which their coefficients' spread can be told.
inline bool is_pooled(const BasisPart& part) {
  return part.has<Levels>() &&
         std::all_of(part.sets.begin(), part.sets.end(),
                     [](const FunctionSet& set) { return set.is<Levels>() || set.is<Lines>(); });
}

LINBAYES_COLD inline Vector term_deviations(const PosteriorState& state, const Indices& term,
                                            bool pooled) {
  Vector deviations(state.outputs());
  for (Index output = 0; output < state.outputs(); ++output) {
    Vector all(state.terms().size());
    Vector own(all.size());
    mean_coefficients(state, output, all.data());
    double precision = 0;
    for (const Index j : term) {
      own[1 + j] = all[1 + j];
      precision = std::max(precision, state.terms().pivots[1 + j]);
    }
    deviations[output] = pooled ? std::sqrt(state.factored.noise_estimate(output) / precision)
                                : spread_over_rows(state, own);
  }
  return deviations;
}

LINBAYES_ENTRY CurveReport report_on(const BasisState& basis, const PosteriorState& state,
                                     const std::vector<std::string>& inputs) {
  const Namer namer(inputs);
  const bool has_terms = has_tuned_terms(basis, state);
  const Vector shares = has_terms ? data_shares(state, nullptr) : Vector();
  CurveReport report;
  for (Index k = 0; k < std::ssize(basis.parts); ++k) {
    const BasisPart& part = item(basis.parts, k);
    const bool is_listed = !has_terms || !is_opaque(part);
    const std::vector<int> is_asked = part.asked_marks();
    for (Index j = 0; std::string& name : namer.names(part, &Namer::function)) {
      report.functions.push_back(is_listed && item(is_asked, j) > 0 ? std::optional(std::move(name))
                                                                    : std::nullopt);
      ++j;
    }
    report.slopes += static_cast<Index>(part.product(
        [](const FunctionSet& set) { return set.size() - (set.is<Smooth>() ? 2 : 0); }));
    if (!has_terms) {
      continue;
    }
    const std::vector<std::string> names = namer.names(part, &Namer::term);
    for (const Indices& term : terms_of(basis, k)) {
      double parameters = 0;
      for (const Index j : term) {
        parameters += shares[state.terms().coefficient_index(1 + j)];
      }
      if (term.size() > 1 || !is_listed) {
        report.terms.push_back({item(names, term.front() - item(basis.starts, k)), parameters,
                                term_deviations(state, term, is_pooled(part))});
      }
    }
  }
  return report;
}

}  // namespace linbayes::detail
