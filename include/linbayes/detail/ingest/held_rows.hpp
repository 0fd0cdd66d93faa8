#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "linbayes/detail/input/row_notes.hpp"

namespace linbayes::detail {

/// Whether rows are so few that they are best kept as they came. Past these sizes, a factor of all
/// the inputs is the faster form.
inline bool are_wide(Index rows, Index inputs) { return inputs >= 256 && rows <= inputs / 3; }

/// Wide rows, kept as they came: n of them take less room than a factor of d columns. Copies share
/// the rows' inputs, and a row that is mostly zeros keeps only the others.
class HeldRows {
 public:
  struct Inputs {
    Vector values;
    Indices columns;  ///< Those of the values, unless all are there.
  };

  HeldRows(Index inputs, Index outputs)
      : given_errors(inputs + outputs), inputs_(inputs), outputs_(outputs) {}

  [[nodiscard]] Index size() const { return std::ssize(rows_); }
  [[nodiscard]] Index inputs() const { return inputs_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] Layout layout() const { return {inputs_, outputs_, {inputs_}}; }

  /// The most that this many rows need, to be held and then tuned and fitted.
  [[nodiscard]] Need peak(Index more = 0) const {
    return 5 * Need::of(size() + more + 8, inputs_ + outputs_);
  }

  [[nodiscard]] const Inputs& stored(Index row) const { return *item(rows_, row); }
  [[nodiscard]] bool is_sparse(Index row) const { return stored(row).values.size() < inputs_; }

  /// A row's inputs. If it is sparse, they are written in `room`.
  LINBAYES_OUTLINE const double* x(Index row, double* room) const {
    const Inputs& own = stored(row);
    if (!is_sparse(row)) {
      return own.values.data();
    }
    std::fill_n(room, inputs_, 0.0);
    for (Index k = 0; k < own.values.size(); ++k) {
      room[item(own.columns, k)] = own.values[k];
    }
    return room;
  }

  /// A row's outputs, and then its weight, which is positive. The next row's follow.
  [[nodiscard]] const double* y(Index row) const { return rest_.data() + row * (outputs_ + 1); }
  [[nodiscard]] double weight(Index row) const { return y(row)[outputs_]; }

  [[nodiscard]] double total_weight() const {
    double total = 0;
    for (Index row = 0; row < size(); ++row) {
      total += weight(row);
    }
    return total;
  }

  /// Leaves the tally and the errors to the caller.
  LINBAYES_COLD void append(std::shared_ptr<const Inputs> inputs, const double* outputs,
                            double row_weight) {
    rows_.push_back(std::move(inputs));
    for (Index j = 0; j <= outputs_; ++j) {
      rest_.push_back(j < outputs_ ? outputs[j] : row_weight);
    }
  }

  /// The same, for a row of [X Y].
  LINBAYES_OUTLINE void append(const double* row, double row_weight) {
    const Index filled = count_nonzero(row, inputs_);
    const bool is_full = 4 * filled >= inputs_;
    auto own =
        std::make_shared<Inputs>(Inputs{Vector::copy_of(row, is_full ? inputs_ : filled),
                                        Indices(static_cast<std::size_t>(is_full ? 0 : filled))});
    for (Index j = 0, k = 0; k < filled && !is_full; ++j) {
      if (!is_zero(row[j])) {
        item(own->columns, k) = j;
        own->values[k++] = row[j];
      }
    }
    append(std::move(own), row + inputs_, row_weight);
  }

  /// Adds one checked row of [X Y]. The layout is that of the row's errors.
  void add(const double* row, const RowNotes& notes, const Layout& layout) {
    append(row, notes.weight);
    tally += notes.tally();
    if (notes.errors.has_any()) {
      notes.errors.add_to(given_errors.data(), layout, row, notes.weight);
    }
  }

  /// Adds the rows of another, whose inputs `layout.kept` are the inputs here.
  LINBAYES_COLD void add(const HeldRows& other, const Layout& layout) {
    const bool keeps_all = layout.kept.indices == nullptr && inputs_ == other.inputs_;
    Vector room(keeps_all ? 0 : other.inputs_ + inputs_ + outputs_);
    for (Index row = 0; row < other.size(); ++row) {
      if (keeps_all) {
        append(item(other.rows_, row), other.y(row), other.weight(row));
        continue;
      }
      const double* const all = other.x(row, room.data());
      double* const own = room.data() + other.inputs_;
      for (Index j = 0; j < inputs_ + outputs_; ++j) {
        own[j] = j < inputs_ ? all[layout.kept[j]] : other.y(row)[j - inputs_];
      }
      append(own, other.weight(row));
    }
    tally += other.tally;
    other.add_errors_to(given_errors.data(), layout);
  }

  void add_errors_to(double* errors, const Layout& layout) const {
    for (Index j = 0; j < layout.kept.count + outputs_; ++j) {
      errors[j] += given_errors[layout.source_of(j)];
    }
  }

  /// Multiplies every weight by g. None vanishes.
  void fade(double g) {
    constexpr double least_weight = 1e-200;
    for (Index row = 0; row < size(); ++row) {
      double& own = item(rest_, row * (outputs_ + 1) + outputs_);
      own = std::max(g * own, std::min(own, least_weight));
    }
    for (double& error : given_errors) {
      error *= g;
    }
  }

  Tally tally;
  Vector given_errors;  ///< As a Factor's, for the columns of [X Y].

 private:
  Index inputs_;
  Index outputs_;
  std::vector<std::shared_ptr<const Inputs>> rows_;
  std::vector<double> rest_;
};

}  // namespace linbayes::detail
