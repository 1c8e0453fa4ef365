#include "pipeline/plan/sampling_forecast.h"

#include <cmath>

#include "data/shards/shard_set.h"
#include "pipeline/prepare/groundwork.h"

namespace verto {

SamplingSettings sampling_settings(const TrainOptions& train, const DataFigures& figures) {
  return {train.subword_sampling, figures.source_lengths.longest, figures.target_lengths.longest};
}

std::optional<double> allow_for_sampling(const Review& review, EpochTotals& epoch) {
  const Config& config = review.config;
  if (config.train.subword_sampling == 0 || review.data.state != ShardState::current) return std::nullopt;
  const Groundwork& work = *review.data.groundwork;
  SamplingGrowth growth;
  // A damaged shard is reported by whatever needs its pairs.
  const bool was_measured = Findings().attempt([&] {
    PairSampler sampler(work.tokenizers.pair(), sampling_settings(config.train, *review.data.figures),
                        config.seed);
    growth = measure_growth(sampler, ShardSet(config.run_folder().shards(), *work.run.manifest));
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

}  // namespace verto
