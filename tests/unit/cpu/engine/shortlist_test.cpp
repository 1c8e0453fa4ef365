#include <hwy/targets.h>
#include <cmath>
#include "common/safe_write.h"
#include "cpu/engine/engine.h"
#include "search/beam_search.h"
#include "support/assertions.h"
#include "support/backend_contract.h"
#include "support/scratch.h"

namespace verto::testing {
namespace {

constexpr TokenId wide_vocabulary = 3001;

Architecture wide_architecture() {
  Architecture architecture = odd_architecture();
  architecture.source_vocab = architecture.target_vocab = wide_vocabulary;
  return architecture;
}

// Source piece s allows 100 + s and 2000 + s.
std::shared_ptr<const Shortlist> toy_shortlist(bool is_learnt) {
  Shortlist shortlist{
      .common = {2, 7}, .by_source = std::vector<TokenIds>(wide_vocabulary), .is_learnt = is_learnt};
  for (TokenId id = 0; id < 37; ++id) shortlist.by_source[id] = {100 + id, 2000 + id};
  return std::make_shared<const Shortlist>(shortlist);
}

std::unique_ptr<InferenceBackend> wide_engine(std::shared_ptr<const Shortlist> shortlist,
                                              EnginePrecision precision = EnginePrecision::int8,
                                              int threads = 1) {
  const Architecture architecture = wide_architecture();
  return open_engine({architecture, stream_of(architecture, random_weights(architecture)), precision},
                     threads, std::move(shortlist));
}

std::vector<Candidate> first_step(const InferenceBackend& engine, const TokenIds& source,
                                  const DecoderRow& row) {
  return engine.start({&source, 1})->step({&row, 1}, {});
}

void on_each_target(const std::function<void()>& body) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

TEST(EngineShortlist, OffersItsPiecesAndTheWantedOnesWithTheSoftmaxOverThose) {
  on_each_target([] {
    for (const EnginePrecision precision : {EnginePrecision::int8, EnginePrecision::float32}) {
      const TokenIds source{5, 9, 5};
      const auto whole = first_step(*wide_engine(nullptr, precision), source, {.count = every_token});
      TokenIds allowed{2, 7, 105, 109, 2005, 2009, 3000};
      std::ranges::sort(allowed, std::ranges::greater(),
                        [&](TokenId id) { return whole[id].log_probability; });
      double share = 0;
      for (const TokenId id : allowed) share += std::exp(whole[id].log_probability);

      const auto listed =
          first_step(*wide_engine(toy_shortlist(true), precision), source, {.count = 8, .wanted = {3000}});
      for (std::size_t rank = 0; rank < allowed.size(); ++rank) {
        EXPECT_EQ(listed[rank].token, allowed[rank]);
        EXPECT_NEAR(listed[rank].log_probability, whole[allowed[rank]].log_probability - std::log(share),
                    1e-4);
      }
      EXPECT_FALSE(std::isfinite(listed[7].log_probability));
      EXPECT_NEAR(listed[8].log_probability, whole[3000].log_probability - std::log(share), 1e-4);
    }
  });
}

TEST(EngineShortlist, AFirstPassFindsTheLikeliestPiecesWithoutACorpus) {
  on_each_target([] {
    const auto whole = wide_engine(nullptr);
    const auto listed = wide_engine(toy_shortlist(false));
    for (const TokenIds& source : random_sentences(8, 1)) {
      const auto expected = first_step(*whole, source, {.count = 3});
      const auto found = first_step(*listed, source, {.count = 3});
      EXPECT_TRUE(std::ranges::equal(found, expected, {}, &Candidate::token, &Candidate::token));
      EXPECT_GT(found[0].log_probability, expected[0].log_probability);
    }
  });
}

TEST(EngineShortlist, LeavesScoringSamplingAndForcedPiecesAlone) {
  const auto whole = wide_engine(nullptr);
  const auto listed = wide_engine(toy_shortlist(true));
  const std::vector<TokenIds> sentences = random_sentences(3, 1);
  EXPECT_EQ(listed->score(sentences, sentences), whole->score(sentences, sentences));
  EXPECT_TRUE(std::ranges::equal(first_step(*listed, {5}, {.count = every_token}),
                                 first_step(*whole, {5}, {.count = every_token}), {},
                                 &Candidate::log_probability, &Candidate::log_probability));
  EXPECT_TRUE(std::isfinite(first_step(*listed, {5}, {.forced = 1234}).front().log_probability));
}

TEST(EngineShortlist, GivesTheSameBitsInAnyBatch) {
  const OutputRules rules{.vocabulary = wide_vocabulary,
                          .end = 2,
                          .is_blank = [](std::span<const TokenId> ids) { return ids.empty(); }};
  std::vector<SearchInput> inputs;
  for (TokenIds& source : random_sentences(20, 1))
    inputs.push_back({.source = std::move(source), .max_length = 5});
  for (const bool is_learnt : {true, false}) {
    const auto search = [&](int threads, std::int64_t batch_tokens) {
      std::vector<std::pair<TokenIds, double>> found;
      for (const Ranking& ranking :
           beam_search(*wide_engine(toy_shortlist(is_learnt), EnginePrecision::int8, threads), inputs, rules,
                       {.beam = 3, .batch_tokens = batch_tokens}))
        found.emplace_back(ranking.front().tokens, ranking.front().log_probability);
      return found;
    };
    EXPECT_EQ(search(2, 10'000), search(1, 1));
  }
}

TEST(Int8Weights, GiveTheSameBitsWhateverProcessorWroteThem) {
  const Scratch folder;
  const std::vector<TokenIds> sentences = random_sentences(3, 1);
  for (const Architecture& architecture : varied_architectures()) {
    const auto pack = [&] {
      return EngineWeights(architecture, stream_of(architecture, random_weights(architecture)),
                           EnginePrecision::int8);
    };
    const EngineWeights written = pack();
    write_file(folder / "model.int8", written.bytes());
    const Int8Weights file(folder / "model.int8", architecture, written.arithmetic().panel_columns);
    on_each_target([&] {
      EXPECT_EQ(open_engine({architecture, file}, 1)->score(sentences, sentences),
                open_engine(pack(), 1)->score(sentences, sentences));
    });

    const TensorTable table(architecture);
    const std::vector<float> weights = random_weights(architecture);
    std::int64_t count = 0;
    file.read([&](TensorSlot slot, std::size_t first, std::span<const float> values) {
      const auto original = std::span(weights).subspan(table.tensors[slot].offset + first, values.size());
      const float largest =
          std::abs(std::ranges::max(original, {}, [](float value) { return std::abs(value); }));
      for (std::size_t at = 0; at < values.size(); ++at, ++count)
        ASSERT_NEAR(values[at], original[at], largest / 25);
    });
    EXPECT_EQ(count, table.parameters);
  }
}

}  // namespace

}  // namespace verto::testing
