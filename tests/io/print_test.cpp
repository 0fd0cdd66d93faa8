#include <linbayes/io/print.hpp>
#include <sstream>

#include "support/data.hpp"

TEST_CASE("a model prints as a table, whatever the stream's flags") {
  const auto [x, y] = six_points();
  std::ostringstream out;
  out << std::scientific << std::hex;
  lb::print(out, lb::fit(x, y, lb::Prior<>::flat(1)), {.names = {"größe"}, .level = 0.9});
  CHECK(out.str() ==
        "             estimate    scale       5%     95%  from data\n"
        "(intercept)  0.066667   1.0218  -2.1117   2.245       100%\n"
        "größe          2.0286  0.26238   1.4692  2.5879       100%\n"
        "\n"
        "Noise standard deviation: 1.0976 (0.71269 to 2.6039)\n"
        "Effective parameters: 1 of 1 slopes\n"
        "Rows: 6   Degrees of freedom: 4   Log evidence: -7.762\n");
}

TEST_CASE("printing covers pruned, improper and many-output models") {
  const auto printed = [](const auto& model) { return (std::ostringstream() << model).str(); };
  const auto has = [](const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
  };
  const Data data = Random(1).regression(20, 2);
  const std::string pruned = printed(
      lb::fit(data.x, data.y, lb::Prior<>::diagonal(VectorXd{{infinity, 1}}, lb::KnownNoise(4))));
  CHECK((has(pruned, "x1") && !has(pruned, "x0") && has(pruned, "Pruned inputs: 1 of 2") &&
         has(pruned, "2 (known)")));
  CHECK(has(printed(lb::Posterior<>(lb::Prior<>::flat(2))), "improper"));
  CHECK(has(printed(lb::fit(data.y, data.x)), "Output 1"));
  CHECK(printed(lb::StudentT(1.0, 2.0, 3)) == "StudentT(location 1, scale 2, dof 3)");
  std::ostringstream out;
  CHECK_INVALID(lb::print(out, lb::fit(data.x, data.y), {.names = {"one"}}), "names", "2 inputs");
}

TEST_CASE("curves print their functions' names, and mixtures their ranking") {
  const auto [x, y] = twenty_points();
  lb::Mixture<> mixture;
  mixture.add(lb::fit(lb::Polynomial(0), x, y));
  mixture.add(lb::fit(lb::Polynomial(2) + lb::Fourier(1, 3), x, y));
  std::ostringstream out;
  lb::print(out, mixture[1], {.names = {"t"}});
  out << mixture;
  CHECK(out.str().find("\nt^2 ") < out.str().find("\ncos1(t) "));
  CHECK(out.str().find("\ncos1(t) ") < out.str().find("\nmember 1 "));
  CHECK(out.str().find("\nmember 1 ") < out.str().find("\nmember 0 "));
}

TEST_CASE("printed digits follow the scale") {
  const VectorXd x = VectorXd::LinSpaced(6, 0, 50);
  const VectorXd y{{0.00001, 10.00029, 20.00061, 30.00089, 40.00121, 50.0015}};
  const lb::Posterior<> model = lb::fit(x, y, lb::Prior<>::flat(1));
  std::ostringstream out;
  out << model << model.coefficients().marginal(1);
  for (const char* part :
       {" 1.00002997 ", " 1.00002924 ", " 1.00003070 ", "location 1.00002997,"}) {
    CHECK(out.str().find(part) != std::string::npos);
  }
  CHECK(out.precision() == 6);
}

TEST_CASE("print says how much the data determined") {
  const auto printed = [](const auto& model) { return (std::ostringstream() << model).str(); };
  // Orthogonal inputs whose squares are 4 and 36, against a precision of 4.
  MatrixXd x = MatrixXd::Zero(4, GENERATE(2, 300));
  x.leftCols(2) << 1, 3, 1, -3, -1, 3, -1, -3;
  const VectorXd y{{1, 2, 4, 3}};
  const std::string text = printed(lb::fit(x, y, lb::Prior<>::ridge(x.cols(), 4)));
  CHECK(text.find(" 50%\nx1 ") != std::string::npos);
  CHECK(text.find(" 90%\n") != std::string::npos);
  CHECK(text.find("Effective parameters: 1.4 of ") != std::string::npos);

  // Zellner's prior shrinks each by g / (1 + g).
  const auto [inputs, outputs] = Random(1).regression(20, 2);
  const std::string shrunk =
      printed(lb::fit(inputs, outputs, lb::Prior<>::zellner(lb::summarize(inputs, outputs), 3)));
  CHECK(shrunk.find(" 75%\nx1 ") != std::string::npos);
  CHECK(shrunk.find("Effective parameters: 1.5 of 2") != std::string::npos);
}
