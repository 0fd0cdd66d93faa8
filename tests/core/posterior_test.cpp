#include "support/data.hpp"

TEST_CASE("every form of the same rows gives the same model") {
  using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Index rows = GENERATE(13, 1001);
  const Data data = Random(1).regression(rows, 5);
  const MatrixXd x = data.x.cast<float>().cast<double>();
  const VectorXd& y = data.y;
  const lb::Posterior<> expected = lb::fit(x, y);
  const VectorXd scales = expected.predict(x).scale();
  const auto check = [&](const auto& form) {
    CHECK(model_distance(lb::fit(form, y), expected, x) < 1e-14);
    CHECK(relative_error(expected.predict(form).scale(), scales) < 1e-14);
    CHECK(relative_error(expected.predict_one(form.row(3)).scale(), scales[3]) < 1e-14);
  };

  MatrixXd spaced = MatrixXd::Constant(2 * rows, 15, not_a_number);
  Eigen::Map<MatrixXd, 0, Eigen::Stride<Eigen::Dynamic, 2>> strided(spaced.data() + 1, rows, 5,
                                                                    {6 * rows, 2});
  strided = x;
  MatrixXd framed = MatrixXd::Constant(rows + 3, 9, not_a_number);
  framed.block(1, 2, rows, 5) = x;
  const MatrixXd transposed = x.transpose();
  check(RowMajor(x));
  check(strided);
  check(framed.block(1, 2, rows, 5));
  check(transposed.transpose());
  check(Eigen::MatrixXf(x.cast<float>()));
  check(2 * x.array() / 2);
  check(x * MatrixXd::Identity(5, 5));
  CHECK(model_distance(lb::fit(x, y.transpose()), expected, x) < 1e-14);
}

TEST_CASE("a vector is one input, and a single row is one observation") {
  const auto [x, y] = six_points();
  const Eigen::RowVectorXd row = x.transpose();
  const lb::Posterior<> model = lb::fit(row, y);
  CHECK(model_distance(model, lb::fit(x, y), x) == 0);
  CHECK(model.predict(row).scale() == model.predict(x).scale());

  const Data wider = Random(2).regression(9, 3);
  const lb::Posterior<> other = lb::fit(wider.x, wider.y);
  CHECK(other.predict(wider.x.row(4)).size() == 1);
  CHECK(other.predict_one(wider.x.row(4)).scale() ==
        other.predict_one(VectorXd(wider.x.row(4))).scale());
}

TEST_CASE("a prediction's variance splits into noise and coefficients") {
  const auto [x, y] = Random(3).regression(12, 2);
  const lb::Posterior<> model = lb::fit(x, y);
  const VectorXd w = Random(4).weights(12);
  const auto batch = model.predict(x, lb::precision_weights(w));
  const VectorXd noise = model.noise_variance().mean() / w.array();
  CHECK(relative_error(batch.noise_variance(), noise) < 1e-13);
  CHECK(relative_error(batch.coefficient_variance(), model.latent(x).variance()) < 1e-13);
  CHECK(relative_error(batch.variance(), noise + model.latent(x).variance()) < 1e-13);
  CHECK(relative_error(batch.noise_share() + batch.coefficient_share(), VectorXd::Ones(12)) <
        1e-15);
  CHECK(relative_error(model.predict(x).coefficient_variance(), model.latent(x).variance()) <
        1e-13);

  const auto one = model.predict_one(x.row(5), lb::precision_weights(w[5]));
  CHECK(relative_error(one.noise_variance(), noise[5]) < 1e-13);
  CHECK(relative_error(one.coefficient_variance(), model.latent_one(x.row(5)).variance()) < 1e-13);
  CHECK(relative_error(model.predict_joint(x, lb::precision_weights(w)).marginals().scale(),
                       batch.scale()) < 1e-13);
}

TEST_CASE("a joint density is the evidence that its rows would add") {
  const auto [x, y] = Random(5).regression(20, 3);
  lb::Posterior<> model = lb::fit(x.topRows(12), y.head(12), lb::Prior<>::flat(3));
  const double expected =
      model.log_evidence() + model.predict_joint(x.bottomRows(8)).log_pdf(y.tail(8));
  model.update(x.bottomRows(8), y.tail(8));
  CHECK(relative_error(model.log_evidence(), expected) < 1e-13);
}

