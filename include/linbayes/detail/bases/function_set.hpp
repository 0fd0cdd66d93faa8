#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <variant>

#include "linbayes/detail/bases/bumps.hpp"
#include "linbayes/detail/bases/plain.hpp"
#include "linbayes/detail/bases/polynomials.hpp"
#include "linbayes/detail/bases/smooth.hpp"
#include "linbayes/detail/bases/waves.hpp"

namespace linbayes::detail {

/// A user's callable.
struct CustomFunctions {
  Index count;
  std::function<void(BlockView, BlockView)> expand;

  /// Nothing is known of them, so they equal no others, and their values are taken as given.
  bool operator==(const CustomFunctions& /*other*/) const { return false; }
  [[nodiscard]] Index size() const { return count; }
  void blur(const double* /*sizes*/, const double* /*errors*/, double* blurs) const {
    std::fill_n(blurs, count, 0.0);
  }
};

/// Each family has ==, size(), and expand(z, values), whose blocks have no padding. It also has
/// blur(sizes, errors, blurs), which writes about how large each function's error is, if each z is
/// up to its size and off by its error.
using Family = std::variant<Polynomials, Splines, Smooth, Bumps, Harmonics, Waves, Lines, Levels,
                            CustomFunctions>;

/// Where the length scale of bumps or waves comes from.
enum class Length : std::uint8_t {
  given,
  spacing,  ///< The bumps', unless the prior is tuned.
  evidence,
};

/// One family of functions of z = (x - centre) / radius, over some columns of x.
struct FunctionSet {
  Family functions;
  Indices columns;
  Vector centre = {};
  Vector radius = {};  ///< Empty until the data's range has been mapped to [-1, 1].
  bool shares_unit = true;

  /// Whether these functions only span what the user asked for. See stand_ins.hpp.
  bool is_stand_in = false;

  /// If it is not 0, rows with a larger |z| cannot be learned.
  double limit = 0;

  Length length = Length::given;

  /// For waves that will be drawn once it is known how many columns they read.
  std::optional<std::uint64_t> seed = std::nullopt;

  bool operator==(const FunctionSet&) const = default;

  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind>(functions);
  }

  [[nodiscard]] Index inputs() const { return std::ssize(columns); }
  [[nodiscard]] Index column(Index j) const { return item(columns, j); }
  [[nodiscard]] bool awaits_range() const { return radius.size() != inputs(); }
  [[nodiscard]] Index size() const {
    return std::visit([](const auto& family) { return family.size(); }, functions);
  }

  /// How many of them the user asked for. Those come first.
  [[nodiscard]] Index asked_size() const {
    return is<Smooth>() ? std::get<Smooth>(functions).splines().size() : size();
  }

  /// Functions of one term share a precision when they are tuned.
  [[nodiscard]] Index term_count() const {
    if (is<Smooth>()) {
      return 2;
    }
    return shares_unit ? 1 : size();
  }
  [[nodiscard]] Index term_of(Index j) const { return std::min(j, term_count() - 1); }

  /// Of its first input.
  [[nodiscard]] double z_at(const double* row) const {
    return (row[column(0)] - centre[0]) / radius[0];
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

  /// Splines and bumps over [-1, 1] can follow rows for one more span, or at most a tenth of that.
  void limit_to_range() {
    const auto* splines = std::get_if<Splines>(&functions);
    limit =
        1 +
        std::min(2 / static_cast<double>(splines != nullptr ? splines->spans() : size() - 1), 0.2);
  }
};

}  // namespace linbayes::detail
