#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "linbayes/detail/bases/asked_functions.hpp"
#include "linbayes/detail/bases/filled_values.hpp"
#include "linbayes/detail/factored/sparse_projector.hpp"

// A basis with many levels or with splines takes the routes of sparse rows.
namespace linbayes::detail {

/// A basis's values as sparse rows. A Smooth's functions are dense, so where it can, it gives the
/// B-splines in their place, and `change` leads from the basis's coefficients to theirs.
class ExpandedSource final : public SparseSource {
 public:
  ExpandedSource(const BasisState& basis, const Table& raw, const Rows& rows, Intercept intercept)
      : basis_(basis),
        raw_(raw),
        rows_(rows),
        is_local_(rows.inputs.count == basis_.size && !basis_.has_set([&](const FunctionSet& set) {
          const auto* const smooth = std::get_if<Smooth>(&set.functions);
          return smooth != nullptr && smooth->is_centred() && !may_shift(basis_, set, intercept);
        })) {}

  /// Whether dense blocks would be slower. A run costs about as much as one entry. Splines wait for
  /// the rows that a Gram matrix does, and then also spare the work on their dense values.
  [[nodiscard]] bool pays() const {
    double entries = 0;
    for (const BasisPart& part : basis_.parts) {
      entries += has_run(part)
                     ? 1
                     : part.product([this](const FunctionSet& set) { return filled_size(set); });
    }
    const Index rows = rows_.size();
    const Index inputs = rows_.inputs.count;
    const bool has_splines =
        basis_.has_set([this](const FunctionSet& set) { return is_local(set); });
    return (has_splines && gram_route_pays(rows, inputs) &&
            4 * entries < static_cast<double>(inputs)) ||
           (basis_.has_levels &&
            ShiftedRows::pay(rows, static_cast<double>(rows) * entries, inputs));
  }

  [[nodiscard]] CoefficientChange change() const {
    CoefficientChange change{1 + basis_.size};
    append_steps_of(change, basis_, Intercept::yes,
                    [this](const FunctionSet& set) { return set.is<Smooth>() && is_local(set); });
    return change;
  }

  [[nodiscard]] LINBAYES_OUTLINE Vector full_columns() const override {
    Vector is_full(basis_.size);
    for (Index k = 0; const BasisPart& part : basis_.parts) {
      const bool is_dense = std::none_of(
          part.sets.begin(), part.sets.end(),
          [this](const FunctionSet& set) { return set.is<Levels>() || is_local(set); });
      std::fill_n(is_full.data() + item(basis_.starts, k++), part.size(), is_dense ? 1 : 0);
    }
    return is_full;
  }

  /// Rows of weight 0 are left empty.
  LINBAYES_OUTLINE void read(Index first, Index count, SparseStretch& stretch) const override {
    const Index runs = std::count_if(basis_.parts.begin(), basis_.parts.end(),
                                     [this](const BasisPart& part) { return has_run(part); });
    stretch.runs.resize(static_cast<std::size_t>(count * runs));
    Scratch x(count * basis_.inputs);
    for (Index done = 0; done < count;) {
      Index length = 0;
      while (done + length < count && rows_.weight(first + done + length) > 0) {
        ++length;
      }
      if (length == 0) {
        stretch.rows.end_row();
        ++done;
        continue;
      }
      copy_checked(basis_, raw_, first + done, length, x.data());
      append(x.data(), length, stretch.rows, {stretch.runs.data() + done * runs, runs});
      done += length;
    }
  }

 private:
  struct Runs {
    SparseRun* next;
    Index in_row;
  };

  [[nodiscard]] bool is_local(const FunctionSet& set) const {
    return is_local_ && local_splines(set) != nullptr;
  }
  [[nodiscard]] bool has_run(const BasisPart& part) const {
    return part.sets.size() == 1 && is_local(part.sets.front()) &&
           local_splines(part.sets.front())->degree() + 1 == SparseRun::length;
  }
  [[nodiscard]] Index filled_size(const FunctionSet& set) const {
    if (is_local(set)) {
      return local_splines(set)->degree() + 1;
    }
    return set.is<Levels>() ? 1 : set.size();
  }

