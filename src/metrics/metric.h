#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <valarray>
#include "metrics/words.h"

namespace verto::metrics {

// What a metric counts in one line. The counts of several lines add up.
using Counts = std::valarray<double>;

// Each computes what sacreBLEU 2 does by default, on a scale of 0 to 100.
struct Metric {
  std::string name;      // for people
  std::string key;       // in JSON
  std::string settings;  // the middle of its signature
  // With at least one reference. An empty one counts as one of no words.
  std::function<Counts(std::string_view hypothesis, std::span<const std::string> references)> count;
  std::function<double(const Counts&)> score;
  bool is_error_rate = false;  // lower is better

  [[nodiscard]] std::string signature(std::size_t references) const;
  // "better", "worse" or "no clear gap", for a difference from the baseline and its p-value.
  [[nodiscard]] std::string_view verdict(double gain, double p) const {
    return p >= 0.05 ? "no clear gap" : (gain > 0) != is_error_rate ? "better" : "worse";
  }
  // With one reference for each hypothesis.
  [[nodiscard]] double corpus_score(std::span<const std::string> hypotheses,
                                    std::span<const std::string> references) const;
};

// With exponential smoothing.
Metric bleu(BleuTokenizer tokenizer = BleuTokenizer::mteval_13a, bool lowercase = false);
// chrF2 on character n-grams up to 6. chrF++ adds word n-grams up to 2. The reference that scores best
// counts.
Metric chrf(bool lowercase = false, std::size_t word_orders = 0);
// It ignores case. `tokenizer` is `none` in sacreBLEU.
Metric ter(BleuTokenizer tokenizer = BleuTokenizer::none);

}  // namespace verto::metrics
