#pragma once

#include <Eigen/Core>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "linbayes/core/dual.hpp"
#include "linbayes/core/evidence.hpp"
#include "linbayes/core/forgetting.hpp"
#include "linbayes/core/open_directions.hpp"
#include "linbayes/core/prior.hpp"
#include "linbayes/detail/projection.hpp"
#include "linbayes/detail/underflow.hpp"

namespace linbayes::detail {

/// A Posterior's state and its rules: what is known, what is still open, and what has been
/// forgotten. It is one factor of the prior and the rows, or for wide data a Dual, until the first
/// change.
template <Real Scalar, int Inputs, int Outputs>
class Belief {
 public:
  static constexpr int columns = column_count(Inputs, Outputs);
  using State = Accumulator<columns>;
  using NoiseRoot = Eigen::Matrix<double, Outputs, Outputs>;

  /// Before any row, or with the wide rows if they can be used as they are.
  Belief(const Prior<Scalar, Inputs, Outputs>& prior, Index outputs, const HeldRows* rows = nullptr)
      : prior_(prior),
        outputs_(prior_.checked_outputs(outputs)),
        dual_(Inputs == Eigen::Dynamic ? Dual::make(rows, terms()) : nullptr),
        state_(dual() != nullptr ? with_noise_prior({dual_->outputs(), rows->tally()})
                                 : prior_state()),
        past_(prior_.dof(outputs_), terms().size() + outputs_),
        directions_({.has_flat = dual() == nullptr && prior_.flat_directions() > 0,
                     .asleep = terms().dormant},
                    terms().size() + outputs_) {
    past_.count_rows(count());
  }

  template <int Columns>
  Belief(const Prior<Scalar, Inputs, Outputs>& prior, const Accumulator<Columns>& state,
         const Forgetting<Columns>& past, const Unsettled& unsettled)
      : prior_(prior),
        outputs_(prior_.checked_outputs(state.factor.size() - terms().size())),
        state_{state.factor, state.tally},
        past_(past, state.factor.size()),
        directions_(unsettled, state.factor.size()) {}

  [[nodiscard]] const Prior<Scalar, Inputs, Outputs>& prior() const { return prior_; }
  [[nodiscard]] const CoefficientPrior& terms() const { return prior_.terms(); }
  [[nodiscard]] const Forgetting<columns>& forgetting() const { return past_; }
  [[nodiscard]] const Dual* dual() const {
    return Inputs == Eigen::Dynamic ? dual_.get() : nullptr;
  }
  [[nodiscard]] const Unsettled& unsettled() const { return directions_.unsettled(); }
  [[nodiscard]] bool is_proper() const { return !unsettled().has_flat && dof() > 0; }
  [[nodiscard]] const Tally& tally() const { return state_.tally; }
  [[nodiscard]] double count() const { return state_.tally.count; }
  [[nodiscard]] double dof() const { return past_.dof; }
  [[nodiscard]] Index inputs() const { return Inputs == Eigen::Dynamic ? prior_.inputs() : Inputs; }
  [[nodiscard]] Index outputs() const { return Outputs == Eigen::Dynamic ? outputs_ : Outputs; }
  [[nodiscard]] Layout layout() const { return {inputs(), outputs(), terms().selection()}; }

  /// Whether its columns stand in for the functions that a Curve was asked for.
  [[nodiscard]] bool is_over_stand_ins() const { return is_over_stand_ins_; }
  void set_over_stand_ins(bool holds) { is_over_stand_ins_ = holds; }

  /// The memory of a copy, which shares any Dual.
  [[nodiscard]] Need footprint() const {
    return state_.factor.footprint() + Need::of(terms().size() + outputs(), 12);
  }

  /// The most that a call on it needs, apart from its results, if that works on one factor.
  [[nodiscard]] Need peak() const { return State::peak(terms().size() + outputs()); }

  /// The same for a call that leaves a Dual as it is.
  [[nodiscard]] Need reading_peak() const {
    return dual() != nullptr ? Need::of(terms().size() + outputs(), 400) : peak();
  }

  /// As one factor. For a Dual, that takes O(d^2) memory from the first call on.
  [[nodiscard]] const State& state() const {
    if constexpr (Inputs == Eigen::Dynamic) {
      if (dual_) {
        return dual_->factored().get([this] { return factor_dual(); });
      }
    }
    return state_;
  }

  void add(const Rows& rows) {
    learn([&](State& state, bool& /*surprising*/) {
      past_.count_rows(state.add(rows));
      return Status::ok;
    });
  }

