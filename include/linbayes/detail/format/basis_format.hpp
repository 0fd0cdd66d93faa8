#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>
#include <variant>
#include <vector>

#include "linbayes/detail/bases/basis_state.hpp"
#include "linbayes/detail/format/words.hpp"

namespace linbayes::detail {

/// Part of the format, so a value never changes its meaning.
enum class FamilyCode : std::uint8_t { polynomials, splines, bumps, harmonics, waves };

struct FamilyWriter {
  WordWriter& out;

  void start(FamilyCode family) const { out.integer(static_cast<Index>(family)); }

  void operator()(const Polynomials& functions) const {
    start(FamilyCode::polynomials);
    out.integer(functions.degree());
    out.flag(functions.is_chebyshev());
  }
  void operator()(const Splines& functions) const {
    start(FamilyCode::splines);
    out.vector(functions.knots());
    out.integer(functions.degree());
    out.flag(functions.is_cumulative());
  }
  void operator()(const Bumps& functions) const {
    start(FamilyCode::bumps);
    out.matrix(functions.centres);
    out.real(functions.sharpness);
  }
  void operator()(const Harmonics& functions) const {
    start(FamilyCode::harmonics);
    out.integer(functions.count);
  }
  void operator()(const Waves& functions) const {
    start(FamilyCode::waves);
    out.matrix(functions.frequencies);
  }
  void operator()(const CustomFunctions& /*functions*/) const {
    fail("a CustomBasis cannot be saved: save the curve's posterior(), and after loading it, make ",
         "Curve(basis, posterior)");
  }
};

LINBAYES_ENTRY void write_basis(WordWriter& out, const BasisState& basis) {
  out.integer(std::ssize(basis.parts));
  for (const BasisPart& part : basis.parts) {
    out.indices(part.columns);
    std::visit(FamilyWriter{out}, part.functions);
    out.reals(part.centre.data(), part.inputs());
    out.reals(part.radius.data(), part.inputs());
    out.flag(part.shares_unit);
    out.flag(part.is_stand_in);
  }
}

inline Family read_family(WordReader& in, Index inputs) {
  const auto expect_inputs = [inputs](Index count) {
    WordReader::expect(count == inputs, "a basis disagrees on its number of inputs");
  };
  switch (static_cast<FamilyCode>(in.integer(static_cast<Index>(FamilyCode::waves)))) {
    case FamilyCode::polynomials: {
      const Index degree = in.integer(most_inputs);
      return Polynomials(degree, inputs, in.flag());
    }
    case FamilyCode::splines:
      expect_inputs(1);
      return Splines{in.vector(), in.integer(Splines::largest_degree), in.flag()};
    case FamilyCode::bumps: {
      Bumps bumps{in.matrix(), in.non_negative()};
      expect_inputs(bumps.centres.columns());
      return bumps;
    }
    case FamilyCode::harmonics:
      expect_inputs(1);
      return Harmonics{in.integer(most_inputs)};
    case FamilyCode::waves:
      break;
  }
  Waves waves{in.matrix()};
  expect_inputs(waves.frequencies.rows());
  return waves;
}

LINBAYES_ENTRY BasisState read_basis(WordReader& in, Index size) {
  std::vector<BasisPart> parts;
  for (Index count = in.integer(in.left()); count > 0; --count) {
    Indices columns = in.indices(most_inputs - 1);
    const Index inputs = std::ssize(columns);
    BasisPart part{read_family(in, inputs), std::move(columns), Vector(inputs), Vector(inputs)};
    in.reals(part.centre.data(), inputs);
    in.reals(part.radius.data(), inputs);
    part.shares_unit = in.flag();
    part.is_stand_in = in.flag();
    size -= part.size();
    WordReader::expect(
        size >= 0 && std::all_of(part.radius.begin(), part.radius.end(), is_positive),
        "a basis does not suit its model");
    parts.push_back(std::move(part));
  }
  return BasisState(std::move(parts));
}

}  // namespace linbayes::detail
