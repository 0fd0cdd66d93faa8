#include <linbayes/io/svg.hpp>
#include <sstream>

#include "support/data.hpp"

namespace svg_test {

inline bool has(const std::string& svg, const std::string& part) {
  return svg.find(part) != std::string::npos;
}

inline std::vector<std::string> tick_labels(double least, double greatest) {
  std::vector<std::string> labels;
  for (const auto& tick : lb::detail::Axis(least, greatest).ticks(5)) {
    labels.push_back(tick.label);
  }
  return labels;
}

}  // namespace svg_test

TEST_CASE("ticks are round numbers, with the digits to tell them apart") {
  using Labels = std::vector<std::string>;
  CHECK(svg_test::tick_labels(-0.21, 0.47) == Labels{"-0.2", "0.0", "0.2", "0.4"});
  CHECK(svg_test::tick_labels(1990, 2024) == Labels{"1990", "2000", "2010", "2020"});
  CHECK(svg_test::tick_labels(1.7e9, 1.7e9 + 4) ==
        Labels{"1700000000", "1700000001", "1700000002", "1700000003", "1700000004"});
  CHECK(svg_test::tick_labels(0, 4e-30) == Labels{"0", "1e-30", "2e-30", "3e-30", "4e-30"});
  CHECK(svg_test::tick_labels(0, 0).size() > 1);
}

TEST_CASE("labels stay text, whatever they contain") {
  const std::string hostile = "</text><script>a & b</script>]]>\x01 \xC3\xA9 \xFF\xED\xA0\x80\xC3";
  const std::string svg = lb::Plot({.title = hostile, .x_label = hostile, .y_label = hostile})
                              .points(VectorXd::Ones(1), VectorXd::Ones(1), hostile)
                              .svg();
  CHECK_FALSE(svg_test::has(svg, "<script"));
  CHECK(svg_test::has(svg,
                      ">&lt;/text&gt;&lt;script&gt;a &amp; b&lt;/script&gt;]]&gt;&#xFFFD; \xC3\xA9 "
                      "&#xFFFD;&#xFFFD;&#xFFFD;&#xFFFD;&#xFFFD;</text>"));
}

TEST_CASE("a plot puts values where its axes say") {
  const std::string svg = lb::Plot({.width = 332, .height = 364})
                              .line(Eigen::Vector2d(0, 30), Eigen::Vector2d(0, 30))
                              .svg();
  CHECK(svg_test::has(svg, R"(d="M40.9 324.0L307.1 24.0")"));
  CHECK(svg_test::has(svg, R"(x="307.1" y="353.0" fill="#222" text-anchor="middle">30<)"));
}

TEST_CASE("a plot overlays models, mixtures, draws and calibration") {
  const auto [x, y] = twenty_points();
  lb::Mixture<> mixture;
  mixture.add(lb::fit(x, y));
  mixture.add(lb::fit(lb::Polynomial(2), x, y));
  std::mt19937 engine(1);
  lb::Plot plot;
  plot.points(x, y, "data").bands(mixture, -3, 3, {.label = "mixed"});
  plot.bands(lb::fit(x, y), -3, 3, {.levels = {0.9}, .latent = true})
      .draws(mixture, -3, 3, 4, engine);
  plot.calibration(lb::leave_one_out(mixture[1], x, y).calibration_curve());
  const std::string svg = plot.svg();
  const auto count = [&](const std::string& part) {
    Index found = 0;
    for (auto at = svg.find(part); at != std::string::npos; at = svg.find(part, at + 1)) {
      ++found;
    }
    return found;
  };
  CHECK(count("fill-opacity") == 3 + 1);  // One is in the legend.
  CHECK(count(R"(stroke-opacity="0.55")") == 4);
  CHECK(count(">mixed<") + count(">data<") + count(">ideal<") + count(">nominal coverage<") == 4);
  CHECK(count("nan") + count("inf") == 0);

  CHECK_INVALID(plot.points(x, y.head(3)), "y must", "20");
  CHECK_INVALID(plot.line(x, VectorXd::Constant(20, not_a_number)), "finite");
  CHECK_INVALID(plot.bands(mixture, 3, -3), "rising");
  CHECK(plot.svg() == svg);
  CHECK(
      fails_with<lb::IoError>([&] { plot.save("no such folder/plot.svg"); }, {"could not write"}));
}
