#pragma once

#include <algorithm>
#include <concepts>
#include <utility>

#include "linbayes/detail/base/callback.hpp"
#include "linbayes/detail/factored/factored_posterior.hpp"
#include "linbayes/detail/ingest/summary.hpp"
#include "linbayes/detail/linalg/rank.hpp"

// How rows enter a FactoredPosterior, and how rounding errors are kept out of it. A direction at
// rounding level is left to the prior: to its precision, or to a dormant column's stand-in, or to
// nothing if it is flat. Nothing here allocates for a single row.
namespace linbayes::detail {

/// Sets a blank posterior to its prior, within any room that it has.
LINBAYES_OUTLINE inline void start(FactoredPosterior& posterior, const SharedPrior& prior,
                                   Index outputs) {
  const CoefficientPrior& terms = prior->coefficients;
  const Index size = terms.size() + outputs;
  posterior.prior = prior;
  posterior.rows.factor.reset(size, terms.intercept);
  posterior.dof = posterior.prior_dof = prior->dof(outputs);
  posterior.past.largest_pivots.resize(size);
  posterior.past.largest_pivots.set_zero();
  posterior.unsettled = {.has_flat = terms.flat_directions() > 0, .asleep = terms.dormant};
  posterior.scan_room.resize(RankScan::room_for(size));
  posterior.spent = prior->spent;
  terms.write_to(posterior.rows.factor);
  const Matrix& scatter = prior->noise.root;
  for (Index i = 0; i < scatter.rows() && !prior->noise.is_known(); ++i) {
    add_row(posterior.rows.factor, terms.size(), &scatter(i, 0), scatter.rows());
  }
}

LINBAYES_OUTLINE inline FactoredPosterior factor_prior(const SharedPrior& prior, Index outputs) {
  FactoredPosterior posterior;
  start(posterior, prior, outputs);
  return posterior;
}

/// Makes the sleeping columns flat for as long as it lives. Such a column's row of the factor holds
/// its stand-in precision and nothing else, so that can be taken out, and put back, exactly.
class WithoutStandIns {
 public:
  explicit WithoutStandIns(FactoredPosterior& posterior) : posterior_(posterior) {
    for (const Index j : posterior_.unsettled.asleep) {
      posterior_.rows.factor.pivots()[j] = 0;
    }
  }
  WithoutStandIns(const WithoutStandIns&) = delete;
  WithoutStandIns(WithoutStandIns&&) = delete;
  WithoutStandIns& operator=(const WithoutStandIns&) = delete;
  WithoutStandIns& operator=(WithoutStandIns&&) = delete;
  ~WithoutStandIns() {
    for (const Index j : posterior_.unsettled.asleep) {
      posterior_.rows.factor.pivots()[j] = posterior_.terms().pivots[j];
    }
  }

