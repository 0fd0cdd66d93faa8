#include <fstream>
#include <sstream>

#include "support/bytes.hpp"
#include "support/data.hpp"
#include "support/saved_models.hpp"

namespace serialize_test {

template <class Model = lb::Summary<>>
bool is_refused(const std::string& bytes, const std::vector<std::string>& words) {
  return fails_with<lb::IoError>([&] { return load_from<Model>(bytes); }, words);
}

/// Runs every model on, and returns what each then says.
inline VectorXd carry_on(saved_models::All& all) {
  const auto [x, y] = Random(1).regression(600, 2);
  all.summary.add(x, y);
  const MatrixXd within = 1.8 * (1 + x.array().tanh());
  all.curve.update(within, y);
  for (Index row = 0; row < 30; ++row) {
    all.summary.add_one(x.row(row), y[row]);
    all.posterior.forget(0.75);
    all.posterior.update_one(x.row(row), y[row]);
    all.curve.update_one(within.row(row), y[row]);
  }
  const double before_turning = all.window.posterior().log_evidence();
  for (Index row = 0; row < 20; ++row) {
    all.window.push(x.row(row), y[row]);
  }
  const VectorXd wide_row = Random(2).normal(256);
  const double still_wide = all.wide_posterior.predict_one(wide_row).scale();
  all.wide_summary.add_one(wide_row, 1);
  all.wide_posterior.update_one(wide_row, 1);
  all.float_window.push(1, 2);
  return VectorXd{{still_wide, lb::fit(all.wide_summary).log_evidence(),
                   all.wide_posterior.log_evidence(), all.float_window.posterior().log_evidence(),
                   lb::fit(all.summary).log_evidence(), lb::fit(y, x, all.prior).log_evidence(),
                   all.posterior.log_evidence(), before_turning,
                   all.window.posterior().log_evidence(), all.curve.log_evidence(),
                   all.curve.coefficients().location()[1]}};
}

}  // namespace serialize_test

TEST_CASE("a loaded model continues bit for bit") {
  saved_models::All original = saved_models::make();
  std::stringstream stream;
  original.save(stream);
  saved_models::All loaded = saved_models::load(stream);
  CHECK(serialize_test::carry_on(loaded) == serialize_test::carry_on(original));
  std::ostringstream first;
  std::ostringstream second;
  original.save(first);
  loaded.save(second);
  CHECK(first.str() == second.str());
}

TEST_CASE("models of every format version still open, whole") {
  const int version = GENERATE(1, 2);
  const std::string folder = LINBAYES_TESTS_DIR "/io/version_" + std::to_string(version) + "/";
  std::stringstream stream;
  for (const std::string name : {"summary", "prior", "posterior", "window", "curve", "wide_summary",
                                 "wide_posterior", "float_window"}) {
    stream << std::ifstream((folder + name).append(".bin"), std::ios::binary).rdbuf();
  }
  saved_models::All loaded = saved_models::load(stream);
  saved_models::All fresh = saved_models::make();
  if (version == 1) {
    // Tuned models keep the priors, and so the evidences, that they were saved with.
    CHECK(relative_error(loaded.curve.log_evidence(), -66.8222758426916) < 1e-12);
    CHECK(relative_error(loaded.wide_posterior.log_evidence(), -5.0280270761056) < 1e-12);
    const MatrixXd data = saved_models::rows(40, 3);
    const VectorXd y = data.rowwise().sum();
    // Within its range, the curve predicts as that version did. Rows far beyond would spoil it.
    const auto predicted = loaded.curve.predict_one(Eigen::Vector2d(1.3, 2.9));
    CHECK(relative_error(predicted.location(), 5.50007006818232) < 1e-12);
    CHECK(relative_error(predicted.scale(), 1.13758479459153) < 1e-12);
    CHECK_INVALID(loaded.curve.update_one(Eigen::Vector2d(1, 9), 0), "beyond the range");
    fresh.curve = lb::fit(loaded.curve.basis(), data.leftCols(2), y, loaded.curve.prior());
    fresh.wide_posterior =
        lb::fit(saved_models::wide_rows(), y.head(4), loaded.wide_posterior.prior());
  }
  CHECK(relative_error(
            serialize_test::carry_on(loaded).cwiseQuotient(serialize_test::carry_on(fresh)),
            VectorXd::Ones(11)) < 1e-9);

  // Version 1 did not record that its data were floats.
  const auto errors_of = [](const saved_models::All& all) {
    return VectorXd{{inside(all.wide_summary).held->given_errors[7],
                     inside(all.float_window.summary()).factored.factor.given_errors()[1]}};
  };
  CHECK(relative_error(errors_of(loaded).cwiseQuotient(errors_of(fresh)), VectorXd::Ones(2)) <
        1e-9);
}

