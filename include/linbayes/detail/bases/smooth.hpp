#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "linbayes/detail/bases/splines.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

namespace linbayes::detail {

/// What stands in for m B-splines when their prior is tuned. Under independent coefficients of one
/// variance, the functions after the first have white noise for their second derivative, which is a
/// penalty on its squared integral (Wahba 1978). They are, in order:
///
/// - a straight line;
/// - m - 1 bends, each a change of slope between neighbouring coefficients, less the line that fits
/// it;
/// - a tail for each end;
/// - two cubics for each span that has been added, first below the knots and then above.
///
/// Beyond an end, such a curve is its tangent plus a part that is independent of all before, and
/// whose variance is distance^3 / 3. A tail is the root of that. It is 0 at every row that has been
/// learned: spans are added first, and take over its variance.
class Smooth {
 public:
  struct End {
    double start;  ///< Of the added spans, along z above the knots, and along -z below.
    Index spans = 0;

    bool operator==(const End&) const = default;
  };
  using Ends = std::array<End, 2>;

  static bool suits(const Splines& splines) { return splines.degree() > 0 && splines.size() > 1; }

  /// Unless they are centred, the functions are 0 at the first knot, as the B-splines are.
  Smooth(Splines splines, bool is_centred, Ends ends)
      : splines_(std::move(splines)),
        is_centred_(is_centred),
        ends_(ends),
        length_(splines_.knot(splines_.spans()) - splines_.knot(0)) {
    find_steps();
  }

  bool operator==(const Smooth& other) const {
    return splines_ == other.splines_ && is_centred_ == other.is_centred_ && ends_ == other.ends_;
  }

  [[nodiscard]] const Splines& splines() const { return splines_; }
  [[nodiscard]] bool is_centred() const { return is_centred_; }
  [[nodiscard]] const Ends& ends() const { return ends_; }
  [[nodiscard]] Index size() const { return first_cubic(1) + 2 * ends_[1].spans; }
  [[nodiscard]] Index first_cubic(Index end) const {
    return splines_.size() + 2 + 2 * end * ends_[0].spans;
  }

  /// From coefficients on [1, the line, the bends] to those on [1, the B-splines].
  [[nodiscard]] const Steps& steps() const { return steps_; }

  /// How many spans z lies past the start of an end.
  [[nodiscard]] double spans_to(Index end, double z) const {
    return ((end == 0 ? -z : z) - item(ends_, end).start) / (span() * length_);
  }

  void add_spans(Index end, Index count) { item(ends_, end).spans += count; }

  /// Functions change by the transpose of what changes their coefficients.
  void expand(BlockView z, BlockView values) const {
    const Index rows = z.rows;
    splines_.expand(z, values);
    Scratch ones(rows);
    std::fill_n(ones.data(), rows, 1.0);
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      double* const own = values.column(step->source - 1);
      if (step->is_scaling()) {
        copy_scaled(own, step->weight, own, rows);
      } else {
        add_multiple(own, step->weight,
                     step->target > 0 ? values.column(step->target - 1) : ones.data(), rows);
      }
    }
    expand_ends(z, values.part(splines_.size(), size() - splines_.size()));
  }

  /// Whether any row lies where the tails and the cubics are not all 0.
  [[nodiscard]] bool reaches_ends(BlockView z) const {
    return std::any_of(z.data, z.data + z.rows, [this](double own) {
      return -own > ends_[0].start || own > ends_[1].start;
    });
  }

  /// Writes those functions alone.
  void expand_ends(BlockView z, BlockView values) const {
    std::fill(values.data, values.column(values.columns), 0.0);
    for (Index end = 0; end < 2; ++end) {
      for (Index row = 0; row < z.rows; ++row) {
        if ((end == 0 ? -z.data[row] : z.data[row]) > item(ends_, end).start) {
          expand_beyond(end, spans_to(end, z.data[row]), values, row);
        }
      }
    }
  }

