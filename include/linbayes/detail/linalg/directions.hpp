#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <memory>
#include <utility>
#include <vector>

#include "linbayes/detail/kernels/gram.hpp"
#include "linbayes/detail/kernels/long_vectors.hpp"
#include "linbayes/detail/kernels/loops.hpp"
#include "linbayes/detail/linalg/products.hpp"

namespace linbayes::detail {

/// Orthonormal vectors, the columns of Q, that grow in number and in length. They are held in
/// panels, which copies share. An early panel may be short, and is 0 beyond its length.
class Directions {
 public:
  /// How many vectors to pass at once.
  static constexpr Index batch = 3 * BlockView::row_step;

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<std::shared_ptr<const LongVectors>>& panels() const {
    return panels_;
  }

  /// Q' vectors.
  [[nodiscard]] Matrix coordinates(BlockView vectors) const {
    Matrix result = padded(size_, vectors.columns);
    for_each_panel(
        [&](Index first, BlockView panel) { add_products(panel, vectors, result, first); });
    return result;
  }

  /// vectors -= Q coordinates
  void subtract(BlockView vectors, const Matrix& coordinates) const {
    for_each_panel(
        [&](Index first, BlockView panel) { subtract(panel, vectors, coordinates, first); });
  }

  /// Takes in orthonormal vectors. A small last panel is joined to them.
  LINBAYES_COLD void append(BlockView vectors) {
    const bool joins = !panels_.empty() && panels_.back()->count() < BlockView::row_step;
    const BlockView last = joins ? panels_.back()->view() : vectors.left(0);
    LongVectors panel(vectors.rows, last.columns + vectors.columns);
    for (Index j = 0; j < panel.count(); ++j) {
      const bool is_old = j < last.columns;
      std::copy_n(is_old ? last.column(j) : vectors.column(j - last.columns),
                  is_old ? last.rows : vectors.rows, panel[j]);
    }
    if (joins) {
      size_ -= last.columns;
      panels_.pop_back();
    }
    append(std::move(panel));
  }

  LINBAYES_COLD void append(LongVectors panel) {
    size_ += panel.count();
    panels_.push_back(std::make_shared<const LongVectors>(std::move(panel)));
  }

  /// Grows until it spans these vectors to rounding, which it uses up. Returns their coordinates.
  Matrix span(BlockView vectors);

  /// Calls `use` with each panel, and the number of vectors before it.
  template <std::invocable<Index, BlockView> Use>
  void for_each_panel(const Use& use) const {
    Index first = 0;
    for (const auto& panel : panels_) {
      use(first, panel->view());
      first += panel->count();
    }
  }

 private:
  class GramSchmidt;

  /// The products work on stretches of this many entries, which stay in the cache.
  static constexpr Index stretch_length = 20 * BlockView::row_step;

  static BlockView stretch_of(BlockView block, Index start, Index end) {
    return {block.data + start, block.stride, std::min(stretch_length, end - start), block.columns};
  }

  static Matrix padded(Index rows, Index columns) {
    return {rows + panel_width, columns + tile_depth};
  }

  LINBAYES_COLD static void add_products(BlockView panel, BlockView vectors, Matrix& result,
                                         Index first) {
    for (Index start = 0; start < panel.rows; start += stretch_length) {
      dispatch<AddProducts>(Multipliers<double>{&result(first, 0), result.rows()},
                            stretch_of(panel, start, panel.rows),
                            stretch_of(vectors, start, panel.rows));
    }
  }

  LINBAYES_COLD static void subtract(BlockView panel, BlockView vectors, const Matrix& coordinates,
                                     Index first) {
    for (Index start = 0; start < panel.rows; start += stretch_length) {
      subtract_product(stretch_of(vectors, start, panel.rows), stretch_of(panel, start, panel.rows),
                       {&coordinates(first, 0), coordinates.rows()});
    }
  }

  std::vector<std::shared_ptr<const LongVectors>> panels_;
  Index size_ = 0;
};

/// Classical Gram-Schmidt, by halves so that its work is in matrix products. A projection leaves
/// errors relative to a vector's length before it. So one that has lost half of its squares since
/// it was last projected on all directions is projected on them again (Daniel, Gragg, Kaufman and
/// Stewart 1976). New directions gather at the left of the block.
class Directions::GramSchmidt {
 public:
  GramSchmidt(const Directions& old, BlockView vectors)
      : old_(old),
        vectors_(vectors),
        coordinates_(old.size() + vectors.columns, vectors.columns),
        squares_(vectors.columns),
        projected_squares_(vectors.columns),
        rounding_(vectors.columns) {
    const Index most = coordinates_.rows();
    project_on_all(0, vectors.columns);
    copy_scaled(rounding_.data(), squared_drift(static_cast<double>(most + 4), most),
                projected_squares_.data(), vectors.columns);
    orthogonalise(0, vectors.columns);
  }

  [[nodiscard]] BlockView found() const { return vectors_.left(found_); }
  [[nodiscard]] Matrix coordinates() && { return std::move(coordinates_); }

 private:
  [[nodiscard]] double measure(Index j) const {
    return squared_norm(vectors_.column(j), vectors_.rows);
  }
  [[nodiscard]] bool has_shrunk(Index j) const { return squares_[j] < projected_squares_[j] / 2; }
  [[nodiscard]] bool is_left(Index j) const { return squares_[j] > rounding_[j] + smallest_pivot; }

  /// Takes from `count` vectors their parts along these directions, the first of which is `place`.
  LINBAYES_COLD void project(BlockView panel, Index place, Index first, Index count) {
    Matrix step = padded(panel.columns, count);
    add_products(panel, vectors_.part(first, count), step, 0);
    subtract(panel, vectors_.part(first, count), step, 0);
    for (Index j = 0; j < count; ++j) {
      add_multiple(&coordinates_(place, first + j), 1, step.column(j), panel.columns);
      squares_[first + j] -= squared_norm(step.column(j), panel.columns);
    }
  }

  LINBAYES_COLD void project_on_all(Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      projected_squares_[j] = squares_[j] = measure(j);
    }
    old_.for_each_panel([&](Index place, BlockView panel) { project(panel, place, first, count); });
    project(found(), old_.size(), first, count);
  }

  LINBAYES_COLD void orthogonalise(Index first, Index count) {  // NOLINT(misc-no-recursion)
    for (Index j = first; j < first + count; ++j) {
      while (has_shrunk(j) && (squares_[j] = measure(j), has_shrunk(j) && is_left(j))) {
        project_on_all(first, count);
      }
    }
    if (count > 1) {
      const Index half = count > 2 * panel_width ? round_up(count / 2, panel_width) : count / 2;
      const Index before = found_;
      orthogonalise(first, half);
      project(vectors_.part(before, found_ - before), old_.size() + before, first + half,
              count - half);
      orthogonalise(first + half, count - half);
    } else if (is_left(first)) {
      const double length = std::sqrt(measure(first));
      coordinates_(old_.size() + found_, first) = length;
      copy_scaled(vectors_.column(found_++), 1 / length, vectors_.column(first), vectors_.rows);
    }
  }

  const Directions& old_;
  BlockView vectors_;
  Matrix coordinates_;
  Vector squares_;
  Vector projected_squares_;  ///< Just before the last projection on all directions.
  Vector rounding_;
  Index found_ = 0;
};

LINBAYES_COLD inline Matrix Directions::span(BlockView vectors) {
  GramSchmidt done(*this, vectors);
  if (done.found().columns > 0) {
    append(done.found());
  }
  return std::move(done).coordinates();
}

}  // namespace linbayes::detail
