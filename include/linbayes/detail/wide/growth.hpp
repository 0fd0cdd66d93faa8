#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <memory>
#include <optional>
#include <utility>

#include "linbayes/detail/wide/conversion.hpp"
#include "linbayes/detail/wide/own_columns.hpp"

// How rows enter a wide posterior.
namespace linbayes::detail {

/// Whether so many slopes are flat that these rows are far from settling them. The reduced factor
/// then stays empty, and only counts the rows.
inline bool awaits_rows(const CoefficientPrior& prior, Index rows) {
  return prior.flat_directions() > rows + 64;
}

/// With its origin and scales alone.
LINBAYES_COLD inline Subspace blank_subspace(const CoefficientPrior& prior, const HeldRows& rows) {
  const Index inputs = rows.inputs();
  Subspace subspace{Vector(1 + inputs + rows.outputs()), Vector(inputs), {}, {}, {}};
  for (Index j = 0; j < inputs; ++j) {
    subspace.scales[j] = prior.pivots[1 + j] > 0 ? 1 / std::sqrt(prior.pivots[1 + j]) : 0;
  }
  if (prior.has_flat_intercept() && rows.size() > 0) {
    // The median of three rows is not a spike, and for sparse rows it is sparse.
    Matrix three(inputs + rows.outputs(), 3);
    Vector room(inputs);
    for (Index i = 0; i < 3; ++i) {
      const Index row = i * (rows.size() - 1) / 2;
      std::copy_n(rows.x(row, room.data()), inputs, three.column(i));
      std::copy_n(rows.y(row), rows.outputs(), three.column(i) + inputs);
    }
    for (Index j = 0; j < three.rows(); ++j) {
      subspace.origin[1 + j] = median_of(three(j, 0), three(j, 1), three(j, 2));
    }
  }
  return subspace;
}

/// Lengthens Q to hold each input that a row has touched.
LINBAYES_COLD inline void span_inputs(WideRows& wide) {
  Subspace& subspace = wide.subspace;
  Vector others = wide.reach;
  subspace.gather(others.data(), Vector(others.size()).data());
  for (Index j = 0; j < others.size(); ++j) {
    if (others[j] > 0) {
      subspace.spanned.push_back(j);
    }
  }
}

/// Widens Q until it spans these rows. Returns their own columns and coordinates, and perhaps some
/// columns to spare.
LINBAYES_COLD inline Matrix span_rows(WideRows& wide, Index first, Index end) {
  span_inputs(wide);
  Subspace& subspace = wide.subspace;
  const Index own = std::ssize(subspace.own);
  Matrix values(end - first, subspace.reduced_size() + end - first);
  const bool in_order = subspace.spans_in_order();
  Vector z(subspace.inputs());
  LongVectors room(std::ssize(subspace.spanned), std::min(values.rows(), Directions::batch));
  for (Index start = 0; start < values.rows(); start += room.count()) {
    const BlockView batch = room.first(std::min(room.count(), values.rows() - start));
    for (Index i = 0; i < batch.columns; ++i) {
      const double* const x = wide.rows.x(first + start + i, z.data());
      for (Index j = 0; j < own; ++j) {
        values(start + i, j) = x[item(subspace.own, j)];
      }
      subspace.scale(x, in_order ? batch.column(i) : z.data());
      if (!in_order) {
        subspace.gather(z.data(), batch.column(i));
      }
    }
    const Matrix coordinates = subspace.directions.span(batch);
    for (Index i = 0; i < batch.columns; ++i) {
      for (Index j = 0; j < subspace.directions.size(); ++j) {
        values(start + i, own + j) = coordinates(j, i);
      }
    }
  }
  return values;
}

/// Gives a reduced posterior the last coordinates of this prior, at which its rows were 0.
LINBAYES_COLD inline void add_coordinates(FactoredPosterior& reduced, const SharedPrior& prior) {
  const Index place = reduced.first_output();
  const Index count = prior->coefficients.size() - place;
  reduced.prior = prior;
  Factor& factor = reduced.rows.factor;
  factor = factor.with_columns(place, count);
  for (Index j = place; j < place + count; ++j) {
    factor.pivots()[j] = 1;
    for (Index output = 0; output < reduced.outputs(); ++output) {
      factor.row(j)[place + count + output] = reduced.terms().mean_at(j, output);
    }
  }
  reduced.past.largest_pivots = Vector(factor.size());
  reduced.scan_room = Vector(RankScan::room_for(factor.size()));
}

/// Widens Q until it spans a scaled vector that is no row of the data.
LINBAYES_COLD inline void span_vector(const PriorState& prior, WideRows& wide,
                                      FactoredPosterior& reduced, Vector scaled) {
  LongVectors entries(std::ssize(wide.subspace.spanned), 1);
  wide.subspace.gather(scaled.data(), entries[0]);
  wide.subspace.directions.span(entries.view());
  add_coordinates(reduced, reduce_prior(prior, wide));
}

/// Own columns and outputs have the held rows' errors. Coordinates have those of a whole row's
/// length.
LINBAYES_COLD inline void set_errors(Factor& factor, const WideRows& wide) {
  const Subspace& subspace = wide.subspace;
  double* const errors = factor.given_errors();
  factor.write_squares(errors);
  const double error = squared_drift(static_cast<double>(factor.size()), subspace.inputs()) *
                       sum_of(errors + subspace.first_coordinate(), subspace.directions.size());
  std::fill_n(errors, factor.size(), error);
  errors[0] = 0;
  for (Index j = 1; j < subspace.first_coordinate(); ++j) {
    errors[j] = wide.rows.given_errors[item(subspace.own, j - 1)];
  }
  std::copy_n(wide.rows.given_errors.data() + subspace.inputs(), wide.rows.outputs(),
              errors + subspace.reduced_size());
}

/// Learns from the held rows from `first` to `end`, which have this tally.
LINBAYES_COLD inline void learn_held(const PriorState& prior, WideRows& wide,
                                     FactoredPosterior& reduced, Index first, Index end,
                                     const Tally& tally) {
  if (first == end) {
    return;
  }
  const Matrix values = span_rows(wide, first, end);
  add_coordinates(reduced, reduce_prior(prior, wide));
  learn_batch(reduced, [&](FactoredRows& next) {
    add_held_with(table_of(values), reduced.terms().selection(), wide.rows, first, next.factor);
    next.tally = tally;
    set_errors(next.factor, wide);
  });
}

/// A wide posterior, whole.
struct WidePosterior {
  std::shared_ptr<WideRows> wide;
  FactoredPosterior reduced;
};

/// Starts again from no rows. The inputs of scale 0 get their own columns, and so do these.
LINBAYES_COLD inline FactoredPosterior restart(const PriorState& prior, WideRows& wide,
                                               const Indices& more_own) {
  Subspace& subspace = wide.subspace;
  for (const Index j : more_own) {
    subspace.scales[j] = wide.reach[j] = 0;
  }
  const bool waits = awaits_rows(prior.coefficients, wide.rows.size());
  subspace.own.clear();
  for (Index j = 0; j < subspace.inputs() && !waits; ++j) {
    if (subspace.scales[j] == 0) {
      subspace.own.push_back(j);
    }
  }
  subspace.spanned.clear();
  subspace.directions = {};
  FactoredPosterior reduced = factor_prior(reduce_prior(prior, wide), wide.rows.outputs());
  if (waits) {
    reduced.unsettled.has_flat = true;
    reduced.rows.tally = wide.rows.tally;
    reduced.dof = prior.dof(wide.rows.outputs()) + wide.rows.tally.count;
  }
  return reduced;
}

/// Before any row.
LINBAYES_COLD inline WidePosterior empty_wide(const PriorState& prior, Index outputs) {
  auto wide = std::make_shared<WideRows>(WideRows{{prior.coefficients.size() - 1, outputs}});
  wide->subspace = blank_subspace(prior.coefficients, wide->rows);
  wide->reach = Vector(wide->rows.inputs());
  FactoredPosterior reduced = restart(prior, *wide, {});
  return {std::move(wide), std::move(reduced)};
}

/// The posterior after these rows too, in O(n d) each, unless they call for other own columns.
/// Nothing, if their scaled values are out of range.
LINBAYES_COLD inline std::optional<WidePosterior> grow(const WideForm& old, const HeldRows& added) {
  const PriorState& prior = *old.prior;
  const Index seen = old.wide->rows.size();
  const auto wide = std::make_shared<WideRows>(*old.wide);
  wide->rows.add(added, added.layout());
  const Index size = wide->rows.size();
  const bool keeps_origin = seen >= 3 && !awaits_rows(prior.coefficients, seen);
  if (!keeps_origin) {
    wide->subspace = blank_subspace(prior.coefficients, wide->rows);
    wide->reach.set_zero();
  }
  if (awaits_rows(prior.coefficients, size)) {
    return WidePosterior{wide, restart(prior, *wide, {})};
  }

  const Index first = keeps_origin ? seen : 0;
  if (!extend_reach(*wide, first)) {
    return std::nullopt;
  }
  Indices more_own;
  find_outsized(wide->reach, more_own);
  if (!prior.coefficients.dormant.empty()) {
    find_waking(*wide, prior.coefficients, first, more_own);
  }

  const bool continues = keeps_origin && more_own.empty();
  const bool has_history = old.reduced.has_history();
  FactoredPosterior reduced = continues ? old.reduced : restart(prior, *wide, more_own);
  if (!continues && has_history) {
    learn_held(prior, *wide, reduced, 0, seen, old.wide->rows.tally);
    for (Index k = 0; old.reduced.widening && k < old.reduced.outputs(); ++k) {
      span_vector(prior, *wide, reduced,
                  wide->subspace.scaled_row(old.reduced.widening->rows.column(k)));
    }
    const SharedWideRows view = wide;
    const WideForm form(old.prior, view, reduced);
    carry_over(old, reduced, &form);
  }
  if (continues || has_history) {
    learn_held(prior, *wide, reduced, seen, size, added.tally);
  } else {
    learn_held(prior, *wide, reduced, 0, size, wide->rows.tally);
  }
  wide->is_one_batch = !keeps_origin && !has_history;
  return WidePosterior{wide, std::move(reduced)};
}

}  // namespace linbayes::detail
