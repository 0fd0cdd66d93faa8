#pragma once

#include <iterator>
#include <memory>
#include <utility>

#include "linbayes/detail/factored/root_scale.hpp"

namespace linbayes::detail {

/// Some rows and the same columns of another scale matrix.
class SubsetScale final : public ScaleMatrix {
 public:
  SubsetScale(SharedScale whole, Index whole_size, Indices kept)
      : whole_(std::move(whole)), whole_size_(whole_size), kept_(std::move(kept)) {}

  [[nodiscard]] Index width() const override { return whole_->width(); }
  [[nodiscard]] double footprint() const override {
    return 4 * Need::of(whole_size_ + 100, width()).values;
  }
  [[nodiscard]] double marginal(Index j) const override { return whole_->marginal(item(kept_, j)); }

  void write_matrix(double spread, double* matrix) const override {
    Matrix all(whole_size_, whole_size_);
    whole_->write_matrix(spread, all.data());
    for (const Index j : kept_) {
      matrix = gather(all.column(j), matrix);
    }
  }

  void multiply(double* v, double* product) const override {
    Scratch all(whole_size_);
    whole_->multiply(v, all.data());
    gather(all.data(), product);
  }

  [[nodiscard]] Distance distance(double* deviation) const override {
    return own_.get([this] { return make_own(); })->distance(deviation);
  }

 private:
  double* gather(const double* all, double* target) const {
    for (const Index i : kept_) {
      *target++ = all[i];
    }
    return target;
  }

  [[nodiscard]] LINBAYES_COLD SharedScale make_own() const {
    Matrix root(std::ssize(kept_), width());
    for (Index j = 0; j < width(); ++j) {
      Vector unit(width());
      unit[j] = 1;
      multiply(unit.data(), root.column(j));
    }
    return std::make_shared<const RootScale>(std::move(root));
  }

  SharedScale whole_;
  Index whole_size_;
  Indices kept_;
  Lazy<SharedScale> own_;
};

}  // namespace linbayes::detail
