#pragma once

#include <Eigen/Core>
#include <concepts>

#include "linbayes/detail/bases/expanded_table.hpp"
#include "linbayes/detail/bases/noise_curve.hpp"
#include "linbayes/detail/typed/with_rows.hpp"
#include "linbayes/models/basis.hpp"

// A basis's values at a call's raw arguments.
namespace linbayes::detail {

/// Raw rows and their expansion, which any batch call takes in place of X.
template <RealMatrix X>
class Expanded {
 public:
  Expanded(const X& x, const Basis& basis, const NoiseCurve* noise = nullptr)
      : raw_(make_table(x, basis.inputs())), table_(raw_, Access::state(basis)), noise_(noise) {}

  [[nodiscard]] const ExpandedTable& table() const { return table_; }
  [[nodiscard]] Index rows() const { return table_.rows(); }

  /// Whether `weigh` must stand in for the weights that a call was given.
  [[nodiscard]] bool has_own_weights() const { return noise_ != nullptr; }
  [[nodiscard]] Vector weigh(const Rows& rows) const {
    return noise_->weigh({raw_, {raw_.columns()}, nullptr, rows.weights, rows.kind});
  }

 private:
  TableFor<X> raw_;
  ExpandedTable table_;
  const NoiseCurve* noise_;
};

/// Returns `use` of the basis's values at the rows of x.
template <RealMatrix X, std::invocable<const Expanded<X>&> Use>
auto with_expanded(const X& x, const Basis& basis, const Use& use,
                   const NoiseCurve* noise = nullptr) {
  return with_memory(copy_of(x) + Need::of(basis.size()),
                     [&] { return use(Expanded(x, basis, noise)); });
}

/// One raw row, checked.
class RawRow {
 public:
  template <RealVector X>
  RawRow(const X& x, const Basis& basis) : values_(basis.inputs()) {
    check_size("x", x, basis.inputs());
    read_values("x", x, Selection{basis.inputs()}, largest_value, values_.data());
    if (Access::state(basis).has_levels) {
      check_raw_row(Access::state(basis), table_of(data(), 1, basis.inputs()), 0);
    }
  }

  [[nodiscard]] const double* data() const { return values_.data(); }

 private:
  Buffer<scratch_size / 4> values_;
};

/// A basis's values at one raw row.
class ExpandedRow {
 public:
  ExpandedRow(const RawRow& x, const Basis& basis) : size_(basis.size()), storage_(2 * size_) {
    with_memory(Need::of(size_),
                [&] { expand(Access::state(basis), x.data(), 1, storage_.data()); });
  }

  template <RealVector X>
  ExpandedRow(const X& x, const Basis& basis) : ExpandedRow(RawRow(x, basis), basis) {}

  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> values() const {
    return {storage_.data(), size_};
  }

  /// The size of each value's error, if the raw row has this much rounding beyond a double's.
  [[nodiscard]] const double* find_blur(const RawRow& x, const Basis& basis, double rounding) {
    find_blurs(Access::state(basis), x.data(), x.data(), rounding_of<double> + rounding,
               storage_.data() + size_);
    return storage_.data() + size_;
  }

 private:
  Index size_;
  Scratch storage_;
};

/// Calls `use` with the raw rows of x.
template <RealMatrix X, RowWeights W, std::invocable<const Rows&> Use>
auto with_raw_rows(const Basis& basis, const X& x, const W& weights, Use use) {
  return with_rows({basis.inputs(), 0, {basis.inputs()}}, x, nullptr, weights, use);
}

}  // namespace linbayes::detail
