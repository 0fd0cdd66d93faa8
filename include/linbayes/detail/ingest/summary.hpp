#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/ingest/holding.hpp"
#include "linbayes/detail/ingest/summary_state.hpp"

namespace linbayes::detail {

/// If it fails, it has changed nothing unless the summary's rows are held.
LINBAYES_ENTRY void add_summary(FactoredRows& state, const SummaryState& summary,
                                const Layout& layout) {
  if (summary.held) {
    add_held(state, *summary.held, layout);
    return;
  }
  const bool keeps_all = layout.kept.indices == nullptr && layout.kept.count == layout.inputs;
  Indices columns(static_cast<std::size_t>(keeps_all ? 0 : state.factor.size()));
  for (Index j = 1; j < std::ssize(columns); ++j) {
    item(columns, j) = 1 + layout.source_of(j - 1);
  }
  merge(state.factor, summary.factored.factor,
        {state.factor.size(), keeps_all ? nullptr : columns.data()});
  state.tally += summary.factored.tally;
}

LINBAYES_ENTRY SummaryState make_summary(Index inputs, Index outputs, bool may_hold) {
  const bool holds = may_hold && are_wide(0, inputs);
  return {inputs,
          outputs,
          {{holds ? 0 : 1 + inputs + outputs, Intercept::yes}, {}},
          holds ? std::make_shared<const HeldRows>(inputs, outputs) : nullptr,
          RowCensus(inputs)};
}

/// Changes a copy of the held rows, and then keeps it.
template <std::invocable<HeldRows&> Change>
void change_held(SummaryState& summary, const Change& change) {
  auto next = std::make_shared<HeldRows>(*summary.held);
  change(*next);
  summary.held = std::move(next);
}

/// The same for the factor, which any held rows go into first.
template <std::invocable<FactoredRows&> Change>
void change_factor(SummaryState& summary, const Change& change) {
  change_whole(summary.factored, [&](FactoredRows& next) {
    if (summary.held) {
      next.factor = {1 + summary.inputs + summary.outputs, Intercept::yes};
      add_held(next, *summary.held, summary.layout());
    }
    change(next);
  });
  summary.held.reset();
}

LINBAYES_ENTRY SummaryState factored_summary(const SummaryState& summary) {
  SummaryState copy = summary;
  change_factor(copy, [](FactoredRows& /*next*/) {});
  return copy;
}

LINBAYES_ENTRY void add_to_summary(SummaryState& summary, const Rows& rows) {
  if (summary.can_hold(rows.size())) {
    const Index seen = summary.held->size();
    change_held(summary, [&](HeldRows& held) { held.add(hold(rows), held.layout()); });
    summary.census.add(*summary.held, seen);
    return;
  }
  // Reading a basis's values again could fail.
  change_whole(summary.census, [&](RowCensus& census) {
    change_factor(summary, [&](FactoredRows& next) {
      next.tally += add_rows(next.factor, rows);
      census.add(rows, next.tally.count);
    });
  });
}

LINBAYES_ENTRY void add_observation(SummaryState& summary, const double* row,
                                    const RowNotes& notes) {
  const Layout layout = summary.layout();
  const auto count_row = [&] {
    if (summary.census.is_open()) {
      summary.census.add(row, layout.inputs, layout.outputs);
    }
  };
  if (!summary.held) {
    count_row();
    add_pending(summary.factored, layout, notes);
    return;
  }
  if (summary.can_hold(1)) {
    change_held(summary, [&](HeldRows& held) { held.add(row, notes, layout); });
  } else {
    change_factor(summary, [&](FactoredRows& next) {
      std::copy_n(row, layout.inputs + layout.outputs, next.factor.pending_row() + 1);
      add_pending(next, layout, notes);
    });
  }
  count_row();
}

LINBAYES_ENTRY void merge_summaries(SummaryState& summary, const SummaryState& other,
                                    const Layout& layout) {
  if (other.held && summary.can_hold(other.held->size())) {
    change_held(summary, [&](HeldRows& held) { held.add(*other.held, layout); });
  } else if (other.held || summary.held) {
    change_factor(summary, [&](FactoredRows& next) { add_summary(next, other, layout); });
  } else {
    add_summary(summary.factored, other, layout);
  }
  summary.census.add(other.census);
}

}  // namespace linbayes::detail
