#pragma once

#include <Eigen/SparseCore>
#include <string>
#include <utility>
#include <vector>

#include "support/bytes.hpp"
#include "support/data.hpp"

// The ways in which the same weighted rows can reach a Summary or a Posterior.
namespace routes {

template <class Model>
using Named = std::vector<std::pair<std::string, Model>>;

inline void add(lb::Summary<>& summary, const auto& x, const VectorXd& y, const VectorXd& w) {
  summary.add(x, y, lb::precision_weights(w));
}

inline Named<lb::Summary<>> summaries(const Data& data, const VectorXd& w) {
  const Index rows = data.y.size();
  const lb::Summary<> empty(data.x.cols());
  Named<lb::Summary<>> all{{"batch", empty},  {"row by row", empty}, {"merged", empty},
                           {"sparse", empty}, {"shuffled", empty},   {"reloaded", empty}};
  add(all[0].second, data.x, data.y, w);
  for (Index i = 0; i < rows; ++i) {
    all[1].second.add_one(VectorXd(data.x.row(i)), data.y[i], lb::precision_weights(w[i]));
  }
  Random random(rows);
  for (Index first = 0, size = 0; first < rows; first += size) {
    size = std::min(random.between(1, 1 + rows / 2), rows - first);
    const MatrixXd x = data.x.middleRows(first, size);
    const VectorXd y = data.y.segment(first, size);
    lb::Summary<> shard = empty;
    add(shard, x, y, w.segment(first, size));
    all[2].second.merge(shard);
    add(all[5].second, Eigen::SparseMatrix<double>(x.sparseView()), y, w.segment(first, size));
    all[5].second = reloaded(all[5].second);
  }
  add(all[3].second, Eigen::SparseMatrix<double>(data.x.sparseView()), data.y, w);
  const std::vector<Index> order = random.order(rows);
  add(all[4].second, MatrixXd(data.x(order, Eigen::seqN(0, data.x.cols()))), data.y(order),
      w(order));
  return all;
}

inline Named<lb::Summary<>> summaries(const Data& data) {
  return summaries(data, VectorXd::Ones(data.y.size()));
}

/// A model after these further rows.
inline Named<lb::Posterior<>> updates(const lb::Posterior<>& start, const Data& data,
                                      const VectorXd& w) {
  Named<lb::Posterior<>> all{{"update", start}, {"update_one", start}, {"sparse update", start}};
  all[0].second.update(data.x, data.y, lb::precision_weights(w));
  for (Index i = 0; i < data.y.size(); ++i) {
    all[1].second.update_one(VectorXd(data.x.row(i)), data.y[i], lb::precision_weights(w[i]));
    if (i == data.y.size() / 2) {
      all[1].second = reloaded(all[1].second);
    }
  }
  all[2].second.update(Eigen::SparseMatrix<double>(data.x.sparseView()), data.y,
                       lb::precision_weights(w));
  for (const auto& [name, summary] : summaries(data, w)) {
    all.emplace_back("summary, " + name, start).second.update(summary);
  }
  return all;
}

inline Named<lb::Posterior<>> updates(const lb::Posterior<>& start, const Data& data) {
  return updates(start, data, VectorXd::Ones(data.y.size()));
}

}  // namespace routes
