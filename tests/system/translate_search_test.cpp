#include <nlohmann/json.hpp>
#include <set>

#include "common/document.h"
#include "translate_fixture.h"
#include "verto/translator.h"

namespace verto::testing {
namespace {

class TranslateSearch : public ModelCommandTest {
 protected:
  // Writes dogs and cats, in a ratio of e to 1, and would rather go on than end.
  void write_talkative_model() {
    write_constant_model(folder_ / "model", {{"▁Hund", 30}, {"▁Katze", 29}, {"</s>", 28}});
  }
};

TEST_F(TranslateSearch, WritesTheNBestAsLinesOrInOneRecord) {
  write_constant_model(folder_ / "model", {{"</s>", 30}, {"▁Hund", 22}, {"▁Katze", 21}});
  const Lines flags{"--n-best", "2", "--length-penalty", "0"};
  EXPECT_EQ(translate("dog\n\ncat\n", flags).out, "Hund\nKatze\n\n\nHund\nKatze\n");

  const Json record =
      parse_json(translate("dog\n", {"--n-best", "6", "--length-penalty", "0", "--format", "jsonl"}).out);
  EXPECT_NEAR(record.at("score").get<double>(), -8, 0.01);
  ASSERT_EQ(record.at("alternatives").size(), 5);
  EXPECT_EQ(record.at("alternatives")[1].at("text").get<std::string>(), "Hund Hund");
  EXPECT_NEAR(record.at("alternatives")[1].at("score").get<double>(), -16, 0.01);
}

TEST_F(TranslateSearch, SamplesByTheSeedWhateverTheBatchOrWindow) {
  write_talkative_model();
  const std::string input = repeated_text("dog\n", 40'000);  // more than one window
  const std::string drawn = translate(input, {"--top-k", "2", "--max-length", "4"}).out;
  const Lines lines = split_lines(drawn);
  EXPECT_EQ(std::set(lines.begin(), lines.end()).size(), 16);

  const Lines head(lines.begin(), lines.begin() + 50);
  const Translator translator(folder_ / "model", {.threads = 3});
  const auto sampled = [&](std::size_t count, std::int64_t seed) {
    Lines texts;
    for (const Translation& translation : translator.translate(
             Lines(count, "dog"), {.batch_tokens = 900, .top_k = 2, .seed = seed, .max_length = 4}))
      texts.push_back(translation.text);
    return texts;
  };
  EXPECT_TRUE(sampled(lines.size(), 1) == lines);
  EXPECT_NE(sampled(head.size(), 2), head);
  EXPECT_EQ(translate("dog\n", {"--top-p", "0.5", "--max-length", "3", "--n-best", "2"}).out,
            repeated_text("Hund Hund Hund\n", 2));
}

TEST_F(TranslateSearch, StartsEachLineWithItsPrefixOnEveryBackend) {
  write_terse_model();
  folder_.write("prefixes",
                "\xEF\xBB\xBF"
                "Katze ﬁ <b>  \r\n\r\nKatze\r\n");
  for (const char* precision : {"int8", "float32", "bfloat16"})
    EXPECT_EQ(
        translate("cat\ndog\n\n", {"--prefix", "prefixes", "--beam", "1", "--precision", precision}).out,
        "Katze ﬁ <b>\nHund\n\n");

  const Translator translator(folder_ / "model");
  EXPECT_EQ(translator.translate("dog", {.beam = 1, .min_length = 3, .prefixes = {"Katze\nKatze"}}).text,
            "Katze Katze Hund");
  EXPECT_TRUE(
      refuses([&] { (void)translator.translate(Lines(2), {.prefixes = {""}}); }, "line-count-mismatch"));
}

TEST_F(TranslateSearch, RefusesPrefixesThatCannotWorkBeforeAnyOutput) {
  write_terse_model();
  folder_.write("prefixes", "Katze\nKatze\n");
  folder_.write("three", "dog\ndog\ndog\n");
  folder_.write("long", "dog\n" + repeated_text("dog ", 2000) + "\n");
  EXPECT_TRUE(translate("", {"-i", "three", "--prefix", "prefixes"})
                  .refused("line-count-mismatch", {"3 lines", "2 lines"}));
  EXPECT_TRUE(
      translate("", {"-i", "long", "--prefix", "prefixes"}).refused("line-too-long", {"long:2", "prefix"}));
  EXPECT_TRUE(translate("dog\ndog\n", {"--prefix", "prefixes", "-o", "prefixes"}).refused("output-is-input"));
}

TEST_F(TranslateSearch, BlocksRepeatsAndKeepsToLengthsOnEveryBackend) {
  write_talkative_model();
  for (const char* precision : {"int8", "float32", "bfloat16"}) {
    EXPECT_EQ(translate("dog\n", {"--beam", "1", "--block-ngrams", "2", "--precision", precision}).out,
              "Hund Hund Katze Hund\n");
  }
  const Outcome cut = translate("dog\n", {"--min-length", "2", "--max-length", "2"});
  EXPECT_EQ(cut.out, "Hund Hund\n");
  EXPECT_TRUE(mentions(cut.err, {"length-cap", "--max-length"}));
}

TEST_F(TranslateSearch, RanksASampleThatEndedAboveOneThatWasCut) {
  write_talkative_model();
  const Json record = parse_json(
      translate("dog\n", {"--top-k", "3", "--n-best", "100", "--max-length", "4", "--format", "jsonl"}).out);
  EXPECT_FALSE(record.at("reached_limit").get<bool>());
}

TEST_F(TranslateSearch, WritesNoControlCharacterAndTakesAnInvisiblePrefixAsNone) {
  write_terse_model();
  folder_.write("prefixes", "Katze\rKatze\fKatze\n\u200b\n");
  EXPECT_EQ(translate("dog\ndog\n", {"--prefix", "prefixes", "--beam", "1"}).out,
            "Katze Katze Katze\nHund\n");
}

TEST_F(TranslateSearch, SaysWhenNoTextCanMeetTheRules) {
  write_terse_model();
  EXPECT_TRUE(translate("dog\n", {"--beam", "1", "--block-ngrams", "1", "--min-length", "2000"})
                  .refused("bad-argument", {"--min-length"}));
}

TEST_F(TranslateSearch, RefusesOptionsThatContradictEachOther) {
  write_terse_model();
  EXPECT_TRUE(translate("", {"--top-k", "5", "--beam", "4"}).refused("bad-argument", {"sampling", "--beam"}));
  EXPECT_TRUE(translate("", {"--n-best", "5", "--beam", "4"}).refused("bad-argument", {"--beam 5"}));
  EXPECT_TRUE(translate("", {"--min-length", "5", "--max-length", "4"}).refused("bad-argument", {"5", "4"}));
}

TEST_F(TranslateSearch, GivesALineTheSameBitsAloneAsAmongOthers) {
  write_random_model(folder_ / "model");
  Lines lines = toy_corpus(30).source;
  lines[3] = repeated_text("dog cat ", 100);
  const Lines together = split_lines(
      Process(verto_launch(folder_, {"translate", "--model", "model", "--format", "jsonl", "--threads", "3"},
                           join_lines(lines)))
          .wait()
          .out);
  ASSERT_EQ(together.size(), lines.size());
  for (const std::size_t line : {0, 3, 29})
    EXPECT_EQ(translate(lines[line], {"--format", "jsonl"}).out, together[line] + "\n");
}

}  // namespace
}  // namespace verto::testing
