#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <array>
#include <concepts>
#include <cstddef>
#include <istream>
#include <iterator>
#include <ostream>
#include <utility>
#include <vector>

#include "linbayes/detail/format/envelope.hpp"
#include "linbayes/detail/io/model_format.hpp"

namespace linbayes {

/// A Summary, Prior, Posterior, Window or Curve.
template <class T>
concept Saveable = requires { detail::Format<T>::kind; };

namespace detail {

template <Saveable Model>
std::vector<Word> to_words(const Model& model) {
  using Format = detail::Format<Model>;
  WordWriter writer;
  writer.integer(static_cast<Index>(Format::kind));
  writer.flag(std::same_as<typename Format::Scalar, float>);
  writer.integer(model.inputs());
  writer.integer(model.outputs());
  Format::write(writer, model);
  return std::move(writer.words());
}

template <Saveable Model>
Model from_words(const Contents& contents) {
  using Format = detail::Format<Model>;
  constexpr std::array kinds{"Summary", "Prior", "Posterior", "Window", "Curve"};
  const auto scalar = [](bool is_float) { return is_float ? "<float>" : "<double>"; };
  WordReader reader(contents.words, contents.version);

  const auto kind = static_cast<std::size_t>(reader.integer(std::ssize(kinds) - 1));
  const bool is_float = reader.flag();
  const auto wanted = static_cast<std::size_t>(Format::kind);
  const bool wants_float = std::same_as<typename Format::Scalar, float>;
  if (kind != wanted || is_float != wants_float) {
    fail<IoError>("the saved model is of another type: it is a ", kinds.at(kind), scalar(is_float),
                  ", not a ", kinds.at(wanted), scalar(wants_float));
  }
  if (is_float) {
    reader.assume_floats();
  }
  const Sizes sizes = read_sizes(reader);
  const auto fits = [](Index size, Index fixed) {
    return fixed == Eigen::Dynamic || size == fixed;
  };
  if (!fits(sizes.inputs, Format::fixed.inputs) ||
      (sizes.outputs > 0 && !fits(sizes.outputs, Format::fixed.outputs))) {
    fail<IoError>("the saved model is of another type: it has ", sizes.inputs, " inputs and ",
                  sizes.outputs, " outputs, and the type asked for fixes other numbers");
  }
  Model model = Format::read(reader, sizes);
  WordReader::expect(reader.left() == 0, "it is longer than its contents");
  return model;
}

}  // namespace detail

/// Writes and flushes a model. Open files with std::ios::binary. Throws IoError if the stream
/// fails.
template <Saveable Model>
void save(std::ostream& out, const Model& model) {
  detail::write_envelope(out, detail::with_memory(2 * detail::Format<Model>::footprint(model),
                                                  [&] { return detail::to_words(model); }));
}

/// Reads one model, which continues bit for bit where the saved one stopped. Throws IoError if the
/// input is damaged or holds another type. Fixed and dynamic sizes may be exchanged.
template <Saveable Model>
[[nodiscard]] Model load(std::istream& in) {
  const detail::Contents contents =
      detail::with_memory({}, [&] { return detail::read_envelope(in); });
  return detail::with_memory(detail::Need::of(std::ssize(contents.words), 5),
                             [&] { return detail::from_words<Model>(contents); });
}

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
