#pragma once

#include "linbayes/detail/base/hide_macros.hpp"
#include "linbayes/diagnostics/check.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <ostream>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linbayes/detail/io/svg_page.hpp"
#include "linbayes/diagnostics/calibration.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

struct BandOptions {
  std::string label = {};
  std::vector<double> levels = {0.5, 0.95};  ///< The probability that each band holds.
  bool latent = false;                       ///< For the noise-free value, not new observations.
};

/// A picture, written as SVG. Each call adds a layer in the next colour, and a label puts it in the
/// legend. Labels stay text, whatever they contain.
class Plot {
 public:
  explicit Plot(PlotOptions options = {}) : options_(std::move(options)) {
    if (std::min(options_.width, options_.height) < 200) {
      detail::fail("a plot's width and height must be at least 200, but they are ", options_.width,
                   " and ", options_.height);
    }
  }

  template <RealMatrix X, RealMatrix Y>
  Plot& points(const X& x, const Y& y, std::string label = {}) {
    const bool is_first = std::ranges::none_of(
        series_, [](const detail::Series& each) { return each.colour == ink; });
    return extend(detail::size_of(x), [&] {
      add(std::move(label), {shape(detail::Mark::points, x, y)}, is_first ? ink : "");
    });
  }

  template <RealMatrix X, RealMatrix Y>
  Plot& line(const X& x, const Y& y, std::string label = {}) {
    return extend(detail::size_of(x),
                  [&] { add(std::move(label), {shape(detail::Mark::curve, x, y)}); });
  }

  /// The median and central bands of a model or a mixture with one input and one output.
  template <class Model>
    requires requires(const Model& model, const Eigen::VectorXd& x) {
      model.predict(x).quantile(0.5);
    }
  Plot& bands(const Model& model, double from, double to, const BandOptions& options = {}) {
    const Eigen::VectorXd x = grid(from, to);
    return options.latent ? bands(x, model.latent(x), options)
                          : bands(x, model.predict(x), options);
  }

  /// The same for any predictions along x, such as one output's or a slice through many inputs.
  template <RealMatrix X, PredictiveBatch Batch>
  Plot& bands(const X& x, const Batch& predictions, const BandOptions& options = {}) {
    return extend(detail::size_of(x) * (1 + 2 * std::ssize(options.levels)), [&] {
      const detail::Shape median = shape(detail::Mark::curve, x, predictions.quantile(0.5));
      std::vector<detail::Shape> shapes;
      for (const double level : options.levels) {
        const auto [lower, upper] = predictions.interval(level);
        const detail::Shape out = shape(detail::Mark::band, median.x, lower);
        const detail::Shape back = shape(detail::Mark::band, median.x, upper);
        shapes.push_back(
            {detail::Mark::band, there_and_back(out.x, back.x), there_and_back(out.y, back.y)});
      }
      shapes.push_back(median);
      add(options.label, std::move(shapes));
    });
  }

  /// A point at each prediction's median, and a bar over its central interval. It suits levels,
  /// between which a band would mean nothing.
  template <RealMatrix X, PredictiveBatch Batch>
  Plot& ranges(const X& x, const Batch& predictions, std::string label = {}, double level = 0.95) {
    return extend(5 * detail::size_of(x), [&] {
      std::vector<detail::Shape> shapes{shape(detail::Mark::points, x, predictions.quantile(0.5))};
      const auto [lower, upper] = predictions.interval(level);
      for (Index i = 0; i < detail::size_of(x); ++i) {
        shapes.push_back(shape(detail::Mark::curve,
                               Eigen::Vector2d::Constant(shapes.front().x[i]).eval(),
                               Eigen::Vector2d(lower[i], upper[i])));
      }
      add(std::move(label), std::move(shapes));
    });
  }

  /// The `effect` of one part of a curve, which must read one column of x.
  template <Real Scalar>
  Plot& effect(const Curve<Scalar>& curve, Index part, double from, double to,
               const BandOptions& options = {}) {
    const Index column = detail::Access::state(curve.basis()).lone_column(part);
    const Eigen::VectorXd along = grid(from, to);
    return bands(along,
                 curve.effect(part, detail::evaluated<Eigen::MatrixXd>(
                                        along * Eigen::RowVectorXd::Unit(curve.inputs(), column))),
                 options);
  }

  /// `count` noise-free functions drawn from a model or a mixture.
  template <class Model, std::uniform_random_bit_generator Engine>
    requires requires(const Model& model, Engine& engine) { model.sample_function(engine); }
  Plot& draws(const Model& model, double from, double to, Index count, Engine& engine,
              std::string label = {}) {
    const Eigen::VectorXd x = grid(from, to);
    return extend(x.size(), [&] {
      std::vector<detail::Shape> shapes;
      for (Index left = detail::checked_count("draws", count, 1); left > 0; --left) {
        shapes.push_back(
            shape(detail::Mark::thin_curve, x, model.sample_function(engine).evaluate(x)));
      }
      add(std::move(label), std::move(shapes));
    });
  }