  template <Real OtherScalar, int OtherInputs, int OtherOutputs>
  void add(const Summary<OtherScalar, OtherInputs, OtherOutputs>& summary) {
    learn([&](State& state, bool& /*surprising*/) {
      summary.add_to(state, layout());
      past_.count_rows(summary.count());
      return Status::ok;
    });
  }

  template <RealVector X, RealVector Y>
  LINBAYES_INLINE Status try_add_one(const X& x, const Y& y, const RowNotes& notes) {
    return learn([&](State& state, bool& surprising) {
      surprising = false;
      const Status status = state.try_add_one(layout(), x, y, notes, surprising);
      past_.count_rows(status == Status::ok ? notes.count() : 0);
      return status;
    });
  }

  void forget(double g) {
    // The squares of what a float can hold need less room than those of a double.
    constexpr double least_pivot = std::same_as<Scalar, float> ? 1e-60 : 2 * square(smallest_value);
    learn([&](State& state, bool& surprising) {
      surprising = false;
      past_.forget(state, terms(), g, least_pivot, unsettled().has_flat);
      return Status::ok;
    });
  }

  /// As Factor::recombine, for columns in which the prior is flat.
  void recombine(Index first, const Eigen::MatrixXd& change) {
    state_.factor.recombine(first, change);
  }

  /// Fails if the weight 1 cannot be meant for a new observation.
  void check_unit_weight() const {
    constexpr double log_of_100 = 4.6051702;
    if (std::abs(tally().log_weights) > log_of_100 * count()) {
      fail_unit_weight();
    }
  }

  void check_proper() const {
    if (!is_proper()) {
      fail_improper();
    }
    for (Index output = 0; output < outputs(); ++output) {
      if (has_underflowed(state_.factor, first_output() + output)) {
        fail_underflow("y", output);
      }
    }
  }

  /// The lower triangular root of the noise covariance's point estimate.
  [[nodiscard]] NoiseRoot noise_root() const {
    check_proper();
    NoiseRoot root = NoiseRoot::Identity(outputs(), outputs());
    const NoisePrior& noise = prior_.noise();
    const Index first = first_output();
    for (Index j = 0; j < outputs(); ++j) {
      const double scale = std::sqrt(state_.factor.pivot(first + j) / dof());
      for (Index i = j; i < outputs(); ++i) {
        root(i, j) = noise.is_known() ? noise.known_root(j, i)
                                      : scale * state_.factor.unit(first + j, first + i);
      }
    }
    return root;
  }

  [[nodiscard]] double log_evidence() const {
    check_proper();
    const double log_growth =
        log_positive_product(state_.factor.view().pivots, first_output()) +
        (dual() != nullptr ? dual_->log_determinant() : -terms().log_pseudo_determinant());
    const auto woken = static_cast<double>(terms().dormant.size() - unsettled().asleep.size());
    const double rows = count() - static_cast<double>(prior_.flat_directions()) - woken;
    // A woken slope is flat at the height of its stand-in's density, so that it has y's unit.
    const double log_height =
        woken > 0 ? -(std::sqrt(2 * pi) * noise_root().diagonal().array()).log().sum() : 0;
    const double log_misfit = log_misfit_density(scatter(), rows, dof(), prior_.noise());
    return static_cast<double>(outputs()) * (state_.tally.log_weights - log_growth) / 2 +
           log_misfit + woken * log_height + past_.lost_evidence.value() / 2;
  }

  /// Writes one fitted value for each output, and returns the leverage.
  template <RealVector X>
  double project_one(const X& x, double* fitted) const {
    if (dual() == nullptr) {
      return project_row(state_.factor, layout(), x, fitted);
    }
    check_size("x", x, inputs());
    Eigen::MatrixXd row(1, inputs());
    read_values("x", x, Selection{inputs()}, largest_value, row.data());
    const MemoryTable<double> table(row, false);
    double leverage = 0;
    project({table, {inputs()}, nullptr, nullptr, WeightKind::none}, [&](const Projected& result) {
      leverage = *result.leverages;
      for (Index output = 0; output < outputs(); ++output) {
        fitted[output] = *result.block.column(1 + inputs() + output);
      }
    });
    return leverage;
  }