  /// No function is steeper than its first step makes it. Those beyond the ends are exactly 0 until
  /// rows reach them.
  void blur(const double* /*sizes*/, const double* errors, double* blurs) const {
    const auto count = static_cast<double>(splines_.size() + splines_.degree());
    std::fill_n(blurs, size(), 0.0);
    for (Index j = 0; j < splines_.size(); ++j) {
      blurs[j] = item(steps_, j).weight * (*errors + std::sqrt(count) * epsilon<> * length_);
    }
  }

 private:
  /// The length of an added span. With two cubics each, these follow a curve as well as the knots
  /// do.
  [[nodiscard]] double span() const { return 1.5 / static_cast<double>(splines_.spans()); }

  /// The length over which the slope changes, between coefficients j - 1 and j. With these, the
  /// penalty is the trapezium rule for a cubic's integral. The curve that minimises that over all
  /// functions is straight at its ends, so there the bends are kept small. That steadies forecasts.
  [[nodiscard]] double bend_length(Index j) const {
    const Index degree = splines_.degree();
    if (degree == 1) {
      return (splines_.knot(j) - splines_.knot(j - 2)) / 2;
    }
    const double share = degree > 2 && (j == 2 || j == splines_.size()) ? 0.02 : 1;
    return share * (splines_.knot(j - 1) - splines_.knot(j - degree)) /
           static_cast<double>(degree - 1);
  }

  /// Lines are fitted to the coefficients, each at the place where a line takes that value.
  void find_steps() {
    const Index count = splines_.size();
    Vector places(1 + count);
    for (Index j = 1; j <= count; ++j) {
      places[j] = places[j - 1] + splines_.rise(j) / length_;
      steps_.push_back({j, j, (j > 1 ? std::sqrt(bend_length(j) / length_) : 1) / length_});
    }
    const double mean = sum_of(places.data(), places.size()) / static_cast<double>(1 + count);
    double squares = 0;
    for (const double place : places) {
      squares += square(place - mean);
    }
    double sum = 0;
    double products = 0;
    for (Index j = count; j > 1; --j) {
      sum += places[j] - mean;
      products += sum * (places[j] - places[j - 1]);
      steps_.push_back({1, j, -products / squares});
    }
    // Changes of slope add up to slopes, and those to coefficients.
    for (Index j = 2; j <= count; ++j) {
      steps_.push_back({j, j - 1, 1});
    }
    for (Index j = 1; j <= count; ++j) {
      steps_.push_back({j, j, splines_.rise(j)});
      if (j > 1) {
        steps_.push_back({j, j - 1, 1});
      }
      if (is_centred_) {
        steps_.push_back({0, j, -1 / static_cast<double>(1 + count)});
      }
    }
  }

  /// On its own span, a cubic's second derivative is one of Legendre's first two polynomials. Those
  /// give the value and the slope at the span's end their whole variance.
  void expand_beyond(Index end, double spans, BlockView values, Index row) const {
    using std::numbers::sqrt3;
    const double unit = span() * std::sqrt(span());
    const Index added = item(ends_, end).spans;
    const Index first = first_cubic(end) - splines_.size();
    for (Index k = 0; k < added && static_cast<double>(k) < spans; ++k) {
      const double past = spans - static_cast<double>(k);
      const double u = std::min(past, 1.0);
      values.column(first + 2 * k)[row] = unit * (u * u / 2 + (past - u));
      values.column(first + 2 * k + 1)[row] = unit * sqrt3 * u * u * (0.5 - u / 3);
    }
    const double rest = std::max(spans - static_cast<double>(added), 0.0);
    values.column(end)[row] = unit * rest * std::sqrt(rest / 3);
  }

  Splines splines_;
  bool is_centred_;
  Ends ends_;
  double length_;  ///< From the first knot to the last. It is the unit of z here.
  Steps steps_;
};

}  // namespace linbayes::detail
