#include <nlohmann/json.hpp>

#include "common/document.h"
#include "common/machine.h"
#include "common/text.h"
#include "translate_fixture.h"

namespace verto::testing {
namespace {

using TranslateText = ModelCommandTest;

TEST_F(TranslateText, GivesEachLineWhatItGetsAloneAndInOrder) {
  write_random_model(folder_ / "model");
  const Lines lines{"dog",      "",   repeated_text("red house and ", 9), " \t", "cat\rsees\u2028tree",
                    "<s> </s>", "dog"};
  const Outcome together = translate(join_lines(lines));
  ASSERT_TRUE(together.succeeded());
  const Lines out = split_lines(together.out);
  ASSERT_EQ(out.size(), lines.size());
  for (std::size_t line = 0; line < lines.size(); ++line) EXPECT_EQ(out[line].empty(), is_blank(lines[line]));
  EXPECT_NE(out[0], out[2]);
  EXPECT_TRUE(is_valid_utf8(together.out));

  Lines reversed =
      split_lines(translate(join_lines({lines.rbegin(), lines.rend()}), {"--batch-tokens", "1"}).out);
  std::ranges::reverse(reversed);
  EXPECT_EQ(reversed, out);
}

TEST_F(TranslateText, NeverWritesALineEndOrAControlPiece) {
  write_constant_model(
      folder_ / "model",
      {{"<0x0A>", 30}, {"<0x0D>", 30}, {"<s>", 30}, {"<unk>", 30}, {"</s>", 20}, {"▁Hund", 10}});
  EXPECT_EQ(translate("dog\ncat", {"--beam", "1"}).out, "Hund\nHund\n");
}

TEST_F(TranslateText, WritesValidTextEvenFromStrayBytes) {
  write_constant_model(folder_ / "model", {{"</s>", 20}, {"<0xC3>", 10}});
  EXPECT_EQ(translate("dog\n").out, "\ufffd\n");
}

TEST_F(TranslateText, WritesAWordWhenTheModelWouldEndAtOnceOrWriteBlanks) {
  write_constant_model(folder_ / "model", {{"</s>", 30}, {"▁", 20}, {"▁Hund", 10}});
  EXPECT_EQ(translate("dog\n", {"--beam", "1"}).out, "Hund\n");
  write_constant_model(folder_ / "model", {{"▁", 30}, {"<0x09>", 30}, {"<0x20>", 30}, {"▁Hund", 10}});
  EXPECT_EQ(translate("dog\n", {"--beam", "2"}).out, "Hund\n");
}

TEST_F(TranslateText, CapsEachLoopByItsOwnLineAndSummarizesTheWarnings) {
  write_constant_model(folder_ / "model", {{"▁Hund", 20}, {"</s>", -20}});
  const Outcome outcome = translate(repeated_text("dog\n", 30) + "dog and cat\n");
  EXPECT_TRUE(outcome.warned("length-cap", {"standard input:1 ", "standard input:31", "31 lines"}));
  EXPECT_LT(split_lines(outcome.err).size(), 25);
  EXPECT_EQ(split_lines(outcome.out).front() + " ", repeated_text("Hund ", 18));
  EXPECT_EQ(split_lines(outcome.out).back() + " ", repeated_text("Hund ", 22));
}

TEST_F(TranslateText, SplitsAVeryLongLineAtSentenceEndsAndSaysSo) {
  write_terse_model();
  folder_.write_lines("in", {"dog", repeated_text("Hund sees a cat here. ", 1000), "cat"});
  const Outcome outcome = translate("", {"-i", "in", "--allow", "unfamiliar-input"});
  EXPECT_EQ(outcome.out, "Hund\n" + repeated_text("Hund ", 1000) + "\nHund\n");
  EXPECT_TRUE(mentions(outcome.err, {"note[line-split]", "in:2", "1,000 parts"}));

  const Outcome whole = translate("", {"-i", "in", "--split", "never"});
  EXPECT_TRUE(whole.refused("line-too-long", {"in:2", "limit is 1,024", "--split auto"}));
  EXPECT_EQ(whole.out, "Hund\n" + repeated_text("Hund sees a cat here. ", 1000) + "\nHund\n");
}

TEST_F(TranslateText, SplitsEveryLineOrNoneOnRequest) {
  write_terse_model();
  EXPECT_EQ(translate("Hund. Katze.\n", {"--split", "always"}).out, "Hund Hund\n");
  EXPECT_EQ(translate(repeated_text("Hund. ", 30), {"--split", "never"}).out, "Hund \n");
}

TEST_F(TranslateText, ReportsABadLineAndGoesOn) {
  write_terse_model();
  const std::string latin1 = "dog\ngr\xfcn\ncat\n";
  const Outcome outcome = translate(latin1);
  EXPECT_TRUE(outcome.warned("invalid-text", {"standard input:2", "--encoding latin1"}));
  EXPECT_EQ(outcome.out, "Hund\nHund\nHund\n");
  EXPECT_EQ(translate(latin1, {"--encoding", "latin1"}).err.find("warning"), std::string::npos);
}

TEST_F(TranslateText, ReadsItsOwnPiecesAndOtherSavedFormsAsTheRawText) {
  write_random_model(folder_ / "model");
  const std::string raw = translate("dog and cat\nred house\n").out;
  const Outcome pieced = translate("▁dog ▁and ▁ c a t\n▁red ▁house\n");
  EXPECT_EQ(pieced.out, raw);
  EXPECT_TRUE(mentions(pieced.err, {"note[own-pieces]"}));
  EXPECT_EQ(translate("\xef\xbb\xbf"
                      "dog and cat\r\nred house")
                .out,
            raw);
}

TEST_F(TranslateText, IgnoresTheByteOrderMarksOfJoinedFiles) {
  write_random_model(folder_ / "model");
  EXPECT_EQ(translate("\ufeffdog\n\ufeffcat\n\ufeff\n", {"--format", "jsonl"}).out,
            translate("dog\ncat\n\n", {"--format", "jsonl"}).out);
}

TEST_F(TranslateText, MessagesStayOutOfTheOutputWhenStandardErrorIsClosed) {
  write_terse_model();
  Launch closed = launch("translate", {"-o", "out"}, "dog\n");
  closed.command.insert(closed.command.begin(), {"sh", "-c", R"(exec "$@" 2>&-)", "sh"});
  EXPECT_EQ(Process(closed).wait().status, 0);
  EXPECT_EQ(folder_.read("out"), "Hund\n");
}

TEST_F(TranslateText, RefusesOtherPiecesButNotTheOddMark) {
  write_terse_model();
  EXPECT_TRUE(
      translate(repeated_text("▁He llo ▁wor ld\n", 4)).refused("pretokenized", {"standard input:1", "sed"}));
  const std::string bpe = "He@@ llo dog\n";
  EXPECT_TRUE(translate(repeated_text(bpe, 4)).refused("pretokenized", {"@@"}));
  EXPECT_EQ(translate(repeated_text(bpe, 4), {"--allow", "pretokenized"}).out, repeated_text("Hund\n", 4));
  EXPECT_TRUE(translate("dog\ncat\n@@\n" + bpe).succeeded());
}

TEST_F(TranslateText, WarnsOfTheTargetLanguageAndOfAnUnseenScript) {
  write_terse_model();
  const ParallelText text = toy_corpus(20, 5);
  EXPECT_EQ(translate(join_lines(text.source)).err.find("warning"), std::string::npos);
  EXPECT_TRUE(translate(join_lines(text.target)).warned("unfamiliar-input", {"target language (de)"}));
  const std::string russian = repeated_text("собака\n", 10);
  EXPECT_TRUE(translate(russian).warned("unfamiliar-input", {"never saw", "pieces for 100 bytes"}));
  EXPECT_EQ(translate(russian, {"--allow", "unfamiliar-input"}).err.find("warning"), std::string::npos);
}

TEST_F(TranslateText, GivesTheScoreThatTheScoreCommandGives) {
  write_terse_model();
  const Lines records = split_lines(translate("dog\n\n", {"--format", "jsonl"}).out);
  ASSERT_EQ(records.size(), 2);
  EXPECT_EQ(parse_json(records[0]).at("text").get<std::string>(), "Hund");
  EXPECT_EQ(
      records[1],
      R"({"text":"","score":0.0,"parts":0,"reached_limit":false,"piece_count":0,"confidence":1.0,"flags":[]})");
  // "Hund" is 10 below the end marker, which has nearly all of the probability.
  EXPECT_NEAR(parse_json(records[0]).at("score").get<double>(), -10.0 / 2, 1e-3);

  folder_.write("source", "dog\ncat\n\n");
  folder_.write("target", "Hund\nKatze Hund\n\n");
  const Lines scores =
      split_lines(Process(launch("score", {"--source", "source", "--target", "target"})).wait().out);
  ASSERT_EQ(scores.size(), 3);
  EXPECT_NEAR(std::stod(scores[0]), -10, 1e-3);
  EXPECT_NEAR(std::stod(scores[1]), -30, 1e-3);
  EXPECT_NEAR(std::stod(scores[2]), 0, 1e-3);
  const Outcome json =
      Process(launch("score", {"--source", "-", "--target", "target", "--format", "jsonl"}, "a\nb\nc"))
          .wait();
  EXPECT_EQ(parse_json(split_lines(json.out).at(1)).at("tokens").get<int>(), 3);
}

TEST_F(TranslateText, ScoringRefusesDifferentLineCountsBeforeAnyOutput) {
  write_terse_model();
  folder_.write("source", repeated_text("dog\n", 40'000));
  folder_.write("target", repeated_text("Hund\n", 39'999));
  const Outcome outcome = Process(launch("score", {"--source", "source", "--target", "target"})).wait();
  EXPECT_TRUE(outcome.refused("line-count-mismatch", {"40,000 lines", "39,999 lines"}));
  EXPECT_EQ(outcome.out, "");
}

TEST_F(TranslateText, SaysWhichDeviceItUsesAndRefusesWhatItLacks) {
  write_terse_model();
  EXPECT_TRUE(translate("dog\n", {"--precision", "int8", "--device", "cuda"})
                  .refused("precision-unavailable", {"float32"}));
  const Outcome outcome = translate("dog\n", {"--device", "cpu", "--precision", "bfloat16"});
  EXPECT_EQ(outcome.out, "Hund\n");

  if (machine_has_nvidia_gpu()) return;
  EXPECT_EQ(translate("dog\n").err, "");
  EXPECT_TRUE(translate("dog\n", {"--device", "cuda"}).refused("no-gpu", {"--device"}));
}

TEST_F(TranslateText, RefusesAModelWhoseArithmeticOverflows) {
  write_random_model(folder_ / "model", 1e30);
  for (const char* precision : {"int8", "float32", "bfloat16"})
    EXPECT_TRUE(
        translate("dog\n", {"--precision", precision}).refused("model-overflow", {"standard input:1"}));
}

}  // namespace
}  // namespace verto::testing
