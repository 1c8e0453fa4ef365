#include "support/corpora.h"
#include "surveyed.h"
#include "tokenizer/pieces.h"

namespace verto::testing {
namespace {

TextPairs toy_pairs(int count, std::uint64_t seed = 1) {
  const ParallelText text = toy_corpus(count, seed);
  TextPairs pairs;
  for (int i = 0; i < count; ++i) pairs.emplace_back(text.source[i], text.target[i]);
  return pairs;
}

TEST(Survey, IsQuietOnSoundText) {
  for (const int count : {1, 2, 63, 64, 65, 1000, 20'000}) EXPECT_EQ(survey_report(toy_pairs(count)), "");
}

TEST(Survey, FindsWhereTheSidesSlip) {
  for (const int line : {1, 130, 300, 777}) {
    const TextPairs pairs = toy_pairs(1000, line);
    EXPECT_NEAR(reported_slip(slipped(pairs, line)), line + 1, 10);
    EXPECT_NEAR(reported_slip(swapped(slipped(pairs, line, 7))), line, 20);
  }
  EXPECT_TRUE(mentions(survey_report(slipped(toy_pairs(1000), 300)), {"error[misaligned]", "1 line later"}));
  EXPECT_EQ(reported_slip(slipped(toy_pairs(2000), 800, 100)), -1) << "no near shift restores the match";
}

TEST(Survey, RefusesOverOnePercentOfBadLinesAndMoreThanThree) {
  TextPairs pairs(2000, {"a cafe", "ein Lokal"});
  pairs[9].first = "a caf\xe9";
  EXPECT_TRUE(mentions(survey_report(pairs), {"note[invalid-text]", "train.en:10"}));
  EXPECT_EQ(survey_of(pairs).counts()[DropReason::invalid_text], 1);
  std::fill_n(pairs.begin() + 500, 19, pairs[9]);
  EXPECT_TRUE(mentions(survey_report(pairs), {"note[invalid-text]", "20 sentences"}));
  EXPECT_TRUE(mentions(survey_report(TextPairs(3, pairs[9])), {"note[invalid-text]", "3 sentences"}));
  pairs[900].first = std::string("a\0b", 3);
  EXPECT_TRUE(mentions(survey_report(pairs),
                       {"error[wrong-encoding]", "train.en:10", "caf\\xe9", "data.train[0].encoding"}));
  pairs[1].second = "ein Café";
  EXPECT_TRUE(mentions(survey_report(pairs), {"error[wrong-encoding]", "only the bad ones"}));
}

TEST(Survey, JudgesPiecesByTheirShare) {
  TextPairs pairs = toy_pairs(100);
  pairs[0] = {"▁ is a block", "He@@ llo"};
  pairs[1] = {"@@", "@@"};
  EXPECT_EQ(survey_report(pairs), "");
  for (int i = 0; i < 10; ++i) pairs[i].second = "Hal@@ lo";
  for (auto& pair : pairs) pair.first = "▁" + replaced(pair.first, " ", " ▁");
  EXPECT_TRUE(mentions(survey_report(pairs), {"source text is already split", "99 of 100 lines"}));
  EXPECT_TRUE(mentions(survey_report(pairs), {"error[pretokenized]", "10 of 100 lines", "sed"}));
}

TEST(Pieces, JoinIntoRawText) {
  EXPECT_EQ(join_pieces("▁He llo ▁ <0xC3> <0xA4> <0xZZ> ▁a▁b", PieceMarks::sentencepiece),
            "Hello ä<0xZZ> a b");
  EXPECT_EQ(join_pieces("He@@ llo wor@@ ld@@", PieceMarks::bpe), "Hello world");
}

TEST(Survey, WarnsWhenBothSidesAreTheSameText) {
  TextPairs pairs = toy_pairs(100);
  for (auto& [source, target] : pairs) target = source;
  EXPECT_TRUE(mentions(survey_report(pairs), {"warning[same-text]", "100 of 100 pairs"}));
}

TEST(Survey, TheContentHashCoversUsableTextAndItsOrder) {
  const std::string hash = survey_of({{"a", "bc"}, {"d", "e"}}).content_hash();
  EXPECT_EQ(survey_of({{"a", "bc"}, {"", "x"}, {"d", "e"}}).content_hash(), hash);
  EXPECT_NE(survey_of({{"ab", "c"}, {"d", "e"}}).content_hash(), hash);
  EXPECT_NE(survey_of({{"d", "e"}, {"a", "bc"}}).content_hash(), hash);
}

TEST(ValidationCheck, CountsPairsThatOccurInTraining) {
  TextPairs train = toy_pairs(500);
  const TextPairs valid = toy_pairs(50, 2);
  train.push_back(valid[4]);
  EXPECT_EQ(validation_report(valid, train), "");
  train.insert(train.end(), valid.begin(), valid.begin() + 10);
  EXPECT_TRUE(mentions(validation_report(valid, train),
                       {"warning[valid-in-train]", "10 of 50", "valid.en:5", "train.en:501"}));
}

TEST(ValidationCheck, NoticesSwappedLanguages) {
  EXPECT_TRUE(mentions(validation_report(swapped(toy_pairs(10, 2)), toy_pairs(200)),
                       {"warning[valid-swapped]", "10 of 10"}));
  TextPairs both_ways = swapped(toy_pairs(200, 3));
  for (const auto& pair : toy_pairs(200)) both_ways.push_back(pair);
  EXPECT_EQ(validation_report(swapped(toy_pairs(10, 2)), both_ways), "");
}

}  // namespace
}  // namespace verto::testing
