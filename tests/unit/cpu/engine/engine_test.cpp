// The engine is held to LibTorch in unit/libtorch. These tests need no LibTorch, so they also run under the
// sanitizers.

#include "cpu/engine/engine.h"

#include <numeric>

#include "common/machine.h"
#include "common/spin_pool.h"
#include "cpu/engine/attention_cache.h"
#include "search/beam_search.h"
#include "search/search_pool.h"
#include "support/assertions.h"
#include "support/backend_contract.h"
#include "support/sample_model.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

constexpr std::array both_precisions{EnginePrecision::int8, EnginePrecision::float32};

std::unique_ptr<InferenceBackend> random_engine(const Architecture& architecture, EnginePrecision precision,
                                                int threads = 1) {
  return open_engine({architecture, stream_of(architecture, random_weights(architecture)), precision},
                     threads);
}

TEST(Engine, DecodesStepByStepToTheBitsThatItScores) {
  for (const EnginePrecision precision : both_precisions) {
    for (const Architecture& architecture : varied_architectures())
      expect_incremental_equals_full(*random_engine(architecture, precision), 0);
    expect_bans_and_exclusions(*random_engine(varied_architectures()[1], precision));
  }
}

TEST(Engine, Int8IsCloseToFloat32) {
  const std::vector<TokenIds> sources = random_sentences(10, 1);
  const std::vector<TokenIds> targets = random_sentences(10, 2);
  for (const Architecture& architecture : varied_architectures()) {
    const auto rounded = random_engine(architecture, EnginePrecision::int8)->score(sources, targets);
    const auto exact = random_engine(architecture, EnginePrecision::float32)->score(sources, targets);
    for (std::size_t pair = 0; pair < sources.size(); ++pair) {
      EXPECT_GT(largest_difference(rounded[pair], exact[pair]), 0);
      EXPECT_LT(largest_difference(rounded[pair], exact[pair]), architecture.gated ? 0.25 : 0.2);
    }
  }
}

TEST(Engine, CallersWithDifferentPlansShareBatchesAndKeepTheirBits) {
  const OutputRules rules{
      .vocabulary = 37, .end = 2, .is_blank = [](std::span<const TokenId> ids) { return ids.empty(); }};
  std::vector<SearchInput> inputs;
  for (TokenIds& source : random_sentences(12, 1))
    inputs.push_back({.source = std::move(source), .max_length = 9, .seed = inputs.size()});
  const std::vector<SearchPlan> plans{{1},
                                      {5, 0.6, 3},
                                      {2, 1, 1, 2},
                                      {.sampling = Sampling{.top_k = 7}},
                                      {.sampling = Sampling{.top_p = 0.9}},
                                      {.beam = 30, .batch_tokens = 1}};
  const auto bits_of = [](const std::vector<Ranking>& rankings) {
    std::vector<std::pair<TokenIds, double>> bits;
    for (const Ranking& ranking : rankings) {
      for (const Hypothesis& hypothesis : ranking)
        bits.emplace_back(hypothesis.tokens, hypothesis.log_probability);
    }
    return bits;
  };
  const auto engine = random_engine(odd_architecture(), EnginePrecision::int8, 2);
  SearchPool pool(*engine, rules);
  std::vector<std::vector<Ranking>> found(plans.size());
  parallel_for(plans.size(), 6, [&](std::size_t caller) {
    for (std::size_t first = 0; first < inputs.size(); first += 3)
      std::ranges::move(pool.search(std::span(inputs).subspan(first, 3), plans[caller]),
                        std::back_inserter(found[caller]));
  });
  for (std::size_t caller = 0; caller < plans.size(); ++caller)
    EXPECT_EQ(bits_of(found[caller]), bits_of(beam_search(*engine, inputs, rules, plans[caller]))) << caller;
}

