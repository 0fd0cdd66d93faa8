#pragma once

#include <linbayes/io/serialize.hpp>
#include <sstream>
#include <string>

/// All of a model's state.
template <linbayes::Saveable Model>
std::string bytes_of(const Model& model) {
  std::ostringstream out;
  linbayes::save(out, model);
  return out.str();
}

template <linbayes::Saveable Model>
Model load_from(const std::string& bytes) {
  std::istringstream in(bytes);
  return linbayes::load<Model>(in);
}

template <linbayes::Saveable Model>
Model reloaded(const Model& model) {
  return load_from<Model>(bytes_of(model));
}
