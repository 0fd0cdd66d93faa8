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

/// The errors that one row comes with, beyond a double's rounding.
struct RowErrors {
  double inputs = 0;             ///< Relative to each value.
  double outputs = 0;            ///< The same.
  const double* blur = nullptr;  ///< If not null, the size of each input's error.

  template <RealVector X, RealVector Y>
  static constexpr RowErrors of() {
    return {extra_rounding<X>(), extra_rounding<Y>()};
  }

  [[nodiscard]] bool has_any() const { return inputs > 0 || outputs > 0 || blur != nullptr; }

  /// Adds the weighted squares of those of a row of [X Y].
  void add_to(double* errors, const Layout& layout, const double* row, double weight) const {
    for (Index j = 0; j < layout.kept.count + layout.outputs; ++j) {
      const bool is_input = j < layout.kept.count;
      errors[j] +=
          weight * (is_input && blur != nullptr ? square(bounded_blur(blur[layout.kept[j]], weight))
                                                : square((is_input ? inputs : outputs) * row[j]));
    }
  }
};

/// What one observation brings besides its values.
struct RowNotes {
  double weight;
  WeightKind kind;
  RowErrors errors;

  [[nodiscard]] double count() const {
    return kind == WeightKind::count || weight == 0 ? weight : 1;
  }

  [[nodiscard]] Tally tally() const {
    return {.count = count(),
            .log_weights = kind == WeightKind::precision ? std::log(weight) : 0,
            .roundings = 1};
  }
};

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

}  // namespace linbayes::detail