// Small batches make sentences join a decoding that is under way.
TEST(Engine, SearchGivesTheSameBitsInAnyBatchAndOnAnyThreads) {
  const OutputRules rules{
      .vocabulary = 37, .end = 2, .is_blank = [](std::span<const TokenId> ids) { return ids.empty(); }};
  std::vector<SearchInput> inputs;
  for (TokenIds& source : random_sentences(40, 1))
    inputs.push_back(
        {.source = std::move(source), .max_length = 1 + (std::ssize(inputs) * 5 % 9), .seed = inputs.size()});

  for (const EnginePrecision precision : both_precisions) {
    for (SearchPlan plan : {SearchPlan{5, 1, 2}, SearchPlan{.sampling = Sampling{.top_p = 0.9}}}) {
      const auto search = [&](int threads, std::int64_t batch_tokens) {
        plan.batch_tokens = batch_tokens;
        std::vector<std::pair<TokenIds, double>> found;
        for (const Ranking& ranking :
             beam_search(*random_engine(odd_architecture(), precision, threads), inputs, rules, plan)) {
          for (const Hypothesis& hypothesis : ranking)
            found.emplace_back(hypothesis.tokens, hypothesis.log_probability);
        }
        return found;
      };
      const auto alone = search(1, 1);
      EXPECT_EQ(std::ssize(alone), 40 * plan.n_best);
      EXPECT_EQ(search(1, 70), alone);
      EXPECT_EQ(search(1, 10'000), alone);
      EXPECT_EQ(search(3, 10'000), alone);
    }
  }
}

TEST(Engine, SpareThreadsShareOneSentenceWithoutChangingABit) {
  Architecture architecture = odd_architecture();
  architecture.feed_forward = 6001;  // large enough to be shared out
  const std::vector<TokenIds> sentence = random_sentences(1, 1);
  for (const EnginePrecision precision : both_precisions) {
    EXPECT_EQ(random_engine(architecture, precision, 3)->score(sentence, sentence),
              random_engine(architecture, precision, 1)->score(sentence, sentence));
  }
}

TEST(SpinPool, RunsEachTaskOnceBeforeItReturns) {
  SpinPool pool;
  std::array<int, 4> runs{};
  std::array<int, 4> expected{};
  for (int job = 0; job < 400; ++job) {
    const int count = 1 + (job % 4);
    pool.run(count, [&](int task) { ++runs.at(task); });
    for (int task = 0; task < count; ++task) ++expected.at(task);
    ASSERT_EQ(runs, expected);
    if (job % 100 == 99)
      std::this_thread::sleep_for(std::chrono::milliseconds(2));  // the helpers fall asleep
  }
}

TEST(Engine, ReadsAFolderToTheSameModelAsItsWeightsAndChecksThem) {
  const Scratch folder;
  const Tokenizer tokenizer = sample_tokenizer();
  ModelInfo info = sample_model_info({tokenizer, tokenizer});
  info.architecture.width = 120;  // so that the embedding is read in several stretches
  write_sample_model(folder / "model", info, {tokenizer, tokenizer});
  const std::vector<TokenIds> sentences{{299, 5, 280, 2}};
  const auto open_folder = [&](EnginePrecision precision) {
    StoredModel stored(folder / "model");
    return open_engine(
        {info.architecture, [&](const TensorSink& sink) { stored.read_weights(sink); }, precision}, 1);
  };
  for (const EnginePrecision precision : both_precisions) {
    EXPECT_EQ(
        open_folder(precision)->score(sentences, sentences),
        open_engine({info.architecture,
                     stream_of(info.architecture, sample_weights(TensorTable(info.architecture))), precision},
                    1)
            ->score(sentences, sentences));
  }

  std::string bytes = folder.read("model/model.safetensors");
  bytes[bytes.size() - 9] ^= 1;
  write_file(folder / "model/model.safetensors", bytes);
  EXPECT_TRUE(refuses([&] { open_folder(EnginePrecision::int8); }, "damaged-file", {"checksum"}));
}

TEST(AttentionCache, SharesAncestorsAndReusesWhatNoHypothesisNeeds) {
  AttentionCache cache(4);
  AttentionCache::Token* trunk = cache.lengthen(nullptr, 3);
  for (int step = 0; step < 100; ++step) {
    AttentionCache::Token* loser = cache.extend(trunk);
    cache.release(std::exchange(trunk, cache.extend(trunk)));
    cache.release(loser);
  }
  EXPECT_EQ(cache.tokens_allocated(), 3 + 100 + 1);
  std::vector<float*> places(103);
  AttentionCache::list(trunk, places);
  EXPECT_EQ(places.back(), trunk->values.data());
  std::ranges::sort(places);
  EXPECT_EQ(std::ranges::adjacent_find(places), places.end());

  cache.release(trunk);
  cache.lengthen(nullptr, 104);
  EXPECT_EQ(cache.tokens_allocated(), 104);
}

}  // namespace
}  // namespace verto::testing
