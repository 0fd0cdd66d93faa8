#include "support/data.hpp"

namespace diagnostics_test {

/// Compares with one refit for each row.
template <class Wrap>
void check_against_refits(const Data& data, const lb::Prior<>& prior, const VectorXd& w, Wrap wrap,
                          bool counts, double tolerance) {
  const lb::Posterior<> model = lb::fit(data.x, data.y, prior, wrap(w));
  const auto loo = lb::leave_one_out(model, data.x, data.y, wrap(w));
  REQUIRE(std::ssize(loo.rows) == (w.array() > 0).count());
  double score = 0;
  Index entry = 0;
  for (const Index row : loo.rows) {
    const double left_out = counts ? 1 : w[row];
    VectorXd rest = w;
    rest[row] -= left_out;
    const auto weight = lb::precision_weights(left_out);
    const auto expected =
        lb::fit(data.x, data.y, prior, wrap(rest)).predict_one(data.x.row(row), weight);
    const auto actual = loo.predictive[entry];
    CHECK(std::abs(actual.location() - expected.location()) < tolerance * expected.scale());
    CHECK(relative_error(actual.scale(), expected.scale()) < tolerance);
    CHECK(actual.dof() == expected.dof());
    CHECK(relative_error(loo.leverage[entry],
                         model.predict_one(data.x.row(row), weight).leverage()) < 1e-10);
    score += (counts ? w[row] : 1) * expected.log_pdf(data.y[row]);
    ++entry;
  }
  CHECK(relative_error(loo.log_score(), score) < tolerance);
}

inline auto as_precisions(const VectorXd& w) { return lb::precision_weights(w); }
inline auto as_counts(const VectorXd& w) { return lb::count_weights(w); }

}  // namespace diagnostics_test

TEST_CASE("leave-one-out equals n refits") {
  using namespace diagnostics_test;  // NOLINT(google-build-using-namespace)
  Random random(GENERATE(range(0, 3)));
  Data data = random.regression(GENERATE(9, 300), 3);
  const auto prior = GENERATE(lb::Prior<>::flat(3), lb::Prior<>::ridge(3, 2, lb::KnownNoise(0.5)),
                              lb::Prior<>::ridge(3, 2, lb::InverseGamma(2, 3), lb::Intercept::no),
                              lb::Prior<>::diagonal(VectorXd{{1, infinity, 0.1}}));
  VectorXd w = random.weights(data.y.size());
  w[2] = 0;
  data.x(2, 0) = not_a_number;
  check_against_refits(data, prior, w, as_precisions, false, 1e-10);
  check_against_refits(data, prior, w.array().ceil(), as_counts, true, 1e-10);
}

TEST_CASE("leave-one-out keeps its digits where one row dominates") {
  using namespace diagnostics_test;  // NOLINT(google-build-using-namespace)
  Data data = Random(1).regression(20, 3);
  data.x(4, 1) = 1e9;
  data.y[11] = 1e10;
  check_against_refits(data, lb::Prior<>::flat(3), VectorXd::Ones(20), as_precisions, false, 1e-5);
  check_against_refits(Random(2).regression(12, 40), lb::Prior<>::ridge(40, 1e-12),
                       VectorXd::Ones(12), as_counts, true, 1e-8);
}

TEST_CASE("leave-one-out says why it cannot run") {
  const auto [x, y] = six_points();
  const lb::Posterior<> model = lb::fit(x, y);
  CHECK_INVALID(lb::leave_one_out(model, x.topRows(5), y.head(5)), "has seen 6");
  VectorXd damaged = y;
  damaged[3] = not_a_number;
  CHECK_INVALID(lb::leave_one_out(model, x, damaged), "y must be finite", "row 3");
  const VectorXd w{{0.5, 1.5, 1, 1, 1, 1}};
  CHECK_INVALID(lb::leave_one_out(model, x, y, lb::count_weights(w)), "at least 1", "row 0");
  const VectorXd lone{{0, 0, 1, 0, 0, 0}};
  CHECK_IMPROPER(lb::leave_one_out(lb::fit(lone, y, lb::Prior<>::flat(1)), lone, y), "row 2 alone");
}

TEST_CASE("leave-one-out notices when the model's weights are left out") {
  const Data data = six_points();
  const lb::Posterior<> model =
      lb::fit(data.x, data.y, lb::precision_weights(Random(1).weights(6)));
  CHECK_INVALID(lb::leave_one_out(model, data.x, data.y), "weights");
}

