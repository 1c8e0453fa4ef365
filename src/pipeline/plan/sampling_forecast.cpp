#include "pipeline/plan/sampling_forecast.h"

#include <cmath>

#include "data/shards/shard_set.h"
#include "pipeline/prepare/inputs.h"

namespace verto::pipeline {

data::SamplingSettings sampling_settings(const training::TrainOptions& train, const data::DataStats& stats) {
  return {train.subword_sampling, stats.source_lengths.longest, stats.target_lengths.longest};
}

std::optional<double> allow_for_sampling(const TrainPlan& train_plan, data::EpochTotals& epoch) {
  const Config& config = train_plan.config;
  if (config.train.subword_sampling == 0 || !train_plan.data.manifest) return std::nullopt;
  const DataSummary& data = train_plan.data;
  data::SamplingGrowth growth;
  // A damaged shard is reported by whatever needs its pairs.
  const bool was_measured = Findings().attempt([&] {
    data::PairSampler sampler({*data.source_tokenizer.tokenizer, *data.target_tokenizer.tokenizer},
                              sampling_settings(config.train, *train_plan.data.stats), config.seed);
    growth = data::measure_growth(sampler, data::ShardSet(config.run_folder().shards(), *data.manifest));
  });
  if (!was_measured) return std::nullopt;

  const auto lengthen = [&](std::int64_t& tokens, double factor) {
    tokens =
        epoch.pairs + std::llround(static_cast<double>(tokens - epoch.pairs) * factor);  // not end markers
  };
  const auto before = static_cast<double>(epoch.source_tokens + epoch.target_tokens);
  lengthen(epoch.source_tokens, growth.source);
  lengthen(epoch.target_tokens, growth.target);
  return static_cast<double>(epoch.source_tokens + epoch.target_tokens) / before;
}

}  // namespace verto::pipeline