TEST_CASE("known noise gives normal predictions and a point mass for the noise") {
  const auto [x, y] = six_points();
  const lb::Posterior<> model = lb::fit(x, y, lb::Prior<>::flat(1, lb::KnownNoise(4)));
  const auto t = model.predict_one(3.5);
  CHECK(t.dof() == infinity);
  CHECK(relative_error(t.variance(), 4 * 7.0 / 6) < 1e-14);
  CHECK(relative_error(t.quantile(0.975) - t.mean(), 1.959963984540054 * t.stddev()) < 1e-14);
  CHECK(model.noise_stddev() == 2);
  CHECK(model.noise_variance().mean() == 4);
  CHECK(model.noise_variance().interval(0.9).upper == 4);
}

TEST_CASE("an improper posterior says what is missing") {
  const Data data = Random(6).regression(4, 2);
  lb::Posterior<> model(lb::Prior<>::flat(2));
  for (Index i = 0; i < 4; ++i) {
    CHECK_FALSE(model.is_proper());
    CHECK_IMPROPER(model.predict(data.x), "at least 4", "has seen " + std::to_string(i));
    CHECK_IMPROPER(model.log_evidence(), "too few rows");
    model.update_one(data.x.row(i), data.y[i]);
  }
  CHECK(model.is_proper());
  CHECK(model.dof() == 1);

  lb::Posterior<> ridge(lb::Prior<>::ridge(2, 1, lb::KnownNoise(1)));
  CHECK_IMPROPER(ridge.predict_one(data.x.row(0)), "at least 1");
  ridge.update_one(data.x.row(0), 7);
  CHECK(ridge.predict_one(data.x.row(0)).location() == 7);
}

TEST_CASE("predictions refuse bad rows") {
  const Data data = Random(7).regression(400, 3);
  const lb::Posterior<> model = lb::fit(data.x, data.y);
  MatrixXd broken = data.x;
  broken(399, 2) = GENERATE(as<double>(), not_a_number, infinity, 1e300);
  CHECK_INVALID(model.predict(broken), "row 399", "column 2");
  CHECK_INVALID(model.latent_joint(broken), "row 399", "column 2");
  CHECK_INVALID(model.predict_one(broken.row(399)), "column 2");
  CHECK_INVALID(model.predict(data.x.leftCols(2)), "X", "2 columns");
  CHECK_INVALID(model.predict_one(1.0), "3 values");
  CHECK_INVALID(model.predict(data.x, lb::precision_weights(0)), "positive", "row 0");
  CHECK_INVALID(model.predict_one(data.x.row(0), lb::precision_weights(-1)), "positive");
}

TEST_CASE("each of many outputs has the coefficients that it has alone") {
  using Many = lb::Prior<double, Eigen::Dynamic, Eigen::Dynamic>;
  Random random(8);
  const Index rows = GENERATE(20, 700);
  const MatrixXd x = random.normal(rows, 5);
  const MatrixXd y = x * random.normal(5, 3) + random.normal(rows, 3) * random.normal(3, 3);
  const auto many = lb::fit(x, y, Many::ridge(5, 2));
  CHECK(many.dof() == static_cast<double>(rows - 3));
  const double dof_ratio = std::sqrt(many.dof() / static_cast<double>(rows - 1));
  for (Index k = 0; k < 3; ++k) {
    const lb::Posterior<> one = lb::fit(x, y.col(k), lb::Prior<>::ridge(5, 2));
    CHECK(relative_error(many.coefficients().location().col(k), one.coefficients().location()) <
          1e-12);
    CHECK(relative_error(many.coefficients().marginal(2, k).scale() * dof_ratio,
                         one.coefficients().marginal(2).scale()) < 1e-12);
    CHECK(relative_error(many.coefficients().column(k).marginals().scale() * dof_ratio,
                         one.coefficients().marginals().scale()) < 1e-12);
    CHECK(relative_error(many.latent(x).marginal(k).scale() * dof_ratio, one.latent(x).scale()) <
          1e-12);
    CHECK(relative_error(many.noise_stddev()[k] * dof_ratio, one.noise_stddev()) < 1e-12);
    CHECK(relative_error(many.noise_variance(k).scale(), one.noise_variance().scale()) < 1e-12);
  }
  const auto single = lb::fit(x, y.leftCols(1));
  CHECK(relative_error(single.predict(x).marginal(0).scale(),
                       lb::fit(x, y.col(0)).predict(x).scale()) < 1e-13);
}

