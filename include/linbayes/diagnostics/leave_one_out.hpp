#pragma once

#include <Eigen/Core>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/core/posterior.hpp"
#include "linbayes/diagnostics/calibration.hpp"
#include "linbayes/diagnostics/same_rows.hpp"
#include "linbayes/models/curve.hpp"

namespace linbayes {

/// Each row as the other rows predict it. Rows of weight 0 are left out of every vector.
template <Real Scalar = double>
struct LeaveOneOut {
  using Vector = Eigen::VectorX<Scalar>;

  std::vector<Index> rows;  ///< Each entry's row of X.
  StudentTBatch<Scalar> predictive;
  Vector observed;
  Vector counts;    ///< 1, except under count weights.
  Vector leverage;  ///< The share of a row's fitted value that comes from its own y.

  /// The sum of the log predictive densities. Higher is better.
  [[nodiscard]] double log_score() const {
    return predictive.log_pdf(observed).template cast<double>().dot(counts.template cast<double>());
  }

  [[nodiscard]] Vector pit() const { return linbayes::pit(predictive, observed); }

  [[nodiscard]] CalibrationCurve calibration_curve() const {
    return detail::with_memory(detail::Need::of(counts.size(), 3), [this] {
      return detail::count_coverage(pit().template cast<double>(), counts.template cast<double>());
    });
  }
};

namespace detail {

/// The closed form: with residual e, leverage h and weight w, the other rows predict y - e / (1 -
/// h) with relative variance 1 / (w (1 - h)), and their misfit is less by w e^2 / (1 - h). Where
/// either difference would lose more than four digits, the row is refitted in earnest.
template <Real Scalar, int Inputs>
class LeaveOneOutSolver {
 public:
  using Model = Posterior<Scalar, Inputs>;

  LeaveOneOutSolver(const Model& model, const Rows& rows) : model_(model), rows_(rows) {
    const Tally tally = survey_weights(rows).tally;
    if (std::abs(tally.count - model.count()) > 1e-9 * model.count()) {
      fail("X and y must be the rows that the model has seen, but they count ", tally.count,
           " and it has seen ", model.count());
    }
    const double log_weights = model.belief().tally().log_weights;
    if (std::abs(tally.log_weights - log_weights) > 1e-6 * (tally.count + std::abs(log_weights))) {
      fail("pass the precision weights that the model was fitted with: these are not the same");
    }
    if (model.belief().forgetting().has_forgotten) {
      fail("a row cannot be left out of a model that has forgotten; its log_evidence() already ",
           "scores each row before seeing it");
    }
    if (!model.is_proper() || model.dof() <= 1) {
      fail<ImproperPosterior>("too few rows: leaving one out needs a proper posterior with more ",
                              "than 1 degree of freedom, but it has ", model.dof());
    }
    allocate_output(weights_, rows.size(), 1);
    used_.reserve(static_cast<std::size_t>(rows.size()));
    ask_for_huge_pages(used_.data(), rows.size());
    for (Index row = 0; row < rows.size(); ++row) {
      weights_[row] = rows.weight(row);
      if (weights_[row] > 0) {
        used_.push_back(row);
      }
      if (rows.kind == WeightKind::count && weights_[row] > 0 && weights_[row] < 1) {
        fail("to leave one out, counts must be 0 or at least 1, but row ", row, " has ",
             weights_[row]);
      }
    }
  }

  LeaveOneOut<Scalar> solve() && {
    const Index size = std::ssize(used_);
    for (Vector* vector : {&location_, &scale_, &observed_, &counts_, &leverage_}) {
      allocate_output(*vector, size, 1);
    }
    const std::vector<Index> hard = solve_in_closed_form();
    if (!hard.empty()) {
      Eigen::VectorXd easy_weights = weights_;
      for (const Index entry : hard) {
        easy_weights[row_of(entry)] -= left_out_weight(entry);
      }
      Model easy(model_.prior());
      const auto table = make_table(easy_weights, 1);
      easy.update(Rows{rows_.x, rows_.inputs, rows_.y, &table,
                       rows_.kind == WeightKind::count ? rows_.kind : WeightKind::precision,
                       rows_.threads});
      refit(easy, hard);
    }
    return {std::move(used_),
            {Unchecked(), std::move(location_), std::move(scale_), model_.dof() - 1},
            std::move(observed_),
            std::move(counts_),
            std::move(leverage_)};
  }

 private:
  using Vector = Eigen::VectorX<Scalar>;

  [[nodiscard]] Index row_of(Index entry) const { return used_[static_cast<std::size_t>(entry)]; }

  /// Of a counted row, one copy is left out.
  [[nodiscard]] double left_out_weight(Index entry) const {
    return rows_.kind == WeightKind::count ? 1 : weights_[row_of(entry)];
  }

