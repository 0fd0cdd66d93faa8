#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "linbayes/detail/bases/expanded_table.hpp"
#include "linbayes/detail/ingest/add_rows.hpp"

// A basis with many levels takes the routes of sparse rows.
namespace linbayes::detail {

/// Rows whose inputs are an ExpandedTable, with a SparseTable in its place.
struct SparseExpansion {
  explicit SparseExpansion(const Rows& dense)
      : table(static_cast<const ExpandedTable&>(dense.x).sparse_rows(dense), dense.x.columns(), 0),
        rows{table, dense.inputs, dense.y, dense.weights, dense.kind, dense.threads} {}

  SparseTable table;
  Rows rows;
};

/// Keeps those for as long as they are projected.
class ExpansionProjector final : public Projector {
 public:
  ExpansionProjector(std::unique_ptr<SparseExpansion> expansion,
                     std::unique_ptr<Projector> projector)
      : Projector(projector->inputs, projector->outputs, projector->origins),
        expansion_(std::move(expansion)),
        projector_(std::move(projector)) {}

  double project(Index first, BlockView view, Block& block) const override {
    return projector_->project(first, view, block);
  }

 private:
  std::unique_ptr<SparseExpansion> expansion_;
  std::unique_ptr<Projector> projector_;
};

inline const SparseRoutes* routes_for(const ExpandedTable& x) {
  static constexpr SparseRoutes routes{
      [](const Rows& rows, Intercept intercept, const Vector& typical_row) {
        return sparse_routes().factor(SparseExpansion(rows).rows, intercept, typical_row);
      },
      [](const Rows& rows, const Factor& factor) -> std::unique_ptr<Projector> {
        auto expansion = std::make_unique<SparseExpansion>(rows);
        std::unique_ptr<Projector> projector = sparse_routes().projector(expansion->rows, factor);
        return projector ? std::make_unique<ExpansionProjector>(std::move(expansion),
                                                                std::move(projector))
                         : nullptr;
      }};
  return x.is_sparse() ? &routes : nullptr;
}

}  // namespace linbayes::detail
