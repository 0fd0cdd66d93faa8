#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "linbayes/detail/ingest/held_rows.hpp"
#include "linbayes/detail/input/scaled_table.hpp"

namespace linbayes::detail {

/// Held rows, weighted, about their mean and in one row fewer; or without an intercept, about 0.
/// Each is taken about the mean of those before it (Welford 1962), from the heaviest on. Inputs
/// that are 0 in all of these are left out, so sparse rows stay small.
struct CentredRows {
  Indices inputs;
  Matrix transposed;  ///< A column for each row: those inputs, and then the outputs.
  Vector means;       ///< Of all of [X Y].
  double total_weight = 0;

  CentredRows(const HeldRows& rows, Intercept intercept) : means(rows.inputs() + rows.outputs()) {
    const bool has_mean = intercept == Intercept::yes;
    Vector room(rows.inputs());
    Index heaviest = -1;
    for (Index row = 0; row < rows.size() && has_mean; ++row) {
      heaviest = rows.weight(row) > total_weight ? row : heaviest;
      total_weight = rows.weight(heaviest);
    }
    if (has_mean) {
      std::copy_n(rows.x(heaviest, room.data()), rows.inputs(), means.data());
      std::copy_n(rows.y(heaviest), rows.outputs(), means.data() + rows.inputs());
    }
    find_inputs(rows);

    const Layout layout = layout_of(rows);
    const Index height = layout.kept.count + rows.outputs();
    transposed = Matrix(height, rows.size() - (has_mean ? 1 : 0));
    Vector offsets(height);
    Vector origin(height);
    for (Index i = 0; i < height; ++i) {
      origin[i] = means[layout.source_of(i)];
    }
    for (Index row = 0, next = 0; row < rows.size(); ++row) {
      if (row == heaviest) {
        continue;
      }
      double* const centred = transposed.column(next++);
      const double* const x = rows.x(row, room.data());
      for (Index i = 0; i < layout.kept.count; ++i) {
        centred[i] = x[item(inputs, i)];
      }
      std::copy_n(rows.y(row), rows.outputs(), centred + layout.kept.count);
      transform(
          height, centred,
          [](const auto& value, const auto& shift, const auto& offset) {
            return value - shift - offset;
          },
          centred, origin.data(), offsets.data());
      const double weight = rows.weight(row);
      const double share = has_mean ? weight / (total_weight += weight) : 0;
      add_multiple(offsets.data(), share, centred, height);
      copy_scaled(centred, std::sqrt(weight * (1 - share)), centred, height);
    }
    for (Index i = 0; i < height; ++i) {
      means[layout.source_of(i)] += offsets[i];
    }
  }

  [[nodiscard]] Selection selection() const { return {std::ssize(inputs), inputs.data()}; }
  [[nodiscard]] Layout layout_of(const HeldRows& rows) const {
    return {rows.inputs(), rows.outputs(), selection()};
  }

  /// The part of `transposed` for the inputs, with input j multiplied by scales[j].
  [[nodiscard]] ScaledTable scaled_inputs(const Vector& scales) const {
    Vector own(std::ssize(inputs));
    for (Index i = 0; i < own.size(); ++i) {
      own[i] = scales[item(inputs, i)];
    }
    return {{const_cast<double*>(transposed.data()), transposed.rows(), own.size(),
             transposed.columns()},
            std::move(own)};
  }

  /// Writes a column for each output.
  void write_outputs(double* target) const {
    for (Index i = std::ssize(inputs); i < transposed.rows(); ++i) {
      for (Index row = 0; row < transposed.columns(); ++row) {
        *target++ = transposed(i, row);
      }
    }
  }

 private:
  void find_inputs(const HeldRows& rows) {
    Vector room(rows.inputs());
    Vector moved(rows.inputs());
    for (Index row = 0, count = 0; row < rows.size() && count < rows.inputs(); ++row) {
      const double* const x = rows.x(row, room.data());
      for (Index j = 0; j < rows.inputs(); ++j) {
        if (x[j] != means[j] && moved[j] == 0) {
          moved[j] = 1;
          ++count;
        }
      }
    }
    for (Index j = 0; j < rows.inputs(); ++j) {
      if (moved[j] != 0) {
        inputs.push_back(j);
      }
    }
  }
};

}  // namespace linbayes::detail
