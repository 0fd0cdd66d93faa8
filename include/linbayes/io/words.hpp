#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/core/held_rows.hpp"

// Models as flat lists of 64-bit words, for files and for messages. docs/saved-models.md gives the
// layout.
namespace linbayes::detail {

using Word = std::uint64_t;

inline constexpr Word format_version = 2;

class WordWriter {
 public:
  [[nodiscard]] std::vector<Word>& words() { return words_; }

  void integer(Index value) { words_.push_back(static_cast<Word>(value)); }
  void flag(bool value) { integer(value ? 1 : 0); }
  void real(double value) { words_.push_back(std::bit_cast<Word>(value)); }

  void reals(const double* values, Index count) {
    for (Index i = 0; i < count; ++i) {
      real(values[i]);
    }
  }

  void matrix(const Eigen::Ref<const Eigen::MatrixXd>& values) {
    integer(values.rows());
    integer(values.cols());
    for (Index j = 0; j < values.cols(); ++j) {
      reals(values.col(j).data(), values.rows());
    }
  }

  void indices(const std::vector<Index>& values) {
    integer(std::ssize(values));
    words_.insert(words_.end(), values.begin(), values.end());
  }

 private:
  std::vector<Word> words_;
};

/// Checks every size against the words that are left, so it allocates only in proportion to them.
class WordReader {
 public:
  explicit WordReader(std::span<const Word> words, Word version = format_version)
      : words_(words), version_(version) {}

  [[nodiscard]] Word version() const { return version_; }

  /// Version 1 does not say what precision the data had, and took it to be the model's.
  [[nodiscard]] double assumed_rounding() const { return assumed_rounding_; }
  void assume_floats() { assumed_rounding_ = version_ == 1 ? rounding_of<float> : 0; }

  static void expect(bool holds, const char* otherwise) {
    if (!holds) {
      fail<IoError>("the saved model is damaged: ", otherwise);
    }
  }

  [[nodiscard]] Index left() const { return std::ssize(words_); }
  void need(Index count) const { expect(count <= left(), "a stated size runs past its end"); }

  Index integer(Index most) {
    const Word value = next();
    expect(most >= 0 && value <= static_cast<Word>(most), "a size or an index is out of range");
    return static_cast<Index>(value);
  }

  bool flag() { return integer(1) == 1; }
  double any_real() { return std::bit_cast<double>(next()); }

  double real() {
    const double value = any_real();
    expect(is_finite(value), "a number is not finite");
    return value;
  }

  double non_negative() {
    const double value = real();
    expect(value >= 0, "a count or a precision is negative");
    return value;
  }

  void reals(double* values, Index count) {
    for (Index i = 0; i < count; ++i) {
      values[i] = real();
    }
  }

  Eigen::MatrixXd matrix() {
    const Index rows = integer(std::max(left(), most_inputs));
    const Index columns = integer(rows > 0 ? left() / rows : most_inputs);
    Eigen::MatrixXd values(rows, columns);
    reals(values.data(), values.size());
    return values;
  }

  Eigen::VectorXd vector() {
    const Eigen::MatrixXd values = matrix();
    expect(values.cols() == 1, "a vector has not one column");
    return values;
  }

  std::vector<Index> indices(Index most) {
    std::vector<Index> values(static_cast<std::size_t>(integer(left())));
    for (Index& value : values) {
      value = integer(most);
    }
    return values;
  }

 private:
  Word next() {
    need(1);
    const Word word = words_.front();
    words_ = words_.subspan(1);
    return word;
  }

