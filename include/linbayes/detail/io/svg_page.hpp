#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "linbayes/detail/base/numeric.hpp"
#include "linbayes/detail/io/axis.hpp"
#include "linbayes/detail/io/xml.hpp"

namespace linbayes {

struct PlotOptions {
  std::string title = {};
  std::string x_label = {};
  std::string y_label = {};
  int width = 720;  ///< In pixels, without the legend.
  int height = 420;
};

namespace detail {

/// In the order that they are painted.
enum class Mark : std::uint8_t { band, guide, thin_curve, curve, points };

struct Shape {
  Mark mark;
  Eigen::VectorXd x;
  Eigen::VectorXd y;  ///< A band's are its outline.
};

/// Shapes of one colour, with one entry in the legend.
struct Series {
  std::string label;
  std::string_view colour;
  std::vector<Shape> shapes;
};

/// Lays series out, with their axes and legend, as an SVG document.
class SvgPage {
 public:
  SvgPage(const PlotOptions& options, const std::vector<Series>& series)
      : options_(options),
        series_(series),
        x_axis_(axis_of(&Shape::x)),
        y_axis_(axis_of(&Shape::y)),
        top_(options.title.empty() ? 14 : 40),
        right_(options.width - 16),
        bottom_(options.height - (options.x_label.empty() ? 30 : 50)),
        y_ticks_(y_axis_.ticks(std::max(static_cast<int>(bottom_ - top_) / 42, 3))),
        left_((options.y_label.empty() ? 16 : 38) + widest(y_ticks_)) {}

  [[nodiscard]] std::string document() const {
    const auto labelled =
        std::ranges::count_if(series_, [](const Series& s) { return !s.label.empty(); });
    const double width = options_.width + (labelled > 0 ? 48 + widest(series_) : 0);
    const double height =
        std::max<double>(options_.height, top_ + 22 * static_cast<double>(labelled));
    std::string svg = element(R"(<svg xmlns="http://www.w3.org/2000/svg" width=")", width,
                              R"(" height=")", height, R"(" viewBox="0 0 )", width, ' ', height,
                              R"(" font-family="sans-serif" font-size="13">)");
    svg += element(R"(<rect width="100%" height="100%" fill="white"/>)") + axes();
    for (const Mark mark : {Mark::band, Mark::guide, Mark::thin_curve, Mark::curve, Mark::points}) {
      for (const Series& each : series_) {
        for (const Shape& shape : each.shapes) {
          svg += shape.mark == mark ? paint(mark, each.colour, shape.x.unaryExpr(across()),
                                            shape.y.unaryExpr(down()))
                                    : "";
        }
      }
    }
    return svg + legend() + "</svg>\n";
  }

 private:
  template <class... Parts>
  static std::string element(const Parts&... parts) {
    return text(std::fixed, std::setprecision(1), parts..., '\n');
  }

  static std::string label(double x, double y, const char* attributes, const std::string& content) {
    return content.empty() ? ""
                           : element(R"(<text x=")", x, R"(" y=")", y, R"(" fill="#222" )",
                                     attributes, '>', escape_xml(content), "</text>");
  }

  /// The longest label's length in pixels, roughly.
  template <class Labelled>
  static double widest(const std::vector<Labelled>& all) {
    std::size_t characters = 0;
    for (const Labelled& each : all) {
      characters = std::max(characters, text_width(each.label));
    }
    return 8 * static_cast<double>(characters);
  }

  /// To a tenth, for a place that is not negative. A stream would take many times as long.
  static void append_pixels(std::string& path, double place) {
    const long long tenths = std::llrint(10 * place);
    path += std::to_string(tenths / 10);
    path += '.';
    path += static_cast<char>('0' + tenths % 10);
  }

