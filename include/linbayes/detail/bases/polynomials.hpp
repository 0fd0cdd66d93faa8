#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <tuple>
#include <vector>

#include "linbayes/detail/base/checks.hpp"
#include "linbayes/detail/input/sparse_rows.hpp"
#include "linbayes/detail/kernels/loops.hpp"

namespace linbayes::detail {

/// Products of powers, or of Chebyshev polynomials, of total degree 1 and up: x0, x1, x0^2, x0 x1,
/// x1^2, and so on.
class Polynomials {
 public:
  Polynomials(Index degree, Index inputs, bool chebyshev)
      : degree_(checked_count("degrees", degree, 0)),
        inputs_(checked_width("inputs", inputs)),
        chebyshev_(chebyshev) {
    double count = 1;
    for (Index i = 1; i <= inputs && is_finite(count); ++i) {
      count =
          count * (static_cast<double>(degree) + static_cast<double>(i)) / static_cast<double>(i);
    }
    terms_.reserve(static_cast<std::size_t>(checked_width("basis functions", count - 1)));
    Indices starts{0, 0};  // Of each degree's terms.
    for (Index total = 1; total <= degree && inputs > 0; ++total) {
      for (Index input = 0; input < inputs; ++input) {
        powers_.push_back(size());
        terms_.push_back({input, total, none, total});
        for (Index power = total - 1; power > 0; --power) {
          const auto left = static_cast<std::size_t>(total - power);
          for (Index rest = starts[left]; rest < starts[left + 1]; ++rest) {
            if (term(rest).input > input) {
              terms_.push_back({input, power, rest, total});
            }
          }
        }
      }
      starts.push_back(size());
    }
  }

  bool operator==(const Polynomials& other) const {
    return degree_ == other.degree_ && inputs_ == other.inputs_ && chebyshev_ == other.chebyshev_;
  }

  [[nodiscard]] Index degree() const { return degree_; }

  [[nodiscard]] bool is_chebyshev() const { return chebyshev_; }
  [[nodiscard]] Index size() const { return std::ssize(terms_); }

  void expand(BlockView z, BlockView values) const {
    const auto times = [](const auto& a, const auto& b) { return a * b; };
    for (Index j = 0; j < size(); ++j) {
      const auto [input, power, rest, total] = term(j);
      const auto lower = [&, i = input](Index p) -> const double* {
        return values.column(power_index(i, p));
      };
      double* const own = values.column(j);
      const double* const x = z.column(input);
      if (rest != none) {
        transform(z.rows, own, times, lower(power),
                  static_cast<const double*>(values.column(rest)));
      } else if (power == 1) {
        transform(z.rows, own, [](const auto& value) { return value; }, x);
      } else if (!chebyshev_) {
        transform(z.rows, own, times, x, lower(power - 1));
      } else if (power == 2) {
        transform(z.rows, own, [](const auto& value) { return 2.0 * value * value - 1.0; }, x);
      } else {
        transform(
            z.rows, own,
            [](const auto& value, const auto& last, const auto& before) {
              return 2.0 * value * last - before;
            },
            x, lower(power - 1), lower(power - 2));
      }
    }
  }

  /// By the product rule. A Chebyshev polynomial is taken to be as steep as the same power at 1.
  void blur(const double* input_sizes, const double* errors, double* blurs) const {
    Scratch sizes(size());
    for (Index j = 0; j < size(); ++j) {
      const auto [input, power, rest, total] = term(j);
      const Index own = power_index(input, rest != none ? power : 1);
      if (j == own) {
        sizes[j] = std::max(input_sizes[input], chebyshev_ ? 1.0 : 0.0);
        blurs[j] = errors[input] + epsilon<> * sizes[j];
      } else {
        const Index other = rest != none ? rest : power_index(input, power - 1);
        sizes[j] = sizes[own] * sizes[other];
        blurs[j] = blurs[own] * sizes[other] + sizes[own] * blurs[other];
      }
    }
  }

  /// `input_names` has one for each input.
  [[nodiscard]] std::string name(Index j, const std::vector<std::string>& input_names,
                                 bool as_powers) const {
    std::string text;
    for (; j != none; j = term(j).rest) {
      const std::string& input = input_names[static_cast<std::size_t>(term(j).input)];
      const std::string power = std::to_string(term(j).power);
      text += text.empty() ? "" : " ";
      if (as_powers) {
        text += input;
        text += term(j).power > 1 ? "^" + power : "";
      } else {
        text.append("T").append(power).append("(").append(input).append(")");
      }
    }
    return text;
  }

  /// Row j holds function j's coefficients on [1, products of powers of x], where
  /// z = (x - centre) / radius. It ends with that of its own product.
  [[nodiscard]] SparseRows to_powers(const Vector& centre, const Vector& radius) const {
    std::vector<Matrix> tables;
    tables.reserve(static_cast<std::size_t>(inputs_));
    for (Index input = 0; input < inputs_; ++input) {
      tables.push_back(one_input_to_powers(centre[input], radius[input]));
    }
    SparseRows rows{{0}, {}};
    for (const auto [input, power, rest, total] : terms_) {
      const Index begin = rest != none ? item(rows.starts, rest) : 0;
      const Index end = rest != none ? item(rows.starts, rest + 1) : 1;
      for (Index lower = 0; lower <= power; ++lower) {
        for (Index k = begin; k < end; ++k) {
          const SparseEntry other = rest != none ? item(rows.entries, k) : SparseEntry{0, 1};
          rows.entries.push_back(
              {lower > 0 ? 1 + find(input, lower, other.column - 1) : other.column,
               item(tables, input)(lower, power) * other.value});
        }
      }
      rows.end_row();
    }
    return rows;
  }

 private:
  static constexpr Index none = -1;

  /// A power of one input, times an earlier term that has only later inputs.
  struct Term {
    Index input;
    Index power;
    Index rest;
    Index total;  ///< Its whole degree.
  };

  [[nodiscard]] const Term& term(Index j) const { return terms_[static_cast<std::size_t>(j)]; }
  [[nodiscard]] Index power_index(Index input, Index power) const {
    return powers_[static_cast<std::size_t>((power - 1) * inputs_ + input)];
  }

  /// Terms are in rising order of whole degree, input, minus power, and rest.
  [[nodiscard]] Index find(Index input, Index power, Index rest) const {
    const std::tuple key(power + (rest != none ? term(rest).total : 0), input, -power, rest);
    return std::partition_point(terms_.begin(), terms_.end(),
                                [&](const Term& each) {
                                  return std::tuple(each.total, each.input, -each.power,
                                                    each.rest) < key;
                                }) -
           terms_.begin();
  }

  /// Column p holds the coefficients of function p of one input.
  [[nodiscard]] Matrix one_input_to_powers(double centre, double radius) const {
    Matrix table(degree_ + 1, degree_ + 1);
    table(0, 0) = 1;
    for (Index power = 1; power <= degree_; ++power) {
      for (Index i = 0; i <= power; ++i) {
        double& entry = table(i, power);
        entry =
            -centre / radius * table(i, power - 1) + (i > 0 ? table(i - 1, power - 1) / radius : 0);
        entry = chebyshev_ && power > 1 ? 2 * entry - table(i, power - 2) : entry;
      }
    }
    return table;
  }

  Index degree_;
  Index inputs_;
  bool chebyshev_;
  std::vector<Term> terms_;
  Indices powers_;  ///< The terms of one input alone, by power and then by input.
};

}  // namespace linbayes::detail
