#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "linbayes/detail/kernels/long_vectors.hpp"
#include "linbayes/detail/kernels/reflect.hpp"
#include "linbayes/detail/kernels/subtract.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/tuning/tuning_data.hpp"

namespace linbayes::detail {

/// The evidence under a precision for each input, kept up to date as they change one at a time.
/// Inputs are scaled to unit length. Those of finite precision are "kept": k of d.
///
/// Let G be the Gram matrix of [X Y] plus the precisions, swept on the kept inputs (Goodnight
/// 1979). Among those it is minus the coefficients' covariance; between them and the rest,
/// coefficients; and among the rest, the products of residuals. Only its diagonal and its columns
/// for Y and for kept inputs are stored, so a change costs O(k d). Y is rescaled to keep its misfit
/// Q at I.
///
/// Changes lose digits as a Gram matrix does, so G is rebuilt by reflections before that matters.
class RunningEvidence {
 public:
  /// What the data say of one input, given the others. In Tipping and Faul's terms, in units of the
  /// noise, the resolution is s and the pull is q^2 / s.
  struct Standing {
    double resolution;   ///< The precision that the data alone give its slope.
    double prior_share;  ///< precision / (precision + resolution), or 1 if it is not kept.
    double pull;         ///< How fast the misfit grows with prior_share, relative to the noise.
  };

  RunningEvidence(const TuningData& data, std::optional<double> known_variance, Index most_kept)
      : root_(data.root(data.unit_length_scales())),
        least_misfit_(root_.outputs()),
        known_variance_(known_variance),
        rule_(data.evidence_rule(known_variance.has_value())),
        columns_(inputs() + outputs(), 1 + outputs() + most_kept),
        diagonal_(inputs()),
        multiples_(std::max(root_.rank(), outputs() + most_kept)) {
    for (Index i = 0; i < outputs(); ++i) {
      add_row(least_misfit_, 0, root_.residuals() + i, outputs());
      // So that no input is kept for fitting rounding errors.
      add_row(least_misfit_, 0,
              [&](double* row) { row[i] = known_variance ? 0 : data.output_rounding(i); });
    }
    reset(Vector(inputs(), infinity));
  }

  [[nodiscard]] Index inputs() const { return root_.inputs(); }
  [[nodiscard]] Index outputs() const { return root_.outputs(); }
  [[nodiscard]] Index rank() const { return root_.rank(); }
  [[nodiscard]] const Indices& kept() const { return kept_; }
  [[nodiscard]] const Vector& precisions() const { return precisions_; }
  [[nodiscard]] bool is_kept(Index input) const { return is_finite(precisions_[input]); }

  /// Up to a constant.
  [[nodiscard]] double log_evidence() const { return log_evidence_; }

  /// Whether nothing has changed since the last reset.
  [[nodiscard]] bool is_fresh() const { return is_fresh_; }

  /// An input that the kept ones explain to rounding has no pull.
  [[nodiscard]] Standing standing(Index input) const {
    double squares = 0;
    for (Index output = 0; output < outputs(); ++output) {
      squares += square(columns_[1 + output][input]);
    }
    if (!is_kept(input)) {
      const double length = diagonal_[input];
      const bool is_resolved = length > (is_fresh_ ? square(rounding_bound<>) : least_pivot);
      return {length, 1, is_resolved ? squares / length : 0};
    }
    const double variance = -diagonal_[input];
    const double prior_share = precisions_[input] * variance;
    const double data_share = 1 - prior_share;
    return {data_share / variance, prior_share,
            data_share > least_pivot ? squares / variance / data_share : 0};
  }

  /// Changes one precision, which raises the log evidence by `gain`.
  void change(Index input, double precision, double gain) {
    const double old = precisions_[input];
    const double corner = diagonal_[input];
    if (!is_kept(input)) {
      find_column(input);
      const double scale = 1 / (corner + precision);
      kept_.push_back(input);
      apply(input, scale, scale, -scale);
    } else if (is_finite(precision)) {
      std::copy_n(column_of(input), inputs(), work());
      const double scale = 1 / (1 - (precision - old) * corner);
      apply(input, (old - precision) * scale, scale, corner * scale);
    } else {
      double* const column = column_of(input);
      std::copy_n(column, inputs(), work());
      copy_scaled(column, 1, column_of(kept_.back()), inputs());
      item(kept_, slot_of(input)) = kept_.back();
      kept_.pop_back();
      apply(input, 1 / corner, -1 / corner, -1 / corner - old);
    }
    precisions_[input] = precision;
    log_evidence_ += gain;
    is_fresh_ = false;
    const double largest_variance =
        std::max(-*std::min_element(diagonal_.begin(), diagonal_.end()), -corner);
    if (misfit_shrinkage_ < 1e-6 || largest_variance > 1 / least_pivot) {
      reset(precisions_);
    }
  }

