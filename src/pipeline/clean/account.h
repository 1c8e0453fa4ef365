#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>
#include "data/cleaning/judge.h"

namespace verto::pipeline {

// What cleaning did to corpora that share their languages and tag, in memory that does not grow with them.
struct CleaningAccount {
  struct Example {
    std::string place;  // "train.en:12"
    data::SampledPair pair;
    double score = 0;
  };

  // Of one of data::scored_faults.
  struct Scores {
    static constexpr int bars_each_side = 24;
    static constexpr double bar_width = 0.5;

    std::array<std::int64_t, 2 * bars_each_side> bars{};
    std::array<std::vector<Example>, 2> nearest;  // to the threshold, among those kept and those dropped
  };

  // `reason` is empty for a pair that is kept. `judgement` is null for a record that is no usable pair.
  void add(const std::string& file, std::int64_t line, const data::SampledPair& pair, std::string_view reason,
           const data::Judgement* judgement);

  std::string corpora;
  std::string output;  // the stem of its two files
  std::int64_t read = 0;
  std::int64_t kept = 0;
  std::map<std::string, std::int64_t> dropped;  // by reason
  std::map<std::string, std::vector<Example>> first_dropped;
  std::array<Scores, data::scored_faults.size()> scores;
};

// The page of `verto clean`.
std::string cleaning_html(const std::vector<CleaningAccount>& accounts);

}  // namespace verto::pipeline
