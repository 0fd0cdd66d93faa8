// A libFuzzer target. Any bytes either fail to load with an Error, or give a model that can be
// used.

#include <cstdint>
#include <cstring>
#include <linbayes/io/serialize.hpp>
#include <linbayes/linbayes.hpp>
#include <sstream>

namespace {

namespace lb = linbayes;
constexpr int any = Eigen::Dynamic;

template <class Model, class Use>
void try_as(const std::string& bytes, Use use) {
  try {
    std::istringstream in(bytes);
    auto model = lb::load<Model>(in);
    std::ostringstream out;
    lb::save(out, model);
    if (model.inputs() < 300 && model.outputs() < 100) {
      use(model, Eigen::MatrixXd::Ones(1, model.inputs()).eval(),
          Eigen::VectorXd::Ones(model.outputs()).eval());
    }
  } catch (const lb::Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

void try_all(const std::string& bytes) {
  const auto run = [](auto& model, const Eigen::MatrixXd& x, const Eigen::VectorXd& y) {
    if (model.is_proper()) {
      static_cast<void>(model.predict(x));  // Before a wide model becomes a factor.
    }
    model.forget(0.9);
    model.update_one(x, y);
    static_cast<void>(model.predict(x));
    static_cast<void>(model.coefficients());
    static_cast<void>(model.log_evidence());
  };
  try_as<lb::Posterior<float, any, any>>(bytes, run);
  try_as<lb::Curve<double, any>>(bytes, run);
  try_as<lb::Summary<double, any, any>>(bytes, [](auto& summary, const auto& x, const auto& y) {
    summary.add_one(x, y);
    summary.merge(summary);
  });
  try_as<lb::Prior<double, any, any>>(bytes, [&](const auto& prior, const auto& x, const auto& y) {
    lb::Posterior<double, any, any> model(prior);
    run(model, x, y);
  });
  try_as<lb::Window<double, any, any>>(bytes, [](auto& window, const auto& x, const auto& y) {
    window.push(x, y);
    static_cast<void>(window.posterior());
  });
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_all(std::string(data, data + size));

  // Checksums stop nearly every mutation, so the same contents are also tried under true ones.
  constexpr std::size_t header = 32;
  std::vector<lb::detail::Word> words(size > header + 8 ? (size - header - 8) / 8 : 0);
  if (!words.empty()) {
    std::memcpy(words.data(), data + header, 8 * words.size());
  }
  std::ostringstream sealed;
  lb::detail::write_envelope(sealed, words,
                             size > 8 && data[8] == 1 ? 1 : lb::detail::format_version);
  try_all(sealed.str());
  return 0;
}
