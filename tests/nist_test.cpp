// NIST's Statistical Reference Datasets for linear regression, read from LINBAYES_NIST_DIR.

#include <array>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>

#include "support/data.hpp"

namespace nist {

struct Digits {
  double coefficients;
  double scales;
  double noise;
};

struct Set {
  const char* name;
  Digits required;
  bool suits_gram_route = false;  ///< The others are too ill-conditioned, and must hand over.
};

constexpr std::array<Set, 11> sets{{{"Norris", {11.0, 12.3, 12.3}, true},
                                    {"Pontius", {11.0, 11.5, 11.5}, true},
                                    {"NoInt1", {14.0, 13.7, 13.7}, true},
                                    {"NoInt2", {14.0, 14.0, 14.0}, true},
                                    {"Filip", {6.0, 6.2, 6.7}},
                                    {"Longley", {10.3, 11.2, 11.2}},
                                    {"Wampler1", {8.2, 8.8, 8.8}},
                                    {"Wampler2", {11.7, 13.5, 13.5}},
                                    {"Wampler3", {8.3, 12.3, 12.5}},
                                    {"Wampler4", {6.5, 12.3, 14.0}},
                                    {"Wampler5", {4.6, 12.3, 14.0}}}};

struct Problem {
  Data data;
  lb::Intercept intercept = lb::Intercept::no;
  std::vector<double> estimates;
  std::vector<double> deviations;
  double noise = not_a_number;
};

inline Problem read(const std::string& name) {
  constexpr int first_data_line = 61;
  std::ifstream file(std::string(LINBAYES_NIST_DIR) + "/" + name + ".dat");
  REQUIRE(file.is_open());
  Problem problem;
  std::vector<std::vector<double>> rows;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string word;
    double value = 0;
    if (++number >= first_data_line) {
      if (const std::vector<double> row{std::istream_iterator<double>(words), {}}; !row.empty()) {
        rows.push_back(row);
      }
    } else if (words >> word && word.size() <= 3 && word[0] == 'B' && words >> value) {
      problem.intercept = word == "B0" ? lb::Intercept::yes : problem.intercept;
      problem.estimates.push_back(value);
      words >> problem.deviations.emplace_back();
    } else if (word == "Standard" && words >> word >> value) {
      problem.noise = value;
    }
  }

  // A file with one x and several slopes is a polynomial.
  const Index inputs =
      std::ssize(problem.estimates) - (problem.intercept == lb::Intercept::yes ? 1 : 0);
  problem.data = {MatrixXd(std::ssize(rows), inputs), VectorXd(std::ssize(rows))};
  for (Index i = 0; const std::vector<double>& row : rows) {
    problem.data.y[i] = row[0];
    for (Index j = 0; j < inputs; ++j) {
      problem.data.x(i, j) = row.size() == 2 ? std::pow(row[1], static_cast<double>(j + 1))
                                             : row[static_cast<std::size_t>(j + 1)];
    }
    ++i;
  }
  return problem;
}

inline double digits(double actual, double certified) {
  return -std::log10(certified == 0 ? std::abs(actual)
                                    : std::abs((actual - certified) / certified));
}

/// Repeating each row keeps the estimates, and changes the rest by known factors.
template <class Model>
void check(const Model& model, const Problem& problem, Digits required, double repeats = 1) {
  const auto free_rows = static_cast<double>(problem.data.y.size() - std::ssize(problem.estimates));
  const double factor = std::sqrt(model.dof() / free_rows);
  const auto coefficients = model.coefficients();
  for (std::size_t j = 0; j < problem.estimates.size(); ++j) {
    const auto t = coefficients.marginal(static_cast<Index>(j));
    REQUIRE(digits(t.location(), problem.estimates[j]) >= required.coefficients);
    REQUIRE(digits(t.scale() * factor, problem.deviations[j]) >= required.scales);
  }
  REQUIRE(digits(model.noise_stddev() * factor / std::sqrt(repeats), problem.noise) >=
          required.noise);
}

}  // namespace nist

TEST_CASE("NIST digits hold in one batch, row by row and from merged shards", "[nist]") {
  const nist::Set set = GENERATE(from_range(nist::sets));
  const nist::Problem problem = nist::read(set.name);
  const Index rows = problem.data.x.rows();
  const Index inputs = problem.data.x.cols();
  const auto prior = lb::Prior<>::flat(inputs, problem.intercept);
  on_every_path([&] {
    for (Index seed = 0; seed < 50; ++seed) {
      Random random(seed);
      const std::vector<Index> order = random.order(rows);
      const MatrixXd x = seed == 0 ? problem.data.x : problem.data.x(order, Eigen::seqN(0, inputs));
      const VectorXd y = seed == 0 ? problem.data.y : problem.data.y(order);
      CAPTURE(set.name, seed);
      nist::check(lb::fit(x, y, prior), problem, set.required);

      lb::Posterior<> online(prior);
      for (Index i = 0; i < rows; ++i) {
        online.update_one(x.row(i), y[i]);
      }
      nist::check(online, problem, set.required);

      lb::Summary<> merged(inputs);
      for (Index first = 0, size = 0; first < rows; first += size) {
        size = std::min(random.between(1, 1 + rows / 2), rows - first);
        merged.merge(lb::summarize(x.middleRows(first, size), y.segment(first, size)));
      }
      nist::check(lb::fit(merged, prior), problem, set.required);
    }
  });
}

TEST_CASE("NIST digits hold in batches long enough for the Gram route", "[nist]") {
  const nist::Set set = GENERATE(from_range(nist::sets));
  const nist::Problem problem = nist::read(set.name);
  const Index repeats = 1000 / problem.data.x.rows();
  const MatrixXd x = problem.data.x.replicate(repeats, 1);
  const VectorXd y = problem.data.y.replicate(repeats, 1);
  on_every_path([&] {
    CAPTURE(set.name);
    CHECK(takes_gram_route({x, y}, problem.intercept) == set.suits_gram_route);
    nist::check(lb::fit(x, y, lb::Prior<>::flat(x.cols(), problem.intercept)), problem,
                set.required, static_cast<double>(repeats));
  });
}

TEST_CASE("NIST's polynomials keep their digits through Polynomial", "[nist]") {
  nist::Set set = nist::sets.at(GENERATE(1U, 4U, 6U, 7U, 8U, 9U, 10U));
  if (set.name == std::string("Filip")) {
    set.required = {10, 10, 10};
  }
  const nist::Problem problem = nist::read(set.name);
  const lb::Polynomial basis(problem.data.x.cols());
  const auto prior = lb::Prior<>::flat(basis.size());
  on_every_path([&] {
    for (Index seed = 0; seed < 50; ++seed) {
      const std::vector<Index> order = Random(seed).order(problem.data.y.size());
      const VectorXd x = seed == 0 ? VectorXd(problem.data.x.col(0)) : problem.data.x.col(0)(order);
      const VectorXd y = seed == 0 ? problem.data.y : problem.data.y(order);
      CAPTURE(set.name, seed);
      nist::check(lb::fit(basis, x, y, prior), problem, set.required);
    }
  });
}