  void append(const double* x, Index rows, SparseRows& target, Runs runs) const {
    std::vector<FilledValues> parts;
    parts.reserve(basis_.parts.size());
    Index width = 0;
    for (const BasisPart& part : basis_.parts) {
      if (has_run(part)) {
        write_runs(part.sets.front(), x, rows, 1 + item(basis_.starts, std::ssize(parts)), runs);
        ++runs.next;
      }
      FilledValues& filled = parts.emplace_back(
          part.size() > 0 ? FilledValues::of(part.sets.front(), x, rows, is_local_, has_run(part))
                          : FilledValues(rows, 0));
      for (auto set = part.sets.begin() + 1; set != part.sets.end() && part.size() > 0; ++set) {
        filled = filled.times(FilledValues::of(*set, x, rows, is_local_), set->size());
      }
      width += filled.values.columns();
    }

    Index place = std::ssize(target.entries);
    for (Index i = 1; i <= rows; ++i) {
      target.starts.push_back(place + i * width);
    }
    target.entries.resize(static_cast<std::size_t>(target.starts.back()));
    for (Index k = 0; const FilledValues& filled : parts) {
      const Index start = item(basis_.starts, k++);
      for (Index j = 0; j < filled.values.columns(); ++j, ++place) {
        for (Index i = 0; i < rows; ++i) {
          item(target.entries, place + i * width) = {start + item(filled.places, j * rows + i),
                                                     filled.values(i, j)};
        }
      }
    }
  }

  static void write_runs(const FunctionSet& set, const double* x, Index rows, Index start,
                         Runs runs) {
    Scratch room(rows);
    for_each_local_row(*local_splines(set), standardize(set, x, rows, room.data()),
                       [&](Index row, Index first, const double* local) {
                         runs.next[row * runs.in_row] = {start + first,
                                                         {local[0], local[1], local[2], local[3]}};
                       });
  }

  const BasisState& basis_;
  const Table& raw_;
  const Rows& rows_;
  bool is_local_;
};

/// The same rows over the functions whose coefficients `change` starts from. Each row of the factor
/// stays within its parts, and so is soon rotated into an empty place.
inline Factor change_functions(Factor factor, const CoefficientChange& change) {
  if (change.steps.empty()) {
    return factor;
  }
  Factor changed(factor.size(), factor.intercept());
  for (Index i = 0; i < factor.size(); ++i) {
    change.apply_transpose(factor.row(i));
  }
  change.apply_transpose(factor.origin());
  std::copy_n(factor.origin(), factor.size(), changed.origin());
  std::copy_n(factor.row(0), factor.size(), changed.row(0));
  changed.pivots()[0] = factor.total_weight();
  for (Index i = 1; i < factor.size(); ++i) {
    if (factor.pivot(i) > 0) {
      const Index first =
          std::find_if_not(factor.row(i), factor.row(i) + i, is_zero) - factor.row(i);
      add_row(changed, first, [&](double* row) {
        copy_scaled(row, std::sqrt(factor.pivot(i)), factor.row(i), factor.size());
      });
    }
  }
  return changed;
}

LINBAYES_ENTRY std::optional<BatchFactor> factor_sparsely(const BasisState& basis, const Table& raw,
                                                          const Rows& rows, Intercept intercept,
                                                          const Vector& typical_row) {
  const ExpandedSource source(basis, raw, rows, intercept);
  std::optional<BatchFactor> batch =
      source.pays() ? SparseRoute(source, rows, intercept, typical_row).factor() : std::nullopt;
  if (batch) {
    batch->factor = change_functions(std::move(batch->factor), source.change());
  }
  return batch;
}

LINBAYES_ENTRY std::unique_ptr<Projector> sparse_projector(const BasisState& basis,
                                                           const Table& raw, const Rows& rows,
                                                           const Fitted& fit) {
  auto source = std::make_unique<ExpandedSource>(basis, raw, rows, fit.intercept());
  if (!source->pays()) {
    return nullptr;
  }
  const CoefficientChange change = source->change();
  return std::make_unique<SparseProjector>(std::move(source), rows.inputs, fit, change);
}

}  // namespace linbayes::detail