  /// Calls `consume` with each block's fitted values and leverages, by the fastest way.
  void project(const Rows& rows, const Consumer& consume) const {
    const Index size = terms().size() + outputs();
    if (dual() != nullptr) {
      project_rows(size, rows, DualProjector(*dual_, rows), consume);
      return;
    }
    const Factor<>& factor = state_.factor;
    if (const auto own = rows.x.projector(rows, factor)) {
      project_rows(size, rows, *own, consume);
    } else {
      project_rows(size, rows, SolvingProjector(factor, rows), consume);
    }
  }

 private:
  /// Calls `change` with the state. If that fails, by throwing or by its Status, it must have
  /// changed nothing. It says if its rows were not surprising, as Rotate means that.
  template <std::invocable<State&, bool&> Change>
  LINBAYES_INLINE Status learn(const Change& change) {
    bool surprising = true;
    const Status status = dual() == nullptr && unsettled().asleep.empty()
                              ? change(state_, surprising)
                              : learn_with_care(change, surprising);
    if (status == Status::ok && directions_.is_due(state_, surprising)) {
      directions_.review(state_, terms(), past_.has_forgotten);
    }
    return status;
  }

  /// For a Dual, which must become a factor, or with columns that may wake.
  template <std::invocable<State&, bool&> Change>
  Status learn_with_care(Change change, bool& surprising) {
    std::optional<State> next = with_memory(
        peak(), [this] { return dual() != nullptr ? std::optional(factor_dual()) : std::nullopt; });
    State& state = next ? *next : state_;
    Status status = Status::ok;
    const Index woken =
        directions_.wake_by(state, terms(), [&] { status = change(state, surprising); });
    past_.dof -= static_cast<double>(woken);
    if (next && status == Status::ok) {
      state_ = std::move(*next);
      dual_.reset();
    }
    return status;
  }

  [[nodiscard]] Index first_output() const { return state_.factor.size() - outputs(); }

  [[nodiscard]] TriangleView<const double> scatter() const {
    return state_.factor.view().from(first_output());
  }

  [[nodiscard]] State with_noise_prior(State state) const {
    const Eigen::MatrixXd& root = prior_.noise().scatter_root();
    for (Index i = 0; i < root.rows() && !prior_.noise().is_known(); ++i) {
      VectorMap(state.factor.pending_row() + state.factor.size() - outputs(), outputs()) =
          root.row(i);
      state.factor.rotate_pending_row();
    }
    return state;
  }

  [[nodiscard]] State prior_state() const {
    State state{{terms().size() + outputs(), prior_.intercept()}, {}};
    terms().write_to(state.factor);
    return with_noise_prior(std::move(state));
  }

  [[nodiscard]] State factor_dual() const {
    State state = prior_state();
    dual_->rows().add_to(state, terms().selection());
    // A Dual's dormant columns hold only rounding errors.
    for (const Index j : terms().dormant) {
      state.factor.clear_row(j);
      state.factor.view().pivots[j] = terms().pivots[j];
    }
    return state;
  }

  [[noreturn]] void fail_unit_weight() const {
    fail("the rows' precision weights are near ", std::exp(tally().log_weights / count()),
         ", so a new observation's is unlikely to be 1: pass its own with precision_weights, or "
         "ask for the latent, noise-free value");
  }

  [[noreturn]] void fail_improper() const {
    const auto flat = static_cast<double>(prior_.flat_directions());
    const Index column = unsettled().has_flat ? OpenDirections<columns>({}, state_.factor.size())
                                                    .first_flat(state_, terms())
                                                    .value_or(0)
                                              : 0;
    if (count() < flat || column == 0) {
      const double for_noise = prior_.noise().dof() > 0 ? 0 : static_cast<double>(outputs());
      fail<ImproperPosterior>(
          "too few rows: this prior needs at least ", flat + for_noise, ", but the model has seen ",
          count(),
          count() == 0 ? "; to predict before any row, use a proper prior, such as Prior::isotropic"
                       : "");
    }
    const Index input = terms().selection()[column - 1];
    if (has_underflowed(state_.factor, column)) {
      fail_underflow("X", input);
    }
    fail<ImproperPosterior>(describe_dependence(input),
                            ", and the prior is flat there; drop it, or use a ridge prior");
  }

  Prior<Scalar, Inputs, Outputs> prior_;
  Index outputs_;
  std::shared_ptr<const Dual> dual_;
  State state_;  ///< With a Dual, of [1 Y] alone.
  Forgetting<columns> past_;
  OpenDirections<columns> directions_;
  bool is_over_stand_ins_ = false;
};

}  // namespace linbayes::detail
