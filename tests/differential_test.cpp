// Every route against a 32-digit oracle, on rows as users have them, at shapes on both sides of
// each threshold inside the library. The long version runs only when it is named.

#include <array>

#include "support/precise_oracle.hpp"
#include "support/routes.hpp"

namespace differential {

enum class Kind : std::uint8_t {
  sorted,
  one_hot,
  duplicated,
  collinear,
  periodic,
  stuck,
  spiked,
  weighted,
};
constexpr Index kinds = 8;

struct Case {
  Data data;
  VectorXd weights;
  bool is_collinear = false;  ///< With the intercept, to rounding.
};

template <std::size_t Size>
Index pick(Random& random, const std::array<Index, Size>& values) {
  return values.at(static_cast<std::size_t>(random.between(0, Size - 1)));
}

/// Rows times inputs squared stay under `budget`.
inline std::pair<Index, Index> draw_shape(Random& random, double budget) {
  namespace detail = lb::detail;
  for (;;) {
    // Inline factors, merges by absorbing, block lengths, inline scans, held rows.
    const Index inputs =
        pick(random, std::array<Index, 10>{2, 3, 7, 12, 14, 40, 64, 100, 198, 255}) +
        random.between(0, 1);
    const Index size = inputs + 2;
    // Reflections, held rows, sparse rows, one block, the Gram route, one chunk.
    const Index rows = pick(random, std::array{Index{7}, Index{32}, inputs / 3, inputs, size,
                                               2 * size, detail::Block::capacity_for(100'000, size),
                                               std::max<Index>(2 * size + 100, 350) - 1,
                                               Index{1500}, detail::chunk_length(size)}) +
                       random.between(0, 1);
    if (rows >= 6 && static_cast<double>(rows * size * size) < budget) {
      return {rows, inputs};
    }
  }
}

/// Whole one-hot groups: the first changes once along the rows, and the others cycle.
inline void fill_one_hot(MatrixXd& x, Index levels) {
  x.setZero();
  for (Index first = 0; first < x.cols(); first += levels) {
    const Index count = std::min(levels, x.cols() - first);
    for (Index i = 0; i < x.rows(); ++i) {
      x(i, first + (first == 0 ? i * count / x.rows() : i / (1 + first % 5) % count)) = 1;
    }
  }
}

inline Case draw_case(Random& random, Kind kind, Index rows, Index inputs) {
  Case c{{random.normal(rows, inputs), {}}, VectorXd::Ones(rows)};
  MatrixXd& x = c.data.x;
  const VectorXd time = VectorXd::LinSpaced(rows, 0, static_cast<double>(rows - 1));
  const Index column = random.between(1, inputs - 1);
  const Index row = pick(random, std::array{Index{0}, rows - 1, random.between(0, rows - 1)});
  const bool is_indicators =
      kind == Kind::one_hot || (kind >= Kind::spiked && random.between(0, 1) == 1);
  if (is_indicators) {
    fill_one_hot(x, random.between(std::min<Index>(inputs, 7), std::min<Index>(inputs, 40)));
  }
  c.is_collinear = is_indicators || kind == Kind::collinear || kind == Kind::stuck;
  if (kind == Kind::sorted) {
    for (Index i = 1; i < rows; ++i) {
      x.row(i) = x.row(i - 1) + 0.1 * x.row(i);
    }
  } else if (kind == Kind::duplicated) {
    const Index distinct = random.between(3, rows - 1);
    x = MatrixXd(x.topRows(distinct).replicate(rows / distinct + 1, 1)).topRows(rows);
    c.is_collinear = distinct <= inputs;
  } else if (kind == Kind::collinear) {
    x.col(0) += 10 * time / static_cast<double>(rows);
    x.col(column) = 2.54 * x.col(0).array() + 32;
  } else if (kind == Kind::periodic) {
    const Index period = random.between(3, 30);
    x = MatrixXd(x.topRows(std::min(period, rows)).replicate(rows / period + 1, 1)).topRows(rows);
    c.is_collinear = period <= inputs;
  } else if (kind == Kind::stuck) {
    x.col(column).setConstant(1013.25);
    x.col(0).head(rows - 2).setConstant(0.1);
  }
  // A trend that the inputs need not explain makes the residuals follow the rows' order.
  c.data.y = x * random.normal(inputs) + 3 * time / static_cast<double>(rows) +
             std::pow(10.0, random.between(-3, 0)) * random.normal(rows);
  if (kind == Kind::sorted) {
    x.col(column) = 1.7e9 + 60 * time.array();
  } else if (kind == Kind::spiked) {
    const double spike = std::pow(10.0, random.between(2, 7));
    c.is_collinear = false;
    x.row(row).head(random.between(1, inputs)) *= spike;
  } else if (kind == Kind::weighted) {
    c.weights = (3 * random.normal(rows)).array().exp();
    // A lighter row would leave the only residual at rounding level.
    c.weights[row] = std::pow(10.0, random.between(rows == inputs + 2 ? -12 : -30, 12));
  }
  return c;
}

/// Errors of location are in units of the oracle's own scale.
inline void check_against(const precise::Regression& oracle, const MatrixXd& points,
                          const routes::Named<lb::Posterior<>>& models) {
  constexpr double tolerance = 1e-5;
  std::vector<precise::Regression::Latent> expected;
  for (const auto& point : points.rowwise()) {
    expected.push_back(oracle.latent(point));
  }
  for (const auto& [route, model] : models) {
    INFO(route);
    REQUIRE(model.is_proper());
    const auto latent = model.latent(points);
    double location_error = 0;
    double scale_error = 0;
    for (Index i = 0; const auto [location, scale] : expected) {
      location_error += std::abs(latent[i].location() - location) / scale;
      scale_error += relative_error(latent[i++].scale(), scale);
    }
    CHECK(location_error < tolerance);
    CHECK(scale_error < tolerance);
    CHECK(inside(model).factored.dof == oracle.dof());
    CHECK(std::abs(model.log_evidence() - oracle.log_evidence()) < tolerance * model.count());
  }
}

inline precise::Regression under_prior(const precise::Regression& oracle,
                                       const lb::Prior<>& prior) {
  const auto& terms = inside(prior).coefficients;
  const Index slopes = terms.is_diagonal() ? 0 : prior.inputs();
  return oracle.under(VectorXd::Map(terms.pivots.data() + 1, prior.inputs()),
                      MatrixXd::NullaryExpr(slopes, slopes, [&](Index i, Index j) {
                        return terms.unit(1 + i, 1 + j);
                      }));
}

inline void check_tuners(const precise::Regression& oracle, const MatrixXd& points,
                         const routes::Named<lb::Summary<>>& summaries) {
  const lb::Summary<>& batch = summaries.front().second;

  const auto classic =
      lb::fit(batch, lb::mackay(batch).prior).predict(points, lb::precision_weights(1));
  const auto pruned = lb::fit_ard(batch).predict(points, lb::precision_weights(1));
  routes::Named<lb::Posterior<>> tuned;
  for (const auto& [route, summary] : summaries) {
    INFO(route);
    tuned.emplace_back(route, lb::fit(summary));
    const auto gap = [&](const lb::Posterior<>& model, const auto& expected) {
      const auto actual = model.predict(points, lb::precision_weights(1));
      return (actual.location() - expected.location()).cwiseQuotient(expected.scale()).norm() +
             relative_error(actual.scale(), expected.scale());
    };
    CHECK(gap(lb::fit(summary, lb::mackay(summary).prior), classic) < 1e-5);
    // ARD stops within 1e-8 nats of its maximum, so within the root of that in its precisions.
    CHECK(gap(lb::fit_ard(summary), pruned) < 1e-2);
  }
  INFO("the default fit");
  check_against(under_prior(oracle, lb::tune(batch).prior), points, tuned);
}

inline void check_seed(Index seed, double budget) {
  Random random(seed);
  const auto kind = static_cast<Kind>(seed % kinds);
  const auto [rows, inputs] = draw_shape(random, budget);
  const Case c = draw_case(random, kind, rows, inputs);
  CAPTURE(seed, static_cast<int>(kind), rows, inputs);
  const precise::Regression oracle(c.data.x, c.data.y, c.weights);
  const MatrixXd points =
      c.data.x(std::array{Index{1}, rows / 2, rows - 2}, Eigen::seqN(0, inputs));
  const auto summaries = routes::summaries(c.data, c.weights);
  check_tuners(oracle, points, summaries);

  const double precision = std::pow(10.0, random.between(-4, 2));
  const auto ridge = lb::Prior<>::ridge(inputs, precision);
  auto models = routes::updates(lb::Posterior<>(ridge), c.data, c.weights);
  models.emplace_back("fit", lb::fit(c.data.x, c.data.y, ridge, lb::precision_weights(c.weights)));
  {
    INFO("a ridge of " << precision);
    check_against(under_prior(oracle, ridge), points, models);
  }

  // No route's errors may make its own rows look like others.
  for (std::size_t k = 0; k < models.size() && inputs < 100; ++k) {
    INFO(models[k].first);
    CHECK_NOTHROW(
        lb::leave_one_out(models[k].second, c.data.x, c.data.y, lb::precision_weights(c.weights)));
  }

  models = routes::updates(lb::Posterior<>(lb::Prior<>::flat(inputs)), c.data, c.weights);
  INFO("least squares");
  if (models.front().second.is_proper() && !c.is_collinear) {
    check_against(oracle.under(VectorXd::Zero(inputs)), points, models);
    return;
  }
  // Spiked indicators may or may not be collinear. All other inputs are known to be, or too few.
  CHECK((c.is_collinear || kind == Kind::spiked ||
         rows <= inputs + 1 + (kind == Kind::weighted ? 1 : 0)));
  for (const auto& [route, model] : models) {
    INFO(route);
    CHECK_FALSE(model.is_proper());
  }
}

}  // namespace differential

TEST_CASE("every route agrees with a precise oracle on ordinary rows", "[oracle]") {
  const Index seed = GENERATE(range(0, 160));
  differential::check_seed(seed, seed % 10 == 9 ? 7e6 : 1.5e6);
}

TEST_CASE("the default fit settles on square data with two copies of a strong input", "[oracle]") {
  differential::check_seed(1747, 1e8);
}

TEST_CASE("every route agrees with a precise oracle, at length", "[.differential]") {
  differential::check_seed(GENERATE(range(1000, 5000)), 1e8);
}