  /// Builds G anew, in O(rank k d).
  LINBAYES_OUTLINE void reset(const Vector& precisions) {
    precisions_ = precisions;
    Indices order;
    Indices rest;
    for (Index input = 0; input < inputs(); ++input) {
      (is_kept(input) ? order : rest).push_back(input);
    }
    kept_.assign(order.rbegin(), order.rend());
    order.insert(order.end(), rest.begin(), rest.end());
    columns_.clear(1 + outputs() + count());

    LeadingRows rows(count(), inputs() + outputs());
    const TriangleView<double> top = rows.view();
    const Triangle misfit = eliminate_kept(top, {inputs(), order.data()});
    find_coefficients(top, {inputs(), order.data()});
    find_covariance(top.pivots);

    double log_growth = 0;
    for (Index i = 0; i < count(); ++i) {
      log_growth += std::log(top.pivots[i] / precisions_[item(order, i)]);
    }
    log_evidence_ = rule_(log_growth, whiten(misfit));
    misfit_shrinkage_ = 1;
    is_fresh_ = true;
  }

 private:
  /// Differences of numbers near 1 that are smaller than this keep too few digits.
  static constexpr double least_pivot = 1e-10;

  [[nodiscard]] Index count() const { return std::ssize(kept_); }
  [[nodiscard]] Index kept(Index slot) const { return item(kept_, slot); }
  [[nodiscard]] Index slot_of(Index input) const {
    return std::find(kept_.begin(), kept_.end(), input) - kept_.begin();
  }
  [[nodiscard]] double* work() { return columns_[0]; }
  [[nodiscard]] double* cross(Index output) { return columns_[1 + output]; }
  [[nodiscard]] double* column_of(Index input) { return kept_columns().column(slot_of(input)); }

  /// G's columns for Y and for the kept inputs, and those for the kept inputs alone.
  [[nodiscard]] BlockView stored_columns() {
    BlockView view = columns_.view().part(1, outputs() + count());
    view.rows = inputs();
    return view;
  }
  [[nodiscard]] BlockView kept_columns() { return stored_columns().part(outputs(), count()); }

  /// Works out G's column for an input that is not kept.
  void find_column(Index input) {
    const BlockView rows = root_.transposed().left(root_.depth(input));
    for (Index i = 0; i < rows.columns; ++i) {
      multiples_[i] = -rows.column(i)[input];
    }
    columns_.clear(1);
    dispatch<SubtractFit>(work(), rows, std::as_const(multiples_).data());
    for (Index slot = 0; slot < count(); ++slot) {
      multiples_[slot] = work()[kept(slot)];
    }
    dispatch<SubtractFit>(work(), kept_columns(), std::as_const(multiples_).data());
    for (Index slot = 0; slot < count(); ++slot) {
      work()[kept(slot)] = kept_columns().column(slot)[input];
    }
    fill_steps(kept_columns().column(count()), columns_.length(), 0);
  }

  /// With g the input's column: G -= weight g g', and then that column is scale * g and `corner`.
  void apply(Index input, double weight, double scale, double corner) {
    const BlockView stored = stored_columns();
    for (Index j = 0; j < stored.columns; ++j) {
      multiples_[j] = j < outputs() ? cross(j)[input] : work()[kept(j - outputs())];
    }
    dispatch<SubtractOuter>(stored, work(), multiples_.data(), weight);
    for (Index j = 0; j < stored.columns; ++j) {
      stored.column(j)[input] = scale * multiples_[j];
    }
    add_squares(diagonal_.data(), -weight, work(), inputs());
    diagonal_[input] = corner;
    if (slot_of(input) < count()) {
      copy_scaled(column_of(input), scale, work(), inputs());
      column_of(input)[input] = corner;
    }
    if (known_variance_) {
      return;
    }

    // Q is now I - weight e e'. Multiplying Y by I + stretch e e' makes it I again.
    const double* const e = multiples_.data();
    const double shrinkage = std::max(1 - weight * squared_norm(e, outputs()), epsilon<>);
    const double root = std::sqrt(shrinkage);
    misfit_shrinkage_ *= std::min(shrinkage, 1.0);
    columns_.clear(1);
    for (Index output = 0; output < outputs(); ++output) {
      add_multiple(work(), e[output], cross(output), inputs());
    }
    for (Index output = 0; output < outputs(); ++output) {
      add_multiple(cross(output), weight / (root * (1 + root)) * e[output], work(), inputs());
    }
  }

