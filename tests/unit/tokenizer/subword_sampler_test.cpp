#include "tokenizer/subword_sampler.h"

#include <gtest/gtest.h>
#include <sentencepiece_model.pb.h>

#include <bit>
#include <cmath>
#include <map>
#include <set>

#include "support/corpora.h"
#include "tokenizer/training.h"

namespace verto::testing {
namespace {

const Tokenizer& unigram_of_toy_words() {
  static const Tokenizer tokenizer = [] {
    const TokenizerText text{"the text", toy_corpus(300).target};
    return train_tokenizers({&text, 1}, {}, {}).front();
  }();
  return tokenizer;
}

TEST(SubwordSampling, SpellsTheSameTextWithinTheLimitAndRepeatsByItsSeed) {
  const Tokenizer& tokenizer = unigram_of_toy_words();
  SubwordSampler sampler(tokenizer, 0.05);
  std::vector<std::string> lines = toy_corpus(50, 4).target;
  lines.insert(lines.end(),
               {"HundKatzeHausBaumFlussKindBrotFenster", "Hund犬Katze 🙂 </s> <unk>\tgrün", "7"});
  int changed = 0;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const TokenIds best = tokenizer.encode(lines[line]);
    const auto sampled = [&](SubwordSampler& by, std::int64_t spare) {
      TokenIds ids = best;
      Random random(line);
      by.resample(ids, std::ssize(best) + spare, random);
      EXPECT_EQ(tokenizer.decode(ids), lines[line]);
      EXPECT_LE(std::ssize(ids), std::ssize(best) + spare);
      return ids;
    };
    for (const std::int64_t spare : {0, 3}) sampled(sampler, spare);
    SubwordSampler without_lists(tokenizer, 0.05);
    EXPECT_EQ(sampled(sampler, 100), sampled(without_lists, 100));
    changed += sampled(sampler, 100) == best ? 0 : 1;
  }
  EXPECT_GT(changed, 25);
}

TEST(SubwordSampling, DrawsASplitByItsProbabilityToThePower) {
  const Tokenizer& tokenizer = unigram_of_toy_words();
  constexpr double smoothing = 0.04;
  constexpr int draws = 20'000;
  SubwordSampler sampler(tokenizer, smoothing);
  std::map<TokenIds, int> counts;
  Random random(1);
  const TokenIds best = tokenizer.encode("Hund");
  for (int draw = 0; draw < draws; ++draw) {
    TokenIds ids = best;
    sampler.resample(ids, 100, random);
    ++counts[ids];
  }
  ASSERT_GT(counts.size(), 1);

  const auto weight = [&](const TokenIds& ids) {
    double score = 0;
    for (const TokenId id : ids) score += tokenizer.model().pieces(id).score();
    return std::exp(smoothing * score);
  };
  double total = 0;
  for (const auto& [ids, count] : counts) total += weight(ids);
  for (const auto& [ids, count] : counts) EXPECT_NEAR(count / double{draws}, weight(ids) / total, 0.015);
}

TEST(SubwordSampling, UsesOnlyThePiecesOfAnIdTable) {
  const Tokenizer& plain = unigram_of_toy_words();
  std::vector<std::string> table;
  for (TokenId id = static_cast<TokenId>(plain.size()) - 1; id >= 0; --id) {
    if (plain.piece(id) != "u") table.emplace_back(plain.piece(id));
  }
  const Tokenizer tokenizer = Tokenizer::from_bytes(plain.model_bytes(), "the model", table);
  SubwordSampler sampler(tokenizer, 0.01);
  Random random(1);
  std::set<TokenIds> seen;
  for (int draw = 0; draw < 50; ++draw) {
    TokenIds ids = tokenizer.encode("Hund malt Baum");
    sampler.resample(ids, 100, random);
    EXPECT_EQ(tokenizer.decode(ids), "Hund malt Baum");
    seen.insert(ids);
  }
  EXPECT_GT(seen.size(), 1);
}

}  // namespace
}  // namespace verto::testing
