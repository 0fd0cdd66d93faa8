// Laws that hold for any data, over each scalar type and both kinds of size.

#include <type_traits>

#include "support/data.hpp"
#include "support/oracle.hpp"

namespace laws {

constexpr Index seeds = 12;

template <class ScalarType, int Inputs>
struct Kind {
  using Scalar = ScalarType;
  using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Inputs>;
  using Vector = Eigen::VectorX<Scalar>;
  using Summary = lb::Summary<Scalar, Inputs>;
  using Prior = lb::Prior<Scalar, Inputs>;
  using Posterior = lb::Posterior<Scalar, Inputs>;

  static constexpr double tolerance = std::is_same_v<Scalar, float> ? 1e-6 : 1e-11;

  /// A random problem. Odd seeds have enough rows for the Gram route.
  explicit Kind(Index seed)
      : random(seed),
        inputs(Inputs == Eigen::Dynamic ? random.between(1, 14) : Inputs),
        rows(seed % 2 == 0 ? random.between(2, 40) : random.between(500, 900)),
        mean(random.normal(inputs + 1)),
        precision(random.positive_definite(inputs + 1)) {
    const Data data = random.regression(rows, inputs);
    x = data.x.cast<Scalar>();
    y = data.y.cast<Scalar>();
    weights = random.weights(rows).cast<Scalar>();
    points = (3 * random.normal(7, inputs)).cast<Scalar>();
  }

  [[nodiscard]] Prior prior() const { return {mean, precision, lb::InverseGamma(2, 3)}; }
  [[nodiscard]] MatrixXd design() const { return with_ones(x.template cast<double>()); }
  [[nodiscard]] MatrixXd where() const { return points.template cast<double>(); }

  Random random;
  Index inputs;
  Index rows;
  VectorXd mean;
  MatrixXd precision;
  Matrix x;
  Vector y;
  Vector weights;
  Matrix points;
};

using Kinds = std::tuple<Kind<double, Eigen::Dynamic>, Kind<float, Eigen::Dynamic>, Kind<double, 3>,
                         Kind<float, 3>>;

}  // namespace laws

TEMPLATE_LIST_TEST_CASE("one batch equals row by row equals merged shards", "", laws::Kinds) {
  const Index seed = GENERATE(range(Index{0}, laws::seeds));
  TestType c(seed);
  const auto batch = lb::fit(c.x, c.y, c.prior(), lb::precision_weights(c.weights));

  typename TestType::Posterior online(c.prior());
  typename TestType::Summary by_row(c.inputs);
  for (const Index i : c.random.order(c.rows)) {
    online.update_one(c.x.row(i), c.y[i], lb::precision_weights(c.weights[i]));
    by_row.add_one(c.x.row(i), c.y[i], lb::precision_weights(c.weights[i]));
  }

  typename TestType::Summary merged(c.inputs);
  typename TestType::Posterior in_pieces(c.prior());
  for (Index first = 0, size = 0; first < c.rows; first += size) {
    size = std::min(c.random.between(0, c.rows), c.rows - first);
    const auto weights = lb::precision_weights(c.weights.segment(first, size));
    typename TestType::Summary shard(c.inputs);
    shard.add(c.x.middleRows(first, size), c.y.segment(first, size), weights);
    merged.merge(shard);
    in_pieces.update(c.x.middleRows(first, size), c.y.segment(first, size), weights);
  }

  CHECK(model_distance(online, batch, c.where()) < c.tolerance);
  CHECK(model_distance(in_pieces, batch, c.where()) < c.tolerance);
  CHECK(model_distance(lb::fit(by_row, c.prior()), batch, c.where()) < c.tolerance);
  CHECK(model_distance(lb::fit(merged, c.prior()), batch, c.where()) < c.tolerance);
  CHECK(model_distance(lb::fit(merged), lb::fit(by_row), c.where()) < 10 * c.tolerance);
}

