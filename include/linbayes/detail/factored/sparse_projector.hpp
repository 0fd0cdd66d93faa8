#pragma once

#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "linbayes/detail/factored/projection.hpp"
#include "linbayes/detail/ingest/sparse_route.hpp"
#include "linbayes/detail/linalg/products.hpp"
#include "linbayes/detail/linalg/roots.hpp"

namespace linbayes::detail {

/// Projects sparse rows by the explicit inverse of a factor's matrix.
class SparseProjector final : public Projector {
 public:
  SparseProjector(const SparseTable& x, Selection kept, const Factor& source)
      : Projector(1 + kept.count, source.size() - 1 - kept.count, source.origin() + 1 + kept.count),
        origin_(Vector::copy_of(source.origin(), source.size())),
        shifted_(x, kept, source.constant(), origin_.data()),
        coefficients_(inputs, outputs) {
    Factor factor = source;
    factor.move_origin(origin_.data());
    for (Index output = 0; output < outputs; ++output) {
      solve_coefficients(factor, inputs, inputs + output, coefficients_.column(output));
    }
    root_ = inverse_root(factor, inputs);
    inverse_ = times_transpose(root_);
    root_ = transposed(root_);
  }

  double project(Index first, BlockView view, Block& block) const override {
    std::vector<SparseEntry> room = shifted_.make_room();
    for (Index i = 0; i < view.rows; ++i) {
      const std::span<const SparseEntry> entries(room.data(),
                                                 shifted_.read(first + i, room.data()));
      block.leverages()[i] = leverage(entries);
      for (Index output = 0; output < outputs; ++output) {
        double shortfall = 0;
        for (const auto [column, value] : entries) {
          shortfall -= value * coefficients_(column, output);
        }
        view.column(inputs + output)[i] = shortfall;
      }
    }
    return sum_of(block.leverages(), view.rows);
  }

 private:
  [[nodiscard]] double leverage(std::span<const SparseEntry> entries) const {
    double cross_terms = 0;
    double own_terms = 0;
    for (auto a = entries.begin(); a != entries.end(); ++a) {
      const double* const row = inverse_.column(a->column);
      double cross = 0;
      for (auto b = a + 1; b != entries.end(); ++b) {
        cross += row[b->column] * b->value;
      }
      own_terms += a->value * row[a->column] * a->value;
      cross_terms += 2 * a->value * cross;
    }
    if (!(cross_terms + own_terms < 1e-5 * own_terms)) {
      return cross_terms + own_terms;
    }
    // Where the terms cancel, the root keeps twice the digits, for O(d) an entry.
    Vector combined(inputs);
    for (const auto [column, value] : entries) {
      add_multiple(&combined[column], value, &root_(column, column), inputs - column);
    }
    return squared_norm(combined.data(), inputs);
  }

  Vector origin_;
  ShiftedRows shifted_;
  Matrix coefficients_;
  Matrix root_;  ///< Lower triangular, and the inverse is root' root.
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
        return x != nullptr ? SparseRoute(*x, rows, intercept, typical_row).factor() : std::nullopt;
      },
      [](const Rows& rows, const Factor& factor) -> std::unique_ptr<Projector> {
        const SparseTable* const x = if_it_pays(rows);
        return x != nullptr ? std::make_unique<SparseProjector>(*x, rows.inputs, factor) : nullptr;
      }};
  return routes;
}

}  // namespace linbayes::detail
