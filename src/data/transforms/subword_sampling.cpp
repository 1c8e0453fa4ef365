#include "data/transforms/subword_sampling.h"

#include "data/batching/budget.h"

namespace verto::data {

PairSampler::PairSampler(const tokenizer::TokenizerPair& tokenizers, const SamplingSettings& settings,
                         std::uint64_t seed)
    : settings_(settings),
      seed_(seed),
      source_(std::make_shared<tokenizer::SubwordSampler>(tokenizers.source, settings.smoothing)),
      target_(tokenizers.is_joint()
                  ? source_
                  : std::make_shared<tokenizer::SubwordSampler>(tokenizers.target, settings.smoothing)) {}

void PairSampler::resample(DataPosition position, EncodedPair& pair) {
  constexpr std::uint64_t purpose = 0x737562776f7264;  // "subword"
  Random random(derive_key({purpose, seed_, static_cast<std::uint64_t>(position.epoch),
                            static_cast<std::uint64_t>(position.place)}));
  source_->resample(pair.source, settings_.longest_source, random);
  target_->resample(pair.target, settings_.longest_target, random);
}

SamplingGrowth measure_growth(PairSampler& sampler, const PairStore& store) {
  const std::int64_t trials = std::min<std::int64_t>(store.size(), 1000);
  Load stored;
  Load sampled;
  EncodedPair pair;
  for (std::int64_t trial = 0; trial < trials; ++trial) {
    store.read(trial * store.size() / trials, pair);
    stored = stored + Load{1, std::ssize(pair.source), std::ssize(pair.target)};
    sampler.resample({0, trial}, pair);
    sampled = sampled + Load{1, std::ssize(pair.source), std::ssize(pair.target)};
  }
  return {static_cast<double>(sampled.source_tokens) / static_cast<double>(stored.source_tokens),
          static_cast<double>(sampled.target_tokens) / static_cast<double>(stored.target_tokens)};
}

}  // namespace verto::data