TEMPLATE_LIST_TEST_CASE("the evidence is the sum of one-step log densities", "", laws::Kinds) {
  const Index seed = GENERATE(range(Index{0}, laws::seeds));
  const TestType c(seed);
  const lb::NoisePrior noise =
      seed % 3 == 0 ? lb::NoisePrior(lb::KnownNoise(1.5)) : lb::InverseGamma(2, 3);
  typename TestType::Posterior model({c.mean, c.precision, noise});
  double sum = 0;
  for (Index i = 0; i < c.rows; ++i) {
    const auto weight = lb::precision_weights(c.weights[i]);
    sum += model.predict_one(c.x.row(i), weight).log_pdf(c.y[i]);
    model.update_one(c.x.row(i), c.y[i], weight);
  }
  CHECK(relative_error(model.log_evidence(), sum) < c.tolerance);
}

TEMPLATE_LIST_TEST_CASE("the posterior mean is the ridge solution", "", laws::Kinds) {
  const Index seed = GENERATE(range(Index{0}, laws::seeds));
  const TestType c(seed);
  const Oracle ridge(c.design(), c.y.template cast<double>(), VectorXd::Ones(c.rows),
                     oracle_ridge(VectorXd::Constant(c.inputs, 2.5)));
  const auto coefficients = lb::fit(c.x, c.y, TestType::Prior::ridge(c.inputs, 2.5)).coefficients();
  CHECK(relative_error(coefficients.location(), ridge.coefficients()) < c.tolerance);
  CHECK(relative_error(coefficients.scale_matrix(), ridge.scale_matrix()) < c.tolerance);
  CHECK(coefficients.dof() == static_cast<double>(c.rows - 1));
}

TEMPLATE_LIST_TEST_CASE("the joint predictive is a linear-kernel Gaussian process", "",
                        laws::Kinds) {
  const Index seed = GENERATE(range(Index{0}, laws::seeds, Index{2}));
  const TestType c(seed);
  const MatrixXd train = c.design();
  const MatrixXd test = with_ones(c.where());
  const MatrixXd covariance =
      c.precision.llt().solve(MatrixXd::Identity(c.inputs + 1, c.inputs + 1));
  const MatrixXd cross = test * covariance * train.transpose();
  const MatrixXd kernel =
      train * covariance * train.transpose() + MatrixXd::Identity(c.rows, c.rows);
  const MatrixXd gain = kernel.llt().solve(MatrixXd(cross.transpose())).transpose();
  const VectorXd mean = test * c.mean + gain * (c.y.template cast<double>() - train * c.mean);
  const MatrixXd spread = 0.7 * (test * covariance * test.transpose() - gain * cross.transpose());

  const auto model =
      lb::fit(c.x, c.y, typename TestType::Prior(c.mean, c.precision, lb::KnownNoise(0.7)));
  CHECK(relative_error(model.latent_joint(c.points).location(), mean) < c.tolerance);
  CHECK(relative_error(model.latent_joint(c.points).covariance(), spread) < c.tolerance);
  CHECK(relative_error(model.predict_joint(c.points).covariance(),
                       spread + 0.7 * MatrixXd::Identity(7, 7)) < c.tolerance);
}

TEMPLATE_LIST_TEST_CASE("units and origins change nothing else", "", laws::Kinds) {
  using Scalar = typename TestType::Scalar;
  const Index seed = GENERATE(range(Index{0}, laws::seeds));
  TestType c(seed);
  const VectorXd units = (6 * c.random.normal(c.inputs)).array().exp();
  const VectorXd origins = 3 * c.random.normal(c.inputs);
  const double y_unit = -std::exp(6 * c.random.normal(1)(0));
  const auto convert = [&](const MatrixXd& x) -> typename TestType::Matrix {
    return ((x.rowwise() + origins.transpose()) * units.asDiagonal()).cast<Scalar>();
  };
  const auto fit = [&](const typename TestType::Matrix& x, const typename TestType::Vector& y) {
    typename TestType::Summary summary(c.inputs);
    summary.add(x, y);
    return lb::fit(summary);
  };
  const auto plain = fit(c.x, c.y).predict(c.points);
  const VectorXd y = (c.y.template cast<double>().array() + 5) * y_unit;
  const auto converted =
      fit(convert(c.x.template cast<double>()), y.cast<Scalar>()).predict(convert(c.where()));

  // Converting rounds the data, which in float is the larger error.
  const VectorXd locations = converted.location().template cast<double>().array() / y_unit - 5;
  CHECK(relative_error(locations, plain.location()) < 30 * c.tolerance);
  CHECK(relative_error(converted.scale().template cast<double>() / -y_unit, plain.scale()) <
        30 * c.tolerance);
}
