#pragma once

#include <Eigen/Core>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "linbayes/core/dual.hpp"
#include "linbayes/core/evidence.hpp"
#include "linbayes/core/forgetting.hpp"
#include "linbayes/core/prior.hpp"
#include "linbayes/detail/projection.hpp"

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
  Belief(Prior<Scalar, Inputs, Outputs> prior, Index outputs, const HeldRows* rows = nullptr)
      : prior_(std::move(prior)),
        outputs_(prior_.checked_outputs(outputs)),
        dual_(Inputs == Eigen::Dynamic ? Dual::make(rows, terms()) : nullptr),
        state_(dual() != nullptr ? with_noise_prior({dual_->outputs(), rows->tally()})
                                 : prior_state()),
        past_(prior_.dof(outputs_), terms().size() + outputs_) {
    find_open_direction();
  }

  template <int Columns>
  Belief(Prior<Scalar, Inputs, Outputs> prior, const Accumulator<Columns>& state,
         const Forgetting<Columns>& past, bool has_open_direction)
      : prior_(std::move(prior)),
        outputs_(prior_.checked_outputs(state.factor.size() - terms().size())),
        state_{state.factor, state.tally},
        past_(past, state.factor.size()),
        has_open_direction_(has_open_direction) {}

  [[nodiscard]] const Prior<Scalar, Inputs, Outputs>& prior() const { return prior_; }
  [[nodiscard]] const CoefficientPrior& terms() const { return prior_.terms(); }
  [[nodiscard]] const Forgetting<columns>& forgetting() const { return past_; }
  [[nodiscard]] const Dual* dual() const {
    return Inputs == Eigen::Dynamic ? dual_.get() : nullptr;
  }
  [[nodiscard]] bool has_open_direction() const { return has_open_direction_; }
  [[nodiscard]] bool is_proper() const { return !has_open_direction_ && dof() > 0; }
  [[nodiscard]] double count() const { return state_.tally.count; }
  [[nodiscard]] double dof() const { return past_.dof_at(count()); }
  [[nodiscard]] Index inputs() const { return Inputs == Eigen::Dynamic ? prior_.inputs() : Inputs; }
  [[nodiscard]] Index outputs() const { return Outputs == Eigen::Dynamic ? outputs_ : Outputs; }
  [[nodiscard]] Layout layout() const { return {inputs(), outputs(), terms().selection()}; }

  /// As one factor. For a Dual, that takes O(d^2) memory from the first call on.
  [[nodiscard]] const State& state() const {
    if constexpr (Inputs == Eigen::Dynamic) {
      if (dual_) {
        return dual_->factored().get([this] { return factor_dual(); });
      }
    }
    return state_;
  }

  /// Calls `change` with the state. If it fails, it throws or sets `status`, and changes nothing.
  template <std::invocable<State&> Change>
  void learn(Change change, const Status* status = nullptr) {
    if (dual() == nullptr) {
      change(state_);
    } else {
      State next = factor_dual();
      change(next);
      if (status == nullptr || *status == Status::ok) {
        state_ = std::move(next);
        dual_.reset();
      }
    }
    find_open_direction();
  }

  void forget(double g) {
    learn([&](State& state) { past_.forget(state.factor, terms(), g, count()); });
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
    const double rows = count() - static_cast<double>(prior_.flat_directions());
    return static_cast<double>(outputs()) * (state_.tally.log_weights - log_growth) / 2 +
           log_misfit_density(scatter(), rows, dof(), prior_.noise()) +
           past_.lost_evidence.value() / 2;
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
    return state;
  }

  /// The first column of [1 X] whose coefficient is still open.
  [[nodiscard]] std::optional<Index> first_open_column() const {
    if (!terms().has_proper_slopes()) {
      return first_dependent_column(state_.factor, terms().size(), count(), epsilon<Scalar>);
    }
    const bool lacks_intercept =
        prior_.intercept() == Intercept::yes && state_.factor.total_weight() == 0;
    return lacks_intercept ? std::optional<Index>(0) : std::nullopt;
  }

  /// Rows only add knowledge, so once no direction is open this costs nothing.
  void find_open_direction() { has_open_direction_ = has_open_direction_ && first_open_column(); }

  [[noreturn]] void fail_improper() const {
    const auto flat = static_cast<double>(prior_.flat_directions());
    const Index column = has_open_direction_ ? first_open_column().value_or(0) : 0;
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
  bool has_open_direction_ = true;
};

}  // namespace linbayes::detail
