#pragma once

#include <cstdint>
#include <memory>

#include "data/batching/batch.h"
#include "data/shards/pair_store.h"
#include "tokenizer/subword_sampler.h"

namespace verto::data {

struct SamplingSettings {
  double smoothing = 0;  // 0 is off
  // The corpus's longest sentences, in pieces. None grows past them, so every limit that they meet still
  // holds.
  std::int64_t longest_source = 0;
  std::int64_t longest_target = 0;
};

// Splits both sides of a pair anew, as a function of the seed and the pair's position.
class PairSampler {
 public:
  PairSampler(const tokenizer::TokenizerPair& tokenizers, const SamplingSettings& settings,
              std::uint64_t seed);

  void resample(DataPosition position, EncodedPair& pair);

 private:
  SamplingSettings settings_;
  std::uint64_t seed_;
  std::shared_ptr<tokenizer::SubwordSampler> source_;
  std::shared_ptr<tokenizer::SubwordSampler> target_;  // the same one, if joint
};

// By what factor sampling lengthens each side.
struct SamplingGrowth {
  double source = 1;
  double target = 1;
};

// Tries pairs from all over the store.
SamplingGrowth measure_growth(PairSampler& sampler, const PairStore& store);

}  // namespace verto::data
