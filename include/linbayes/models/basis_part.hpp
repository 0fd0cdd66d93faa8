#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "linbayes/detail/buffer.hpp"
#include "linbayes/models/functions/bumps.hpp"
#include "linbayes/models/functions/polynomials.hpp"
#include "linbayes/models/functions/splines.hpp"
#include "linbayes/models/functions/waves.hpp"
#include "linbayes/models/input_range.hpp"

namespace linbayes::detail {

/// A user's callable.
struct CustomFunctions {
  Index count;
  std::function<void(const InputMap&, ValueMap)> expand;

  [[nodiscard]] Index size() const { return count; }

  /// Nothing is known of them, so their values are taken as given.
  static void blur(const ColumnMap& /*size*/, const ColumnMap& /*error*/, ColumnMap blurs) {
    blurs.setZero();
  }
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
  [[nodiscard]] bool is_custom() const {
    return std::holds_alternative<CustomFunctions>(functions);
  }
  [[nodiscard]] Index size() const {
    return std::visit([](const auto& family) { return family.size(); }, functions);
  }

  void expand(const InputMap& x, ValueMap values) const {
    Scratch storage(x.rows() * inputs());
    ValueMap z(storage.data(), x.rows(), inputs());
    for (Index j = 0; j < inputs(); ++j) {
      z.col(j) = (x.col(column(j)) - centre[j]) / radius[j];
    }
    if (std::holds_alternative<Harmonics>(functions)) {
      // Whole periods are taken from x, not from z, so that whole numbers keep their exact phase.
      z.col(0) = (x.col(column(0)) - centre[0] - z.col(0).floor() * radius[0]) / radius[0];
    }
    std::visit([&](const auto& family) { family.expand({z.data(), z.rows(), z.cols()}, values); },
               functions);
  }

  /// Writes about how large each function's error is, for raw inputs between these bounds that have
  /// this relative error.
  void blur(const double* lower, const double* upper, double rounding, double* blurs) const {
    Scratch storage(2 * inputs());
    ColumnMap size(storage.data(), inputs());
    ColumnMap error(storage.data() + inputs(), inputs());
    for (Index j = 0; j < inputs(); ++j) {
      const double least = lower[column(j)];
      const double greatest = upper[column(j)];
      size[j] = std::max(greatest - centre[j], centre[j] - least) / radius[j];
      error[j] = rounding * std::max(greatest, -least) / radius[j];
    }
    std::visit([&](const auto& family) { family.blur(size, error, {blurs, family.size()}); },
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
      if (!(centred ? range.varies(column(j)) : radius[j] > 0)) {
        radius[j] = 1;
      }
    }
  }

  /// Swaps in functions of the same span that suit one shared precision. Powers, which depend on
  /// the origin and are nearly collinear, become Chebyshev polynomials over the data. B-splines
  /// become their running sums, under which the prior favours smooth curves. Both moves lean on the
  /// intercept, so without one, powers are only scaled.
  void stand_in(const InputRange& range, Intercept intercept) {
    const bool has_intercept = intercept == Intercept::yes;
    if (is_stand_in && !has_higher_powers()) {
      return;
    }
    if (const auto* powers = std::get_if<Polynomials>(&functions);
        powers != nullptr && !powers->is_chebyshev()) {
      // An input with no range has no unit to share. Its plain powers are 0, and so dormant.
      shares_unit =
          has_intercept && std::ranges::all_of(columns, [&](Index j) { return range.varies(j); });
      functions = Polynomials(powers->degree(), inputs(), shares_unit);
      take_range(range, has_intercept);
      is_stand_in = true;
    } else if (const auto* splines = std::get_if<Splines>(&functions);
               splines != nullptr && has_intercept) {
      functions = Splines(splines->knots(), splines->degree(), true);
      is_stand_in = true;
    }
  }

  /// Whether these are plain powers, some above the first, which lose digits far from their centre.
  [[nodiscard]] bool has_higher_powers() const {
    const auto* powers = std::get_if<Polynomials>(&functions);
    return powers != nullptr && !powers->is_chebyshev() && powers->degree() > 1;
  }

  /// Swaps in the powers about this raw row. That leans on the intercept.
  void centre_on(const Eigen::VectorXd& row) {
    centre = row(columns);
    is_stand_in = true;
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
