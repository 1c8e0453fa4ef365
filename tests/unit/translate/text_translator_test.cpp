#include "copying_model.h"

namespace verto::testing {
namespace {

class TextTranslation : public CopyingModel {
 protected:
  // The parts that the line was sent in, after checking that they add up to it.
  Lines parts_of(const std::string& line, Split split = Split::automatic) {
    backend_.batches.clear();
    const Translation whole =
        translator_.translate({&line, 1}, {.beam = 1, .batch_tokens = 1, .split = split}).front();
    EXPECT_EQ(whole.text, line);
    EXPECT_EQ(whole.parts, std::ssize(backend_.batches));
    Lines parts;
    for (const auto& batch : backend_.batches) parts.push_back(tokenizer_.decode(batch.front()));
    std::ranges::sort(parts);
    return parts;
  }
};

TEST_F(TextTranslation, RestoresTheOrderAndKeepsBatchesWithinTheirBudget) {
  Lines lines = toy_corpus(40).source;
  lines[0] = lines[17] = lines[39] = "";
  EXPECT_EQ(texts_of(translator_.translate(lines, {.beam = 1, .batch_tokens = 40})), lines);
  EXPECT_LT(backend_.batches.size(), 15);
  for (const auto& batch : backend_.batches) EXPECT_LE(batch.size() * batch.front().size(), 40);
}

TEST_F(TextTranslation, AnswersBlankLinesWithoutTheModel) {
  EXPECT_EQ(texts_of(translator_.translate(Lines{"", " \t", "\u00a0\u3000"})), Lines(3));
  EXPECT_TRUE(backend_.batches.empty());
}

TEST_F(TextTranslation, NeverAnswersTextWithABlank) {
  for (const Translation& translation : translator_.translate(Lines{"▁", "\u200b", "\x01"}, {.beam = 1})) {
    EXPECT_NE(translation.text, "");
    EXPECT_TRUE(std::isfinite(translation.score));
  }
}

TEST_F(TextTranslation, AcceptsATranslationSpelledOnlyInBytes) {
  const Lines lines{"€", "あ", "😀"};
  EXPECT_EQ(texts_of(translator_.translate(lines, {.beam = 1})), lines);
}

TEST_F(TextTranslation, ReadsNoBreakSpacesAsTheSpacesThatTheModelKnows) {
  const Lines typed{"dog\u00a0and\u202fcat"};
  const Lines plain{"dog and cat"};
  EXPECT_EQ(texts_of(translator_.translate(typed, {.beam = 1})), plain);
  EXPECT_EQ(texts_of(translator_.translate(typed, {.beam = 1, .split = Split::always})), plain);
  EXPECT_EQ(translator_.score(typed, plain)[0].log_probability,
            translator_.score(plain, plain)[0].log_probability);
}

TEST_F(TextTranslation, GivesTheScoreThatScoringGives) {
  const Lines lines{"dog and cat", "red house"};
  const std::vector<PairScore> forced = translator_.score(lines, lines);
  EXPECT_EQ(forced[0].tokens, 4);
  EXPECT_DOUBLE_EQ(translator_.translate(lines)[0].score, forced[0].log_probability / 4);
  EXPECT_DOUBLE_EQ(translator_.translate(lines, {.length_penalty = 0})[1].score, forced[1].log_probability);
}

TEST_F(TextTranslation, SplitsAtEachSentenceUnlessToldOtherwise) {
  const std::string two = "Hund. Katze.";
  EXPECT_EQ(parts_of(two), (Lines{"Hund.", "Katze."}));
  EXPECT_EQ(parts_of(two, Split::always), (Lines{"Hund.", "Katze."}));
  const std::string many = repeated_text("Hund und Katze! ", 9) + "Hund und Katze!";
  EXPECT_EQ(parts_of(many), Lines(10, "Hund und Katze!"));
  EXPECT_EQ(parts_of(many, Split::never), Lines{many});
}

TEST_F(TextTranslation, KeepsASomewhatLongSentenceWhole) {
  const std::string sentence = repeated_text("dog ", 16) + "and Mr. Hund.";
  EXPECT_EQ(parts_of(sentence), Lines{sentence});
}

TEST_F(TextTranslation, CutsAnEndlessSentenceAfterPunctuationOrElseBetweenWords) {
  const std::string clause = "dog and cat sees small tree,";
  EXPECT_EQ(parts_of(repeated_text(clause + " ", 7) + clause), Lines(8, clause));
  for (const std::string& part : parts_of(repeated_text("dog ", 100) + "dog")) {
    EXPECT_GE(tokenizer_.encode(part).size(), 6);
    EXPECT_LE(tokenizer_.encode(part).size(), 12);
  }
}

TEST_F(TextTranslation, CutsUnspacedTextBetweenCharactersAndJoinsItWithoutSpaces) {
  EXPECT_EQ(parts_of(repeated_text("你好。", 4)), Lines(4, "你好。"));
  EXPECT_GT(parts_of(repeated_text("好", 50)).size(), 9);
}

TEST(TranslationCap, FollowsTheLengthRatioOfTraining) {
  const Tokenizer& tokenizer = toy_word_tokenizer();
  const TableBackend looping([&](const TokenIds&, const TokenIds&) {
    std::vector<double> weights(tokenizer.size());
    weights[tokenizer.id_of("▁Hund").value()] = 1;
    return weights;
  });
  for (const auto& [ratio, cap] : {std::pair(0.5, 36), {1.7, 50}, {0, 46}}) {
    ModelInfo info = toy_model_info();
    info.text.length_ratio = ratio;
    const std::string line = repeated_text("dog ", 10);
    const Translation cut =
        TextTranslator(looping, {tokenizer, tokenizer}, info).translate({&line, 1}).front();
    EXPECT_EQ(cut.text, repeated_text("Hund ", cap));
    EXPECT_TRUE(cut.reached_limit);
    EXPECT_EQ(cut.piece_count, cap);
  }
}

}  // namespace
}  // namespace verto::testing