  /// Takes pixels.
  static std::string paint(Mark mark, std::string_view colour, const Eigen::VectorXd& x,
                           const Eigen::VectorXd& y) {
    constexpr std::array styles{
        R"(fill-opacity="0.17" fill=")", R"(fill="none" stroke-dasharray="5 4" stroke=")",
        R"(fill="none" stroke-opacity="0.55" stroke=")",
        R"(fill="none" stroke-width="2" stroke-linejoin="round" stroke=")",
        R"(fill="none" stroke-width="6" stroke-opacity="0.8" stroke-linecap="round" stroke=")"};
    std::string path;
    for (Index i = 0; i < x.size(); ++i) {
      append_pixels(path += i == 0 || mark == Mark::points ? 'M' : 'L', x[i]);
      append_pixels(path += ' ', y[i]);
      // A point is a stroke so short that only its round caps show.
      path += mark == Mark::points ? "h.01" : "";
    }
    return element("<path ", styles.at(static_cast<std::size_t>(mark)), colour, R"(" d=")", path,
                   R"("/>)");
  }

  static std::string rule(const char* colour, double x1, double y1, double x2, double y2) {
    return element(R"(<path stroke=")", colour, R"(" d="M)", x1, ' ', y1, 'L', x2, ' ', y2,
                   R"("/>)");
  }

  [[nodiscard]] Axis axis_of(Eigen::VectorXd Shape::* values) const {
    double least = infinity;
    double greatest = -infinity;
    for (const Series& each : series_) {
      for (const Shape& shape : each.shapes) {
        for (const double value : shape.*values) {
          least = std::min(least, value);
          greatest = std::max(greatest, value);
        }
      }
    }
    return least <= greatest ? Axis(least, greatest) : Axis(0, 1);
  }

  /// Maps an axis to pixels.
  struct Ruler {
    const Axis* axis;
    double start;
    double end;

    double operator()(double value) const { return start + (end - start) * axis->fraction(value); }
  };

  [[nodiscard]] Ruler across() const { return {&x_axis_, left_, right_}; }
  [[nodiscard]] Ruler down() const { return {&y_axis_, bottom_, top_}; }

  [[nodiscard]] std::string axes() const {
    std::string svg;
    const double tick_room = std::max(widest(x_axis_.ticks(10)) + 24, 64.0);
    for (const auto& [value, name] :
         x_axis_.ticks(std::max(static_cast<int>((right_ - left_) / tick_room), 3))) {
      const double x = across()(value);
      svg += rule("#e8e8e8", x, top_, x, bottom_) + rule("#555", x, bottom_, x, bottom_ + 4) +
             label(x, bottom_ + 19, R"(text-anchor="middle")", name);
    }
    for (const auto& [value, name] : y_ticks_) {
      const double y = down()(value);
      svg += rule("#e8e8e8", left_, y, right_, y) + rule("#555", left_ - 4, y, left_, y) +
             label(left_ - 8, y + 4.5, R"(text-anchor="end")", name);
    }
    const double middle = (left_ + right_) / 2;
    return svg + rule("#555", left_, top_, left_, bottom_) +
           rule("#555", left_, bottom_, right_, bottom_) +
           label(left_, 25, R"(font-size="15" font-weight="bold")", options_.title) +
           label(middle, bottom_ + 40, R"(text-anchor="middle")", options_.x_label) +
           label(-(top_ + bottom_) / 2, 20, R"svg(text-anchor="middle" transform="rotate(-90)")svg",
                 options_.y_label);
  }

  /// Beside the plot, where it hides nothing.
  [[nodiscard]] std::string legend() const {
    std::string svg;
    const double x = options_.width;
    double y = top_ + 10;
    for (const Series& each : series_) {
      if (each.label.empty()) {
        continue;
      }
      const Mark first = each.shapes.front().mark;
      const Mark last = each.shapes.back().mark;
      if (first == Mark::band) {
        svg += paint(first, each.colour, Eigen::Vector4d(x, x + 26, x + 26, x),
                     Eigen::Vector4d(y - 7, y - 7, y + 7, y + 7));
      }
      const double inset = last == Mark::points ? 13 : 0;
      svg += paint(last, each.colour, Eigen::Vector2d(x + inset, x + 26 - inset),
                   Eigen::Vector2d(y, y));
      svg += label(x + 34, y + 4.5, "", each.label);
      y += 22;
    }
    return svg;
  }

  const PlotOptions& options_;
  const std::vector<Series>& series_;
  Axis x_axis_;
  Axis y_axis_;
  double top_;
  double right_;
  double bottom_;
  std::vector<Axis::Tick> y_ticks_;
  double left_;
};

}  // namespace detail
}  // namespace linbayes
