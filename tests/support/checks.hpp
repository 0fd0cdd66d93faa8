#pragma once

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <linbayes/detail/kernels/dispatch.hpp>
#include <linbayes/linbayes.hpp>
#include <string>
#include <vector>

#include "support/catch.hpp"

namespace lb = linbayes;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline double relative_error(double actual, double expected) {
  return actual == expected ? 0 : std::abs(actual / expected - 1);
}

/// The largest error, over the largest expected entry. NaN if the sizes differ or any entry is NaN.
template <lb::RealMatrix Actual, lb::RealMatrix Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  const MatrixXd a = actual.template cast<double>();
  const MatrixXd b = expected.template cast<double>();
  if (a.rows() != b.rows() || a.cols() != b.cols() || a.hasNaN() || b.hasNaN()) {
    return not_a_number;
  }
  return a == b ? 0 : (a - b).cwiseAbs().maxCoeff() / b.cwiseAbs().maxCoeff();
}

/// Whether the call throws `Kind`, with all the words in its message.
template <class Kind = lb::InvalidArgument, std::invocable Call>
bool fails_with(Call call, const std::vector<std::string>& words) {
  try {
    static_cast<void>(call());
  } catch (const Kind& error) {
    const std::string message = error.what();
    UNSCOPED_INFO(message);
    return std::ranges::all_of(
        words, [&](const std::string& word) { return message.find(word) != std::string::npos; });
  }
  UNSCOPED_INFO("nothing was thrown");
  return false;
}

#define CHECK_INVALID(call, ...) CHECK(fails_with([&] { return call; }, {__VA_ARGS__}))
#define CHECK_IMPROPER(call, ...) \
  CHECK(fails_with<lb::ImproperPosterior>([&] { return call; }, {__VA_ARGS__}))

/// How far two models of one output differ: in predictions at x, their scales, dof and evidence.
template <class First, class Second>
double model_distance(const First& first, const Second& second, const MatrixXd& x) {
  const auto a = first.predict(x);
  const auto b = second.predict(x);
  // In memory, since x87 registers keep more digits of one than of the other.
  const volatile double first_evidence = first.log_evidence();
  const volatile double second_evidence = second.log_evidence();
  return relative_error(a.location(), b.location()) + relative_error(a.scale(), b.scale()) +
         relative_error(a.dof(), b.dof()) +
         std::abs(first_evidence - second_evidence) /
             (1 + first.count() + std::abs(second_evidence));
}

/// The Kolmogorov-Smirnov distance of the values from uniform, times the root of their number. For
/// uniform values it exceeds 1.95 once in a thousand times.
inline double uniformity_gap(VectorXd values) {
  std::sort(values.data(), values.data() + values.size());
  const auto count = static_cast<double>(values.size());
  const VectorXd middles = VectorXd::LinSpaced(values.size(), 0.5, count - 0.5) / count;
  return ((values - middles).cwiseAbs().maxCoeff() + 0.5 / count) * std::sqrt(count);
}

/// Runs the test once for each kernel path that this processor has.
template <std::invocable Test>
void on_every_path(Test test) {
  using lb::detail::InstructionSet;
  struct Restore {
    ~Restore() { lb::detail::active_instruction_set = lb::detail::best_instruction_set(); }
  };
  const Restore restore;
  for (const auto path : {InstructionSet::portable, InstructionSet::avx2, InstructionSet::avx512}) {
    if (path <= lb::detail::best_instruction_set()) {
      INFO("instruction set " << static_cast<int>(path));
      lb::detail::active_instruction_set = path;
      test();
    }
  }
}
