#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/factored/learning.hpp"
#include "linbayes/detail/linalg/roots.hpp"
#include "linbayes/detail/posterior/posterior_state.hpp"

namespace linbayes::detail {

/// What two models of one output must share for their evidences to be compared: the same y, and the
/// same flat parts, whose arbitrary densities then cancel.
class EvidenceTerms {
 public:
  /// A wide posterior's reduced form has its y, and a column for each flat slope.
  EvidenceTerms(const FactoredPosterior& model, double rounding)
      : tally_(model.rows.tally),
        rounding_(rounding),
        has_flat_noise_(model.prior->noise.dof == 0),
        has_intercept_(model.terms().intercept == Intercept::yes),
        has_flat_intercept_(model.terms().has_flat_intercept()),
        flat_directions_(model.terms().flat_directions()),
        posterior_(model.factor()),
        prior_(factor_prior(model.prior, 1).factor()) {
    if (model.past.has_forgotten) {
      refuse(
          "one has forgotten which rows it saw; add the members first, and let the mixture forget");
    }
    if (model.widening) {
      prior_.squares += square(model.widening->added) - square(model.widening->target);
    }
    measure_flat_directions(model.terms(), model.factor());
  }

  void check_comparable(const EvidenceTerms& other) const {
    if (has_flat_noise_ != other.has_flat_noise_) {
      refuse("only one of them has the improper noise prior 1 / s2");
    }
    if (!is_close(tally_.count, other.tally_.count, tally_.count)) {
      fail("the models' evidences cannot be compared: one has seen ", tally_.count,
           " rows and another ", other.tally_.count);
    }
    if (!has_same_y(other)) {
      refuse("they have seen different y or different weights");
    }
    if (flat_directions_ != other.flat_directions_ ||
        has_flat_intercept_ != other.has_flat_intercept_ ||
        !is_close(flat_log_volume_, other.flat_log_volume_, 1000) ||
        !is_close(flat_squares_, other.flat_squares_, 1000 * posterior_.squares)) {
      refuse("their priors are flat in different directions; give those slopes a proper prior");
    }
  }

 private:
  /// Of the last column of a factor, with the prior's imaginary rows.
  struct Moments {
    explicit Moments(const Factor& factor)
        : weight(factor.total_weight()),
          mean(factor.mean(factor.size() - 1)),
          squares(factor.centred_squares()[factor.size() - 1]) {}

    [[nodiscard]] double sum_about(double centre) const { return weight * (mean - centre); }
    [[nodiscard]] double squares_about(double centre) const {
      return squares + weight * square(mean - centre);
    }

    double weight;
    double mean;
    double squares;
  };

  [[noreturn]] static void refuse(const char* reason) {
    fail("the models' evidences cannot be compared: ", reason);
  }

  [[nodiscard]] bool is_close(double first, double second, double size) const {
    return std::abs(first - second) <= std::max(1e-9, rounding_) * size;
  }

  /// The data's moments are the posterior's less the prior's. A model without an intercept knows
  /// only the squares about 0.
  [[nodiscard]] bool has_same_y(const EvidenceTerms& other) const {
    const bool centred = has_intercept_ && other.has_intercept_;
    const double centre = centred ? posterior_.mean : 0;
    const double weight = posterior_.weight + other.posterior_.weight;
    const double size = posterior_.squares_about(centre) + other.posterior_.squares_about(centre);
    // Rounding y near its mean moves its moments this much, relative to what is_close allows.
    const double blur =
        std::abs(centre) * std::sqrt(weight) * rounding_ / std::max(1e-9, rounding_);
    const auto squares = [&](const EvidenceTerms& terms) {
      return terms.posterior_.squares_about(centre) - terms.prior_.squares_about(centre);
    };
    const auto sum = [&](const EvidenceTerms& terms) {
      return terms.posterior_.sum_about(centre) - terms.prior_.sum_about(centre);
    };
    return is_close(squares(*this), squares(other), size + blur * std::sqrt(size)) &&
           (!centred ||
            is_close(sum(*this), sum(other), std::sqrt(weight) * (std::sqrt(size) + blur))) &&
           is_close(tally_.log_weights, other.tally_.log_weights,
                    tally_.count + std::abs(tally_.log_weights));
  }

  /// With V an orthonormal basis of the flat directions: the log determinant of the Gram matrix of
  /// X V, and how much of y it explains. The prior adds nothing to either.
  void measure_flat_directions(const CoefficientPrior& prior, const Factor& posterior) {
    const Index size = prior.size();
    Triangle unit(size + 1);
    prior.write_to(unit);
    Matrix null(size, flat_directions_);
    for (Index j = prior.first(), found = 0; j < size; ++j) {
      if (prior.pivots[j] == 0) {
        null(j, found) = 1;
        back_substitute(unit, j + 1, &null(0, found++));
      }
    }
    Matrix rows(size, flat_directions_ + 1);
    for (Index i = 0; i < size; ++i) {
      Vector row = Vector::copy_of(posterior.row(i), size + 1);
      add_multiple(row.data(), i == 0 ? 1 : 0, posterior.origin(), size + 1);
      for (Index j = 0; j <= flat_directions_; ++j) {
        rows(i, j) = std::sqrt(posterior.pivot(i)) *
                     (j < flat_directions_ ? dot(row.data(), null.column(j), size) : row[size]);
      }
    }
    const Triangle flat = triangle_of_rows(rows);
    const Triangle lengths = triangle_of_rows(null);
    flat_log_volume_ = log_positive_product(flat.pivots(), flat_directions_) -
                       log_positive_product(lengths.pivots(), flat_directions_);
    for (Index i = has_flat_intercept_ ? 1 : 0; i < flat_directions_; ++i) {
      flat_squares_ += square(flat.root(i, flat_directions_));
    }
  }

  Tally tally_;
  double rounding_;
  bool has_flat_noise_;
  bool has_intercept_;
  bool has_flat_intercept_;
  Index flat_directions_;
  Moments posterior_;
  Moments prior_;
  double flat_log_volume_ = 0;
  double flat_squares_ = 0;
};

LINBAYES_ENTRY void check_comparable(const PosteriorState& first, const PosteriorState& second,
                                     double rounding) {
  EvidenceTerms(first.factored, rounding)
      .check_comparable(EvidenceTerms(second.factored, rounding));
}

}  // namespace linbayes::detail
