#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <iomanip>
#include <string>
#include <string_view>
#include <vector>

#include "linbayes/detail/numeric.hpp"
#include "linbayes/io/text.hpp"

namespace linbayes::detail {

/// The length of the UTF-8 character that starts the text, or 0 if XML does not allow it.
inline std::size_t xml_character_length(std::string_view rest) {
  const auto lead = static_cast<unsigned char>(rest.front());
  if (lead < 0x80) {
    return lead >= ' ' || lead == '\t' || lead == '\n' ? 1 : 0;
  }
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > std::min<std::size_t>(4, rest.size())) {
    return 0;
  }
  unsigned code = lead & (0x7FU >> length);
  for (const char byte : rest.substr(1, length - 1)) {
    if (!is_continuation(byte)) {
      return 0;
    }
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<unsigned, 3> least{0x80, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= least.at(length - 2) && code <= 0x10FFFF && !is_reserved ? length : 0;
}

/// Any bytes as the content of an element. What XML cannot hold becomes U+FFFD.
inline std::string escape_xml(std::string_view rest) {
  std::string escaped;
  while (!rest.empty()) {
    const std::size_t length = xml_character_length(rest);
    if (length == 0) {
      escaped += "&#xFFFD;";
    } else if (rest.front() == '&') {
      escaped += "&amp;";
    } else if (rest.front() == '<' || rest.front() == '>') {
      escaped += rest.front() == '<' ? "&lt;" : "&gt;";
    } else {
      escaped += rest.substr(0, length);
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

/// A range of values, with ticks at round numbers.
class Axis {
 public:
  struct Tick {
    double value;
    std::string label;
  };

  /// Takes in these values, with a margin.
  Axis(double least, double greatest) {
    const double size = std::max(std::abs(least), std::abs(greatest));
    const double spread = greatest - least;
    const double fallback = size > 0 ? size / 10 : 1;
    const double margin = spread > 1e-13 * size ? spread / 30 : fallback;
    lower_ = least - margin;
    upper_ = greatest + margin;
  }

  /// 0 at the lower end and 1 at the upper.
  [[nodiscard]] double fraction(double value) const { return (value - lower_) / (upper_ - lower_); }

  /// At most `most`, at a step of 1, 2 or 5 times a power of ten, with the digits to tell them
  /// apart.
  [[nodiscard]] std::vector<Tick> ticks(int most) const {
    const double least_step = (upper_ - lower_) / most;
    int exponent = static_cast<int>(std::floor(std::log10(least_step)));
    const std::array<double, 4> multiples{1, 2, 5, 10};
    const double multiple =
        *std::ranges::lower_bound(multiples, std::min(least_step / std::pow(10.0, exponent), 10.0));
    const double step = multiple * std::pow(10.0, exponent);
    exponent += multiple == 10 ? 1 : 0;
    const auto leading =
        static_cast<int>(std::floor(std::log10(std::max(std::abs(lower_), std::abs(upper_)))));
    const bool is_plain = leading > -5 && (leading < 7 || (leading < 13 && leading - exponent > 3));

    std::vector<Tick> result;
    const double first = std::ceil(lower_ / step);
    for (int i = 0; i <= most && (first + i) * step <= upper_; ++i) {
      const double value = (first + i) * step + 0.0;  // Never -0.
      result.push_back(
          {value, is_plain ? text(std::fixed, std::setprecision(std::max(-exponent, 0)), value)
                           : text(std::setprecision(std::max(leading - exponent + 1, 1)), value)});
    }
    return result;
  }

 private:
  double lower_;
  double upper_;
};

}  // namespace linbayes::detail
