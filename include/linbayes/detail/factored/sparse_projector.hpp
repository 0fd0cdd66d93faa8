#pragma once

#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/detail/factored/projection.hpp"
#include "linbayes/detail/ingest/sparse_route.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/linalg/roots.hpp"
#include "linbayes/detail/prior/coefficient_change.hpp"

namespace linbayes::detail {

/// Projects sparse rows. Their leverages come from the explicit inverse of a factor's matrix.
class SparseProjector final : public Projector {
 public:
  /// `change` leads from the fit's coefficients to those of the source's columns.
  SparseProjector(std::unique_ptr<SparseSource> x, Selection kept, const Fitted& fit,
                  const CoefficientChange& change)
      : Projector(1 + kept.count,
                  fit.factor != nullptr ? fit.factor->size() - 1 - kept.count
                                        : fit.coefficients->columns(),
                  fit.origin + 1 + kept.count),
        source_(std::move(x)),
        origin_(Vector::copy_of(fit.origin, inputs + outputs)),
        shifted_(*source_, kept, fit.intercept() == Intercept::yes ? 1 : 0, origin_.data()),
        coefficients_(fit.factor != nullptr ? Matrix(inputs, outputs) : *fit.coefficients) {
    change.apply_transpose(origin_.data());
    for (Index output = 0; output < outputs; ++output) {
      double* const own = coefficients_.column(output);
      if (fit.factor != nullptr) {
        solve_coefficients(*fit.factor, inputs, inputs + output, own);
      }
      for (Index j = 1; j < inputs; ++j) {
        own[0] += (origin_[j] - fit.origin[j]) * own[j];
      }
      change.apply(own);
    }
    if (fit.factor == nullptr) {
      return;
    }
    {
      Factor factor = *fit.factor;
      factor.move_origin(origin_.data());
      root_ = inverse_root(factor, inputs);
    }
    for (Index j = 0; j < inputs; ++j) {
      change.apply(root_.column(j));
    }
    inverse_ = times_transpose(root_);
    root_ = transposed(root_);
  }

  LINBAYES_OUTLINE double project(Index first, BlockView view, Block& block) const override {
    double sum = 0;
    shifted_.for_each(first, view.rows, [&](Index row, SparseRow x) {
      sum += block.leverages()[row - first] = inverse_.size() > 0 ? leverage(x) : 0;
      for (Index output = 0; output < outputs; ++output) {
        sum += view.column(inputs + output)[row - first] = -x.dot(coefficients_.column(output));
      }
    });
    return sum;
  }

 private:
  [[nodiscard]] double leverage(SparseRow x) const {
    double cross_terms = 0;
    double own_terms = 0;
    for (SparseRow rest = x; !rest.entries.empty();) {
      const auto [column, value] = rest.entries.front();
      rest.entries = rest.entries.subspan(1);
      own_terms += value * inverse_(column, column) * value;
      cross_terms += 2 * value * rest.dot(inverse_.column(column));
    }
    for (std::span<const SparseRun> rest = x.runs; !rest.empty(); rest = rest.subspan(1)) {
      own_terms += between(rest.front(), rest.first(1));
      cross_terms += 2 * between(rest.front(), rest.subspan(1));
    }
    if (!(cross_terms + own_terms < 1e-5 * own_terms)) {
      return cross_terms + own_terms;
    }
    // Where the terms cancel, the root keeps twice the digits, for O(d) an entry.
    Vector combined(inputs);
    for (const auto [column, value] : x.entries) {
      add_multiple(combined.data(), value, root_.column(column), inputs);
    }
    for (const auto& [column, values] : x.runs) {
      for (Index k = 0; k < SparseRun::length; ++k) {
        add_multiple(combined.data(), item(values, k), root_.column(column + k), inputs);
      }
    }
    return squared_norm(combined.data(), inputs);
  }

  /// left' * inverse * others
  [[nodiscard]] LINBAYES_INLINE double between(const SparseRun& left,
                                               std::span<const SparseRun> others) const {
    using L = PortableLanes;
    Grid<L, 1, SparseRun::length> sums{{L::all(0), L::all(0), L::all(0), L::all(0)}};
    for (const auto& [column, values] : others) {
      LINBAYES_UNROLL
      for (Index k = 0; k < SparseRun::length; ++k) {
        const double* const entries = &inverse_(column, left.column + k);
        LINBAYES_UNROLL
        for (Index v = 0; v < SparseRun::length; v += L::width) {
          sums(0, k).add_product(L::load(values.data() + v), L::load(entries + v));
        }
      }
    }
    L total = L::all(0);
    LINBAYES_UNROLL
    for (Index k = 0; k < SparseRun::length; ++k) {
      total.add_product(item(left.values, k), sums(0, k));
    }
    return total.sum();
  }

  std::unique_ptr<SparseSource> source_;
  Vector origin_;
  ShiftedRows shifted_;
  Matrix coefficients_;
  Matrix root_;  ///< The inverse is root' root.
  Matrix inverse_;
};

LINBAYES_ENTRY const SparseRoutes& sparse_routes() {
  static constexpr auto if_it_pays = [](const Rows& rows) {
    const auto& x = static_cast<const SparseTable&>(rows.x);
    return ShiftedRows::pay(x.rows(), static_cast<double>(x.entries().entries.size()),
                            rows.inputs.count)
               ? &x
               : nullptr;
  };
  static constexpr SparseRoutes routes{
      [](const Rows& rows, Intercept intercept, const Vector& typical_row) {
        const SparseTable* const x = if_it_pays(rows);
        return x != nullptr ? SparseRoute(StoredSource(*x), rows, intercept, typical_row).factor()
                            : std::nullopt;
      },
      [](const Rows& rows, const Fitted& fit) -> std::unique_ptr<Projector> {
        const SparseTable* const x = if_it_pays(rows);
        return x != nullptr
                   ? std::make_unique<SparseProjector>(std::make_unique<StoredSource>(*x),
                                                       rows.inputs, fit, CoefficientChange())
                   : nullptr;
      }};
  return routes;
}

}  // namespace linbayes::detail
