#pragma once

#include <utility>

namespace linbayes::detail {

/// The one way for the library's own code to reach inside its public classes.
struct Access {
  template <class Public>
  static auto& state(Public& object) {
    return *object.state_;
  }

  /// The state of an immutable class, to be shared.
  template <class Public>
  static const auto& shared(const Public& object) {
    return object.state_;
  }

  /// How a curve's noise varies.
  template <class Public>
  static auto& noise(Public& curve) {
    return curve.noise_;
  }

  /// A curve's posterior.
  template <class Public>
  static auto& linear(Public& curve) {
    return curve.linear_;
  }

  /// By a private constructor.
  template <class Public, class... Arguments>
  static Public make(Arguments&&... arguments) {
    return Public(std::forward<Arguments>(arguments)...);
  }
};

}  // namespace linbayes::detail
