#pragma once

#include <concepts>

namespace linbayes::detail {

/// Refers to a callable, for the length of one call. It never allocates.
template <class... Arguments>
class Callback {
 public:
  template <std::invocable<Arguments...> Call>
  Callback(const Call& call)  // NOLINT(google-explicit-constructor)
      : call_(&call), invoke_([](const void* erased, Arguments... arguments) {
          (*static_cast<const Call*>(erased))(arguments...);
        }) {}

  void operator()(Arguments... arguments) const { invoke_(call_, arguments...); }

 private:
  const void* call_;
  void (*invoke_)(const void*, Arguments...);
};

}  // namespace linbayes::detail
