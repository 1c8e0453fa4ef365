#include "training/memory_probe.h"

#include <algorithm>

#include "training/memory_forecast.h"

namespace verto::training {
namespace {

// `tokens` in `count` sentences, of which as many as possible are `longest`.
data::PackedSentences filler(std::int64_t tokens, std::int64_t count, std::int64_t longest, TokenId id) {
  data::PackedSentences sentences;
  for (std::int64_t left = count; left > 0; --left) {
    const std::int64_t length =
        std::clamp<std::int64_t>(tokens - sentences.tokens() - (left - 1), 1, longest);
    sentences.add(TokenIds(length, id), std::nullopt);
  }
  return sentences;
}

data::Update worst_update(const model::Architecture& architecture, const WorstCase& worst) {
  const std::int64_t tokens = std::max({worst.batch_tokens, worst.longest_source, worst.longest_target});
  const std::int64_t shorter =
      std::max<std::int64_t>(std::min(worst.longest_source, worst.longest_target), 1);
  const std::int64_t count = (tokens + shorter - 1) / shorter;
  data::Batch batch{.source = filler(tokens, count, worst.longest_source, 0),
                    .target = filler(tokens, count, worst.longest_target, architecture.target_end),
                    .pair_numbers = std::vector<std::int64_t>(count),
                    .places = std::vector<std::int64_t>(count)};
  data::Update update{
      .pairs = count, .source_tokens = batch.source.tokens(), .target_tokens = batch.target.tokens()};
  update.batches.push_back(std::move(batch));
  return update;
}

// Searching to the limit on length would take seconds, so the cache is stood in for by as many bytes.
void probe_validation(const TrainingBackend& backend, const model::Architecture& architecture,
                      const WorstCase& worst) {
  const std::vector<TokenIds> longest{TokenIds(worst.valid_longest, 0)};
  static_cast<void>(backend.inference().score(longest, longest));

  const std::vector<TokenIds> sources(worst.valid_sentences, TokenIds(worst.valid_source_length, 0));
  std::vector<search::DecoderRow> rows;
  for (std::int32_t sentence = 0; sentence < worst.valid_sentences; ++sentence) {
    rows.insert(rows.end(), worst.beam, {.parent = sentence});
  }
  const auto positions = static_cast<double>(std::ssize(rows) * worst.valid_output_length);
  const auto cache = backend.reserve(static_cast<std::int64_t>(search_cache_bytes(architecture, positions)));
  backend.inference().start(sources)->step(rows, {});
}

}  // namespace

void probe_memory(TrainingBackend& backend, const model::Architecture& architecture, const WorstCase& worst) {
  backend.expect_batches(
      {worst.batch_tokens, worst.batch_pairs, std::max(worst.longest_source, worst.longest_target)});
  backend.compute_gradient(worst_update(architecture, worst), 0);
  probe_validation(backend, architecture, worst);
}

}  // namespace verto::training
