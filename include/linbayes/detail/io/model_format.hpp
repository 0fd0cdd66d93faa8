#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

#include "linbayes/detail/format/entry_points.hpp"
#include "linbayes/models/curve.hpp"
#include "linbayes/models/window.hpp"

namespace linbayes::detail {

/// Part of the format, so a value never changes its meaning.
enum class ModelKind : std::uint8_t { summary, prior, posterior, window, curve };

/// A model's numbers of inputs and outputs, which come before the rest of it.
struct Sizes {
  Index inputs;
  Index outputs;
};

/// A model from a 64-bit program may be whole, and yet too large for this one.
inline Sizes read_sizes(WordReader& in) {
  const Index inputs = in.integer(most_inputs_anywhere);
  const Index outputs = in.integer(most_inputs_anywhere);
  if (std::max(inputs, outputs) > most_inputs) {
    fail<IoError>("the saved model has ", std::max(inputs, outputs),
                  " inputs or outputs, but on this platform the most is ", most_inputs);
  }
  return {inputs, outputs};
}

inline void write_noise(WordWriter& out, const SharedNoise& noise) {
  out.flag(noise != nullptr);
  if (noise) {
    out.vector(noise->coefficients);
    write_basis(out, noise->basis);
    out.real(noise->lowest);
    out.real(noise->highest);
  }
}

inline SharedNoise read_noise(WordReader& in, Index inputs) {
  if (in.version() == 1 || !in.flag()) {
    return nullptr;
  }
  const Vector coefficients = in.vector();
  NoiseCurve noise{read_basis(in, coefficients.size() - 1), coefficients, 0, 0};
  noise.lowest = in.real();
  noise.highest = in.real();
  WordReader::expect(noise.basis.size + 1 == coefficients.size() && noise.basis.inputs == inputs &&
                         noise.lowest <= noise.highest,
                     "its noise does not suit it");
  return std::make_shared<const NoiseCurve>(std::move(noise));
}

/// For each type that can be saved: its `kind`, `Scalar`, `fixed` sizes, `write`, `read`, and
/// the `footprint` of its words.
template <class Model>
struct Format;

template <ModelKind Kind, Real Value, int Inputs, int Outputs>
struct FormatOf {
  using Scalar = Value;
  static constexpr ModelKind kind = Kind;
  static constexpr Sizes fixed{Inputs, Outputs};
};

template <Real Scalar, int Inputs, int Outputs>
struct Format<Summary<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::summary, Scalar, Inputs, Outputs> {
  using Model = Summary<Scalar, Inputs, Outputs>;

  static Need footprint(const Model& summary) { return Access::state(summary).peak(); }
  static void write(WordWriter& out, const Model& summary) {
    write_summary(out, Access::state(summary));
  }
  static Model read(WordReader& in, Sizes sizes) {
    return Access::make<Model>(read_summary(in, sizes.inputs, sizes.outputs));
  }
};

template <Real Scalar, int Inputs, int Outputs>
struct Format<Prior<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::prior, Scalar, Inputs, Outputs> {
  using Model = Prior<Scalar, Inputs, Outputs>;

  static Need footprint(const Model& prior) {
    const CoefficientPrior& terms = Access::state(prior).coefficients;
    return Need::of(terms.size() + terms.unit.size());
  }
  static void write(WordWriter& out, const Model& prior) { write_prior(out, Access::state(prior)); }
  static Model read(WordReader& in, Sizes sizes) {
    return Access::make<Model>(read_prior(in, sizes.inputs));
  }
};

template <Real Scalar, int Inputs, int Outputs>
struct Format<Posterior<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::posterior, Scalar, Inputs, Outputs> {
  using Model = Posterior<Scalar, Inputs, Outputs>;
  using PriorFormat = Format<Prior<Scalar, Inputs, Outputs>>;

  static Need footprint(const Model& model) { return Access::state(model).peak(); }