TEST_CASE("a curve of terms opens, whole") {
  std::ifstream file(LINBAYES_TESTS_DIR "/io/version_2/terms.bin", std::ios::binary);
  auto loaded = lb::load<lb::Curve<>>(file);
  lb::Curve<> fresh = saved_models::make_terms();
  const MatrixXd x{{-2, 4}, {1, 2}, {9, 0}};
  loaded.update(x, Eigen::Vector3d(1, 2, 3));
  fresh.update(x, Eigen::Vector3d(1, 2, 3));
  CHECK(model_distance(loaded, fresh, x) < 1e-9);
  CHECK(relative_error(loaded.coefficients().location(), fresh.coefficients().location()) < 1e-9);
}

TEST_CASE("wide, sparse, selected and dormant posteriors open, whole") {
  std::ifstream file(LINBAYES_TESTS_DIR "/io/version_2/states.bin", std::ios::binary);
  for (lb::Posterior<>& fresh : saved_models::make_states()) {
    auto loaded = lb::load<lb::Posterior<>>(file);
    const MatrixXd x = Random(1).normal(3, fresh.inputs());
    CHECK(is_wide(loaded) == (fresh.inputs() > 3));
    CHECK(model_distance(loaded, fresh, x) < 1e-9);
    loaded.update(x, Eigen::Vector3d(1, 2, 3));
    fresh.update(x, Eigen::Vector3d(1, 2, 3));
    CHECK(model_distance(loaded, fresh, x) < 1e-9);
  }
  const auto fresh = saved_models::make_wide_outputs();
  const auto loaded = lb::load<std::remove_const_t<decltype(fresh)>>(file);
  const VectorXd x = Random(1).normal(256);
  CHECK(relative_error(loaded.predict_one(x).location(), fresh.predict_one(x).location()) < 1e-9);
  CHECK(relative_error(loaded.predict_one(x).scale_matrix(), fresh.predict_one(x).scale_matrix()) <
        1e-9);
}

TEST_CASE("improper models, and fixed sizes as dynamic ones, are saved too") {
  lb::Posterior<double, 2> fixed(lb::Prior<double, 2>::flat(2));
  fixed.update_one(Eigen::Vector2d(1, 2), 3);
  const auto dynamic = load_from<lb::Posterior<>>(bytes_of(fixed));
  CHECK_FALSE(dynamic.is_proper());
  CHECK(bytes_of(dynamic) == bytes_of(fixed));
}

TEST_CASE("the checksum is the CRC-32 at every length") {
  std::mt19937_64 engine(1);
  std::vector<lb::detail::Word> words;
  std::uint32_t state = 0xFFFFFFFF;
  int wrong = 0;
  while (words.size() < 1400) {
    wrong += lb::detail::checksum_of(words) == ~state ? 0 : 1;
    words.push_back(engine());
    for (unsigned bit = 0; bit < 64; ++bit) {
      state = state >> 1U ^ (((state ^ words.back() >> bit) & 1U) != 0 ? 0xEDB88320U : 0);
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a damaged saved model is refused, with the cause") {
  using serialize_test::is_refused;
  const std::string good = bytes_of(saved_models::make().summary);
  for (std::size_t at = 0; at < good.size(); ++at) {
    CHECK(is_refused(good.substr(0, at), {"cut short"}));
    std::string changed = good;
    changed[at] ^= 0x10;
    CHECK(is_refused(changed, {at < 8 ? "not a saved model" : at < 16 ? "version" : "checksum"}));
  }
  CHECK(is_refused<lb::Posterior<>>(good, {"another type", "Summary<double>"}));
  CHECK(is_refused<lb::Summary<float>>(good, {"another type"}));
  CHECK(is_refused<lb::Summary<double, 3>>(good, {"2 inputs"}));

  std::ostringstream newer;
  lb::detail::write_checked(
      newer,
      std::vector{lb::detail::magic_word, lb::detail::format_version + 1, lb::detail::Word{0}});
  CHECK(is_refused(newer.str(), {"newer release"}));
  std::ifstream unopened("");
  CHECK(
      fails_with<lb::IoError>([&] { return lb::load<lb::Summary<>>(unopened); }, {"did not open"}));

  // Sizes that lie, under checksums that hold.
  std::ostringstream endless;
  lb::detail::write_checked(endless, std::vector{lb::detail::magic_word, lb::detail::format_version,
                                                 ~lb::detail::Word{0}});
  CHECK(is_refused(endless.str() + good, {"cut short"}));
  std::ostringstream wide;
  lb::detail::write_envelope(wide, std::vector<lb::detail::Word>{0, 0, lb::most_inputs, 1, 0, 0});
  CHECK(is_refused(wide.str(), {"stated size"}));
}

TEST_CASE("a save that cannot finish is an error") {
  std::ofstream unopened;
  CHECK(
      fails_with<lb::IoError>([&] { lb::save(unopened, lb::Summary<>(1)); }, {"could not write"}));

  struct FullDisk : std::stringbuf {
   protected:
    int sync() override { return -1; }
  } disk;
  std::ostream full(&disk);
  CHECK(fails_with<lb::IoError>([&] { lb::save(full, lb::Summary<>(1)); }, {"could not write"}));

  const auto [x, y] = six_points();
  std::ostringstream out;
  CHECK_INVALID(lb::save(out, lb::fit(lb::CustomBasis(1, [](double v) { return v; }), x, y)),
                "posterior()");
  CHECK(out.str().empty());
}
