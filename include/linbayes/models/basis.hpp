#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <utility>
#include <vector>

#include "linbayes/detail/arguments.hpp"
#include "linbayes/detail/rows.hpp"
#include "linbayes/detail/shared.hpp"
#include "linbayes/models/basis_part.hpp"

namespace linbayes {

/// Functions of raw inputs, to be the columns of a linear model. None is the constant, which is
/// left to the intercept. Polynomial, BSpline and the others in bases.hpp each make one; `+` joins
/// them. It is an immutable value, and cheap to copy.
class Basis {
 public:
  /// How many functions there are: the `d` of a prior for them.
  [[nodiscard]] Index size() const { return size_; }

  /// How many columns raw rows have.
  [[nodiscard]] Index inputs() const { return inputs_; }

  /// The same functions, of these columns of x.
  [[nodiscard]] Basis on(const std::vector<Index>& columns) const {
    if (std::ssize(columns) != inputs_) {
      detail::fail("this basis takes ", inputs_, " columns, but ", columns.size(), " are given");
    }
    return detail::with_memory(footprint(), [&] {
      std::vector<detail::BasisPart> moved = parts();
      for (detail::BasisPart& part : moved) {
        for (Index& column : part.columns) {
          column = columns[static_cast<std::size_t>(column)];
        }
      }
      return Basis(std::move(moved));
    });
  }

  /// The functions of the first, and then those of the second.
  friend Basis operator+(const Basis& first, const Basis& second) {
    return detail::with_memory(first.footprint() + second.footprint(), [&] {
      std::vector<detail::BasisPart> joined = first.parts();
      joined.insert(joined.end(), second.parts().begin(), second.parts().end());
      return Basis(std::move(joined));
    });
  }

  /// The functions' values, with a row for each row of x.
  template <RealMatrix X>
  [[nodiscard]] Eigen::MatrixXd expand(const X& x) const {
    check_has_range();
    return detail::with_memory(detail::Need::of(x.rows(), inputs_ + size_),
                               [&] { return expand_table(detail::make_table(x, inputs_)); });
  }

  // For the library's own use.
  explicit Basis(std::vector<detail::BasisPart> all_parts)
      : Basis(detail::Need::of(std::ssize(all_parts), 16), [&] { return std::move(all_parts); }) {}

  /// `make` returns one part, or a vector of them, in about this much memory.
  template <std::invocable Make>
  Basis(detail::Need need, const Make& make)
      : parts_(need, [&] { return std::vector<detail::BasisPart>{make()}; }) {
    for (const detail::BasisPart& part : parts()) {
      size_ = detail::checked_width("basis functions", size_ + part.size());
      for (const Index column : part.columns) {
        detail::check_index("a column", column, most_inputs);
        inputs_ = std::max(inputs_, column + 1);
      }
    }
  }

  [[nodiscard]] const std::vector<detail::BasisPart>& parts() const { return *parts_; }

  [[nodiscard]] detail::Need footprint() const { return detail::Need::of(size_ + 4, inputs_ + 4); }

  /// As BasisPart::blur.
  void blur(const double* lower, const double* upper, double rounding, double* blurs) const {
    for (const detail::BasisPart& part : parts()) {
      part.blur(lower, upper, rounding, blurs);
      blurs += part.size();
    }
  }

  /// Both are stored by column.
  void expand(const double* x, Index rows, double* values) const {
    for (const detail::BasisPart& part : parts()) {
      part.expand({x, rows, inputs_}, {values, rows, part.size()});
      values += rows * part.size();
    }
  }

  [[nodiscard]] bool awaits_range() const {
    return std::ranges::any_of(parts(), &detail::BasisPart::awaits_range);
  }

  [[nodiscard]] bool has_stand_ins() const {
    return std::ranges::any_of(parts(), &detail::BasisPart::is_stand_in);
  }

  void check_has_range() const {
    if (awaits_range()) {
      detail::fail(
          "this basis takes its range from the data; give it bounds, or use fit with rows");
    }
  }

  /// The matrix that turns coefficients on [1, these functions] into those on the functions that
  /// the user asked for. It is empty if they are the same.
  [[nodiscard]] Eigen::MatrixXd to_asked_functions() const {
    if (!has_stand_ins()) {
      return {};
    }
    Eigen::MatrixXd change = Eigen::MatrixXd::Identity(1 + size_, 1 + size_);
    Index first = 1;
    for (const detail::BasisPart& part : parts()) {
      if (part.is_stand_in) {
        const Eigen::MatrixXd own = part.to_asked_functions();
        change.row(0).segment(first, part.size()) = own.row(0);
        change.block(first, first, part.size(), part.size()) = own.bottomRows(part.size());
      }
      first += part.size();
    }
    return change;
  }

 private:
  [[nodiscard]] Eigen::MatrixXd expand_table(const detail::Table& table) const {
    detail::check_columns("x", table, inputs_);
    Eigen::MatrixXd raw(table.rows(), inputs_);
    for (Index j = 0; j < inputs_; ++j) {
      table.copy_column(j, 0, table.rows(), raw.col(j).data());
    }
    for (Index row = 0; row < raw.rows(); ++row) {
      detail::check_row_values("x", table, row, detail::Selection{inputs_}, detail::largest_value);
    }
    Eigen::MatrixXd values(raw.rows(), size_);
    expand(raw.data(), raw.rows(), values.data());

    // These values leave without their errors, so a wave that is 0 to rounding must be 0.
    const detail::InputRange range = detail::find_range({table, {inputs_}, nullptr, nullptr, {}});
    Eigen::VectorXd blurs(size_);
    blur(range.lower.data(), range.upper.data(), range.rounding, blurs.data());
    Index j = 0;
    for (const detail::BasisPart& part : parts()) {
      for (const Index end = j + part.size(); j < end; ++j) {
        if (std::holds_alternative<detail::Harmonics>(part.functions) &&
            (values.col(j).array().abs() < blurs[j]).all()) {
          values.col(j).setZero();
        }
      }
    }
    return values;
  }

  detail::Shared<std::vector<detail::BasisPart>> parts_;
  Index size_ = 0;
  Index inputs_ = 0;
};

}  // namespace linbayes