TEST_CASE("leverages add up to the number of coefficients") {
  const auto [x, y] = Random(3).regression(50, 4);
  CHECK(relative_error(lb::fit(x, y, lb::Prior<>::flat(4)).predict(x).leverage().sum(), 5) < 1e-12);
}

TEST_CASE("a calibration curve counts how often central intervals hold") {
  Random random(4);
  const auto [x, y] = random.regression(4000, 2);
  const lb::Posterior<> model = lb::fit(x.topRows(2000), y.head(2000));
  const auto held_out = model.predict(x.bottomRows(2000));
  const VectorXd seen = y.tail(2000);
  const lb::CalibrationCurve curve = lb::calibration_curve(held_out, seen);
  const auto [lower, upper] = held_out.interval(curve.nominal[16]);
  const Index inside = (lower.array() <= seen.array() && seen.array() <= upper.array()).count();
  CHECK(curve.observed[16] == static_cast<double>(inside) / 2000);
  CHECK(curve.worst_gap() < 0.04);
  CHECK(lb::leave_one_out(model, x.topRows(2000), y.head(2000)).calibration_curve().worst_gap() <
        0.04);
  CHECK(lb::calibration_curve(held_out, seen + 2 * random.normal(2000)).worst_gap() > 0.25);

  const VectorXd fours = VectorXd::Constant(3, 4);
  CHECK(lb::pit(lb::fit(x.topRows(3), fours).predict(x.topRows(3)), VectorXd{{3, 4, 5}}) ==
        VectorXd{{0, 0.5, 1}});
  CHECK_INVALID(lb::calibration_curve(VectorXd::Constant(2, 1.5)), "PIT", "[0, 1]");
  CHECK_INVALID(lb::calibration_curve(VectorXd()), "at least one");
}

TEST_CASE("a predictive check exposes curvature, and passes a true line") {
  const VectorXd x = VectorXd::LinSpaced(60, -1, 1);
  const VectorXd bend = x.array().square() - x.array().square().mean();
  const auto curvature = [&](const VectorXd& y) { return y.dot(bend); };
  const auto misfit = [](const VectorXd& y, const VectorXd& line) { return (y - line).norm(); };
  std::mt19937 engine(1);
  double mean_p = 0;
  for (Index seed = 0; seed < 40; ++seed) {
    const VectorXd y = x + 0.2 * Random(seed).normal(60);
    mean_p += lb::predictive_check(lb::fit(x, y), x, y, curvature, engine, 100).p_value() / 40;
  }
  CHECK(std::abs(mean_p - 0.5) < 0.15);

  const VectorXd y = x + bend + 0.2 * Random(0).normal(60);
  CHECK(lb::predictive_check(lb::fit(x, y), x, y, curvature, engine).p_value() < 0.005);
  const lb::Posterior<> too_sure = lb::fit(x, y, lb::Prior<>::flat(1, lb::KnownNoise(0.01)));
  CHECK(lb::predictive_check(too_sure, x, y, misfit, engine).p_value() == 0);
  CHECK(lb::predictive_check(too_sure, x, y, misfit, engine, 50, lb::precision_weights(0.01))
            .p_value() == 1);
  CHECK_INVALID(lb::predictive_check(too_sure, x, y.head(3), misfit, engine), "y must", "60");
}

TEST_CASE("leave-one-out refuses other rows of the same length") {
  Random random(GENERATE(range(0, 4)));
  const auto [rows, inputs] = GENERATE(table<Index, Index>({{8, 2}, {5000, 6}, {10, 260}}));
  const Data data = random.regression(rows, inputs, GENERATE(1.0, 0.0));
  const Index width = inputs;
  const lb::Prior<> informed(random.normal(width + 1), random.positive_definite(width + 1),
                             lb::InverseGamma(2, 3));
  for (const lb::Posterior<>& model :
       {lb::fit(data.x, data.y), lb::fit(data.x, data.y, informed)}) {
    const std::vector<Index> order = random.order(rows);
    const MatrixXd shuffled = data.x(order, Eigen::seqN(0, width));
    CHECK(lb::leave_one_out(model, shuffled, VectorXd(data.y(order))).rows.size() == order.size());
    CHECK_INVALID(lb::leave_one_out(model, shuffled, data.y), "values differ");
    Data changed = data;
    changed.x(3, 1) += 1;
    changed.y[3] += 1;
    CHECK_INVALID(lb::leave_one_out(model, changed.x, data.y), "values differ");
    CHECK_INVALID(lb::leave_one_out(model, data.x, changed.y), "values differ");
  }
}
