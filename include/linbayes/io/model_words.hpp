#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "linbayes/io/basis_words.hpp"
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

  static Need footprint(const Model& summary) { return summary.footprint(); }

  static void write(WordWriter& out, const Model& summary) {
    if (!write_held_rows(out, summary.held_rows())) {
      write_state(out, summary.state());
    }
  }

  static Model read(WordReader& in, Sizes sizes) {
    if (auto rows = read_held_rows(in, sizes.inputs, sizes.outputs)) {
      return Model(std::move(*rows));
    }
    return {sizes.inputs, read_state(in, 1 + sizes.inputs + sizes.outputs, Intercept::yes)};
  }
};

inline bool is_rising(const std::vector<Index>& list) {
  return std::ranges::adjacent_find(list, std::greater_equal()) == list.end();
}

inline CoefficientPrior read_coefficient_prior(WordReader& in, Index inputs) {
  CoefficientPrior prior{inputs,      static_cast<Intercept>(in.flag()),
                         in.vector(), in.matrix(),
                         in.matrix(), in.indices(inputs - 1),
                         in.real()};
  const Index size = prior.size();
  const bool keeps_all = size == 1 + inputs;
  const bool has_unit = prior.unit.rows() == size && prior.unit.cols() == size && keeps_all;
  WordReader::expect(size > 0 && std::ssize(prior.kept) == (keeps_all ? 0 : size - 1) &&
                         (prior.unit.size() == 0 || has_unit) &&
                         (prior.mean.cols() == 0 || prior.mean.rows() == size),
                     "a prior's sizes disagree");
  WordReader::expect((prior.pivots.array() >= 0).all() &&
                         (prior.intercept == Intercept::yes || prior.pivots[0] == 0) &&
                         is_rising(prior.kept),
                     "a prior's precisions are not valid");
  if (in.version() > 1) {
    prior.dormant = in.indices(size - 1);
    const auto can_sleep = [&](Index j) {
      return j > 0 && prior.pivots[j] > 0 && prior.unit.size() == 0;
    };
    WordReader::expect(is_rising(prior.dormant) && std::ranges::all_of(prior.dormant, can_sleep),
                       "a prior's dormant columns are not valid");
  }
  return prior;
}

inline NoisePrior read_noise_prior(WordReader& in) {
  const double dof = in.any_real();
  const double known_stddev = in.non_negative();
  Eigen::MatrixXd root = in.matrix();
  WordReader::expect(!is_nan(dof) && dof >= 0 && root.rows() == root.cols() &&
                         (root.size() > 0 ? dof > 0 : dof == 0 || known_stddev > 0),
                     "a noise prior is not valid");
  return {Unchecked(), dof, known_stddev, std::move(root)};
}

template <Real Scalar, int Inputs, int Outputs>
struct Format<Prior<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::prior, Scalar, Inputs, Outputs> {
  using Model = Prior<Scalar, Inputs, Outputs>;

  static Need footprint(const Model& prior) {
    return Need::of(prior.terms().size() + prior.terms().unit.size());
  }

  static void write(WordWriter& out, const Model& prior) {
    const CoefficientPrior& terms = prior.terms();
    out.flag(terms.intercept == Intercept::yes);
    out.matrix(terms.pivots);
    out.matrix(terms.unit);
    out.matrix(terms.mean);
    out.indices(terms.kept);
    out.real(terms.log_stretch);
    out.indices(terms.dormant);
    out.real(prior.noise().dof());
    out.real(prior.noise().known_stddev());
    out.matrix(prior.noise().scatter_root());
  }

  static Model read(WordReader& in, Sizes sizes) {
    CoefficientPrior terms = read_coefficient_prior(in, sizes.inputs);
    return {Need(), read_noise_prior(in), [&] { return std::move(terms); }};
  }
};

template <Real Scalar, int Inputs, int Outputs>
struct Format<Posterior<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::posterior, Scalar, Inputs, Outputs> {
  using Model = Posterior<Scalar, Inputs, Outputs>;
  using PriorFormat = Format<Prior<Scalar, Inputs, Outputs>>;

  static Need footprint(const Model& model) {
    const auto* const dual = model.belief().dual();
    return dual != nullptr ? dual->rows().footprint() : model.belief().footprint();
  }

  static void write(WordWriter& out, const Model& model) {
    PriorFormat::write(out, model.prior());
    const auto& belief = model.belief();
    out.flag(belief.is_over_stand_ins());
    if (write_held_rows(out, belief.dual() != nullptr ? &belief.dual()->rows() : nullptr)) {
      return;
    }
    write_state(out, belief.state());
    out.flag(belief.unsettled().has_flat);
    const auto& past = belief.forgetting();
    out.flag(past.has_forgotten);
    out.real(past.dof);
    out.flag(past.has_new_rows);
    out.real(past.lost_evidence.sum);
    out.real(past.lost_evidence.product);
    out.reals(past.largest_pivots.data(), belief.state().factor.size());
    out.real(belief.unsettled().next_scan);
    out.indices(belief.unsettled().asleep);
  }

