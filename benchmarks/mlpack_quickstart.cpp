// The program of docs/installing.md on mlpack, to compare their compile times.

#include <iostream>
#include <mlpack.hpp>

int main() {
  const arma::mat hours{{1.5, 2.2, 3.6, 4.6, 5.3, 6.6, 7.1, 7.8}};
  const arma::rowvec marks{49, 37, 54, 55, 47, 61, 62, 66};
  const mlpack::BayesianLinearRegression<> model(hours, marks);
  arma::rowvec mean;
  arma::rowvec deviation;
  model.Predict(arma::mat(1, 1, arma::fill::value(6.0)), mean, deviation);
  std::cout << "After 6 hours: " << mean[0] - 1.96 * deviation[0] << " to "
            << mean[0] + 1.96 * deviation[0] << " marks\n";
}
