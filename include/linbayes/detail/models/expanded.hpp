#pragma once

#include <Eigen/Core>
#include <concepts>
#include <utility>
#include <vector>

#include "linbayes/detail/bases/expanded_table.hpp"
#include "linbayes/detail/typed/with_rows.hpp"
#include "linbayes/models/basis.hpp"

// A basis's values at a call's raw arguments.
namespace linbayes::detail {

/// Raw rows and their expansion, which any batch call takes in place of X.
template <RealMatrix X>
class Expanded {
 public:
  Expanded(const X& x, const Basis& basis)
      : raw_(make_table(x, basis.inputs())), table_(raw_, Access::state(basis)) {}

  [[nodiscard]] const Table& table() const { return table_; }
  [[nodiscard]] Index rows() const { return table_.rows(); }

 private:
  TableFor<X> raw_;
  ExpandedTable table_;
};

/// Returns `use` of the basis's values at the rows of x.
template <RealMatrix X, std::invocable<const Expanded<X>&> Use>
auto with_expanded(const X& x, const Basis& basis, const Use& use) {
  return with_memory(copy_of(x) + Need::of(basis.size()), [&] { return use(Expanded(x, basis)); });
}

/// A basis's values at one raw row.
class ExpandedRow {
 public:
  template <RealVector X>
  ExpandedRow(const X& x, const Basis& basis)
      : size_(basis.size()), storage_(2 * basis.size() + basis.inputs()) {
    double* const raw = storage_.data() + 2 * size_;
    check_size("x", x, basis.inputs());
    read_values("x", x, Selection{basis.inputs()}, largest_value, raw);
    with_memory(Need::of(size_), [&] { expand(Access::state(basis), raw, 1, storage_.data()); });
  }

  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> values() const {
    return {storage_.data(), size_};
  }

  /// The raw row.
  [[nodiscard]] const double* inputs() const { return storage_.data() + 2 * size_; }

  /// The size of each value's error, if the raw row has this much rounding beyond a double's.
  [[nodiscard]] const double* find_blur(const Basis& basis, double rounding) {
    find_blurs(Access::state(basis), inputs(), inputs(), rounding_of<double> + rounding,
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

/// The basis with the bounds that it left to the data. `adapt` may then change each part.
template <RealMatrix X, RowWeights W, std::invocable<BasisPart&, const InputRange&> Adapt>
Basis adapt_basis(const Basis& basis, const X& x, const W& weights, const Adapt& adapt) {
  return with_memory(Access::state(basis).footprint() + copy_of(x), [&] {
    const InputRange range = with_raw_rows(basis, x, weights, find_range);
    std::vector<BasisPart> parts = Access::state(basis).parts;
    for (BasisPart& part : parts) {
      if (part.awaits_range()) {
        part.take_range(range);
      }
      adapt(part, range);
    }
    return Access::make<Basis>(BasisState(std::move(parts)));
  });
}

}  // namespace linbayes::detail
