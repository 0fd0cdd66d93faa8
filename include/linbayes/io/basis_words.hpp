#pragma once

#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "linbayes/io/words.hpp"
#include "linbayes/models/basis.hpp"

namespace linbayes::detail {

/// Part of the format, so a value never changes its meaning.
enum class Family : std::uint8_t { polynomials, splines, bumps, harmonics, waves };

struct FamilyWriter {
  WordWriter& out;

  void start(Family family) const { out.integer(static_cast<Index>(family)); }

  void operator()(const Polynomials& functions) const {
    start(Family::polynomials);
    out.integer(functions.degree());
    out.flag(functions.is_chebyshev());
  }
  void operator()(const Splines& functions) const {
    start(Family::splines);
    out.matrix(functions.knots());
    out.integer(functions.degree());
    out.flag(functions.is_cumulative());
  }
  void operator()(const Bumps& functions) const {
    start(Family::bumps);
    out.matrix(functions.centres);
    out.real(functions.sharpness);
  }
  void operator()(const Harmonics& functions) const {
    start(Family::harmonics);
    out.integer(functions.count);
  }
  void operator()(const Waves& functions) const {
    start(Family::waves);
    out.matrix(functions.frequencies);
  }
  void operator()(const CustomFunctions& /*functions*/) const {
    fail("a CustomBasis cannot be saved: save the curve's posterior(), and after loading it, make ",
         "Curve(basis, posterior)");
  }
};

inline void write_basis(WordWriter& out, const Basis& basis) {
  out.integer(std::ssize(basis.parts()));
  for (const BasisPart& part : basis.parts()) {
    out.indices(part.columns);
    std::visit(FamilyWriter{out}, part.functions);
    out.reals(part.centre.data(), part.inputs());
    out.reals(part.radius.data(), part.inputs());
    out.flag(part.shares_unit);
    out.flag(part.is_stand_in);
  }
}

inline decltype(BasisPart::functions) read_family(WordReader& in, Index inputs) {
  const auto expect_inputs = [inputs](Index count) {
    WordReader::expect(count == inputs, "a basis disagrees on its number of inputs");
  };
  switch (static_cast<Family>(in.integer(static_cast<Index>(Family::waves)))) {
    case Family::polynomials: {
      const Index degree = in.integer(most_inputs);
      return Polynomials(degree, inputs, in.flag());
    }
    case Family::splines:
      expect_inputs(1);
      return Splines{in.vector(), in.integer(Splines::largest_degree), in.flag()};
    case Family::bumps: {
      Bumps bumps{in.matrix(), in.non_negative()};
      expect_inputs(bumps.centres.cols());
      return bumps;
    }
    case Family::harmonics:
      expect_inputs(1);
      return Harmonics{in.integer(most_inputs)};
    case Family::waves:
      break;
  }
  Waves waves{in.matrix()};
  expect_inputs(waves.frequencies.rows());
  return waves;
}

/// `size` is the number of functions that it should have.
inline Basis read_basis(WordReader& in, Index size) {
  std::vector<BasisPart> parts;
  for (Index count = in.integer(in.left()); count > 0; --count) {
    std::vector<Index> columns = in.indices(most_inputs - 1);
    const Index inputs = std::ssize(columns);
    BasisPart part{read_family(in, inputs), std::move(columns), Eigen::VectorXd(inputs),
                   Eigen::VectorXd(inputs)};
    in.reals(part.centre.data(), inputs);
    in.reals(part.radius.data(), inputs);
    part.shares_unit = in.flag();
    part.is_stand_in = in.flag();
    size -= part.size();
    WordReader::expect(size >= 0 && (part.radius.array() > 0).all(),
                       "a basis does not suit its model");
    parts.push_back(std::move(part));
  }
  return Basis(std::move(parts));
}

}  // namespace linbayes::detail
