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
enum class FamilyCode : std::uint8_t {
  polynomials,
  splines,
  bumps,
  harmonics,
  waves,
  smooth,
  lines,
  levels
};

struct FamilyWriter {
  WordWriter& out;

  void start(FamilyCode family) const { out.integer(static_cast<Index>(family)); }

  void operator()(const Polynomials& functions) const {
    start(FamilyCode::polynomials);
    out.integer(functions.degree());
    out.flag(functions.is_chebyshev());
  }
  void operator()(const Smooth& functions) const {
    (*this)(functions.splines(), FamilyCode::smooth);
    out.flag(functions.is_centred());
    for (const auto [first, spans] : functions.ends()) {
      out.real(first);
      out.integer(spans);
    }
  }
  void operator()(const Lines& /*functions*/) const { start(FamilyCode::lines); }
  void operator()(const Levels& functions) const {
    start(FamilyCode::levels);
    out.integer(functions.count);
  }
  void operator()(const Splines& functions, FamilyCode code = FamilyCode::splines) const {
    start(code);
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
    out.integer(std::ssize(part.sets));
    for (const FunctionSet& set : part.sets) {
      out.indices(set.columns);
      std::visit(FamilyWriter{out}, set.functions);
      out.reals(set.centre.data(), set.inputs());
      out.reals(set.radius.data(), set.inputs());
      out.flag(set.shares_unit);
      out.flag(set.is_stand_in);
      out.real(set.limit);
    }
  }
}

inline Splines read_splines(WordReader& in) {
  Vector knots = in.vector();
  const Index degree = in.integer(Splines::largest_degree);
  return {std::move(knots), degree, in.flag()};
}

inline Smooth read_smooth(WordReader& in) {
  Splines splines = read_splines(in);
  WordReader::expect(Smooth::suits(splines), "a spline cannot bend");
  const bool is_centred = in.flag();
  Smooth::Ends ends{};
  for (Smooth::End& end : ends) {
    end.start = in.real();
    end.spans = in.integer(most_inputs);
  }
  return {std::move(splines), is_centred, ends};
}

inline Family read_family(WordReader& in, Index inputs) {
  const auto expect_inputs = [inputs](Index count) {
    WordReader::expect(count == inputs, "a basis disagrees on its number of inputs");
  };
  switch (static_cast<FamilyCode>(in.integer(static_cast<Index>(FamilyCode::levels)))) {
    case FamilyCode::polynomials: {
      const Index degree = in.integer(most_inputs);
      return Polynomials(degree, inputs, in.flag());
    }
    case FamilyCode::splines:
      expect_inputs(1);
      return read_splines(in);
    case FamilyCode::smooth:
      expect_inputs(1);
      return read_smooth(in);
    case FamilyCode::lines:
      return Lines{inputs};
    case FamilyCode::levels:
      expect_inputs(1);
      return Levels{in.integer(most_inputs)};
    case FamilyCode::bumps: {
      Bumps bumps{in.matrix(), 0};
      bumps.sharpness = in.non_negative();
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

/// Version 1 does not say whose bounds these were, so they are taken to be the data's.
inline bool is_over_bounds(const FunctionSet& set) {
  const auto* const splines = std::get_if<Splines>(&set.functions);
  const auto* const bumps = std::get_if<Bumps>(&set.functions);
  return (splines != nullptr && splines->knot(0) == -1 && splines->knot(splines->spans()) == 1) ||
         (bumps != nullptr && set.inputs() == 1 && bumps->size() > 1 && bumps->centres(0, 0) == -1);
}

inline FunctionSet read_set(WordReader& in) {
  Indices columns = in.indices(most_inputs - 1);
  const Index inputs = std::ssize(columns);
  FunctionSet set{read_family(in, inputs), std::move(columns), Vector(inputs), Vector(inputs)};
  in.reals(set.centre.data(), inputs);
  in.reals(set.radius.data(), inputs);
  set.shares_unit = in.flag();
  set.is_stand_in = in.flag();
  if (in.version() > 1) {
    set.limit = in.non_negative();
  } else if (is_over_bounds(set)) {
    set.limit_to_range();
  }
  WordReader::expect(std::all_of(set.radius.begin(), set.radius.end(), is_positive) &&
                         (set.limit == 0 || inputs == 1) &&
                         (!set.is<Levels>() || (set.centre[0] == 0 && set.radius[0] == 1)),
                     "a basis's range is not valid");
  return set;
}

LINBAYES_ENTRY BasisState read_basis(WordReader& in, Index size) {
  BasisParts parts;
  for (Index count = in.integer(in.left()); count > 0; --count) {
    BasisPart part;
    for (Index sets = in.version() > 1 ? in.integer(in.left()) : 1; sets > 0; --sets) {
      part.sets.push_back(read_set(in));
    }
    size -= part.size();
    WordReader::expect(size >= 0 && !part.sets.empty(), "a basis does not suit its model");
    parts.push_back(std::move(part));
  }
  return BasisState(std::move(parts));
}

}  // namespace linbayes::detail
