#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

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
/// them, and `*` multiplies them. It is an immutable value, and cheap to copy.
class Basis {
 public:
  /// How many functions there are: the `d` of a prior for them.
  [[nodiscard]] Index size() const { return state_->size; }

  /// How many columns raw rows have.
  [[nodiscard]] Index inputs() const { return state_->inputs; }

  /// How many parts its sum has, once products are multiplied out.
  [[nodiscard]] Index parts() const { return std::ssize(state_->parts); }

  /// The same functions, of these columns of x.
  [[nodiscard]] Basis on(const std::vector<Index>& columns) const {
    const auto move_parts = [&] {
      detail::BasisState moved = detail::with_inputs(*state_, std::ssize(columns));
      if (std::ssize(columns) != moved.inputs) {
        detail::fail("this basis takes ", moved.inputs, " columns, but ", columns.size(),
                     " are given");
      }
      detail::for_each_set(moved.parts, [&](detail::FunctionSet& set) {
        for (Index& column : set.columns) {
          column = detail::item(columns, column);
        }
      });
      return std::move(moved.parts);
    };
    return {state_->footprint(), move_parts};
  }

  /// Each function of the first times each of the second, whose own change fastest. Sums are
  /// multiplied out part by part.
  friend Basis operator*(const Basis& first, const Basis& second) {
    const auto multiply_parts = [&] {
      detail::checked_width("basis functions",
                            static_cast<double>(first.size()) * static_cast<double>(second.size()));
      detail::BasisParts products;
      for (const detail::BasisPart& left : first.state_->parts) {
        for (const detail::BasisPart& right : second.state_->parts) {
          auto& sets = products.emplace_back(left).sets;
          sets.insert(sets.end(), right.sets.begin(), right.sets.end());
        }
      }
      return products;
    };
    return {static_cast<double>(second.parts()) * first.state_->footprint() +
                static_cast<double>(first.parts()) * second.state_->footprint(),
            multiply_parts};
  }

  /// The functions of the first, and then those of the second.
  friend Basis operator+(const Basis& first, const Basis& second) {
    const auto join_parts = [&] {
      detail::BasisParts joined = first.state_->parts;
      joined.insert(joined.end(), second.state_->parts.begin(), second.state_->parts.end());
      return joined;
    };
    return {first.state_->footprint() + second.state_->footprint(), join_parts};
  }

  /// The functions' values, with a row for each row of x.
  template <RealMatrix X>
  [[nodiscard]] Eigen::MatrixXd expand(const X& x) const {
    state_->check_has_range();
    return detail::with_memory(detail::Need::of(detail::rows_of(x), inputs() + size()), [&] {
      const auto table = detail::make_table(x, inputs());
      Eigen::MatrixXd values(table.rows(), size());
      detail::expand_checked(*state_, table, values.data());
      return values;
    });
  }

 protected:
  /// `make` returns one set of functions, or parts, in about this much memory.
  template <std::invocable Make>
  Basis(detail::Need need, const Make& make)
      : state_(need, [&] { return detail::BasisState(make()); }) {}

 private:
  friend detail::Access;

  explicit Basis(detail::BasisState&& state) : state_(std::move(state)) {}

  detail::Shared<detail::BasisState> state_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