  /// Observed against nominal coverage. The first also draws the diagonal, and names unnamed axes.
  Plot& calibration(const CalibrationCurve& curve, std::string label = {}) {
    return extend(curve.nominal.size(), [&] {
      Plot next = *this;
      next.line(curve.nominal, curve.observed, std::move(label));
      if (std::ranges::none_of(series_,
                               [](const detail::Series& each) { return each.colour == grey; })) {
        next.add("ideal", {{detail::Mark::guide, Eigen::Vector2d(0, 1), Eigen::Vector2d(0, 1)}},
                 grey);
        next.name_axes("nominal coverage", "observed coverage");
      }
      *this = std::move(next);
    });
  }

  /// Standardized residuals against fitted values, with any outliers apart. It names unnamed axes.
  Plot& residuals(const Report& report, std::string label = {}) {
    return extend(report.fitted.size(), [&] {
      Plot next = *this;
      next.points(report.fitted, report.standardized, std::move(label));
      for (const Finding& finding : report.findings) {
        std::vector<Index> entries = finding.rows;
        for (Index& entry : entries) {
          entry = std::ranges::lower_bound(report.rows, entry) - report.rows.begin();
        }
        if (!entries.empty()) {
          next.points(report.fitted(entries).eval(), report.standardized(entries).eval(),
                      "outliers");
        }
      }
      next.add({},
               {{detail::Mark::guide,
                 Eigen::Vector2d(report.fitted.minCoeff(), report.fitted.maxCoeff()),
                 Eigen::Vector2d(0, 0)}},
               grey);
      next.name_axes("fitted value", "standardized residual");
      *this = std::move(next);
    });
  }

  [[nodiscard]] std::string svg() const {
    return detail::with_memory(4 * footprint(),
                               [this] { return detail::SvgPage(options_, series_).document(); });
  }

  void save(const std::filesystem::path& path) const {
    const std::string document = svg();
    auto file = detail::with_memory({1024}, [&] { return std::ofstream(path, std::ios::binary); });
    if (!(file << document).flush()) {
      detail::fail<IoError>("could not write the plot to \"", path.string().c_str(), "\"");
    }
  }

  friend std::ostream& operator<<(std::ostream& out, const Plot& plot) { return out << plot.svg(); }

 private:
  static constexpr std::string_view ink = "#222222";
  static constexpr std::string_view grey = "#888888";

  static Eigen::VectorXd grid(double from, double to) {
    if (!detail::is_positive(to - from)) {
      detail::fail("a plot's range must be finite and rising, but it is ", from, " to ", to);
    }
    return detail::evaluated<Eigen::VectorXd>(Eigen::VectorXd::LinSpaced(241, from, to));
  }

  static Eigen::VectorXd there_and_back(const Eigen::VectorXd& there, const Eigen::VectorXd& back) {
    Eigen::VectorXd both(there.size() + back.size());
    both << there, back.reverse();
    return both;
  }

  template <RealMatrix X, RealMatrix Y>
  static detail::Shape shape(detail::Mark mark, const X& x, const Y& y) {
    return {mark, detail::finite_vector("x", x, detail::size_of(x)),
            detail::finite_vector("y", y, detail::size_of(x))};
  }

  void name_axes(const char* x, const char* y) {
    options_.x_label = options_.x_label.empty() ? x : options_.x_label;
    options_.y_label = options_.y_label.empty() ? y : options_.y_label;
  }

  [[nodiscard]] detail::Need footprint() const {
    detail::Need total;
    for (const detail::Series& series : series_) {
      for (const detail::Shape& each : series.shapes) {
        total = total + detail::Need::of(each.x.size(), 2);
      }
    }
    return total;
  }

  /// Calls `add_layer`, which adds about this many points.
  template <std::invocable Add>
  Plot& extend(Index points, const Add& add_layer) {
    detail::with_memory(detail::Need::of(points, 4), add_layer);
    return *this;
  }

  void add(std::string label, std::vector<detail::Shape> shapes, std::string_view colour = {}) {
    // Okabe and Ito's colours, which stay apart under colour blindness.
    constexpr std::array palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"};
    series_.push_back({std::move(label),
                       colour.empty() ? palette.at(colours_used_ % palette.size()) : colour,
                       std::move(shapes)});
    colours_used_ += colour.empty() ? 1 : 0;
  }

  PlotOptions options_;
  std::vector<detail::Series> series_;
  std::size_t colours_used_ = 0;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