  std::span<const Word> words_;
  Word version_;
  double assumed_rounding_ = 0;
};

template <int Columns>
void write_state(WordWriter& out, const Accumulator<Columns>& state) {
  const Factor<Columns>& factor = state.factor;
  out.real(state.tally.count);
  out.real(state.tally.log_weights);
  out.reals(factor.origin() + 1, factor.size() - 1);
  out.reals(factor.view().pivots, factor.size());
  for (Index i = 0; i < factor.size(); ++i) {
    out.reals(factor.view().row(i) + i + 1, factor.size() - i - 1);
  }
  out.real(state.tally.roundings);
  out.reals(factor.given_errors() + 1, factor.size() - 1);
}

/// Reads what follows a state or wide rows: the roundings, and `count` columns' given errors.
inline void read_errors(WordReader& in, Tally& tally, double* errors, Index count) {
  tally.roundings = in.non_negative();
  std::generate_n(errors, count, [&] { return in.non_negative(); });
}

inline Accumulator<Eigen::Dynamic> read_state(WordReader& in, Index size, Intercept intercept) {
  in.need(size * (size + 3) / 2 + 1);
  Accumulator<Eigen::Dynamic> state{{size, intercept}, {in.non_negative(), in.real()}};
  Eigen::VectorXd origin = Eigen::VectorXd::Zero(size);
  in.reals(origin.data() + 1, size - 1);
  state.factor.move_origin(origin.data());
  for (Index i = 0; i < size; ++i) {
    state.factor.view().pivots[i] = in.non_negative();
  }
  for (Index i = 0; i < size; ++i) {
    in.reals(state.factor.view().row(i) + i + 1, size - i - 1);
  }
  double* const errors = state.factor.given_errors();
  if (in.version() > 1) {
    read_errors(in, state.tally, errors + 1, size - 1);
  } else {
    state.tally.roundings = state.tally.count;
    state.factor.write_squares(errors);
    VectorMap(errors, size) *= square(in.assumed_rounding());
  }
  return state;
}

/// Reads at most `most` rows. Each is `values` values, a weight, and `extra` more numbers.
inline std::vector<double> read_rows(WordReader& in, Index most, Index values, Index extra) {
  const Index width = values + 1 + extra;
  std::vector<double> rows(
      static_cast<std::size_t>(width * in.integer(std::min(most, in.left() / width))));
  std::ranges::generate(rows, [&] { return in.any_real(); });
  for (const double* row = rows.data(); row != rows.data() + rows.size(); row += width) {
    const double& weight = row[values];
    const auto is_valid = [&](const double& value) { return is_below(value, value_limit(weight)); };
    WordReader::expect(
        is_valid_weight(weight) && (weight > 0 ? std::all_of(row, &weight, is_valid) : extra > 0),
        "it holds a row that is not valid");
  }
  return rows;
}

/// Writes whether there are any, and then the rows.
inline bool write_held_rows(WordWriter& out, const HeldRows* rows) {
  out.flag(rows != nullptr);
  if (rows != nullptr) {
    out.integer(rows->size());
    out.reals(rows->values().data(), std::ssize(rows->values()));
    out.real(rows->tally().count);
    out.real(rows->tally().log_weights);
    out.real(rows->tally().roundings);
    out.reals(rows->given_errors().data(), rows->given_errors().size());
  }
  return rows != nullptr;
}

inline std::optional<HeldRows> read_held_rows(WordReader& in, Index inputs, Index outputs) {
  if (!in.flag()) {
    return std::nullopt;
  }
  const Index columns = inputs + outputs;
  std::vector<double> values = read_rows(in, in.left(), columns, 0);
  Tally tally{in.non_negative(), in.real()};
  Eigen::VectorXd errors = Eigen::VectorXd::Zero(columns);
  if (in.version() > 1) {
    read_errors(in, tally, errors.data(), columns);
  } else {
    const RowErrors assumed{in.assumed_rounding(), in.assumed_rounding()};
    for (Index i = 0; i < std::ssize(values); i += columns + 1, ++tally.roundings) {
      const double* const row = values.data() + i;
      assumed.add_to(errors.data(), {inputs, outputs, {inputs}}, row, row[columns]);
    }
  }
  HeldRows rows(inputs, outputs, std::move(values), tally, std::move(errors));
  WordReader::expect(outputs > 0 && HeldRows::suit(rows.size(), inputs), "its rows are not wide");
  return rows;
}

}  // namespace linbayes::detail
