#pragma once

#include <Eigen/Core>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "linbayes/detail/buffer.hpp"
#include "linbayes/models/functions/bumps.hpp"
#include "linbayes/models/functions/polynomials.hpp"
#include "linbayes/models/functions/splines.hpp"
#include "linbayes/models/functions/waves.hpp"

namespace linbayes::detail {

/// A user's callable.
struct CustomFunctions {
  Index count;
  std::function<void(const InputMap&, ValueMap)> expand;

  [[nodiscard]] Index size() const { return count; }
};

/// The least and the greatest value of each input.
struct InputRange {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
};

/// One family of functions of z = (x - centre) / radius, over some columns of x.
struct BasisPart {
  std::variant<Polynomials, Splines, Bumps, Harmonics, Waves, CustomFunctions> functions;
  std::vector<Index> columns;
  Eigen::VectorXd centre;
  Eigen::VectorXd radius;  ///< Empty until the data's range has been mapped to [-1, 1].
  bool shares_unit = true;

  /// Whether these functions only span what the user asked for. See `stand_in`.
  bool is_stand_in = false;

  [[nodiscard]] Index inputs() const { return std::ssize(columns); }
  [[nodiscard]] bool awaits_range() const { return radius.size() != inputs(); }
  [[nodiscard]] Index size() const {
    return std::visit([](const auto& family) { return family.size(); }, functions);
  }

  void expand(const InputMap& x, ValueMap values) const {
    Scratch storage(x.rows() * inputs());
    ValueMap z(storage.data(), x.rows(), inputs());
    for (Index j = 0; j < inputs(); ++j) {
      z.col(j) = (x.col(column(j)) - centre[j]) / radius[j];
    }
    std::visit([&](const auto& family) { family.expand({z.data(), z.rows(), z.cols()}, values); },
               functions);
  }

  /// If `centred`, maps the range to [-1, 1]; and otherwise into it, by scaling alone.
  void take_range(const InputRange& range, bool centred = true) {
    centre.resize(inputs());
    radius.resize(inputs());
    for (Index j = 0; j < inputs(); ++j) {
      const double lower = range.lower[column(j)];
      const double upper = range.upper[column(j)];
      centre[j] = centred ? (lower + upper) / 2 : 0;
      radius[j] = std::max(upper - centre[j], centre[j] - lower);
      if (!(radius[j] > rounding_epsilons * epsilon<> * std::abs(centre[j]))) {
        radius[j] = centre[j] != 0 ? std::abs(centre[j]) : 1;
      }
    }
  }

  /// Swaps in functions of the same span that suit one shared precision. Powers, which depend on
  /// the origin and are nearly collinear, become Chebyshev polynomials over the data. B-splines
  /// become their running sums, under which the prior favours smooth curves. Both moves lean on the
  /// intercept, so without one, powers are only scaled.
  void stand_in(const InputRange& range, Intercept intercept) {
    const bool has_intercept = intercept == Intercept::yes;
    if (is_stand_in) {
      return;
    }
    if (const auto* powers = std::get_if<Polynomials>(&functions);
        powers != nullptr && !powers->is_chebyshev()) {
      functions = Polynomials(powers->degree(), inputs(), has_intercept);
      take_range(range, has_intercept);
      shares_unit = has_intercept;
      is_stand_in = true;
    } else if (const auto* splines = std::get_if<Splines>(&functions);
               splines != nullptr && has_intercept) {
      functions = Splines(splines->knots(), splines->degree(), true);
      is_stand_in = true;
    }
  }

  /// For a stand-in: column j holds function j's coefficients on [1, the user's functions].
  [[nodiscard]] Eigen::MatrixXd to_asked_functions() const {
    if (const auto* powers = std::get_if<Polynomials>(&functions)) {
      return powers->to_powers(centre, radius);
    }
    return Eigen::MatrixXd::NullaryExpr(1 + size(), size(),
                                        [](Index i, Index j) { return i > j ? 1.0 : 0.0; });
  }

  /// Appends a name for each function, given one for each column of x.
  void append_names(const std::vector<std::string>& column_names,
                    std::vector<std::string>& names) const {
    std::vector<std::string> own;
    std::string arguments;
    for (const Index each : columns) {
      own.push_back(column_names[static_cast<std::size_t>(each)]);
      arguments = inputs() == 1 ? "(" + own.front() + ")" : "";
    }
    const auto* powers = std::get_if<Polynomials>(&functions);
    const bool are_waves =
        std::holds_alternative<Harmonics>(functions) || std::holds_alternative<Waves>(functions);
    for (Index j = 0; j < size(); ++j) {
      if (powers != nullptr) {
        names.push_back(powers->name(j, own, is_stand_in || !powers->is_chebyshev()));
      } else if (are_waves) {
        names.push_back((j % 2 == 0 ? "sin" : "cos") + std::to_string(1 + j / 2) + arguments);
      } else {
        names.push_back("f" + std::to_string(1 + j) + arguments);
      }
    }
  }

 private:
  [[nodiscard]] Index column(Index j) const { return columns[static_cast<std::size_t>(j)]; }
};

}  // namespace linbayes::detail
