#include "pipeline/prepare/binarize.h"

#include <algorithm>

#include "common/machine.h"
#include "common/ordered_stages.h"
#include "data/shards/data_identity.h"
#include "pipeline/prepare/stats_counter.h"
#include "pipeline/prepare/training_text.h"

namespace verto::pipeline {
namespace {

// Some milliseconds of encoding: long beside the cost of handing a chunk over.
constexpr std::size_t chunk_pairs = 1024;
constexpr std::size_t chunk_bytes = 128 << 10;

// Enough to keep the others encoding while one thread waits for a shard to reach the disk.
constexpr std::size_t chunks_per_thread = 8;

// One thread reads, and cannot feed more than this many.
constexpr std::int64_t most_encoding_threads = 32;

struct ChunkPair {
  std::size_t corpus = 0;
  std::int64_t line = 0;
  std::size_t start = 0;  // of its source, which its target follows, in the chunk's text
  std::size_t source_bytes = 0;
  std::size_t target_bytes = 0;
  std::optional<data::DropReason> verdict;  // on the text; without one it is a candidate
  std::optional<std::int64_t> reused;       // its number, if a finished shard has its ids
  data::EncodedPair ids;
};

struct Chunk {
  std::string text;
  std::vector<ChunkPair> pairs;

  [[nodiscard]] data::TextPair text_of(const ChunkPair& pair) const {
    const std::string_view all = text;
    return {all.substr(pair.start, pair.source_bytes),
            all.substr(pair.start + pair.source_bytes, pair.target_bytes), pair.line};
  }
};

// The three stages run at once, so each has its own members.
class EncodingPass {
 public:
  EncodingPass(const Config& config, const Corpora& corpora, const tokenizer::TokenizerPair& tokenizers,
               const data::Exclusions& exclusions, EncodingRiders riders, Reporter& reporter)
      : corpora_(&corpora),
        tokenizers_(&tokenizers),
        riders_(riders),
        text_(config, corpora, "encoding", reporter),
        exclusions_(exclusions),
        duplicates_(config.data.drop_duplicates ? std::make_unique<data::DuplicateFilter>() : nullptr),
        counter_(corpora.train.size(), config.data, tokenizers) {
    if (corpora.valid.empty()) held_out_.valid.emplace();
    if (config.data.test_pairs) held_out_.test.emplace();
  }

  bool read(Chunk& chunk) {
    chunk.text.clear();
    chunk.pairs.clear();
    while (chunk.pairs.size() < chunk_pairs && chunk.text.size() < chunk_bytes) {
      const std::optional<data::TextPair> pair = text_.next();
      if (!pair) break;
      ChunkPair& entry =
          chunk.pairs.emplace_back(ChunkPair{text_.corpus(), pair->line, chunk.text.size(),
                                             pair->source.size(), pair->target.size(), judge(*pair)});
      if (!entry.verdict && riders_.output != nullptr)
        entry.reused = riders_.output->finished_shards().claim();
      chunk.text.append(pair->source).append(pair->target);
    }
    return !chunk.pairs.empty();
  }

  void encode(Chunk& chunk) const {
    for (ChunkPair& pair : chunk.pairs) {
      if (pair.reused) {
        riders_.output->finished_shards().read(*pair.reused, pair.ids);
      } else if (!pair.verdict) {
        const data::TextPair text = chunk.text_of(pair);
        pair.ids = {tokenizers_->source.encode(text.source), tokenizers_->target.encode(text.target)};
      }
    }
  }

  void write(const Chunk& chunk) {
    for (const ChunkPair& pair : chunk.pairs) {
      if (pair.verdict) counter_.leave_out(pair.corpus, *pair.verdict);
      const std::optional<data::DropReason> verdict =
          pair.verdict ? pair.verdict : write_candidate(pair, chunk.text_of(pair));
      if (!verdict) continue;
      const data::CorpusNames& names = corpora_->train[pair.corpus].names;
      if (verdict == data::DropReason::held_out) held_out_.valid->add(chunk.text_of(pair), names);
      if (verdict == data::DropReason::held_for_test) held_out_.test->add(chunk.text_of(pair), names);
      if (riders_.output != nullptr)
        riders_.output->dropped().add(names.source_file, chunk.text_of(pair), *verdict);
    }
  }

  EncodedData finish() {
    data::DataStats stats = counter_.stats();
    return {identity_.finish(stats.corpora), std::move(stats), std::move(held_out_)};
  }

 private:
  std::optional<data::DropReason> judge(const data::TextPair& pair) {
    const auto verdict =
        riders_.surveyor != nullptr ? riders_.surveyor->add(text_.corpus(), pair) : data::judge_text(pair);
    if (verdict) return verdict;
    if (duplicates_ && duplicates_->is_repeat(pair)) return data::DropReason::duplicate;
    return exclusions_.judge(pair, corpora_->train[text_.corpus()].options.is_never_scored());
  }

  std::optional<data::DropReason> write_candidate(const ChunkPair& pair, const data::TextPair& text) {
    const auto verdict = counter_.judge(pair.corpus, text, pair.ids);
    if (!verdict) identity_.add(pair.ids.source, pair.ids.target);
    if (riders_.output == nullptr) return verdict;
    if (verdict) {
      riders_.output->drop_candidate();
    } else {
      riders_.output->keep_candidate(pair.ids);
    }
    return verdict;
  }

  const Corpora* corpora_;
  const tokenizer::TokenizerPair* tokenizers_;
  EncodingRiders riders_;

  TrainingText text_;  // for reading
  const data::Exclusions& exclusions_;
  std::unique_ptr<data::DuplicateFilter> duplicates_;

  StatsCounter counter_;  // for writing
  data::DataIdentity identity_;
  ScoredPairs held_out_;
};

}  // namespace

int preparation_threads(const Config& config) {
  return static_cast<int>(std::min(config.train.threads.value_or(available_cores()), most_encoding_threads));
}

EncodedData encode_corpora(const Config& config, const Corpora& corpora,
                           const tokenizer::TokenizerPair& tokenizers, const data::Exclusions& exclusions,
                           EncodingRiders riders, Reporter& reporter) {
  const int threads = preparation_threads(config);
  EncodingPass pass(config, corpora, tokenizers, exclusions, riders, reporter);
  std::vector<Chunk> chunks(static_cast<std::size_t>(threads) * chunks_per_thread);
  run_pipeline({.read = [&](std::size_t slot) { return pass.read(chunks[slot]); },
                .work = [&](std::size_t slot) { pass.encode(chunks[slot]); },
                .write = [&](std::size_t slot) { pass.write(chunks[slot]); }},
               chunks.size(), threads);
  return pass.finish();
}

}  // namespace verto::pipeline