  static Model read(WordReader& in, Sizes sizes) {
    const auto prior = PriorFormat::read(in, sizes);
    const bool is_over_stand_ins = in.version() > 1 && in.flag();
    Model model = read_under(prior, in, sizes);
    model.belief().set_over_stand_ins(is_over_stand_ins);
    return model;
  }

  static Model read_under(const Prior<Scalar, Inputs, Outputs>& prior, WordReader& in,
                          Sizes sizes) {
    const Index size = prior.terms().size() + prior.checked_outputs(sizes.outputs);
    if (auto rows = read_held_rows(in, sizes.inputs, sizes.outputs)) {
      return {prior, Summary<Scalar, Inputs, Outputs>(std::move(*rows))};
    }
    const auto state = read_state(in, size, prior.intercept());
    Unsettled unsettled{in.flag()};
    Forgetting<Eigen::Dynamic> past(prior.dof(sizes.outputs), size);
    past.has_forgotten = in.flag();
    past.dof = in.any_real();
    if (in.version() > 1) {
      past.has_new_rows = in.flag();
    } else {
      past.count_rows(state.tally.count - in.non_negative());
    }
    past.lost_evidence = {in.real(), in.non_negative()};
    in.reals(past.largest_pivots.data(), size);
    WordReader::expect(!is_nan(past.dof) && is_finite(past.dof) != prior.noise().is_known(),
                       "the degrees of freedom are not valid");
    if (in.version() > 1) {
      unsettled.next_scan = in.non_negative();
      unsettled.asleep = in.indices(size);
      WordReader::expect(is_rising(unsettled.asleep) &&
                             std::ranges::includes(prior.terms().dormant, unsettled.asleep),
                         "its sleeping columns are not valid");
    }
    return Model(typename Model::Belief(prior, state, past, unsettled));
  }
};

template <Real Scalar, int Inputs, int Outputs>
struct Format<Window<Scalar, Inputs, Outputs>>
    : FormatOf<ModelKind::window, Scalar, Inputs, Outputs> {
  using Model = Window<Scalar, Inputs, Outputs>;
  using PriorFormat = Format<Prior<Scalar, Inputs, Outputs>>;
  using SummaryFormat = Format<Summary<Scalar, Inputs, Outputs>>;

  static Need footprint(const Model& window) {
    return Need::of(window.size(), window.inputs() + window.outputs()) +
           window.stacks().of_new_rows.footprint();
  }

  static void write(WordWriter& out, const Model& window) {
    out.integer(window.length());
    PriorFormat::write(out, window.prior());
    for (const std::vector<double>* stack :
         {&window.stacks().old_rows, &window.stacks().new_rows}) {
      out.integer(std::ssize(*stack) / (window.inputs() + window.outputs() + 2));
      out.reals(stack->data(), std::ssize(*stack));
    }
    SummaryFormat::write(out, window.stacks().of_new_rows);
  }

  static Model read(WordReader& in, Sizes sizes) {
    const Index length = in.integer(std::numeric_limits<Index>::max());
    const auto prior = PriorFormat::read(in, sizes);
    const Index values = sizes.inputs + sizes.outputs;
    std::vector<double> old_rows = read_stack(in, length, values);
    std::vector<double> new_rows =
        read_stack(in, length - std::ssize(old_rows) / (values + 2), values);
    return {length, prior,
            typename Model::Stacks{std::move(old_rows), std::move(new_rows),
                                   SummaryFormat::read(in, sizes)}};
  }

  static std::vector<double> read_stack(WordReader& in, Index most, Index values) {
    constexpr int floats = Model::float_inputs | Model::float_outputs;
    std::vector<double> rows = read_rows(in, most, values, 1);
    for (Index i = values + 1; i < std::ssize(rows); i += values + 2) {
      double& marks = rows[static_cast<std::size_t>(i)];
      WordReader::expect(
          is_non_negative(marks) && marks <= Model::counted + (in.version() > 1 ? floats : 0),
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
    write_basis(out, curve.basis());
    LinearFormat::write(out, curve.posterior());
  }

  static Model read(WordReader& in, Sizes sizes) {
    const Index size = in.integer(most_inputs);
    return {read_basis(in, size), LinearFormat::read(in, {size, sizes.outputs})};
  }
};

}  // namespace linbayes::detail
