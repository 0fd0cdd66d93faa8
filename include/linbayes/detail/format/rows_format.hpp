#pragma once

#include <algorithm>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/format/words.hpp"
#include "linbayes/detail/ingest/summary_state.hpp"

// Factored rows and held rows.
namespace linbayes::detail {

/// Without its roundings.
inline Tally read_tally(WordReader& in) {
  const double count = in.non_negative();
  return {count, in.real()};
}

/// Reads what follows either: the roundings, and `count` columns' given errors.
inline void read_errors(WordReader& in, Tally& tally, double* errors, Index count) {
  tally.roundings = in.non_negative();
  std::generate_n(errors, count, [&] { return in.non_negative(); });
}

inline void write_factored(WordWriter& out, const FactoredRows& state) {
  const Factor& factor = state.factor;
  out.real(state.tally.count);
  out.real(state.tally.log_weights);
  out.reals(factor.origin() + 1, factor.size() - 1);
  out.reals(factor.pivots(), factor.size());
  for (Index i = 0; i < factor.size(); ++i) {
    out.reals(factor.row(i) + i + 1, factor.size() - i - 1);
  }
  out.real(state.tally.roundings);
  out.reals(factor.given_errors() + 1, factor.size() - 1);
}

inline FactoredRows read_factored(WordReader& in, Index size, Intercept intercept) {
  in.need(size * (size + 3) / 2 + 1);
  FactoredRows state{{size, intercept}, read_tally(in)};
  Factor& factor = state.factor;
  in.reals(factor.origin() + 1, size - 1);
  std::generate_n(factor.pivots(), size, [&] { return in.non_negative(); });
  for (Index i = 0; i < size; ++i) {
    in.reals(factor.row(i) + i + 1, size - i - 1);
  }
  double* const errors = factor.given_errors();
  if (in.version() > 1) {
    read_errors(in, state.tally, errors + 1, size - 1);
  } else {
    state.tally.roundings = state.tally.count;
    factor.write_squares(errors);
    copy_scaled(errors, square(in.assumed_rounding()), errors, size);
  }
  return state;
}

inline void write_held(WordWriter& out, const HeldRows& rows) {
  out.integer(rows.size());
  for (Index row = 0; row < rows.size(); ++row) {
    const HeldRows::Inputs& x = rows.stored(row);
    out.flag(rows.is_sparse(row));
    if (rows.is_sparse(row)) {
      out.indices(x.columns);
    }
    out.reals(x.values.data(), x.values.size());
    out.reals(rows.y(row), rows.outputs() + 1);
  }
  out.real(rows.tally.count);
  out.real(rows.tally.log_weights);
  out.real(rows.tally.roundings);
  out.reals(rows.given_errors.data(), rows.given_errors.size());
}

inline HeldRows read_held(WordReader& in, Index inputs, Index outputs) {
  WordReader::expect(outputs > 0, "its rows have no outputs");
  HeldRows rows(inputs, outputs);
  Vector values(inputs + outputs + 1);
  for (Index count = in.integer(in.left()); count > 0; --count) {
    const bool is_sparse = in.version() > 1 && in.flag();
    Indices columns = is_sparse ? in.indices(inputs - 1) : Indices();
    const Index stored = is_sparse ? std::ssize(columns) : inputs;
    WordReader::expect(is_rising(columns) && (!is_sparse || stored < inputs),
                       "a sparse row's columns are not valid");
    in.reals(values.data(), stored + outputs + 1);
    const double weight = values[stored + outputs];
    expect_valid_row(values.data(), stored + outputs, weight, false);
    if (in.version() == 1) {
      RowErrors{in.assumed_rounding(), in.assumed_rounding()}.add_to(
          rows.given_errors.data(), rows.layout(), values.data(), weight);
    }
    rows.append(std::make_shared<const HeldRows::Inputs>(
                    HeldRows::Inputs{Vector::copy_of(values.data(), stored), std::move(columns)}),
                &values[stored], weight);
  }
  rows.tally = read_tally(in);
  rows.tally.roundings = static_cast<double>(rows.size());
  if (in.version() > 1) {
    read_errors(in, rows.tally, rows.given_errors.data(), inputs + outputs);
  }
  return rows;
}

LINBAYES_ENTRY void write_summary(WordWriter& out, const SummaryState& summary) {
  out.flag(summary.held != nullptr);
  if (summary.held) {
    write_held(out, *summary.held);
  } else {
    write_factored(out, summary.factored);
  }
  out.flag(summary.census.is_open());
  out.matrix(summary.census.hashes(), 2, summary.census.distinct());
}

LINBAYES_ENTRY SummaryState read_summary(WordReader& in, Index inputs, Index outputs) {
  SummaryState summary{inputs, outputs, {}, nullptr};
  if (in.flag()) {
    summary.held = std::make_shared<const HeldRows>(read_held(in, inputs, outputs));
  } else {
    summary.factored = read_factored(in, 1 + inputs + outputs, Intercept::yes);
  }
  if (in.version() > 1) {
    summary.census = in.flag() ? RowCensus(inputs) : RowCensus();
    const Matrix hashes = in.matrix();
    WordReader::expect(hashes.rows() == 2, "its distinct rows are not valid");
    for (Index i = 0; i < hashes.columns() && summary.census.is_open(); ++i) {
      summary.census.add(hashes(0, i), hashes(1, i));
    }
  } else if (summary.held) {
    summary.census = RowCensus(inputs);
    summary.census.add(*summary.held, 0);
  }
  return summary;
}

}  // namespace linbayes::detail
