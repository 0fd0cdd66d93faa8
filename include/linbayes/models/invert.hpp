#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/core/weights.hpp"
#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/base/memory.hpp"
#include "linbayes/detail/typed/access.hpp"
#include "linbayes/distributions/interval.hpp"

namespace linbayes {

struct InvertOptions {
  double lower = 0;  ///< The unknown x is sought between these.
  double upper = 0;
  Index replicates = 1;  ///< How many readings the one given is the mean of.
  std::optional<double> weight =
      std::nullopt;  ///< Each one's precision weight, if the rows had any.
};

/// The x behind a reading. Its interval holds each x whose own interval for such a reading holds
/// this one (Fieller 1954), so it allows for the doubt in the curve as well as for the reading's
/// noise.
class Inversion {
 public:
  /// Where the curve meets the reading. If it only comes within the noise of it, that is the
  /// nearest x.
  [[nodiscard]] double median() const { return median_; }

  /// Whether the curve does meet it.
  [[nodiscard]] bool is_met() const { return is_met_; }

  /// It stops at the bounds, where the reading cannot rule them out.
  [[nodiscard]] Interval<double> interval(double level) const {
    detail::check_probability("level", level);
    const auto holds = [level](double rank) { return std::abs(rank - 0.5) <= level / 2; };
    const auto end = [&](const auto& first, const auto& last) {
      const auto found = std::find_if(
          first, last, [&](const Point& point) { return point.x == median_ || holds(point.rank); });
      return found == first ? found->x : boundary(found->x, (found - 1)->x, holds);
    };
    return {end(points_.begin(), points_.end()), end(points_.rbegin(), points_.rend())};
  }

 private:
  friend detail::Access;

  struct Point {
    double x;
    double rank;  ///< The chance of a lower reading there.
  };

  /// `grid` rises, and `ranks` are `rank_at` those.
  Inversion(std::function<double(double)> rank_at, const Eigen::VectorXd& grid,
            const Eigen::VectorXd& ranks, double reading)
      : rank_at_(std::move(rank_at)) {
    std::vector<double> meetings;
    Index nearest = 0;
    for (Index i = 0; i < grid.size(); ++i) {
      if (i > 0 && (ranks[i] < 0.5) != (ranks[i - 1] < 0.5)) {
        const bool is_low = ranks[i] < 0.5;
        meetings.push_back(boundary(grid[i], grid[i - 1],
                                    [is_low](double rank) { return (rank < 0.5) == is_low; }));
        points_.push_back({meetings.back(), 0.5});
      }
      points_.push_back({grid[i], ranks[i]});
      nearest = std::abs(ranks[i] - 0.5) < std::abs(ranks[nearest] - 0.5) ? i : nearest;
    }
    if (meetings.size() > 1) {
      detail::fail("the curve meets the reading ", reading,
                   " more than once between the bounds, at x = ", meetings[0],
                   " and at x = ", meetings[1], "; narrow them to one of those");
    }
    is_met_ = !meetings.empty();
    if (!is_met_ && std::abs(ranks[nearest] - 0.5) > 0.4995) {
      detail::fail("the curve never meets the reading ", reading, " between x = ", grid[0],
                   " and x = ", grid[grid.size() - 1], ": it stays ",
                   ranks[nearest] < 0.5 ? "above" : "below", " it by more than the noise explains");
    }
    median_ = is_met_ ? meetings.front() : grid[nearest];
  }

  /// The last x from `inside` toward `outside` whose rank holds, by bisection.
  template <std::predicate<double> Holds>
  [[nodiscard]] double boundary(double inside, double outside, const Holds& holds) const {
    for (int step = 0; step < 44; ++step) {
      const double middle = (inside + outside) / 2;
      (holds(rank_at_(middle)) ? inside : outside) = middle;
    }
    return inside;
  }

  std::function<double(double)> rank_at_;
  std::vector<Point> points_;
  double median_ = 0;
  bool is_met_ = false;
};

/// Inverts a model, curve or mixture of one input and one output. It throws InvalidArgument if the
/// curve meets the reading more than once between the bounds, or stays beyond the reach of its
/// noise.
template <class Model>
  requires requires(const Model& model) {
    { model.predict_one(0.0).cdf(0.0) } -> Real;
  }
[[nodiscard]] Inversion invert(const Model& model, double reading, const InvertOptions& options) {
  if (model.inputs() != 1) {
    detail::fail("only a model of one input can be inverted, but this one has ", model.inputs());
  }
  if (!detail::is_positive(options.upper - options.lower)) {
    detail::fail("the bounds for x must be finite and rising, but they are ", options.lower,
                 " and ", options.upper);
  }
  if (!detail::is_finite(reading)) {
    detail::fail("the reading must be finite, but it is ", reading);
  }
  const double weight =
      static_cast<double>(detail::checked_count("replicates", options.replicates, 1)) *
      options.weight.value_or(1);
  if (!options.weight) {
    static_cast<void>(
        model.predict_one(options.lower));  // It fails if a weight of 1 cannot be meant.
  }
  constexpr Index points = 513;
  return detail::with_memory(detail::Need::of(points, 10), [&] {
    const Eigen::VectorXd grid = Eigen::VectorXd::LinSpaced(points, options.lower, options.upper);
    const Eigen::VectorXd ranks = model.predict(grid, precision_weights(weight))
                                      .cdf(Eigen::VectorXd::Constant(points, reading))
                                      .template cast<double>();
    const auto rank_at = [model, weight, reading](double x) -> double {
      return model.predict_one(x, precision_weights(weight)).cdf(reading);
    };
    return detail::Access::make<Inversion>(rank_at, grid, ranks, reading);
  });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