  /// Returns the entries that it could not solve accurately.
  std::vector<Index> solve_in_closed_form() {
    constexpr double least_remainder = 1e-4;
    const Factor<>& factor = model_.belief().state().factor;
    const Index output = factor.size() - 1;
    const double variance = model_.noise_variance().estimate();
    const double dof = model_.dof();
    const bool is_known = !is_finite(dof);
    const double rounding = square(100 * epsilon<>) * factor.centred_squares()[output];
    std::vector<Index> hard;
    Block block(rows_.size(), factor.size());
    SameRows same_rows(model_.belief());
    Index entry = 0;
    block.for_each_view(0, rows_.size(), [&](Index first, BlockView view) {
      rows_.pack_weighted(first, factor.frame(), view, block.row_scales());
      dispatch<SolveBlock>(factor.view(), output, view, block.leverages(), block.multipliers(),
                           rows_.after(first, view));
      if (!is_finite(ConstVectorMap(block.leverages(), view.rows).sum() +
                     ConstVectorMap(view.column(output), view.rows).sum())) {
        fail_prediction(rows_);
      }
      for (; entry < observed_.size() && row_of(entry) < first + view.rows; ++entry) {
        const Index i = row_of(entry) - first;
        const double weight = left_out_weight(entry);
        const bool is_counted = rows_.kind == WeightKind::count;
        const double copies = is_counted ? weights_[first + i] : 1;
        const double leverage = is_counted ? block.leverages()[i] / copies : block.leverages()[i];
        const double remainder = std::max(1 - leverage, least_remainder);
        const double error = view.column(output)[i] / (block.row_scales()[i] * remainder);
        const double lost = weight * error * error * remainder;
        const double misfit = std::max(variance * dof - lost, 0.0);
        const double y = rows_.at(first + i, output);
        observed_[entry] = static_cast<Scalar>(y);
        counts_[entry] = static_cast<Scalar>(copies);
        leverage_[entry] = static_cast<Scalar>(leverage);
        location_[entry] = static_cast<Scalar>(y - error);
        scale_[entry] = static_cast<Scalar>(std::sqrt(
            (is_known ? variance : misfit) / ((is_known ? 1 : dof - 1) * weight * remainder)));
        if (remainder == least_remainder ||
            (!is_known && misfit < least_remainder * lost && lost > rounding)) {
          hard.push_back(entry);
        }
      }
      same_rows.add(view, block.leverages());
    });
    same_rows.check();
    return hard;
  }

  /// `model` lacks just these entries. Halving them takes k log k updates for k entries.
  void refit(const Model& model, std::span<const Index> entries) {  // NOLINT(misc-no-recursion)
    if (entries.size() == 1) {
      const Index entry = entries.front();
      if (!model.is_proper()) {
        fail<ImproperPosterior>("row ", row_of(entry), " alone settles a direction in which the ",
                                "prior is flat, so the other rows cannot predict it");
      }
      const auto t = model.predict_one(inputs_of(entry), precision_weights(left_out_weight(entry)));
      location_[entry] = t.location();
      scale_[entry] = t.scale();
      return;
    }
    const auto left = entries.first(entries.size() / 2);
    const auto right = entries.subspan(left.size());
    for (const auto& [added, missing] : {std::pair(left, right), std::pair(right, left)}) {
      Model fuller = model;
      for (const Index entry : added) {
        fuller.update_one(inputs_of(entry), rows_.y->at(row_of(entry), 0),
                          precision_weights(left_out_weight(entry)));
      }
      refit(fuller, missing);
    }
  }

  [[nodiscard]] Eigen::VectorXd inputs_of(Index entry) const {
    return Eigen::VectorXd::NullaryExpr(model_.inputs(),
                                        [&](Index j) { return rows_.x.at(row_of(entry), j); });
  }

  const Model& model_;
  const Rows& rows_;
  Eigen::VectorXd weights_;
  std::vector<Index> used_;
  Vector location_;
  Vector scale_;
  Vector observed_;
  Vector counts_;
  Vector leverage_;
};

}  // namespace detail

/// Exact leave-one-out cross-validation, for the cost of one prediction of X. Pass the rows and
/// weights that the model has seen. The prior is held fixed: one that was tuned on these rows is
/// not tuned again without each.
template <Real Scalar, int Inputs, detail::BatchOf<Inputs> X, detail::BatchOf<1> Y,
          RowWeights W = Unweighted>
[[nodiscard]] LeaveOneOut<Scalar> leave_one_out(const Posterior<Scalar, Inputs>& model, const X& x,
                                                const Y& y, const W& weights = {}) {
  const auto solve = [&](const detail::Rows& rows) {
    return detail::LeaveOneOutSolver<Scalar, Inputs>(model, rows).solve();
  };
  return detail::with_memory(
      model.belief().peak() + detail::Need::of(x.rows(), 7) + detail::copy_of(x),
      [&] { return detail::with_observations(model.belief().layout(), x, y, weights, solve); });
}

template <Real Scalar, RealMatrix X, detail::BatchOf<1> Y, RowWeights W = Unweighted>
[[nodiscard]] LeaveOneOut<Scalar> leave_one_out(const Curve<Scalar>& curve, const X& x, const Y& y,
                                                const W& weights = {}) {
  return detail::with_expanded(x, curve.basis(), [&](const auto& rows) {
    return leave_one_out(curve.posterior(), rows, y, weights);
  });
}

}  // namespace linbayes
