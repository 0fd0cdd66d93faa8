#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <iterator>
#include <string>
#include <variant>
#include <vector>

#include "linbayes/detail/bases/bumps.hpp"
#include "linbayes/detail/bases/input_range.hpp"
#include "linbayes/detail/bases/polynomials.hpp"
#include "linbayes/detail/bases/splines.hpp"
#include "linbayes/detail/bases/waves.hpp"

namespace linbayes::detail {

/// A user's callable.
struct CustomFunctions {
  Index count;
  std::function<void(BlockView, BlockView)> expand;

  [[nodiscard]] Index size() const { return count; }

  /// Nothing is known of them, so their values are taken as given.
  void blur(const double* /*sizes*/, const double* /*errors*/, double* blurs) const {
    std::fill_n(blurs, count, 0.0);
  }
};

/// Each family has size(), and expand(z, values), whose blocks have no padding. It also has
/// blur(sizes, errors, blurs), which writes about how large each function's error is, if each z is
/// up to its size and off by its error.
using Family = std::variant<Polynomials, Splines, Bumps, Harmonics, Waves, CustomFunctions>;

/// One family of functions of z = (x - centre) / radius, over some columns of x.
struct BasisPart {
  Family functions;
  Indices columns;
  Vector centre;
  Vector radius;  ///< Empty until the data's range has been mapped to [-1, 1].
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

  /// If `centred`, maps the range to [-1, 1]; and otherwise into it, by scaling alone.
  void take_range(const InputRange& range, bool centred = true) {
    centre = radius = Vector(inputs());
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

  /// Whether these are plain powers, some above the first, which lose digits far from their centre.
  [[nodiscard]] bool has_higher_powers() const {
    const auto* powers = std::get_if<Polynomials>(&functions);
    return powers != nullptr && !powers->is_chebyshev() && powers->degree() > 1;
  }

  /// Swaps in the powers about this raw row. That leans on the intercept.
  void centre_on(const double* row) {
    for (Index j = 0; j < inputs(); ++j) {
      centre[j] = row[column(j)];
    }
    is_stand_in = true;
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
