#pragma once

#include <span>
#include <valarray>
#include <vector>

namespace verto::data {

using Features = std::valarray<double>;  // each of about the size of 1; the first is a constant

// Tells pairs with one kind of fault from the rest of a corpus. It is a logistic regression between the
// corpus and examples that were spoiled on purpose, in turn with an estimate of how much of the corpus has
// the fault. So the threshold is strict for a noisy corpus, and spares a clean one.
class Detector {
 public:
  Detector() = default;  // finds nothing
  Detector(std::span<const Features> corpus, std::span<const Features> spoiled);

  // The log-odds that a pair has the fault.
  [[nodiscard]] double log_odds(const Features& features) const;

 private:
  // One step of Newton's method. Each pair of the corpus counts as far as it seems sound.
  void improve(std::span<const Features> corpus, const std::vector<double>& soundness,
               std::span<const Features> spoiled);

  Features weights_;  // their sum with the features is a log-ratio of likelihoods
  double prior_log_odds_ = -10;
};

}  // namespace verto::data
