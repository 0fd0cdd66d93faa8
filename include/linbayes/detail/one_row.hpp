#pragma once

#include <algorithm>
#include <cmath>

#include "linbayes/detail/arguments.hpp"
#include "linbayes/detail/factor.hpp"
#include "linbayes/detail/rows.hpp"
#include "linbayes/error.hpp"

// Single observations. Nothing here allocates, unless it fails or an argument is a product.
namespace linbayes::detail {

/// Copies the selected values, and returns the position of the first that is not under the limit,
/// or their count.
template <RealVector Vector>
Index copy_until_bad(const Vector& values, Selection selection, double limit, double* target) {
  copy_values(values, selection, target);
  Index j = 0;
  while (j < selection.count && is_below(target[j], limit)) {
    ++j;
  }
  return j;
}

/// The same, but fails at a bad value.
template <RealVector Vector>
void read_values(const char* name, const Vector& values, Selection selection, double limit,
                 double* target) {
  const Index bad = copy_until_bad(values, selection, limit, target);
  if (bad < selection.count) {
    fail_value(name, target[bad], 0, selection[bad]);
  }
}

/// How the columns that users pass map to a factor's.
struct Layout {
  Index inputs;
  Index outputs;
  Selection kept;  ///< The inputs that the factor has.
};

template <int Columns, RealVector X, RealVector Y>
Status try_add_row(Factor<Columns>& factor, Tally& tally, const Layout& layout, const X& x,
                   const Y& y, double weight, WeightKind kind) {
  if (!has_size(x, layout.inputs) || !has_size(y, layout.outputs)) {
    return Status::wrong_size;
  }
  if (!is_valid_weight(weight)) {
    return Status::bad_weight;
  }
  if (weight == 0) {
    return Status::ok;
  }
  double* inputs = factor.pending_row() + 1;
  double* outputs = inputs + layout.kept.count;
  const double limit = value_limit(weight);
  if (copy_until_bad(x, layout.kept, limit, inputs) < layout.kept.count ||
      copy_until_bad(y, Selection{layout.outputs}, limit, outputs) < layout.outputs) {
    std::fill_n(factor.pending_row(), factor.size(), 0.0);
    return Status::bad_value;
  }
  factor.add_pending_observation(weight);
  tally += {.count = kind == WeightKind::count ? weight : 1,
            .log_weights = kind == WeightKind::precision ? std::log(weight) : 0};
  return Status::ok;
}

/// Says why try_add_row refused a row.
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

}  // namespace linbayes::detail
