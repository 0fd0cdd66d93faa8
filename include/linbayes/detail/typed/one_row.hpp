#pragma once

#include <algorithm>

#include "linbayes/detail/linalg/factor.hpp"
#include "linbayes/detail/typed/arguments.hpp"

// Single observations. Nothing here allocates, unless it fails or an argument is a product.
namespace linbayes::detail {

/// Copies the selected values, and returns the position of the first that is not under the limit,
/// or their count.
template <RealVector Values>
Index copy_until_bad(const Values& values, Selection selection, double limit, double* target) {
  copy_values(values, selection, target);
  return first_not_below(target, selection.count, limit);
}

/// The same, but fails at a bad value.
template <RealVector Values>
void read_values(const char* name, const Values& values, Selection selection, double limit,
                 double* target) {
  const Index bad = copy_until_bad(values, selection, limit, target);
  if (bad < selection.count) {
    fail_value(name, target[bad], 0, selection[bad]);
  }
}

/// Checks an observation, and unless its weight is 0, writes its kept inputs and its outputs.
template <RealVector X, RealVector Y>
Status read_row(const Layout& layout, const X& x, const Y& y, double weight, double* row) {
  if (!has_size(x, layout.inputs) || !has_size(y, layout.outputs)) {
    return Status::wrong_size;
  }
  if (!is_valid_weight(weight)) {
    return Status::bad_weight;
  }
  if (weight == 0) {
    return Status::ok;
  }
  const double limit = value_limit(weight);
  if (copy_until_bad(x, layout.kept, limit, row) < layout.kept.count ||
      copy_until_bad(y, Selection{layout.outputs}, limit, row + layout.kept.count) <
          layout.outputs) {
    std::fill_n(row, layout.kept.count + layout.outputs, 0.0);
    return Status::bad_value;
  }
  return Status::ok;
}

/// Says why read_row refused a row.
template <RealVector X, RealVector Y>
[[noreturn]] void fail_row(const Layout& layout, const X& x, const Y& y, double weight) {
  check_size("x", x, layout.inputs);
  check_size("y", y, layout.outputs);
  if (is_valid_weight(weight)) {
    Scratch values(std::max(layout.inputs, layout.outputs));
    read_values("x", x, layout.kept, value_limit(weight), values.data());
    read_values("y", y, Selection{layout.outputs}, value_limit(weight), values.data());
  }
  fail_weight(weight, 0);
}

/// Adds an observation to a summary's or a posterior's state, unless it is refused.
template <class State, RealVector X, RealVector Y>
LINBAYES_INLINE Status try_add_one(State& state, const X& x, const Y& y, const RowNotes& notes) {
  const Layout layout = state.layout();
  double* const pending = state.pending_row();
  Buffer<line> spare(pending != nullptr ? 0 : layout.kept.count + layout.outputs);
  double* const row = pending != nullptr ? pending : spare.data();
  const Status status = read_row(layout, x, y, notes.weight, row);
  if (status == Status::ok && notes.weight > 0) {
    add_observation(state, row, notes);
  }
  return status;
}

template <class State, RealVector X, RealVector Y>
LINBAYES_INLINE void add_one(State& state, const X& x, const Y& y, const RowNotes& notes) {
  if (with_memory([&] { return state.peak(1); }, [&] { return try_add_one(state, x, y, notes); }) !=
      Status::ok) {
    fail_row(state.layout(), x, y, notes.weight);
  }
}

/// Checks one row of inputs, and writes it as [1 X] in this frame, or with no origin as it is.
template <RealVector X>
void read_shifted_row(const Layout& layout, const X& x, Frame frame, double* row) {
  check_size("x", x, layout.inputs);
  copy_values(x, layout.kept, row + 1);
  row[0] = frame.constant;
  // Checked here, since a loop that only shifts is vectorised, and stalls on the values just
  // stored.
  for (Index j = 1; j <= layout.kept.count; ++j) {
    if (!is_below(row[j], largest_value)) {
      fail_value("x", row[j], 0, layout.kept[j - 1]);
    }
    row[j] -= frame.origin != nullptr ? frame.origin[j] : 0;
  }
}

}  // namespace linbayes::detail