TEST_CASE("with many outputs too, the evidence is the sum of one-step log densities") {
  Random random(9);
  const lb::NoisePrior noise = GENERATE(true, false)
                                   ? lb::NoisePrior(lb::KnownNoise(2))
                                   : lb::InverseWishart(3.5, random.positive_definite(2));
  lb::Posterior<double, 3, 2> model({random.normal(4, 2), random.positive_definite(4), noise});
  double sum = 0;
  for (Index i = 0; i < 15; ++i) {
    const Eigen::Vector3d x = random.normal(3);
    const Eigen::Vector2d y = random.normal(2);
    sum += model.predict_one(x, lb::precision_weights(3)).log_pdf(y);
    model.update_one(x, y, lb::precision_weights(3));
  }
  CHECK(relative_error(model.log_evidence(), sum) < 1e-12);
}

TEST_CASE("after precision weights far from 1, a new observation needs its own") {
  const Data data = six_points();
  const auto fit = [&](double weight) {
    return lb::fit(data.x, data.y, lb::precision_weights(weight));
  };
  const double weight = GENERATE(0.005, 400.0);
  const lb::Posterior<> model = fit(weight);
  lb::Mixture<> mixture;
  mixture.add(model);
  std::mt19937 engine;
  const auto first = [](const VectorXd& y) { return y[0]; };
  CHECK_INVALID(model.predict_one(3), "precision_weights", "latent");
  CHECK_INVALID(model.predict(data.x), "precision_weights");
  CHECK_INVALID(model.predict_joint(data.x), "precision_weights");
  CHECK_INVALID(mixture.predict_one(3), "precision_weights");
  CHECK_INVALID(lb::predictive_check(model, data.x, data.y, first, engine), "precision_weights");
  CHECK(relative_error(model.predict_one(3, lb::precision_weights(weight)).scale(),
                       fit(1).predict_one(3).scale()) < 1e-10);
  CHECK(relative_error(model.latent_one(3).scale(), fit(1).latent_one(3).scale()) < 1e-10);
  CHECK(fit(0.01).predict_one(3).scale() < fit(100).predict_one(3).scale());
  CHECK(lb::fit(data.x, data.y, lb::count_weights(1e4)).predict_one(3).scale() > 0);
}

TEMPLATE_TEST_CASE_SIG("single rows of a fixed size give the model of any size", "",
                       ((int Inputs), Inputs), 3, 9) {
  auto [x, y] = Random(Inputs).regression(200, Inputs);
  x.array() += 1e3;
  x(60, Inputs - 1) = 1e6;  // Its first panels take short steps, and the last cannot.
  y[90] = 1e6;
  VectorXd w = Random(1).weights(200);
  w[70] = 0;
  w[120] = 1e4;
  const lb::Intercept intercept = GENERATE(lb::Intercept::yes, lb::Intercept::no);
  on_every_path([&] {
    lb::Posterior<double, Inputs> fixed(lb::Prior<double, Inputs>::flat(Inputs, intercept));
    for (Index i = 0; i < 200; ++i) {
      if (i == 2) {
        CHECK_IMPROPER(fixed.predict_one(x.row(0)), "");
      }
      fixed.update_one(x.row(i), y[i], lb::precision_weights(w[i]));
    }
    const auto any = lb::fit(x, y, lb::Prior<>::flat(Inputs, intercept), lb::precision_weights(w));
    CHECK(fixed.count() == 199);
    CHECK(relative_error(fixed.log_evidence(), any.log_evidence()) < 1e-12);
    CHECK(relative_error(fixed.predict_one(x.row(7)).location(),
                         any.predict_one(x.row(7)).location()) < 1e-10);
    CHECK(relative_error(fixed.latent_one(x.row(7)).scale(), any.latent_one(x.row(7)).scale()) <
          1e-10);

    const double evidence = fixed.log_evidence();
    VectorXd bad = x.row(0);
    CHECK_INVALID(fixed.update_one(bad, not_a_number), "y must be finite");
    CHECK(fixed.try_update_one(bad.head(2), 1) == lb::Status::wrong_size);
    bad[Inputs - 1] = 1e131;
    CHECK(fixed.try_update_one(bad, 1) == lb::Status::bad_value);
    CHECK_INVALID(fixed.predict_one(bad), "overflow");
    CHECK(fixed.log_evidence() == evidence);
  });
}
