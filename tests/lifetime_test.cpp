// Objects that have been moved from, and parts of temporaries.

#include <optional>

#include "support/bytes.hpp"
#include "support/data.hpp"

namespace lifetime_test {

/// What is left after a move, by construction or by assignment.
template <class Value>
Value& emptied(Value& value, bool by_assignment) {
  Value target = value;
  if (by_assignment) {
    target = std::move(value);
  } else {
    const Value taken(std::move(value));
  }
  return value;  // NOLINT(bugprone-use-after-move)
}

}  // namespace lifetime_test

TEST_CASE("a model that has been moved from says so, and can be assigned to") {
  const bool by_assignment = GENERATE(false, true);
  const Data data = Random(1).regression(12, GENERATE(1, 9, 300));
  const VectorXd row = data.x.row(0);
  std::mt19937 engine;

  const lb::Summary<> whole_summary = lb::summarize(data.x, data.y);
  lb::Summary<> summary = whole_summary;
  lifetime_test::emptied(summary, by_assignment);
  CHECK_INVALID(summary.add(data.x, data.y), "moved from");
  CHECK_INVALID(summary.add_one(row, 1), "moved from");
  CHECK_INVALID(lb::Summary<>(whole_summary).merge(summary), "moved from");
  CHECK_INVALID(lb::fit(lb::Summary<>(summary)), "moved from");
  CHECK_INVALID(bytes_of(summary), "moved from");
  summary = whole_summary;
  CHECK(bytes_of(summary) == bytes_of(whole_summary));

  const lb::Posterior<> whole = lb::fit(summary);
  lb::Posterior<> model = whole;
  lifetime_test::emptied(model, by_assignment);
  CHECK_INVALID(model.update(data.x, data.y), "moved from");
  CHECK_INVALID(model.update_one(row, 1), "moved from");
  CHECK(model.try_update_one(row, 1) == lb::Status::moved_from);
  CHECK_INVALID(model.forget(0.5), "moved from");
  CHECK_INVALID(model.predict_one(row), "moved from");
  CHECK_INVALID(model.predict(data.x), "moved from");
  CHECK_INVALID(model.coefficients(), "moved from");
  CHECK_INVALID(model.sample(engine), "moved from");
  CHECK_INVALID(lb::leave_one_out(model, data.x, data.y), "moved from");
  model = whole;
  CHECK(model_distance(model, whole, data.x) == 0);

  lb::Window<> window(3, whole.prior());
  CHECK_INVALID(lifetime_test::emptied(window, by_assignment).push(row, 1), "moved from");
  lb::Curve<> curve(lb::Polynomial(1, row.size()), whole);
  lb::Mixture<> mixture;
  mixture.add(curve);
  auto mixed = mixture.predict_one(row);
  auto mixed_batch = mixture.predict(data.x);
  CHECK_INVALID(lifetime_test::emptied(curve, by_assignment).predict(data.x), "moved from");
  CHECK_INVALID(lifetime_test::emptied(mixture, by_assignment).predict(data.x), "moved from");
  CHECK_INVALID(lifetime_test::emptied(mixed, by_assignment).quantile(0.5), "moved from");
  CHECK_INVALID(mixed.sample(engine), "moved from");
  CHECK(lifetime_test::emptied(mixed_batch, by_assignment).mean().size() == 0);
}

TEST_CASE("priors, bases and drawn functions are whole after a move") {
  const bool by_assignment = GENERATE(false, true);
  const auto [x, y] = six_points();
  auto prior = lb::Prior<>::ridge(2, 1, lb::InverseGamma(2, 3));
  lb::Basis basis = lb::Polynomial(2);
  const lb::Curve<> expected = lb::fit(basis, x, y, prior);
  CHECK(model_distance(lb::fit(lifetime_test::emptied(basis, by_assignment), x, y,
                               lifetime_test::emptied(prior, by_assignment)),
                       expected, x) == 0);
  std::mt19937 engine;
  auto function = expected.sample_function(engine);
  const VectorXd values = function.evaluate(x);
  CHECK(lifetime_test::emptied(function, by_assignment).evaluate(x) == values);

  auto batch = expected.predict(x);
  const auto take_scales = [&] { return std::move(batch).scale(); };
  CHECK(take_scales().size() == 6);
  CHECK_INVALID(batch[0], "less than 0");
}

TEST_CASE("no part of a temporary is returned by reference") {
  const auto [x, y] = six_points();
  const lb::Posterior<> model = lb::fit(x, y);
  STATIC_REQUIRE(std::is_object_v<decltype(model.noise_covariance().scatter())>);
  STATIC_REQUIRE(std::is_object_v<decltype(lb::fit(x, y).prior())>);
  STATIC_REQUIRE(std::is_object_v<decltype(small_prior().noise())>);
  STATIC_REQUIRE(std::is_object_v<decltype(small_prior().noise().scatter_root())>);
  STATIC_REQUIRE(std::is_object_v<decltype(std::declval<lb::Curve<>>().basis())>);
  STATIC_REQUIRE(std::is_object_v<decltype(std::declval<lb::Curve<>>().posterior())>);
  STATIC_REQUIRE(std::is_object_v<decltype(std::declval<lb::Curve<>>().prior())>);
  STATIC_REQUIRE(std::is_object_v<decltype(std::declval<lb::Window<>>().prior())>);
  STATIC_REQUIRE(std::is_object_v<decltype(std::declval<lb::Mixture<>>()[0])>);
  const auto& scatter = model.noise_covariance().scatter();
  CHECK(relative_error(scatter.value(), model.dof() * std::pow(model.noise_stddev(), 2)) < 1e-14);
}
