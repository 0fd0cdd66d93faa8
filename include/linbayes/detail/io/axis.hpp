#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <string>
#include <vector>

#include "linbayes/detail/io/text.hpp"

namespace linbayes::detail {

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