 private:
  FactoredPosterior& posterior_;
};

/// Calls `change`, and wakes the sleeping columns that it has made vary.
LINBAYES_OUTLINE inline void wake_by(FactoredPosterior& posterior, Callback<> change) {
  Factor& factor = posterior.rows.factor;
  const Tally& tally = posterior.rows.tally;
  Indices& asleep = posterior.unsettled.asleep;
  const WithoutStandIns flat(posterior);
  const double roundings = tally.roundings;
  const double weight = factor.total_weight();
  change();
  const auto is_touched = [&](Index j) { return !is_zero(factor.pivot(j)); };
  if (std::none_of(asleep.begin(), asleep.end(), is_touched)) {
    return;
  }
  // Earlier rows' errors have been dropped, so only the new rows' count, with a margin of 4.
  const auto new_share = [](double before, double now) {
    return now > before ? 1 - before / now : 0;
  };
  const double share =
      std::max(new_share(roundings, tally.roundings), new_share(weight, factor.total_weight()));
  RankScan scan(factor.size(), &posterior.scan_room);
  scan.take_all_errors(factor, tally.roundings, share > 0 ? std::min(16 * share, 1.0) : 1);
  scan.for_each_pivot(factor, asleep.back() + 1, [&](Index j, double error) {
    if (RankScan::is_lost(factor.pivot(j), error) && is_among(j, asleep)) {
      scan.drop(factor, j);
    }
    return true;
  });
  posterior.dof -= static_cast<double>(std::erase_if(asleep, is_touched));
}

/// The first column of [1 X] in which the prior is flat and the rows say nothing, if there is one.
LINBAYES_OUTLINE inline Index first_flat(const FactoredPosterior& posterior, RankScan& scan) {
  const CoefficientPrior& prior = posterior.terms();
  if (prior.intercept == Intercept::yes && posterior.factor().total_weight() == 0) {
    return 0;
  }
  if (prior.has_proper_slopes()) {
    return RankScan::none;
  }
  scan.take_all_errors(posterior.factor(), posterior.rows.tally.roundings);
  return scan.first_lost(posterior.factor(), prior.size(),
                         [&](Index j) { return j > 0 && prior.pivots[j] == 0; });
}

/// Under a proper prior the data are taken as exact, but a prior can be too weak to hold a
/// direction against the errors of arithmetic. Its precision then takes their place. That is
/// raised above the errors of predicting, if it can be and still be negligible. With fewer rows
/// than columns, rotations leave no such errors. Returns whether it changed anything.
inline bool drop_drift(FactoredPosterior& posterior, RankScan& scan) {
  constexpr double negligible_precision = 1e-8;
  const CoefficientPrior& prior = posterior.terms();
  Factor& factor = posterior.rows.factor;
  const Tally& tally = posterior.rows.tally;
  if (tally.count < static_cast<double>(prior.size()) || prior.proper_slopes() == 0 ||
      !scan.take_drift(factor, prior.size(), tally.roundings)) {
    return false;
  }
  bool dropped = false;
  scan.for_each_pivot(factor, prior.size(), [&](Index j, double error) {
    if (prior.pivots[j] > 0 && RankScan::is_lost(factor.pivot(j), error)) {
      scan.drop(factor, j);
      const double raised =
          is_below(1e8 * error, negligible_precision) ? 1e8 * error : negligible_precision;
      factor.pivots()[j] = std::max(prior.pivots[j], raised);
      dropped = true;
    }
    return true;
  });
  return dropped;
}

/// Forgetting has floors of its own, and never makes a posterior improper again.
LINBAYES_OUTLINE inline void review_directions(FactoredPosterior& posterior) {
  Unsettled& unsettled = posterior.unsettled;
  RankScan scan(posterior.factor().size(), &posterior.scan_room);
  if (unsettled.has_flat || !posterior.past.has_forgotten) {
    unsettled.has_flat = first_flat(posterior, scan) != RankScan::none;
  }
  const bool dropped = !unsettled.has_flat && drop_drift(posterior, scan);
  unsettled.next_scan = dropped ? 0 : 1.25 * posterior.rows.tally.roundings;
}

/// Calls `change`, which changes the factor, or fails and changes nothing. It returns whether its
/// rows were surprising, as Rotate says. If not, errors grow slowly, and reviews can be rare.
template <std::predicate Change>
LINBAYES_INLINE void learn(FactoredPosterior& posterior, const Change& change) {
  bool surprising = true;
  if (posterior.unsettled.asleep.empty()) {
    surprising = change();
  } else {
    wake_by(posterior, [&] { surprising = change(); });
  }
  if (surprising || posterior.is_review_due()) {
    review_directions(posterior);
  }
}

/// Learns from the rows that `add` puts into a copy of the factor. It writes their tally.
LINBAYES_OUTLINE inline void learn_batch(FactoredPosterior& posterior,
                                         Callback<FactoredRows&> add) {
  learn(posterior, [&] {
    change_whole(posterior.rows, [&](FactoredRows& next) {
      Tally total = std::exchange(next.tally, {});
      add(next);
      posterior.count_rows(next.tally.count);
      next.tally = total += next.tally;
    });
    return true;
  });
}

/// Learns from the checked observation in the pending row.
LINBAYES_INLINE void learn_pending(FactoredPosterior& posterior, const RowNotes& notes) {
  learn(posterior, [&] {
    posterior.count_rows(notes.count());
    return add_pending(posterior.rows, posterior.layout(), notes);
  });
}

}  // namespace linbayes::detail
