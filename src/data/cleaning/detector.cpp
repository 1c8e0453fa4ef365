#include "data/cleaning/detector.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace verto::data {
namespace {

double logistic(double log_odds) {
  return 1 / (1 + std::exp(-log_odds));
}

// By Gauss-Jordan elimination, which a positive definite matrix allows without pivoting.
Features solution_of(std::vector<Features> rows, Features right) {
  for (std::size_t pivot = 0; pivot < rows.size(); ++pivot) {
    right[pivot] /= rows[pivot][pivot];
    rows[pivot] /= double{rows[pivot][pivot]};
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double factor = row == pivot ? 0 : rows[row][pivot];
      right[row] -= factor * right[pivot];
      rows[row] -= factor * rows[pivot];
    }
  }
  return right;
}

}  // namespace

Detector::Detector(std::span<const Features> corpus, std::span<const Features> spoiled) {
  if (std::min(corpus.size(), spoiled.size()) < 50) return;
  weights_.resize(corpus.front().size());
  std::vector<double> soundness(corpus.size(), 1);
  prior_log_odds_ = -2;
  for (int round = 0; round < 6; ++round) {
    for (int step = 0; step < (round == 0 ? 8 : 2); ++step) improve(corpus, soundness, spoiled);
    for (int step = 0; step < 5; ++step) {
      std::ranges::transform(corpus, soundness.begin(),
                             [&](const Features& features) { return logistic(-log_odds(features)); });
      const double faulty =
          1 - (std::reduce(soundness.begin(), soundness.end()) / static_cast<double>(corpus.size()));
      // Whatever most of a corpus is like is taken to be sound.
      prior_log_odds_ = std::clamp(std::log((faulty + 1e-9) / (1 - faulty)), -9.0, -0.2);
    }
    // Faulty pairs that count as sound flatten the regression, so doubtful ones are left out of it too.
    std::ranges::transform(corpus, soundness.begin(),
                           [&](const Features& features) { return logistic(-log_odds(features) - 1.5); });
  }
  prior_log_odds_ +=
      std::numbers::ln2;  // a faulty pair does about twice the harm that losing a sound one does
}

void Detector::improve(std::span<const Features> corpus, const std::vector<double>& soundness,
                       std::span<const Features> spoiled) {
  constexpr double ridge = 1;
  Features slope = -ridge * weights_;
  std::vector curvature(weights_.size(), Features(weights_.size()));
  for (std::size_t row = 0; row < curvature.size(); ++row) curvature[row][row] = ridge;
  const auto add = [&](const Features& features, double label, double weight) {
    const double chance = logistic((weights_ * features).sum());
    slope += weight * (label - chance) * features;
    for (std::size_t row = 0; row < curvature.size(); ++row)
      curvature[row] += weight * chance * (1 - chance) * features[row] * features;
  };
  // The two classes weigh the same.
  const double weight = std::reduce(soundness.begin(), soundness.end()) / static_cast<double>(spoiled.size());
  for (std::size_t index = 0; index < corpus.size(); ++index) add(corpus[index], 0, soundness[index]);
  for (const Features& features : spoiled) add(features, 1, weight);
  weights_ += solution_of(curvature, slope);
}

double Detector::log_odds(const Features& features) const {
  return prior_log_odds_ + (weights_.size() == 0 ? 0 : (weights_ * features).sum());
}

}  // namespace verto::data
