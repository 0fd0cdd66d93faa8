#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <string>
#include <vector>

#include "linbayes/detail/arguments.hpp"
#include "linbayes/detail/buffer.hpp"
#include "linbayes/models/functions/maps.hpp"

namespace linbayes::detail {

/// Products of powers, or of Chebyshev polynomials, of total degree 1 and up: x0, x1, x0^2, x0 x1,
/// x1^2, and so on.
class Polynomials {
 public:
  Polynomials(Index degree, Index inputs, bool chebyshev)
      : degree_(checked_count("degrees", degree, 0, Eigen::Dynamic)),
        inputs_(checked_width("inputs", inputs)),
        chebyshev_(chebyshev) {
    double count = 1;
    for (Index i = 1; i <= inputs && is_finite(count); ++i) {
      count =
          count * (static_cast<double>(degree) + static_cast<double>(i)) / static_cast<double>(i);
    }
    terms_.reserve(static_cast<std::size_t>(checked_width("basis functions", count - 1)));
    std::vector<Index> starts{0, 0};  // Of each degree's terms.
    for (Index total = 1; total <= degree && inputs > 0; ++total) {
      for (Index input = 0; input < inputs; ++input) {
        powers_.push_back(size());
        terms_.push_back({input, total, none});
        for (Index power = total - 1; power > 0; --power) {
          const auto left = static_cast<std::size_t>(total - power);
          for (Index rest = starts[left]; rest < starts[left + 1]; ++rest) {
            if (term(rest).input > input) {
              terms_.push_back({input, power, rest});
            }
          }
        }
      }
      starts.push_back(size());
    }
  }

  [[nodiscard]] Index degree() const { return degree_; }

  [[nodiscard]] bool is_chebyshev() const { return chebyshev_; }
  [[nodiscard]] Index size() const { return std::ssize(terms_); }

  void expand(const InputMap& z, ValueMap values) const {
    for (Index j = 0; j < size(); ++j) {
      const auto [input, power, rest] = term(j);
      const auto lower = [&, i = input](Index p) { return values.col(power_index(i, p)); };
      if (rest != none) {
        values.col(j) = lower(power) * values.col(rest);
      } else if (power == 1) {
        values.col(j) = z.col(input);
      } else if (!chebyshev_) {
        values.col(j) = z.col(input) * lower(power - 1);
      } else if (power == 2) {
        values.col(j) = 2 * z.col(input).square() - 1;
      } else {
        values.col(j) = 2 * z.col(input) * lower(power - 1) - lower(power - 2);
      }
    }
  }

  /// By the product rule. A Chebyshev polynomial is taken to be as steep as the same power at 1.
  void blur(const ColumnMap& size, const ColumnMap& error, ColumnMap blurs) const {
    Scratch storage(blurs.size());
    ColumnMap sizes(storage.data(), blurs.size());
    for (Index j = 0; j < blurs.size(); ++j) {
      const auto [input, power, rest] = term(j);
      const Index own = power_index(input, rest != none ? power : 1);
      if (j == own) {
        sizes[j] = std::max(size[input], chebyshev_ ? 1.0 : 0.0);
        blurs[j] = error[input] + epsilon<> * sizes[j];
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

  /// Column j holds function j's coefficients on [1, products of powers of x], where
  /// z = (x - centre) / radius.
  [[nodiscard]] Eigen::MatrixXd to_powers(const Eigen::VectorXd& centre,
                                          const Eigen::VectorXd& radius) const {
    std::vector<Eigen::MatrixXd> tables;
    tables.reserve(static_cast<std::size_t>(inputs_));
    Eigen::MatrixXi exponents = Eigen::MatrixXi::Zero(inputs_, 1 + size());
    for (Index input = 0; input < inputs_; ++input) {
      tables.push_back(one_input_to_powers(centre[input], radius[input]));
    }
    for (Index j = 0; j < size(); ++j) {
      exponents.col(1 + j) = exponents.col(1 + term(j).rest);
      exponents(term(j).input, 1 + j) = static_cast<int>(term(j).power);
    }
    return Eigen::MatrixXd::NullaryExpr(1 + size(), size(), [&](Index monomial, Index j) {
      double product = 1;
      for (Index input = 0; input < inputs_ && product != 0; ++input) {
        product *= tables[static_cast<std::size_t>(input)](exponents(input, monomial),
                                                           exponents(input, 1 + j));
      }
      return product;
    });
  }

 private:
  static constexpr Index none = -1;

  /// A power of one input, times an earlier term that has only later inputs.
  struct Term {
    Index input;
    Index power;
    Index rest;
  };

  [[nodiscard]] const Term& term(Index j) const { return terms_[static_cast<std::size_t>(j)]; }
  [[nodiscard]] Index power_index(Index input, Index power) const {
    return powers_[static_cast<std::size_t>((power - 1) * inputs_ + input)];
  }

  [[nodiscard]] Eigen::MatrixXd one_input_to_powers(double centre, double radius) const {
    Eigen::MatrixXd table = Eigen::MatrixXd::Zero(degree_ + 1, degree_ + 1);
    table(0, 0) = 1;
    for (Index power = 1; power <= degree_; ++power) {
      table.col(power) = -centre / radius * table.col(power - 1);
      table.col(power).tail(degree_) += table.col(power - 1).head(degree_) / radius;
      if (chebyshev_ && power > 1) {
        table.col(power) = 2 * table.col(power) - table.col(power - 2);
      }
    }
    return table;
  }

  Index degree_;
  Index inputs_;
  bool chebyshev_;
  std::vector<Term> terms_;
  std::vector<Index> powers_;  ///< The terms of one input alone, by power and then by input.
};

}  // namespace linbayes::detail