  /// Reflects the root's rows into `top`, the kept inputs' rows of U' D U over the columns in
  /// `order` and then Y. What is left of the rows gives G among the rest. Returns Q.
  Triangle eliminate_kept(TriangleView<double> top, Selection order) {
    for (Index i = 0; i < count(); ++i) {
      top.pivots[i] = precisions_[order[i]];
    }
    diagonal_.set_zero();
    Triangle misfit = least_misfit_;
    const BlockView source = root_.transposed();
    const double* const zeros = source.column(rank());
    Block block(rank(), top.size);
    block.for_each_view(0, rank(), [&](Index first, BlockView view) {
      pack_from(Strided<double>{source.column(first), source.stride, 1}, order,
                {view, zeros, block.row_scales()});
      for (Index output = 0; output < outputs(); ++output) {
        std::copy_n(root_.targets() + output * rank() + first, view.rows,
                    view.column(inputs() + output));
      }
      const Index empty = std::count_if(kept_.begin(), kept_.end(),
                                        [&](Index j) { return root_.depth(j) <= first; });
      dispatch<Reflect>(top, view, empty, count());

      for (Index j = count(); j < inputs(); ++j) {
        diagonal_[order[j]] += squared_norm(view.column(j), view.rows);
        for (Index output = 0; output < outputs(); ++output) {
          cross(output)[order[j]] += dot(view.column(j), view.column(inputs() + output), view.rows);
        }
      }
      for (Index i = 0; i < view.rows; ++i) {
        add_row(misfit, 0, view.column(inputs()) + i, view.stride);
      }
    });
    return misfit;
  }

  /// Solves U C = [I, the rest of top]. Slots are in the reverse of top's order, which turns this
  /// into the forward substitution that SolveBlock does.
  void find_coefficients(TriangleView<double> top, Selection order) {
    const Index last = count() - 1;
    const BlockView columns = kept_columns();
    Triangle reversed(count());
    for (Index slot = 0; slot < count(); ++slot) {
      const double* const row = top.row(last - slot);
      for (Index earlier = 0; earlier < slot; ++earlier) {
        reversed.row(earlier)[slot] = row[last - earlier];
      }
      columns.column(slot)[kept(slot)] = 1;
      for (Index j = count(); j < top.size; ++j) {
        columns.column(slot)[j < inputs() ? order[j] : j] = row[j];
      }
    }
    Block block(top.size, count());
    for (Index first = 0; first < top.size; first += block.capacity()) {
      const BlockView part{columns.data + first, columns.stride,
                           std::min(block.capacity(), top.size - first), count()};
      solve_block(std::as_const(reversed).view(), count(), part, block);
    }
    for (Index slot = 0; slot < count(); ++slot) {
      for (Index output = 0; output < outputs(); ++output) {
        cross(output)[kept(slot)] = columns.column(slot)[inputs() + output];
      }
    }
  }

  /// Replaces U^-1, among the kept inputs, with minus the covariance U^-1 D^-1 U^-T.
  void find_covariance(const double* pivots) {
    const BlockView columns = kept_columns();
    Matrix root(count(), count());
    for (Index i = 0; i < count(); ++i) {
      const double scale = 1 / std::sqrt(pivots[count() - 1 - i]);
      for (Index slot = 0; slot < count(); ++slot) {
        root(slot, i) = scale * columns.column(slot)[kept(i)];
      }
    }
    const Matrix covariance = times_transpose(root);
    for (Index slot = 0; slot < count(); ++slot) {
      for (Index other = 0; other < count(); ++other) {
        columns.column(slot)[kept(other)] = -covariance(other, slot);
      }
      diagonal_[kept(slot)] = -covariance(slot, slot);
    }
  }

  /// Puts Y in units of the noise, and returns the misfit of EvidenceRule.
  double whiten(const Triangle& misfit) {
    double total = 0;
    for (Index output = 0; output < outputs(); ++output) {
      if (known_variance_) {
        for (Index i = 0; i <= output; ++i) {
          total += square(misfit.root(i, output)) / *known_variance_;
        }
      } else {
        for (Index later = output + 1; later < outputs(); ++later) {
          add_multiple(cross(later), -misfit.unit(output, later), cross(output), inputs());
        }
        total += std::log(misfit.pivot(output));
      }
      const double variance = known_variance_.value_or(misfit.pivot(output));
      copy_scaled(cross(output), 1 / std::sqrt(variance), cross(output), inputs());
    }
    return total;
  }

  ScaledRoot root_;
  Triangle least_misfit_;
  std::optional<double> known_variance_;
  EvidenceRule rule_;
  LongVectors columns_;  ///< A column to work in, G's columns for Y, and those for kept inputs.
  Vector diagonal_;
  Vector multiples_;
  Vector precisions_;
  Indices kept_;  ///< In the order of their columns.
  double log_evidence_ = 0;
  double misfit_shrinkage_ = 1;  ///< Since the last reset.
  bool is_fresh_ = true;
};

}  // namespace linbayes::detail