  static void write(WordWriter& out, const Model& model) {
    PriorFormat::write(out, model.prior());
    write_posterior(out, Access::state(model));
  }

  static Model read(WordReader& in, Sizes sizes) {
    const auto prior = PriorFormat::read(in, sizes);
    PosteriorState state =
        read_posterior(in, Access::shared(prior), checked_outputs(prior, sizes.outputs));
    if constexpr (Inputs != Eigen::Dynamic) {
      fix_size(state);
    }
    return Access::make<Model>(std::move(state));
  }
};

template <Real Scalar, int Inputs, int Outputs>
struct Format<Window<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::window, Scalar, Inputs, Outputs> {
  using Model = Window<Scalar, Inputs, Outputs>;
  using PriorFormat = Format<Prior<Scalar, Inputs, Outputs>>;
  using SummaryFormat = Format<Summary<Scalar, Inputs, Outputs>>;

  static Need footprint(const Model& window) { return Access::state(window).footprint(); }

  static void write(WordWriter& out, const Model& window) {
    const auto& stacks = Access::state(window).stacks;
    out.integer(window.length());
    PriorFormat::write(out, window.prior());
    for (const std::vector<double>* stack : {&stacks.old_rows, &stacks.new_rows}) {
      out.integer(std::ssize(*stack) / (window.inputs() + window.outputs() + 2));
      out.reals(stack->data(), std::ssize(*stack));
    }
    SummaryFormat::write(out, stacks.of_new_rows);
  }

  static Model read(WordReader& in, Sizes sizes) {
    const Index length = in.integer(std::numeric_limits<Index>::max());
    const auto prior = PriorFormat::read(in, sizes);
    const Index values = sizes.inputs + sizes.outputs;
    std::vector<double> old_rows = read_stack(in, length, values);
    std::vector<double> new_rows =
        read_stack(in, length - std::ssize(old_rows) / (values + 2), values);
    return Access::make<Model>(
        length, prior,
        WindowStacks<typename SummaryFormat::Model>{std::move(old_rows), std::move(new_rows),
                                                    SummaryFormat::read(in, sizes)});
  }

  /// At most `most` rows, each of `values` values, a weight and marks.
  static std::vector<double> read_stack(WordReader& in, Index most, Index values) {
    constexpr int floats = float_inputs | float_outputs;
    const Index width = values + 2;
    std::vector<double> rows(
        static_cast<std::size_t>(width * in.integer(std::min(most, in.left() / width))));
    std::generate(rows.begin(), rows.end(), [&] { return in.any_real(); });
    for (double* row = rows.data(); row != rows.data() + rows.size(); row += width) {
      expect_valid_row(row, values, row[values], true);
      double& marks = row[values + 1];
      WordReader::expect(
          is_non_negative(marks) && marks <= counted + (in.version() > 1 ? floats : 0),
          "a row's marks are not valid");
      marks += in.assumed_rounding() > 0 ? floats : 0;
    }
    return rows;
  }
};

template <Real Scalar, int Outputs>
struct Format<Curve<Scalar, Outputs>>
    : FormatOf<ModelKind::curve, Scalar, Eigen::Dynamic, Outputs> {
  using Model = Curve<Scalar, Outputs>;
  using LinearFormat = Format<typename Model::Linear>;

  static Need footprint(const Model& curve) { return LinearFormat::footprint(curve.posterior()); }

  static void write(WordWriter& out, const Model& curve) {
    out.integer(curve.basis().size());
    write_basis(out, Access::state(curve.basis()));
    LinearFormat::write(out, curve.posterior());
    write_noise(out, Access::noise(curve));
  }

  static Model read(WordReader& in, Sizes sizes) {
    const Index size = in.integer(most_inputs);
    const auto basis = Access::make<Basis>(read_basis(in, size));
    Model curve(basis, LinearFormat::read(in, {size, sizes.outputs}));
    Access::noise(curve) = read_noise(in, basis.inputs());
    return curve;
  }
};

}  // namespace linbayes::detail
