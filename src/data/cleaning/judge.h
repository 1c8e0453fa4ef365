#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>
#include "data/checks/sample.h"
#include "data/cleaning/detector.h"
#include "data/cleaning/languages.h"
#include "data/cleaning/lexicon.h"

namespace verto::data {

enum class Fault { mojibake, copy, swapped, wrong_language, not_a_translation, truncated, duplicate };
std::string_view to_string(Fault fault);

// The faults that go by a score, which is above 0 for a pair that has the fault.
inline constexpr std::array scored_faults{Fault::wrong_language, Fault::not_a_translation, Fault::truncated};

struct Judgement {
  PairWords words;
  std::optional<Fault> fault;
  std::array<std::optional<double>, scored_faults.size()> scores;  // unset after a fault of another kind
};

// For each pair, a translation model's log-probability of the target over the root of its length.
using PairScorer = std::function<std::vector<double>(std::span<const SampledPair>)>;

// Finds every fault but duplicates, by what it learns from a sample of the corpus. Safe to use from many
// threads.
class Judge {
 public:
  explicit Judge(std::span<const SampledPair> sample, PairScorer scorer = {});

  [[nodiscard]] std::vector<Judgement> judge(std::span<const SampledPair> pairs) const;

 private:
  [[nodiscard]] Judgement judge_spelling(const SampledPair& pair) const;
  // The last is left for the scorer.
  [[nodiscard]] Features features_of(const PairWords& pair) const;
  void add_model_scores(std::span<const SampledPair> pairs, std::span<Features> features) const;
  void learn_lengths(std::span<const PairWords> pairs);
  void learn_adequacy(std::span<const SampledPair> pairs, std::span<const PairWords> words);

  PairScorer scorer_;
  bool finds_copies_ = true;
  std::optional<CorpusLanguages> languages_;
  std::optional<Lexicon> lexicon_;
  double length_ratio_ = 1;  // the median, of a target's characters over its source's
  std::unordered_map<std::uint64_t, Features>
      learnt_from_;  // by hash_of; the features of each, with itself left out
  Detector unrelated_;
  Detector truncated_;
};

}  // namespace verto::data
