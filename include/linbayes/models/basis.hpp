#pragma once

#include <Eigen/Core>
#include <concepts>
#include <iterator>
#include <utility>
#include <vector>

#include "linbayes/detail/base/shared.hpp"
#include "linbayes/detail/bases/entry_points.hpp"
#include "linbayes/detail/typed/access.hpp"
#include "linbayes/detail/typed/arguments.hpp"

namespace linbayes {

/// Functions of raw inputs, to be the columns of a linear model. None is the constant, which is
/// left to the intercept. Polynomial, BSpline and the others in bases.hpp each make one; `+` joins
/// them. It is an immutable value, and cheap to copy.
class Basis {
 public:
  /// How many functions there are: the `d` of a prior for them.
  [[nodiscard]] Index size() const { return state_->size; }

  /// How many columns raw rows have.
  [[nodiscard]] Index inputs() const { return state_->inputs; }

  /// The same functions, of these columns of x.
  [[nodiscard]] Basis on(const std::vector<Index>& columns) const {
    if (std::ssize(columns) != inputs()) {
      detail::fail("this basis takes ", inputs(), " columns, but ", columns.size(), " are given");
    }
    const auto move_parts = [&] {
      std::vector<detail::BasisPart> moved = state_->parts;
      for (detail::BasisPart& part : moved) {
        for (Index& column : part.columns) {
          column = detail::item(columns, column);
        }
      }
      return moved;
    };
    return {state_->footprint(), move_parts};
  }

  /// The functions of the first, and then those of the second.
  friend Basis operator+(const Basis& first, const Basis& second) {
    const auto join_parts = [&] {
      std::vector<detail::BasisPart> joined = first.state_->parts;
      joined.insert(joined.end(), second.state_->parts.begin(), second.state_->parts.end());
      return joined;
    };
    return {first.state_->footprint() + second.state_->footprint(), join_parts};
  }

  /// The functions' values, with a row for each row of x.
  template <RealMatrix X>
  [[nodiscard]] Eigen::MatrixXd expand(const X& x) const {
    state_->check_has_range();
    return detail::with_memory(detail::Need::of(x.rows(), inputs() + size()), [&] {
      const auto table = detail::make_table(x, inputs());
      Eigen::MatrixXd values(table.rows(), size());
      detail::expand_checked(*state_, table, values.data());
      return values;
    });
  }

 protected:
  /// `make` returns one part, or a vector of them, in about this much memory.
  template <std::invocable Make>
  Basis(detail::Need need, const Make& make)
      : state_(need, [&] { return detail::BasisState(std::vector<detail::BasisPart>{make()}); }) {}

 private:
  friend detail::Access;

  explicit Basis(detail::BasisState&& state) : state_({}, [&] { return std::move(state); }) {}

  detail::Shared<detail::BasisState> state_;
};

}  // namespace linbayes
