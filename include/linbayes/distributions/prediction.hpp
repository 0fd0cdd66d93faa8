#pragma once

#include "linbayes/detail/base/hide_macros.hpp"

#include <Eigen/Core>
#include <utility>

#include "linbayes/distributions/student_t_batch.hpp"

namespace linbayes {

/// The distribution of a new observation: a StudentT that knows where its variance comes from.
template <Real Scalar = double>
class Prediction : public StudentT<Scalar> {
 public:
  Prediction(const StudentT<Scalar>& distribution, double leverage)
      : StudentT<Scalar>(distribution), leverage_(leverage) {}

  /// The coefficients' variance over the noise's. At a row that the model has seen, this is the
  /// hat matrix's diagonal.
  [[nodiscard]] Scalar leverage() const { return static_cast<Scalar>(leverage_); }

  /// The fraction of the variance that is the observation's own noise. More data will not remove
  /// it.
  [[nodiscard]] Scalar noise_share() const { return static_cast<Scalar>(1 / (1 + leverage_)); }

  /// The fraction that is doubt about the coefficients.
  [[nodiscard]] Scalar coefficient_share() const {
    return static_cast<Scalar>(leverage_ / (1 + leverage_));
  }

  /// These two add up to variance().
  [[nodiscard]] Scalar noise_variance() const { return part(noise_share()); }
  [[nodiscard]] Scalar coefficient_variance() const { return part(coefficient_share()); }

 private:
  [[nodiscard]] Scalar part(Scalar share) const {
    return static_cast<Scalar>(detail::stretch(share, this->variance()));
  }

  double leverage_;
};

/// One Prediction for each row.
template <Real Scalar = double>
class PredictionBatch : public StudentTBatch<Scalar> {
 public:
  using Vector = Eigen::VectorX<Scalar>;

  PredictionBatch(StudentTBatch<Scalar> distributions, Vector leverages)
      : StudentTBatch<Scalar>(std::move(distributions)), leverages_(std::move(leverages)) {}

  [[nodiscard]] Prediction<Scalar> operator[](Index row) const {
    const StudentT<Scalar> distribution = StudentTBatch<Scalar>::operator[](row);
    return {distribution, leverages_[row]};
  }

  [[nodiscard]] Vector leverage() const { return detail::evaluated<Vector>(leverages_); }
  [[nodiscard]] Vector noise_share() const { return collect(&Prediction<Scalar>::noise_share); }
  [[nodiscard]] Vector coefficient_share() const {
    return collect(&Prediction<Scalar>::coefficient_share);
  }
  [[nodiscard]] Vector noise_variance() const {
    return collect(&Prediction<Scalar>::noise_variance);
  }
  [[nodiscard]] Vector coefficient_variance() const {
    return collect(&Prediction<Scalar>::coefficient_variance);
  }

 private:
  [[nodiscard]] Vector collect(Scalar (Prediction<Scalar>::*part)() const) const {
    return this->each([&](Index row) { return ((*this)[row].*part)(); });
  }

  Vector leverages_;
};

}  // namespace linbayes

#include "linbayes/detail/base/restore_macros.hpp"
