#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numbers>
#include <vector>

#include "linbayes/detail/diagnostics/robust_rows.hpp"
#include "linbayes/detail/diagnostics/trimming.hpp"
#include "linbayes/detail/input/row_reader.hpp"
#include "linbayes/detail/math/standard_t.hpp"

// Weights that resist wild rows: a trimmed fit of a sample, and then reweighting of all rows.
namespace linbayes::detail {

/// At most a thousand, or ten for each input, from all over. Uneven steps do not fall in with a
/// periodic design.
inline Indices spread_sample(Indices used, Index inputs) {
  if (const Index most = std::max<Index>(1000, 10 * inputs); std::ssize(used) > most) {
    const double spacing = static_cast<double>(used.size()) / static_cast<double>(most);
    for (Index i = 0; i < most; ++i) {
      const double place =
          static_cast<double>(i) + std::fmod(static_cast<double>(i) * std::numbers::phi, 1.0);
      item(used, i) = item(used, static_cast<Index>(place * spacing));
    }
    used.resize(static_cast<std::size_t>(most));
    used.erase(std::unique(used.begin(), used.end()), used.end());
  }
  return used;
}

/// [X y weight] for these rows, checked.
LINBAYES_COLD inline Matrix copy_rows(const Rows& rows, const Indices& used) {
  const Index inputs = rows.inputs.count;
  Matrix table(std::ssize(used), inputs + 2);
  for (Index i = 0; i < table.rows(); ++i) {
    for (Index j = 0; j <= inputs; ++j) {
      table(i, j) = rows.at(item(used, i), 1 + j);
    }
    table(i, inputs + 1) = rows.weight(item(used, i));
  }
  if (first_not_below(table.data(), table.size(), largest_value) < table.size()) {
    rows.check_values();
  }
  return table;
}

/// 1 for each row that lies far from the sample's bulk in some input. If over a third of the sample
/// does, as with local basis functions, none counts.
LINBAYES_COLD inline Vector mark_remote(const Rows& rows, const Indices& sample) {
  const Matrix table = copy_rows(rows, sample);
  std::vector<Bulk> bulks;
  bulks.reserve(static_cast<std::size_t>(rows.inputs.count));
  for (Index j = 0; j < rows.inputs.count; ++j) {
    bulks.emplace_back(Vector::copy_of(table.column(j), table.rows()));
  }
  Vector marks(rows.size());
  RowReader reader(rows);
  for (Index row = 0; row < rows.size(); ++row) {
    const double* x = reader[row];
    for (const Bulk& bulk : bulks) {
      marks[row] = bulk.distance(*x++) > 3.7 ? 1 : marks[row];
    }
  }
  const auto remote =
      std::count_if(sample.begin(), sample.end(), [&](Index row) { return marks[row] > 0; });
  return 3 * remote <= std::ssize(sample) ? marks : Vector(rows.size());
}

/// 1 for the rows of the sample that agree best. Remote ones could outvote the rest, and so have no
/// say.
LINBAYES_COLD inline Vector trimmed_start(const Rows& rows, Indices used, const Vector& remote,
                                          Intercept intercept, const UnitGroups& groups) {
  std::erase_if(used, [&](Index row) { return remote[row] > 0; });
  const Matrix table = copy_rows(rows, used);
  const Vector chosen = Trimming(table, intercept, groups).run();
  Vector factors(rows.size());
  for (Index i = 0; i < table.rows(); ++i) {
    factors[item(used, i)] = chosen[i];
  }
  return factors;
}

/// 1 up to 2 standard deviations, and then smoothly down to 0 at 4.5.
///
/// A remote row would sway the fit, so it gets no benefit from the doubt there. And if most remote
/// rows are wild, the rest have likely met the fit by chance.
inline Vector factors_for(const Refit& refit, const Vector& scores, const Indices& used,
                          const Vector& remote) {
  Vector factors(scores.size());
  double remote_rows = 0;
  double wild = 0;
  for (const Index row : used) {
    const double size = std::abs(scores[row]) * (remote[row] > 0 ? refit.spreads[row] : 1);
    const double past = std::clamp((size - 2) / 2.5, 0.0, 1.0);
    factors[row] = square(1 - square(past));
    remote_rows += remote[row];
    wild += remote[row] * (1 - factors[row]);
  }
  for (Index row = 0; row < factors.size() && wild > 1.5 && wild > 0.6 * remote_rows; ++row) {
    factors[row] *= 1 - remote[row];
  }
  return factors;
}

LINBAYES_ENTRY RobustRows weigh_robustly(const Rows& rows, Intercept intercept,
                                         const UnitGroups& groups) {
  static_cast<void>(survey_weights(rows));
  Refit refit(rows, intercept, groups);
  Indices used;
  for (Index row = 0; row < rows.size(); ++row) {
    if (refit.given[row] > 0) {
      used.push_back(row);
    }
  }
  RobustRows result{Vector(rows.size()), Vector(rows.size())};
  for (const Index row : used) {
    result.factors[row] = 1;
  }
  constexpr Index fewest_to_judge = 6;
  if (std::ssize(used) < fewest_to_judge) {
    return result;
  }

  const Indices sample = spread_sample(used, rows.inputs.count);
  const Vector remote = mark_remote(rows, sample);
  refit.under(trimmed_start(rows, sample, remote, intercept, groups));
  Vector sizes(std::ssize(used));
  for (Index i = 0; const Index row : used) {
    sizes[i++] = std::abs(refit.errors[row]) / refit.spreads[row];
  }
  if (!all_finite(sizes.data(), sizes.size())) {
    fail_prediction(rows);
  }
  // Wild rows raise this first estimate of the noise, and then drop out of it. It may barely rise,
  // or they
  // would creep back in.
  double noise = order_statistic(sizes, 0.6) / StandardT(infinity).quantile(0.8);
  const double most_noise = noise * (1 + 1.5 / refit.dof);
  for (int step = 0; step < 30; ++step) {
    const double least = std::max(noise, refit.rounding);
    for (const Index row : used) {
      result.scores[row] = refit.errors[row] / refit.spreads[row] / least;
    }
    const Vector factors = factors_for(refit, result.scores, used, remote);
    double squares = 0;
    double total = 0;
    double moved = 0;
    for (const Index row : used) {
      moved = std::max(moved, std::abs(factors[row] - result.factors[row]));
      squares += factors[row] > 0 ? factors[row] * square(result.scores[row]) : 0;
      total += factors[row];
    }
    result.factors = factors;
    constexpr double normal_share = 0.973;  // Of a normal's variance, under those factors.
    const double growth = std::min(std::sqrt(squares / total / normal_share), most_noise / least);
    if (step > 0 && moved < 0.01 && (std::abs(growth - 1) < 0.002 || noise < refit.rounding)) {
      break;
    }
    noise = least * growth;
    refit.under(result.factors);
  }
  result.dof = refit.dof;
  return result;
}

}  // namespace linbayes::detail
